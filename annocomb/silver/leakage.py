"""Test sentences that also occur in a training corpus."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.arrays import Mask, to_mask
from annocomb.silver.excerpts import excerpt
from annocomb.silver.text import Text


def sentence_keys(text: Text) -> pa.Array:
    """Each sentence's letters and digits in lower case, so that copies are equal however they were tokenised."""
    sentences = pa.array(text.strings(*text.tokens.sentence_spans()), pa.string())
    return pc.replace_substring_regex(pc.utf8_lower(sentences), r"[^\pL\pN]+", "")


def found_in(keys: pa.Array, others: pa.Array) -> Mask:
    return to_mask(pc.is_in(keys, others)) & to_mask(pc.not_equal(keys, ""))


def without_sentences(batch: pa.RecordBatch, keys: pa.Array) -> pa.RecordBatch:
    """The documents less the sentences that have these keys. Those that have none of them stay as they are."""
    text = Text(batch)
    found = found_in(sentence_keys(text), keys)
    if not found.any():
        return batch
    affected = np.isin(np.arange(len(batch)), text.tokens.sentence_spans()[0][found])
    return pa.concat_batches([batch.filter(~affected), excerpt(text, ~found).filter(affected)])
