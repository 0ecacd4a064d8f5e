"""Every two versions of each document, compared: what became of each annotation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Ints, Mask, Names, pairs_within
from annocomb.corpus.counts import Counts, add_counts, tally
from annocomb.measures.attributes import Attributes
from annocomb.measures.matching import (
    Matching,
    Side,
    beyond_reach,
    match_exactly,
    match_overlaps,
    match_spans,
)
from annocomb.measures.relation_matching import RelationMatching
from annocomb.measures.spans import runs

# What an annotation meets in the other version. The first kind is agreement.
ENTITY_KINDS = ("same", "boundary", "type", "boundary and type", "missed")
RELATION_KINDS = ("same", "direction", "type", "missed", "entity")
SAME, BOUNDARY = 0, 1
UNSHARED_ENTITY = RELATION_KINDS.index("entity")

# Pairs are compared a group at a time, so that a document with hundreds of versions takes no more memory.
_ANNOTATIONS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Pairs:
    """Rows of `Versions`. The first of a pair is the one whose annotator's name sorts first."""

    first: Ints
    second: Ints

    @classmethod
    def of(cls, annotations: Annotations) -> "Pairs":
        one, other = pairs_within(annotations.versions.doc)
        name = annotations.versions.annotator.codes
        swap = name[one] > name[other]
        return cls(np.where(swap, other, one), np.where(swap, one, other))

    def __len__(self) -> int:
        return len(self.first)

    def groups(self, *owners: Ints) -> list[slice]:
        """Runs of pairs, each with a bounded number of the annotations that these versions own."""
        versions = int(max(self.first.max(initial=0), self.second.max(initial=0))) + 1
        sizes = np.bincount(np.concatenate(owners), minlength=versions)
        return runs(sizes[self.first] + sizes[self.second], _ANNOTATIONS_AT_ONCE)


class Fates:
    """How often each annotation, and the annotations of each pair, met each kind. The last axis is the kind."""

    def __init__(self, annotations: int, pairs: int, kinds: int) -> None:
        self.of_annotation = np.zeros((annotations, kinds), np.int64)
        self.of_pair = np.zeros((pairs, kinds), np.int64)

    def add(self, group: slice, side: Side, kind: Ints, counted: Mask) -> None:
        for total, unit in ((self.of_annotation, side.row), (self.of_pair[group], side.pair)):
            cell = (unit * total.shape[1] + kind)[counted]
            total += np.bincount(cell, minlength=total.size).reshape(total.shape)


class Comparisons:
    """With `overlap`, relations and attributes are compared between overlapping entities as well as equal ones."""

    def __init__(self, annotations: Annotations, *, overlap: bool) -> None:
        entities, relations = annotations.entities, annotations.relations
        self.annotations, self.pairs, self._overlap = annotations, Pairs.of(annotations), overlap
        self.entities = Fates(len(entities), len(self.pairs), len(ENTITY_KINDS))
        self.relations = Fates(len(relations), len(self.pairs), len(RELATION_KINDS))
        self._attributes = Attributes.of(entities.rows), Attributes.of(relations.rows)
        # Confusions of types and agreement on attributes.
        self.counts = add_counts(map(self._compare, self.pairs.groups(entities.version, relations.version)))

    @cached_property
    def doc(self) -> Ints:
        """Of each pair."""
        return self.annotations.versions.doc[self.pairs.first]

    def _compare(self, group: slice) -> Counts:
        annotations, entities = self.annotations, self.annotations.entities
        exact = match_exactly(entities, self.pairs.first[group], self.pairs.second[group])
        overlapping = match_overlaps(entities, exact)
        agreed = overlapping if self._overlap else exact
        sides = exact.sides
        beyond = [beyond_reach(annotations, *sides), beyond_reach(annotations, *sides[::-1])]
        beyond = [mask & ~side.matched for mask, side in zip(beyond, overlapping.sides, strict=True)]
        retyped = match_spans(entities, overlapping.closed(*beyond))
        loosest = match_overlaps(entities, retyped, same_type=False)
        for number, side in enumerate(sides):
            kind = _first_match(number, exact, overlapping, retyped, loosest)
            self.entities.add(group, side, kind, ~beyond[number])

        relations = self._compare_relations(group, agreed, beyond)
        confused = np.flatnonzero(loosest.first.matched & ~overlapping.first.matched)
        ours, theirs = entities.type.codes[loosest.rows(confused)]
        types = {"first_type": np.minimum(ours, theirs), "second_type": np.maximum(ours, theirs)}
        return {
            "confusions": tally({key: Names(codes, entities.type.names) for key, codes in types.items()}, count=1),
            "entity_attributes": self._attributes[0].compared(agreed),
            "relation_attributes": self._attributes[1].compared(relations),
        }

    def _compare_relations(self, group: slice, entities: Matching, beyond: list[Mask]) -> Matching:
        same = RelationMatching.of(self.annotations.relations, entities)
        turned = same.widened(any_direction=True)
        retyped = turned.widened(any_direction=True, any_type=True)
        for number, side in enumerate(same.matching.sides):
            arguments = same.arguments[number]
            kind = _first_match(number, same.matching, turned.matching, retyped.matching)
            kind[~arguments.both(entities.sides[number].matched)] = UNSHARED_ENTITY
            self.relations.add(group, side, kind, arguments.both(~beyond[number]))
        return same.matching


def _first_match(side: int, *widening: Matching) -> Ints:
    """For each annotation, the number of the first of these ever looser matchings that matches it."""
    return np.sum([~matching.sides[side].matched for matching in widening], axis=0)
