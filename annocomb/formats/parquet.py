"""Parquet, whose columns tell whether it is a corpus, rows of tokens and tags, rows of spans, or a table of spans."""

from collections.abc import Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from annocomb.corpus.document import Document, from_batch
from annocomb.corpus.validation import validated
from annocomb.formats import jsonl, span_table, token_table
from annocomb.formats.reading.files import read_file
from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Source
from annocomb.formats.tables import below_header, column_name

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
    is_table = span_table.roles_in(list(map(column_name, schema.names)), source)
    if lists & {*token_table.TOKENS, source.column("token")}:
        names = token_table.class_names(schema)
        for line, row in rows:
            yield from source.records(line, token_table.read_row(row, line, source, names), "tokens")
    elif not is_table and (source.column("text") or "text") in schema.names and (lists or len(schema) < 4):
        for line, row in rows:
            yield from source.records(line, jsonl.read_row(row, line, source))
    else:
        cells = chain([(0, schema.names)], ((line, list(row.values())) for line, row in rows))
        sheet = below_header("", cells, source.name, lambda header: bool(span_table.roles_in(header, source)))
        yield from span_table.read_sheets([sheet] if sheet else [], source)


def _stored(document: Document, line: int) -> Iterator[Record]:
    for version in (*document.versions,) or (None,):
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
