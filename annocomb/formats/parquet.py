"""Parquet, whose columns tell whether it is a corpus, rows of tokens and tags, rows of spans, or a table of spans."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from annocomb.corpus.document import Document, from_batch
from annocomb.corpus.validation import validated
from annocomb.formats import jsonl, span_table, token_table
from annocomb.formats.reading.files import read_file
from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Source
from annocomb.formats.tables import below_header

_ROWS_AT_A_TIME = 1024


def recognises(source: Source) -> bool:
    return source.start.startswith(b"PAR1")


def read(source: Source) -> Iterator[Record]:
    """A record's line is its row, from 1."""
    file = pq.ParquetFile(pa.BufferReader(read_file(source.part.file)))
    schema, batches = file.schema_arrow, file.iter_batches(_ROWS_AT_A_TIME)
    if "versions" in schema.names:
        for line, document in enumerate(chain.from_iterable(from_batch(validated(batch)) for batch in batches), 1):
            yield from _stored(document, line)
        return
    rows = enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1)
    lists = {field.name for field in schema if pa.types.is_list(field.type) or pa.types.is_large_list(field.type)}
    if lists & {*token_table.TOKENS, source.column("token")}:
        names = token_table.class_names(schema)
        yield from _each("tokens", rows, source, lambda row, line: token_table.read_row(row, line, source, names))
    elif (
        "text" in schema.names
        and not span_table.roles_in([name.lower() for name in schema.names], source)
        and (lists or "start" not in schema.names)
    ):
        yield from _each("jsonl", rows, source, lambda row, line: jsonl.read_row(row, line, source))
    else:
        cells = chain([(0, schema.names)], ((line, list(row.values())) for line, row in rows))
        sheet = below_header("", cells, source.name, lambda header: bool(span_table.roles_in(header, source)))
        for record in span_table.read_sheets([sheet] if sheet else [], source):
            record.format = "table"
            yield record


def _each(format: str, rows: Iterator[tuple[int, Any]], source: Source, read_row: Any) -> Iterator[Record]:
    for line, row in rows:
        records = []
        with source.guard(line):
            records = list(read_row(row, line))
        for record in records:
            record.format = format
            yield record


def _stored(document: Document, line: int) -> Iterator[Record]:
    for version in document.versions or [None]:
        record = Record(line, document.text, document.doc_id, annotated=version is not None, format="corpus")
        record.split, record.meta, record.sentences, record.tokens = (
            document.split,
            document.meta,
            document.sentences,
            document.tokens,
        )
        if version is not None:
            for name in ("annotator", "role", "status", "types", "unknown", "alternatives"):
                setattr(record, name, getattr(version, name))
            for entity in version.entities:
                record.add(entity, " ".join(document.text[start:end] for start, end in entity.spans))
            record.relations, record.concept_relations = list(version.relations), list(version.concept_relations or ())
        yield record
