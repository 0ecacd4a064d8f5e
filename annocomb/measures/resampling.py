"""Scores from counts, and bootstrap intervals that resample documents."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from annocomb.corpus.arrays import Floats, Ints
from annocomb.corpus.hashing import derive_seed, hash_strings

SCORES = ("precision", "recall", "f1")
RESAMPLES = 1000
LEVEL = 0.95
BUCKETS = 4096


def ratio(part: ArrayLike, whole: ArrayLike) -> Floats:
    """NaN where the whole is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.asarray(whole) > 0, np.true_divide(part, whole), np.nan)


def precision_recall_f1(counts: NDArray[Any]) -> Floats:
    """From TP, FP and FN along the last axis, the three scores along the last axis; NaN where undefined."""
    tp, fp, fn = np.moveaxis(counts, -1, 0)
    return np.stack([ratio(tp, tp + fp), ratio(tp, tp + fn), ratio(2 * tp, 2 * tp + fp + fn)], axis=-1)


def f1_of(counts: NDArray[Any]) -> Floats:
    return precision_recall_f1(counts)[..., 2]


def defined(score: Any) -> float | None:
    """A score as results hold it: None for NaN."""
    return None if np.isnan(score) else float(score)


def buckets_of(doc_ids: pa.Array | pa.ChunkedArray | Iterable[str]) -> Ints:
    """A fixed number of random groups of documents. Counts by bucket resample as counts by document do."""
    return (hash_strings(doc_ids, "bucket") % np.uint64(BUCKETS)).astype(np.int64)


def resampled(counts: NDArray[Any], seed: int) -> Floats:
    """Totals over the first axis (documents or buckets), drawn with replacement; the first axis becomes the draws.

    Calls with the same seed and number of documents draw alike, so their results are paired.
    """
    units = len(counts)
    if units > BUCKETS:
        folded = np.zeros((BUCKETS, *counts.shape[1:]))
        np.add.at(folded, np.arange(units) % BUCKETS, counts)
        return resampled(folded, seed)
    return np.tensordot(_weights(units, derive_seed(seed, "documents")), counts, axes=1)


def resampled_with_runs(counts: NDArray[Any], seed: int) -> Floats:
    """For counts by run (such as a training seed) and document, draws that resample both: the mean run's totals."""
    totals = resampled(np.swapaxes(counts, 0, 1), seed)
    return np.einsum("dr,dr...->d...", _weights(len(counts), derive_seed(seed, "runs")) / len(counts), totals)


def _weights(units: int, seed: int) -> Floats:
    drawn = np.random.default_rng(seed).integers(max(units, 1), size=(RESAMPLES, units))
    drawn += units * np.arange(RESAMPLES)[:, None]
    return np.bincount(drawn.ravel(), minlength=RESAMPLES * units).reshape(RESAMPLES, units).astype(np.float64)


def interval(scores: Floats) -> tuple[float | None, float | None]:
    """The central 95% of one score's draws, leaving out those in which it is undefined."""
    ordered = np.sort(scores[~np.isnan(scores)])
    if not len(ordered):
        return None, None
    tail = int(len(ordered) * (1 - LEVEL) / 2)
    return float(ordered[tail]), float(ordered[-1 - tail])


def scores_with_intervals(totals: NDArray[Any], counts: NDArray[Any], seed: int) -> dict[str, float | None]:
    """The three scores of these totals, each with its `_low` and `_high` from the counts by run and document."""
    draws, scores = precision_recall_f1(resampled_with_runs(counts, seed)), {}
    for name, value, drawn in zip(SCORES, precision_recall_f1(totals), draws.T, strict=True):
        scores[name] = defined(value)
        scores[f"{name}_low"], scores[f"{name}_high"] = interval(drawn)
    return scores
