"""The list of formats that can be read, and recognising them by their content."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from annocomb.formats import (
    biocreative,
    doccano,
    iexml,
    jsonl,
    label_studio,
    parquet,
    prodigy,
    pubtator,
    span_table,
    text,
    token_table,
)
from annocomb.formats.bioc import reader as bioc
from annocomb.formats.brat import reader as brat
from annocomb.formats.conll import reader as conll
from annocomb.formats.reading.json_rows import is_json, is_json_lines, json_rows
from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Source
from annocomb.formats.reading.values import shortened
from annocomb.formats.webanno import cas, tsv

# Tools whose rows are JSON objects. The first that claims a row reads it.
_JSON_DIALECTS: dict[str, Any] = {
    "uima": cas,
    "bioc": bioc,
    "label-studio": label_studio,
    "prodigy": prodigy,
    "doccano": doccano,
    "tokens": token_table,
    "jsonl": jsonl,
}


def _read_json(source: Source) -> Iterator[Record]:
    asked = source.options.format
    dialects = [(name, module) for name, module in _JSON_DIALECTS.items() if name == asked != "jsonl"]
    for line, row in json_rows(source):
        records: list[Record] = []
        with source.guard(line):
            if not isinstance(row, dict):
                raise ValueError(f"{shortened(row)} is not a JSON object")
            name, dialect = (
                dialects[0] if dialects else next(each for each in _JSON_DIALECTS.items() if each[1].claims(row))
            )
            records = list(dialect.read_row(row, line, source))
        for record in records:
            record.format = name
            yield record


class Reader(NamedTuple):
    name: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Iterator[Record]]
    # From a line and the one before it, whether a large file can be divided between them.
    starts_a_record: Callable[[Source, str, str], bool] | None = None
    also: tuple[str, ...] = ()  # further values of --format that it serves


# In the order in which they are tried.
READERS = (
    Reader("parquet", parquet.recognises, parquet.read, None, ("table", "tokens", "corpus")),
    Reader("bioc", bioc.recognises, bioc.read, None, ("bioc-json",)),
    Reader("uima", cas.recognises, cas.read, None, ("inception",)),
    Reader("iexml", iexml.recognises, iexml.read),
    Reader("webanno", tsv.recognises, tsv.read, None, ("inception",)),
    Reader(
        "jsonl",
        is_json,
        _read_json,
        lambda source, *_: is_json_lines(source),
        (*_JSON_DIALECTS, "bioc-json", "inception"),
    ),
    Reader("brat", brat.recognises, brat.read),
    Reader("pubtator", pubtator.recognises, pubtator.read, pubtator.starts_a_record),
    Reader("biocreative", biocreative.recognises, biocreative.read, biocreative.starts_a_record),
    Reader("table", span_table.recognises, span_table.read, None, ("csv", "tsv", "xlsx")),
    Reader("conll", conll.recognises, conll.read, conll.starts_a_record),
    Reader("text", text.recognises, text.read),
)
READER_NAMED = {reader.name: reader for reader in READERS}
FORMATS = sorted({name for reader in READERS for name in (reader.name, *reader.also)})
