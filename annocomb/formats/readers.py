"""The list of formats that can be read. A format's module is imported when a file is first tried against it."""

from functools import cache
from importlib import import_module
from typing import Any, NamedTuple


class Reader(NamedTuple):
    """Its module has `recognises(source)` and `read(source)`.

    If a large file can be divided, it also has `starts_a_record(source, previous_line, line)`.
    """

    name: str
    module_name: str
    also: tuple[str, ...] = ()  # further values of --format that it serves

    @property
    def module(self) -> Any:
        return format_module(self.module_name)


@cache
def format_module(name: str) -> Any:
    return import_module(f"annocomb.formats.{name}")


# Formats whose rows are JSON objects. Their modules have `claims(row)` and `read_row(row, line, source)`.
JSON_DIALECTS = {
    "uima": "webanno.cas",
    "bioc": "bioc.reader",
    "label-studio": "label_studio",
    "prodigy": "prodigy",
    "doccano": "doccano",
    "tokens": "token_table",
    "jsonl": "jsonl",
}
# Both lists are in the order in which they are tried.
READERS = (
    Reader("parquet", "parquet", ("table", "tokens", "corpus")),
    Reader("jsonl", "json", (*JSON_DIALECTS, "bioc-json", "inception")),
    Reader("pubtator", "pubtator"),
    Reader("biocreative", "biocreative"),
    Reader("brat", "brat.reader"),
    Reader("webanno", "webanno.tsv", ("inception",)),
    Reader("bioc", "bioc.reader"),
    Reader("uima", "webanno.cas", ("inception",)),
    Reader("iexml", "iexml"),
    Reader("table", "span_table", ("csv", "tsv", "xlsx")),
    Reader("conll", "conll.reader"),
    Reader("text", "text"),
)
READER_NAMED = {reader.name: reader for reader in READERS}
FORMATS = sorted({name for reader in READERS for name in (reader.name, *reader.also)})
