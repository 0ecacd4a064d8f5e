"""Bootstrap intervals for many subgroups at once, such as every type, from counts by bucket of documents."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from annocomb.corpus.arrays import Floats, Ints, Names, group_ids
from annocomb.measures.resampling import buckets_of, interval, resampled

# Enough groups of documents to resample, and few enough to keep for every type and annotator.
_BUCKETS = 512


def coarse_buckets(doc_ids: pa.Array) -> Ints:
    return buckets_of(doc_ids) % _BUCKETS


def by_bucket(table: pa.Table, key: str, columns: Sequence[str]) -> tuple[tuple[str, ...], Ints]:
    """The values of the column `key`, and counts of shape (buckets in use, those values, `columns`)."""
    names, bucket = Names.of(table[key].combine_chunks()), group_ids(table["bucket"].to_numpy())
    counts = np.zeros((bucket.max(initial=-1) + 1, len(names.names), len(columns)), np.int64)
    np.add.at(counts, (bucket, names.codes), np.stack([table[name].to_numpy() for name in columns], 1))
    return names.names, counts


def intervals(counts: Ints, score: Callable[[Floats], Floats], seed: int) -> list[tuple[float | None, float | None]]:
    """For each subgroup. One that lies in a single bucket gets none: resampling it would claim certainty."""
    if not counts.size:
        return []
    draws, spread = score(resampled(counts, seed)), counts.any(2).sum(0) > 1
    return [interval(draws[:, code]) if spread[code] else (None, None) for code in range(counts.shape[1])]
