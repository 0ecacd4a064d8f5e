"""Pairing the relations of two versions, once their entities are paired."""

from dataclasses import dataclass, replace

import numpy as np

from annocomb.corpus.annotations import Relations
from annocomb.corpus.arrays import Ints, Mask, packed
from annocomb.measures.matching import Matching, Side
from annocomb.measures.spans import find


@dataclass(frozen=True)
class Arguments:
    """The places, on the same side of a matching of entities, of each relation's two entities."""

    head: Ints
    tail: Ints

    def both(self, marked: Mask) -> Mask:
        return marked[self.head] & marked[self.tail]


@dataclass(frozen=True)
class RelationMatching:
    """Relations can match only if both of their entities did."""

    relations: Relations
    entities: Matching
    matching: Matching
    arguments: tuple[Arguments, Arguments]

    @classmethod
    def of(cls, relations: Relations, entities: Matching) -> "RelationMatching":
        """Match relations of equal type and direction between matched entities."""
        sides, arguments = [], []
        for marked in entities.sides:
            side = Side.of(relations.version, marked.version)
            head, tail = (marked.place_of(side.pair, end[side.row]) for end in (relations.head, relations.tail))
            sides.append(side)
            arguments.append(Arguments(head, tail))
        return cls(relations, entities, Matching(*sides), (arguments[0], arguments[1])).widened()

    def widened(self, *, any_direction: bool = False, any_type: bool = False) -> "RelationMatching":
        """With further free relations matched, on looser terms."""
        places, keys = [], []
        shared_names = (np.arange(len(self.entities.first.row)), self.entities.second.partner)
        sides = zip(self.matching.sides, self.entities.sides, self.arguments, shared_names, strict=True)
        for side, marked, arguments, name in sides:
            free = np.flatnonzero(~side.matched & arguments.both(marked.matched))
            row, head, tail = side.row[free], name[arguments.head[free]], name[arguments.tail[free]]
            backwards = (head > tail) & ~(self.relations.symmetric[row] | any_direction)
            kind = self.relations.type.codes[row]
            key = (np.minimum(head, tail), np.maximum(head, tail), backwards.astype(np.int64), kind * (not any_type))
            # On looser terms several relations of a version can be equal; they pair up in order of type.
            equal = packed(*key)
            order = np.argsort(packed(equal, kind), kind="stable")
            repeat = np.arange(len(free)) - np.searchsorted(equal[order], equal[order])
            places.append(free[order])
            keys.append((*(column[order] for column in key), repeat))
        found = find(*keys)
        return replace(self, matching=self.matching.joined(places[0][found >= 0], places[1][found[found >= 0]]))
