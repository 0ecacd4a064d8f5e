"""Dealing nested and stacked entities out to layers, in each of which nothing overlaps."""

import numpy as np

from annocomb.corpus.arrays import Floats, Ints, Mask, ranges
from annocomb.corpus.counts import UNIT, to_units
from annocomb.learn.jit import kernel, read_only

_DEEPEST = 4  # layers that one type may have
_TOLERATED = 0.25  # a type joins a layer unless this share of its entities would collide there
_FEWEST, _SMALLEST_SHARE = 30, 0.01  # a layer needs this many entities, or this share of all


def assign_layers(first: Ints, stop: Ints, kind: Ints, weight: Floats, types_may_share: bool) -> Ints:
    """Each entity's layer, or -1. Entities of different versions must lie at different positions.

    Types that seldom overlap share a layer, and so compete for their tokens. Where entities of a layer do
    collide the longest stays, and the others are dealt out again.
    """
    layer, units = np.full(len(first), -1), to_units(weight)  # whole units add up the same in any order
    waiting = np.lexsort((kind, first, first - stop))
    enough = min(_FEWEST * UNIT, _SMALLEST_SHARE * units.sum())
    depth = np.zeros(kind.max(initial=0) + 1, np.int64)
    while len(waiting) and units[waiting].sum() >= enough:
        kinds = _compatible(first[waiting], stop[waiting], kind[waiting], units[waiting])
        kinds = kinds if types_may_share else kinds[:1]
        offered = waiting[np.isin(kind[waiting], kinds)]
        layer[offered[disjoint(first[offered], stop[offered])]] = layer.max() + 1
        depth[kinds] += 1
        waiting = waiting[(layer[waiting] < 0) & (depth[kind[waiting]] < _DEEPEST)]
    return layer


def _compatible(first: Ints, stop: Ints, kind: Ints, units: Ints) -> list[int]:
    """The most frequent type, and all that can join it."""
    totals = np.bincount(kind, units)
    taken, chosen = np.zeros(stop.max(), bool), []
    for candidate in np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]:
        rows = np.flatnonzero(kind == candidate)
        lengths = stop[rows] - first[rows]
        covered = ranges(first[rows], lengths)
        colliding = np.unique(np.repeat(rows, lengths)[taken[covered]])
        if units[colliding].sum() < _TOLERATED * totals[candidate]:
            taken[covered] = True
            chosen.append(int(candidate))
    return chosen


def disjoint(first: Ints, stop: Ints) -> Mask:
    """Go through ranges in the given order, and keep each that overlaps none kept before."""
    return _disjoint(read_only(first, np.int64), read_only(stop, np.int64), np.zeros(stop.max(initial=0), bool))


@kernel
def _disjoint(first: Ints, stop: Ints, taken: Mask) -> Mask:
    kept = np.ones(len(first), np.bool_)
    for row in range(len(first)):
        for position in range(first[row], stop[row]):
            kept[row] &= not taken[position]
        for position in range(first[row], stop[row]):
            taken[position] |= kept[row]
    return kept
