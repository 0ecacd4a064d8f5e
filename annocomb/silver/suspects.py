"""Spans that a silver corpus may have missed, by models that have not seen the documents that they judge."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Floats, Names, group_ids, ranges
from annocomb.learn.crossfit import cross_fitted, folds_of
from annocomb.learn.features import extract
from annocomb.learn.keys import folded
from annocomb.learn.spelling import spelling
from annocomb.learn.taggers import Tagger
from annocomb.learn.templates import Runs
from annocomb.measures.spans import Spans
from annocomb.silver.company import Company, Surroundings
from annocomb.silver.draft import Draft
from annocomb.silver.text import Text

_FOLDS = 2
_FLOOR = 0.003  # the tagger's least probability for a suspect
_COMPANY_WEIGHT = 3.0  # of its log odds, beside the tagger's
_BIAS_WEIGHT = 2.0  # taggers trained on a patchy corpus are timid, and get a bias by its log consistency
_LEAST_CONSISTENCY = 0.1


class Suspects(NamedTuple):
    spans: Spans  # grouped by document
    type: Names
    probability: Floats


@dataclass(frozen=True)
class Detector:
    taggers: Sequence[Tagger]  # one for each fold of documents
    company: Company | None
    genes: Collection[str]  # the types that `company` judges
    consistency: float
    seed: int

    @classmethod
    def fit(cls, sample: Draft, company: Company | None, genes: Collection[str], seed: int) -> "Detector":
        folds = cross_fitted(extract(sample.text.batch), sample.annotations.working(), folds=_FOLDS, seed=seed)
        return cls([tagger for tagger, _ in folds], company, genes, consistency(sample), seed)

    def suspects(self, text: Text) -> Suspects:
        """All likely spans, annotated or not. They may overlap."""
        features = extract(text.batch)
        fold = folds_of(features, _FOLDS, self.seed)
        bias = -_BIAS_WEIGHT * float(np.log(self.consistency))
        parts = [
            tagger.candidates(features, np.flatnonzero(fold == number), _FLOOR, outside_bias=bias)
            for number, tagger in enumerate(self.taggers)
        ]
        found = Annotations.concat(parts).entities
        log_odds = logit(np.minimum(found.rows.field("confidence").to_numpy().astype(np.float64), 1 - _FLOOR))
        if self.company:
            rows = found.type.among(self.genes)
            spans = text.tokens.overlapping(found.doc[rows], found.start[rows], found.end[rows])
            log_odds[rows] += _COMPANY_WEIGHT * self.company.log_odds(Surroundings(text), *spans)
        return Suspects(Spans(found.doc, found.start, found.end), found.type, expit(log_odds))


def consistency(sample: Draft) -> float:
    """If a word is a whole mention once, how often its other uses are in one. It is 1/3 if two in three were lost."""
    tokens, versions, entities = sample.text.tokens, sample.annotations.versions, sample.entities
    words = spelling(tokens.words)
    terms = Runs.terms(tokens, words)
    opening = terms.offsets[:-1]
    word = group_ids(folded(words.form[tokens.word], terms.offsets))
    _, first, stop = sample.on_tokens(entities.type.names)
    readers = np.bincount(versions.doc[sample.open], minlength=tokens.documents)[tokens.doc[opening]]
    marked = np.bincount(ranges(first, stop - first), minlength=len(tokens))[opening]
    uses, in_mentions = np.bincount(word, readers), np.bincount(word, np.minimum(marked, readers))
    term = terms.of_token[first]
    named = word[term[(opening[term] == first) & (terms.offsets[term + 1] == stop)]]
    named = named[uses[named] > 1]
    if not len(named):
        return 1.0
    return max(float(np.mean((in_mentions[named] - 1) / (uses[named] - 1))), _LEAST_CONSISTENCY)


def fit_company(sample: Draft, genes: Collection[str], seed: int) -> Company | None:
    _, first, stop = sample.on_tokens(genes)
    return Company.fit(Surroundings(sample.text), first, stop, seed) if len(first) else None
