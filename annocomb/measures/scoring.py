"""True positives, false positives and misses of predictions against each gold version."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Ints, Mask, Names, flatten
from annocomb.measures.matching import (
    Matching,
    beyond_reach,
    match_exactly,
    match_overlaps,
    stacked,
)
from annocomb.measures.relation_matching import RelationMatching
from annocomb.measures.spans import Spans, find, members, overlapping

TP, FP, FN = range(3)


@dataclass(frozen=True)
class Outcomes:
    """A row for each true positive, false positive and miss. The last axis of every sum is TP, FP, FN."""

    gold: Annotations
    version: Ints  # the gold version that it was scored against
    answer: Ints  # the predicted version, or -1 if the document has none
    type: Names
    outcome: Ints  # TP, FP or FN

    def total(self) -> Ints:
        return np.bincount(self.outcome, minlength=3)

    def by_version(self) -> Ints:
        """Counts of shape (gold versions, `type.names`, 3)."""
        return self._summed(self.version, len(self.gold.versions))

    def by_document(self) -> Ints:
        """Counts of shape (documents, `type.names`, 3), added over each document's gold versions."""
        return self._summed(self.gold.versions.doc[self.version], self.gold.documents)

    def _summed(self, unit: Ints, units: int) -> Ints:
        types = len(self.type.names)
        cell = (unit * types + self.type.codes) * 3 + self.outcome
        return np.bincount(cell, minlength=units * types * 3).reshape(units, types, 3)


def score_entities(predicted: Annotations, gold: Annotations) -> Outcomes:
    """Exact match of each document's predicted version against every one of its versions in `gold`.

    Where the gold has alternatives, BioCreative's rule applies. A prediction is not judged if the gold version
    does not cover its type, or is unknown there.
    """
    return Comparison.by_document(predicted, gold).entities()


def score_relations(predicted: Annotations, gold: Annotations, *, own_entities: bool = False) -> Outcomes:
    """End to end, as `score_entities`; with `own_entities`, `predicted` has a version for each version of `gold`."""
    if own_entities:
        each = np.arange(len(gold.versions))
        return Comparison(predicted, gold, each, each).relations()
    return Comparison.by_document(predicted, gold).relations()


@dataclass(frozen=True)
class Comparison:
    """Predictions beside the gold, for several scores that share the work of matching."""

    predicted: Annotations
    gold: Annotations
    version: Ints  # of each pair to score: the gold version
    answer: Ints  # and the predicted one, or -1 for none

    @classmethod
    def by_document(cls, predicted: Annotations, gold: Annotations) -> "Comparison":
        """Every predicted version against every gold version of its document."""
        version, answer = members(predicted.versions.doc, gold.versions.doc)
        unanswered = np.flatnonzero(np.bincount(version, minlength=len(gold.versions)) == 0)
        return cls(predicted, gold, np.append(version, unanswered), np.append(answer, np.full(len(unanswered), -1)))

    @cached_property
    def both(self) -> Annotations:
        return stacked(self.gold, self.predicted)

    @cached_property
    def exact(self) -> Matching:
        """Gold is the first side."""
        answer = np.where(self.answer < 0, -1, self.answer + len(self.gold.versions))
        return match_exactly(self.both.entities, self.version, answer)

    @cached_property
    def overlap(self) -> Matching:
        return match_overlaps(self.both.entities, self.exact)

    def entities(self, *, overlap: bool = False, alternatives: bool = True) -> Outcomes:
        matching = self.overlap if overlap else self.exact
        found = matching.first.matched
        wrong = ~matching.second.matched & ~beyond_reach(self.both, matching.second, matching.first)
        if alternatives:
            vouched_for, acceptable = self._through_alternatives
            found[vouched_for], wrong[acceptable] = True, False
        return self._outcomes(matching, self.both.entities.type, found, wrong)

    def relations(self, *, overlap: bool = False) -> Outcomes:
        entities = self.overlap if overlap else self.exact
        relations = RelationMatching.of(self.both.relations, entities)
        judged = relations.arguments[1].both(~beyond_reach(self.both, entities.second, entities.first))
        matching = relations.matching
        wrong = judged & ~matching.second.matched
        return self._outcomes(matching, self.both.relations.type, matching.first.matched, wrong)

    @cached_property
    def _through_alternatives(self) -> tuple[Ints, Ints]:
        """The gold entities that a predicted alternative overlaps, and the predictions that are alternatives."""
        entities, gold, predicted = self.both.entities, self.exact.first, self.exact.second
        stored = self.gold.versions.rows.field("alternatives").take(self.version)
        spans = Spans.of_lists(stored)
        if not len(spans.group):
            return spans.group, spans.group
        kind = Names.of(flatten(stored)[1].field("type")).codes_in(entities.type.names)
        spans, kind = spans.take(kind >= 0), kind[kind >= 0]
        row = predicted.row
        used = find(
            (*spans, kind, np.zeros_like(kind)),
            (predicted.pair, entities.start[row], entities.end[row], entities.type.codes[row], entities.shape[row]),
        )
        marked = Spans(gold.pair, entities.start[gold.row], entities.end[gold.row])
        mention, alternative = overlapping(marked, spans.take(used >= 0))
        return mention[entities.type.codes[gold.row[mention]] == kind[used >= 0][alternative]], used[used >= 0]

    def _outcomes(self, matching: Matching, types: Names, found: Mask, wrong: Mask) -> Outcomes:
        gold, predicted = matching.first, matching.second
        pair = np.concatenate([gold.pair, predicted.pair[wrong]])
        return Outcomes(
            self.gold,
            self.version[pair],
            self.answer[pair],
            types[np.concatenate([gold.row, predicted.row[wrong]])],
            np.concatenate([np.where(found, TP, FN), np.full(wrong.sum(), FP)]),
        )
