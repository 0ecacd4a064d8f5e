"""Pairing the entities of two versions one to one, for many pairs of versions at once."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from annocomb.corpus.annotations import Annotations, Entities, Relations, Versions
from annocomb.corpus.arrays import Ints, Mask, packed
from annocomb.measures.spans import Spans, find, members, overlapping, pieces

EXACT, OVERLAP, TOKEN = "exact", "overlap", "token"
FREE, CLOSED = -1, -2
_MOST_OVERLAPS = 10_000_000


@dataclass(frozen=True)
class Side:
    """The annotations of one version of each pair, pair after pair."""

    version: Ints  # of each pair; -1 stands for a version with nothing in it
    pair: Ints  # of each annotation; ascends
    row: Ints  # in `Entities` or `Relations`
    partner: Ints  # the place of its match on the other side, or `FREE` or `CLOSED`

    @classmethod
    def of(cls, owner: Ints, version: Ints) -> "Side":
        pair, row = members(owner, version)
        return cls(version, pair, row, np.full(len(row), FREE))

    @property
    def matched(self) -> Mask:
        return self.partner >= 0

    @property
    def free(self) -> Ints:
        return np.flatnonzero(self.partner == FREE)

    def place_of(self, pair: Ints, row: Ints) -> Ints:
        """Where these rows stand in these pairs."""
        first = np.searchsorted(self.pair, np.arange(len(self.version)))[pair]
        return first + row - self.row[first]


@dataclass(frozen=True)
class Matching:
    first: Side
    second: Side

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.first, self.second

    def rows(self, places: Ints) -> Ints:
        """The rows of these matched annotations of the first side, above those of their partners."""
        return np.stack([self.first.row[places], self.second.row[self.first.partner[places]]])

    def closed(self, *masks: Mask) -> "Matching":
        """With these free annotations of each side barred from any later match."""
        sides = zip(self.sides, masks, strict=True)
        return Matching(*(replace(side, partner=np.where(mask, CLOSED, side.partner)) for side, mask in sides))

    def joined(self, first: Ints, second: Ints) -> "Matching":
        """With these places matched as well."""
        ours, theirs = self.first.partner.copy(), self.second.partner.copy()
        ours[first], theirs[second] = second, first
        return Matching(replace(self.first, partner=ours), replace(self.second, partner=theirs))

    def joined_where_equal(self, key: Ints) -> "Matching":
        """With free annotations matched if their rows have equal keys, which are unique within a version."""
        first, second = self.first.free, self.second.free
        found = find(
            (self.first.pair[first], key[self.first.row[first]]),
            (self.second.pair[second], key[self.second.row[second]]),
        )
        return self.joined(first[found >= 0], second[found[found >= 0]])


def stacked(first: Annotations, second: Annotations) -> Annotations:
    """The versions of `second` after all those of `first`, so that keys compare across both. Not for storing."""

    def both(ours: Ints, theirs: Ints, shift: int = 0) -> Ints:
        return np.concatenate([ours, theirs + shift])

    versions, entities = len(first.versions), len(first.entities)
    v, e, r = (first.versions, second.versions), (first.entities, second.entities), (first.relations, second.relations)
    return Annotations(
        first.documents,
        Versions(both(v[0].doc, v[1].doc), pa.concat_arrays([v[0].rows, v[1].rows])),
        Entities(
            both(e[0].version, e[1].version, versions),
            both(e[0].doc, e[1].doc),
            pa.concat_arrays([e[0].rows, e[1].rows]),
        ),
        Relations(
            both(r[0].version, r[1].version, versions),
            both(r[0].doc, r[1].doc),
            both(r[0].head, r[1].head, entities),
            both(r[0].tail, r[1].tail, entities),
            pa.concat_arrays([r[0].rows, r[1].rows]),
        ),
    )


def match_exactly(entities: Entities, first: Ints, second: Ints) -> Matching:
    """Match equal entities in each pair of versions `first[i]` and `second[i]`."""
    unmatched = Matching(Side.of(entities.version, first), Side.of(entities.version, second))
    return unmatched.joined_where_equal(entities.key)


def match_overlaps(entities: Entities, matching: Matching, *, same_type: bool = True) -> Matching:
    """Also match free entities that share a character, whatever the order of the entities or of the two sides.

    Taking those that end earliest first gives as many matches as any pairing of continuous spans can.
    """
    first, second = _free_overlaps(entities, matching)
    ours, theirs = matching.first.row[first], matching.second.row[second]
    if same_type:
        alike = entities.type.codes[ours] == entities.type.codes[theirs]
        first, second, ours, theirs = first[alike], second[alike], ours[alike], theirs[alike]
    contested = (np.bincount(first)[first] > 1) | (np.bincount(second)[second] > 1)
    ours, theirs = ours[contested], theirs[contested]
    ends, keys = (np.sort([column[ours], column[theirs]], axis=0) for column in (entities.end, entities.key))
    start_gap = np.abs(entities.start[ours] - entities.start[theirs])
    by_preference = np.flatnonzero(contested)[np.lexsort((keys[1], keys[0], start_gap, ends[1], ends[0]))]
    chosen = ~contested
    chosen[by_preference] = _first_come(first[by_preference], second[by_preference])
    return matching.joined(first[chosen], second[chosen])


def match_spans(entities: Entities, matching: Matching) -> Matching:
    """Also match free entities on the same characters, whatever their types. Stacked types pair up in name order."""
    places, keys = [], []
    for side in matching.sides:
        free = side.free
        free = free[np.argsort(packed(side.pair[free], entities.key[side.row[free]]), kind="stable")]
        row = side.row[free]
        span = (side.pair[free], entities.start[row], entities.end[row], entities.shape[row])
        stack = packed(*span)
        places.append(free)
        keys.append((*span, np.arange(len(free)) - np.searchsorted(stack, stack)))
    found = find(*keys)
    return matching.joined(places[0][found >= 0], places[1][found[found >= 0]])


def _free_overlaps(entities: Entities, matching: Matching) -> tuple[Ints, Ints]:
    places, spans = [], []
    for side in matching.sides:
        free = side.free
        covered = pieces(entities, side.row[free])
        places.append(free[covered.group])
        spans.append(covered._replace(group=side.pair[places[-1]]))
    first, second = overlapping(spans[0], spans[1], _MOST_OVERLAPS)
    return places[0][first], places[1][second]


def _first_come(first: Ints, second: Ints) -> list[bool]:
    taken_first, taken_second, granted = set(), set(), []
    for ours, theirs in zip(first.tolist(), second.tolist(), strict=True):
        granted.append(ours not in taken_first and theirs not in taken_second)
        if granted[-1]:
            taken_first.add(ours)
            taken_second.add(theirs)
    return granted


def beyond_reach(annotations: Annotations, side: Side, other: Side) -> Mask:
    """The unmatched entities that the other version says nothing on: of a type it lacks, or where it is unknown."""
    versions, entities = annotations.versions, annotations.entities
    beyond = np.zeros(len(side.row), bool)
    declared, unknown = versions.rows.field("types"), Spans.of_lists(versions.rows.field("unknown"))
    if declared.null_count == len(declared) and not len(unknown.group):
        return beyond
    free = np.flatnonzero(~side.matched & (other.version[side.pair] >= 0))
    judge, row = other.version[side.pair[free]], side.row[free]
    beyond[free] = ~versions.covers(entities.type.names)[judge, entities.type.codes[row]]
    covered = pieces(entities, row)
    hidden, _ = overlapping(covered._replace(group=judge[covered.group]), unknown)
    beyond[free[covered.group[hidden]]] = True
    return beyond
