"""Which candidates are competing readings of one place, and which of them each version chose."""

from typing import NamedTuple

import numpy as np

from annocomb.combine.ballots import Ballot, Election
from annocomb.combine.groups import sums
from annocomb.combine.overlaps import sharing_text
from annocomb.corpus.annotations import Entities
from annocomb.corpus.arrays import Floats, Ints, Mask, first_of_each, group_ids, pairs_within
from annocomb.measures.spans import members

# How the extent of a version's mark compares with a candidate's. A reversed relation counts as LONGER.
SAME, LONGER, SHORTER, NOTHING = range(4)


class Rivals(NamedTuple):
    """Every pair in both orders."""

    item: Ints
    rival: Ints
    extent: Ints  # of the rival

    def sum_over(self, values: Floats) -> Floats:
        """For each item, the sum of its rivals' values."""
        return sums(self.item, values[self.rival], len(values))


def entity_rivals(election: Election) -> Rivals:
    """Overlapping entities are rivals unless someone marked both, which makes them a nest."""
    candidates = election.candidates
    one, other = sharing_text(candidates)
    nested = _marked_together(election.entities, one, other)
    inner, outer = _both_ways(one[nested], other[nested])
    order = np.argsort(inner, kind="stable")
    one, other = one[~nested], other[~nested]

    def better_explained(item: Ints, rival: Ints) -> Mask:
        # A variant of a nest's outer entity is no rival of the inner one, and the other way round.
        pair, row = members(inner[order], item)
        nearer = _likeness(candidates, outer[order[row]], rival[pair]) > _likeness(candidates, item[pair], rival[pair])
        return np.bincount(pair, nearer, len(item)) > 0

    kept = ~(better_explained(one, other) | better_explained(other, one))
    item, rival = _both_ways(one[kept], other[kept])
    start, end = candidates.start, candidates.end
    same = (start[item] == start[rival]) & (end[item] == end[rival])
    longer = end[rival] - start[rival] > end[item] - start[item]
    return Rivals(item, rival, np.select([same, longer], [SAME, LONGER], SHORTER))


def relation_rivals(election: Election) -> Rivals:
    """Relations between the same two entities are rivals unless someone marked both."""
    head, tail = election.arguments
    pair = group_ids(np.minimum(head, tail), np.maximum(head, tail))
    order = np.argsort(pair, kind="stable")
    one, other = (order[side] for side in pairs_within(pair[order]))
    apart = ~_marked_together(election.relations, one, other)
    item, rival = _both_ways(one[apart], other[apart])
    return Rivals(item, rival, np.where(head[item] == head[rival], SAME, LONGER))


def responses(ballot: Ballot, rivals: Rivals, kind: Ints) -> tuple[Ints, Ints]:
    """By cell: the item itself if the version marked it, or else the most similar rival, and how it compares."""
    grid = ballot.grid
    said, extent = grid.item.copy(), np.where(ballot.marked, SAME, NOTHING)
    pair, version = _voters_of(ballot, rivals.rival)
    cell = grid.cell(rivals.item[pair], version)
    retyped = kind[rivals.item[pair]] != kind[rivals.rival[pair]]
    order = np.lexsort((rivals.rival[pair], retyped, rivals.extent[pair] != SAME, cell))
    best = order[first_of_each(group_ids(cell[order]))]
    said[cell[best]], extent[cell[best]] = rivals.rival[pair[best]], rivals.extent[pair[best]]
    return said, extent


def _voters_of(ballot: Ballot, items: Ints) -> tuple[Ints, Ints]:
    place, row = members(ballot.grid.item[ballot.marked], items)
    return place, ballot.grid.version[ballot.marked][row]


def _marked_together(ballot: Ballot, one: Ints, other: Ints) -> Mask:
    pair, version = _voters_of(ballot, one)
    return np.bincount(pair, ballot.marked[ballot.grid.cell(other[pair], version)], len(one)) > 0


def _both_ways(one: Ints, other: Ints) -> tuple[Ints, Ints]:
    return np.concatenate([one, other]), np.concatenate([other, one])


def _likeness(entities: Entities, one: Ints, other: Ints) -> Floats:
    """The share of their joint extent that both cover; an equal type breaks ties."""
    starts, ends, kind = entities.start[[one, other]], entities.end[[one, other]], entities.type.codes
    shared = (ends.min(axis=0) - starts.max(axis=0)) / (ends.max(axis=0) - starts.min(axis=0))
    return shared + 1e-6 * (kind[one] == kind[other])
