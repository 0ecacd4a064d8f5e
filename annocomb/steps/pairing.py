"""Bringing each gold document together with the predictions for it, on one text."""

from dataclasses import dataclass
from functools import partial
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.arrays import Ints, to_mask
from annocomb.corpus.dataset import Dataset
from annocomb.corpus.document import Document, from_batch, to_batch
from annocomb.corpus.errors import InputError
from annocomb.corpus.schema import CORPUS, replace_columns
from annocomb.corpus.validation import validated
from annocomb.formats.reading.offsets import alignment, converted_version, without_spaces

_SIDED = CORPUS.append(pa.field("is_gold", pa.bool_()))
_QUOTED = 30


def side_by_side(predicted: Dataset, gold: Dataset, *, tokens: bool) -> Dataset:
    """The rows of both, with those of one id in one batch, for `Paired.of`. Given tokens go along only if asked."""
    ours = predicted.map(partial(_marked, is_gold=False, tokens=False), _SIDED)
    return ours.union(gold.map(partial(_marked, is_gold=True, tokens=tokens), _SIDED)).grouped("doc_id")


def _marked(batch: pa.RecordBatch, is_gold: bool, tokens: bool) -> pa.RecordBatch:
    unused = ("meta", "sentences") if tokens else ("meta", "sentences", "tokens")
    light = replace_columns(batch, **{name: pa.nulls(len(batch), batch[name].type) for name in unused})
    return light.append_column("is_gold", pa.repeat(is_gold, len(batch)))


@dataclass(frozen=True)
class Paired:
    gold: pa.RecordBatch
    predicted: pa.RecordBatch  # the column `versions`, row for row with the gold, on the gold's text
    aligned: int  # documents whose texts differed in white space
    surplus: int  # predicted documents that the gold lacks

    @classmethod
    def of(cls, rows: pa.RecordBatch) -> "Paired":
        is_gold = to_mask(rows["is_gold"])
        gold, predicted = (rows.select(CORPUS.names).filter(side) for side in (is_gold, ~is_gold))
        answer = pc.index_in(gold["doc_id"], predicted["doc_id"])
        versions = predicted["versions"]
        differing = np.flatnonzero(to_mask(pc.not_equal(predicted["text"].take(answer), gold["text"])))
        if len(differing):
            moved = _moved(predicted.take(answer.take(differing)), gold["text"].take(differing))
            answer = _redirected(answer, differing, len(versions))
            versions = pa.concat_arrays([versions, moved])
        surplus = len(predicted) - (len(answer) - answer.null_count)
        return cls(gold, pa.record_batch({"versions": versions.take(answer)}), len(differing), surplus)


def _redirected(answer: pa.Array, rows: Ints, start: int) -> pa.Array:
    places = answer.fill_null(-1).to_numpy().copy()
    places[rows] = start + np.arange(len(rows))
    return pa.array(places, mask=places < 0)


def _moved(predicted: pa.RecordBatch, texts: pa.Array) -> pa.Array:
    documents = map(_onto, from_batch(predicted), texts.to_pylist())
    return validated(to_batch(documents))["versions"]


def _onto(document: Document, text: str) -> Document:
    ours, theirs = without_spaces(document.text), without_spaces(text)
    if ours != theirs:
        common = sum(takewhile(bool, map(str.__eq__, ours, theirs)))
        start = max(common - _QUOTED // 3, 0)
        raise InputError(
            f"The text of document '{document.doc_id}' differs from the gold's by more than white space: "
            f"{ours[start : start + _QUOTED]!r} against {theirs[start : start + _QUOTED]!r} (spaces left out). "
            "Offsets in different texts cannot be compared. Annotate the gold's own text."
        )
    convert = alignment(document.text, text)
    return Document(document.doc_id, text, versions=[converted_version(each, convert) for each in document.versions])
