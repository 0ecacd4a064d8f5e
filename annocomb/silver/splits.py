"""Which documents the silver steps leave as they are."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.arrays import Mask, to_mask
from annocomb.corpus.dataset import Dataset
from annocomb.corpus.schema import HELD_OUT_SPLITS, TRAIN


def spared_splits(corpus: Dataset) -> tuple[str, ...]:
    """The held-out splits, if the corpus also has a training split. Scores on them must not move."""
    return HELD_OUT_SPLITS if corpus.reduce(lambda batch: bool(in_splits(batch, [TRAIN]).any()), any) else ()


def in_splits(batch: pa.RecordBatch, splits: Collection[str]) -> Mask:
    return to_mask(pc.is_in(batch["split"], pa.array(list(splits), pa.string())))
