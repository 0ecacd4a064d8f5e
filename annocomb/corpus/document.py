"""Documents as immutable Python records, for work that goes one annotation at a time, such as reading a file.

Fields are those of `schema`, in its order, which lets Arrow convert the tuples natively.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from annocomb.corpus.schema import ANNOTATOR, DOCUMENT, FINISHED, FORMAT_VERSION


class Span(NamedTuple):
    start: int
    end: int


class Alternative(NamedTuple):
    start: int
    end: int
    type: str


class Token(NamedTuple):
    start: int
    end: int
    lemma: str | None = None
    pos: str | None = None
    chunk: str | None = None


class Entity(NamedTuple):
    start: int
    end: int
    type: str
    fragments: Sequence[Span] | None = None
    confidence: float | None = None
    attributes: Mapping[str, str] | None = None
    concepts: Sequence[str] | None = None
    voters: Sequence[str] | None = None

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(self.fragments or (Span(self.start, self.end),))


class Relation(NamedTuple):
    type: str
    head: int
    tail: int
    confidence: float | None = None
    attributes: Mapping[str, str] | None = None
    symmetric: bool = False
    voters: Sequence[str] | None = None


class ConceptRelation(NamedTuple):
    type: str
    head: str
    tail: str
    attributes: Mapping[str, str] | None = None


class Version(NamedTuple):
    annotator: str
    entities: Sequence[Entity] = ()
    relations: Sequence[Relation] = ()
    role: str = ANNOTATOR
    status: str = FINISHED
    types: Sequence[str] | None = None
    unknown: Sequence[Span] | None = None
    alternatives: Sequence[Alternative] | None = None
    concept_relations: Sequence[ConceptRelation] | None = None


class Document(NamedTuple):
    doc_id: str
    text: str
    split: str | None = None
    meta: Mapping[str, str] | None = None
    versions: Sequence[Version] = ()
    sentences: Sequence[Span] | None = None
    tokens: Sequence[Token] | None = None
    format_version: int = FORMAT_VERSION


def to_batch(documents: Iterable[Document]) -> pa.RecordBatch:
    return pa.RecordBatch.from_struct_array(pa.array(list(documents), DOCUMENT))


def from_batch(batch: pa.RecordBatch | pa.Table) -> list[Document]:
    if isinstance(batch, pa.Table):
        return [document for part in batch.to_batches() for document in from_batch(part)]
    return _records(batch.to_struct_array(), Document)


_RECORD_OF_LIST: dict[str, Any] = {
    "versions": Version,
    "entities": Entity,
    "relations": Relation,
    "fragments": Span,
    "sentences": Span,
    "unknown": Span,
    "tokens": Token,
    "alternatives": Alternative,
    "concept_relations": ConceptRelation,
}


def _records(rows: pa.StructArray, record: Any) -> list[Any]:
    """Convert a column at a time, which is many times faster than `to_pylist` on nested rows."""
    columns = []
    for name, column in zip(record._fields, rows.flatten(), strict=True):
        default = record._field_defaults.get(name)
        if column.null_count == len(column):
            columns.append([default] * len(column))
            continue
        values = _values(name, column)
        columns.append([default if value is None else value for value in values] if column.null_count else values)
    return list(map(record._make, zip(*columns, strict=True)))


def _values(name: str, column: pa.Array) -> list[Any]:
    if name in _RECORD_OF_LIST:
        elements = _records(column.flatten(), _RECORD_OF_LIST[name])
        lists: list[Any] = []
        position = 0
        for length in column.value_lengths().to_pylist():
            lists.append(None if length is None else tuple(elements[position : position + length]))
            position += length or 0
        return lists
    if pa.types.is_map(column.type):
        return [None if pairs is None else dict(pairs) for pairs in column.to_pylist()]
    return column.to_pylist()
