"""JSON and JSON Lines. Each object goes, with its line, to the first tool's dialect that claims it."""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from annocomb.formats.readers import JSON_DIALECTS, format_module
from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Source, Unreadable
from annocomb.formats.reading.values import shortened

_OPENING = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[{\]]|\[\s*"))')
_SPACE = re.compile(r"\s*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def recognises(source: Source) -> bool:
    return source.suffix in ("json", "jsonl", "ndjson") or bool(_OPENING.match(source.head))


def starts_a_record(source: Source, previous: str, line: str) -> bool:
    return line.startswith("{") and _is_json_lines(source)


def read(source: Source) -> Iterator[Record]:
    dialects = [(name, format_module(module)) for name, module in JSON_DIALECTS.items()]
    asked = next((each for each in dialects if each[0] == source.options.format != "jsonl"), None)
    for line, row in _rows(source):
        if not isinstance(row, dict):
            source.reject(line, f"{shortened(row)} is not a JSON object")
            continue
        name, dialect = asked or next(each for each in dialects if each[1].claims(row))
        yield from source.records(line, dialect.read_row(row, line, source), name)


def _is_json_lines(source: Source) -> bool:
    """As against one value that is spread over many lines. The first line may be broken, or too long to see whole."""
    first, second, *_ = [*(line.strip() for line in source.head_lines if line.strip()), "", ""]
    if first.startswith("[") or first == "{":
        return False
    return (
        source.suffix == "jsonl"
        or first.endswith("}")
        or not second
        or (second[0] + second[-1] == "{}" and first[-1] != "[")
    )


def _rows(source: Source) -> Iterator[tuple[int, Any]]:
    if not _is_json_lines(source):
        yield from _values(source)
        return
    for number, line in source.lines():
        try:
            yield number, orjson.loads(line)
        except orjson.JSONDecodeError as error:
            if line.strip():
                source.reject(number, f"the line is not valid JSON ({error.msg}, at column {error.colno})")


def _values(source: Source) -> Iterator[tuple[int, Any]]:
    """The elements of an array, or objects that follow each other. The standard decoder tells where each begins."""
    text, decoder = source.text(), json.JSONDecoder()
    position, line, counted = _after_space(text, 0), 1, 0
    in_array = text.startswith("[", position)
    position = _after_space(text, position + in_array)
    while not text.startswith("]", position) if in_array else position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, end = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise Unreadable(
                source.name, error.lineno, f"the file is not valid JSON ({error.msg}, at column {error.colno})"
            ) from None
        if _ESCAPED_SURROGATE.search(text, position, end):
            orjson.dumps(value)  # refuses half a surrogate pair, which is no character
        yield line, value
        position = _after_space(text, end)
        position = _after_space(text, position + text.startswith(",", position))
    if in_array and text[position + 1 :].strip():
        raise Unreadable(source.name, line + text.count("\n", counted, position), "something follows the JSON array")


def _after_space(text: str, position: int) -> int:
    return _SPACE.match(text, position).end()  # type: ignore[union-attr]
