"""Taggers that have not seen the documents that they judge."""

from collections.abc import Iterator

import numpy as np

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Ints
from annocomb.corpus.hashing import DEFAULT_SEED, derive_seed, mix
from annocomb.learn.features import Features
from annocomb.learn.taggers import CRF, Tagger, new_tagger


def folds_of(features: Features, folds: int, seed: int) -> Ints:
    """Each document's fold. It follows from the id, so it is the same in any batch."""
    return (mix(features.doc_keys, derive_seed(seed, "cross-fit")) % np.uint64(folds)).astype(np.int64)


def cross_fitted(
    features: Features, annotations: Annotations, *, folds: int, seed: int = DEFAULT_SEED, learner: str = CRF
) -> Iterator[tuple[Tagger, Ints]]:
    """For each fold in turn, a tagger fitted on the other folds, and the rows of the fold's own documents."""
    fold = folds_of(features, folds, seed)
    for held_out in range(folds):
        others = annotations.select(versions=fold[annotations.versions.doc] != held_out)
        yield new_tagger(learner, seed).fit(features, others), np.flatnonzero(fold == held_out)
