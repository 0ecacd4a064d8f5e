"""Telling the sentences that rightly have no annotation from those whose mentions were missed."""

from collections.abc import Callable
from functools import partial

import numpy as np

from annocomb.corpus.arrays import Floats, Mask
from annocomb.corpus.dataset import Dataset
from annocomb.silver.draft import Draft
from annocomb.silver.generic import is_gene_type
from annocomb.silver.sampling import training_part, training_sample
from annocomb.silver.suspects import Detector, fit_company
from annocomb.silver.text import Text

_SUSPECT = 0.01


def fit_negatives(corpus: Dataset, seed: int) -> Callable[[Text], Mask]:
    return partial(_are_negative, fit_detector(corpus, seed))


def fit_detector(corpus: Dataset, seed: int) -> Detector:
    sample = Draft(training_sample(training_part(corpus), seed))
    sample.open = sample.annotations.versions.working
    genes = list(filter(is_gene_type, sample.entities.type.names))
    return Detector.fit(sample, fit_company(sample, genes, seed), genes, seed)


def suspicion(detector: Detector, text: Text) -> Floats:
    """For each sentence, the probability of its likeliest suspect."""
    found, highest = detector.suspects(text), np.zeros(len(text.tokens.sentence_offsets) - 1)
    np.maximum.at(highest, text.tokens.sentence[text.tokens.overlapping(*found.spans)[0]], found.probability)
    return highest


def _are_negative(detector: Detector, text: Text) -> Mask:
    return suspicion(detector, text) < _SUSPECT
