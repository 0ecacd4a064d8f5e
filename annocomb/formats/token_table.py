"""Rows of tokens and their tags, in Parquet or JSON Lines, as Hugging Face datasets saves them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson
import pyarrow as pa

from annocomb.corpus.errors import InputError
from annocomb.formats.conll.tags import Tokenised
from annocomb.formats.reading.fields import described, field_for
from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Source
from annocomb.formats.reading.values import name, shortened

TOKENS = ("tokens", "words")
_TAGS = ("ner_tags", "tags", "labels", "ner", "ner_labels", "label")
_LINGUISTIC = {"lemma": ("lemmas",), "pos": ("pos_tags", "upos", "pos"), "chunk": ("chunk_tags",)}
_USED = {*TOKENS, *_TAGS, *(column for columns in _LINGUISTIC.values() for column in columns)}

ClassNames = Mapping[str, Sequence[str]]  # for a column of numbers, what each stands for


def claims(row: Mapping[str, Any]) -> bool:
    words = row.get("tokens", row.get("words"))
    if not isinstance(words, list) or (words and not isinstance(words[0], str)):
        return False
    has_tags = any(
        isinstance(row.get(key), list)
        and all(isinstance(tag, str | int) for tag in row[key])
        and len(row[key]) == len(words)
        for key in _TAGS
    )
    return has_tags or "text" not in row


def class_names(schema: pa.Schema) -> ClassNames:
    """The names of each ClassLabel, which datasets keeps in the file's metadata."""
    described = orjson.loads((schema.metadata or {}).get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    elements = {
        column: kind[0] if isinstance(kind, list) else kind.get("feature", {}) for column, kind in described.items()
    }
    return {column: element["names"] for column, element in elements.items() if "names" in element}


def tag_named(number: int, names: Sequence[str], source: Source) -> str:
    if not names:
        raise InputError(
            f"{source.name}: the tags are numbers, and the file does not name them. "
            "Import it with --tag-names O,B-PER,I-PER,..."
        )
    if not 0 <= number < len(names):
        raise ValueError(f"the tag {number} has no name; there are {len(names)} names")
    return names[number]


def read_row(row: Mapping[str, Any], line: int, source: Source, names: ClassNames | None = None) -> Iterator[Record]:
    words = field_for("token", row, TOKENS, source)
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError(f"the tokens are {shortened(words)}, where a list of strings is needed")

    def column(key: str | None, stand_for: Sequence[str] = ()) -> list[str] | None:
        if key is None:
            return None
        if len(row[key]) != len(words):
            raise ValueError(f"there are {len(words)} tokens, but {len(row[key])} values in '{key}'")
        known = stand_for or (names or {}).get(key, ())
        return [tag_named(tag, known, source) if type(tag) is int else name(tag or "_", "tag") for tag in row[key]]

    def readable(role: str, usual: Sequence[str]) -> str | None:
        named = (key for key in usual if row.get(key) and (key in (names or ()) or isinstance(row[key][0], str)))
        return source.column(role) or next(named, None)

    layers = [key for role, key in source.options.columns if role == "tag"] or [
        key for key in _TAGS if isinstance(row.get(key), list)
    ][:1]
    text = Tokenised()
    text.add(words, *(column(readable(role, usual)) for role, usual in _LINGUISTIC.items()))
    record = text.record(line, [[column(key, source.options.tag_names) or []] for key in layers], source)
    # The ids of such datasets number the rows of each split.
    counted = {"id": None} if str(row.get("id")).isdecimal() and not source.column("id") else {}
    facts = described({**row, "text": record.text, **counted}, line, source, _USED)
    record.id, record.annotator, record.split, record.meta = facts.id, facts.annotator, facts.split, facts.meta
    yield record
