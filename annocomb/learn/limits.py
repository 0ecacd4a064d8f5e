"""How large a training set one process holds."""

import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.dataset import Dataset
from annocomb.corpus.errors import InputError

MOST_CHARACTERS = 100_000_000  # about 20 million tokens


def characters_in(corpus: Dataset) -> int:
    return corpus.reduce(lambda batch: pc.sum(pc.utf8_length(batch["text"]), min_count=0).as_py(), sum)


def collect_for_training(corpus: Dataset) -> pa.RecordBatch:
    """All rows as one batch in the order of their ids, unless they are too many to train on."""
    characters = characters_in(corpus)
    if characters > MOST_CHARACTERS:
        raise InputError(
            f"The training documents have {characters:,} characters, and a model is trained in memory on at most "
            f"{MOST_CHARACTERS:,}. Train on a part of them, such as the sample that `condense --fraction` takes."
        )
    batches = corpus.collect().sort_by("doc_id").combine_chunks().to_batches()
    return batches[0] if batches else pa.RecordBatch.from_pylist([], corpus.schema)
