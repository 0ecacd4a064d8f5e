"""The fields that tools add to a JSON row, under the names that they usually have."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Source
from annocomb.formats.reading.values import optional_name, optional_text, properties

TEXT_FIELDS = ("text", "data", "content", "sentence")
ID_FIELDS = ("doc_id", "document_id", "text_id", "pmid", "id")
ANNOTATOR_FIELDS = ("annotator", "annotator_id", "user", "user_id", "username", "worker", "worker_id")

_USUAL = {*TEXT_FIELDS, *ID_FIELDS, *ANNOTATOR_FIELDS, "split", "meta"}
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T_ ]\d\d[-:]\d\d|^1\d{9}(?:\d{3}|\.\d+)?$")
# Numbers from here on are ids of the PubMed kind; smaller ones are taken to count rows.
_LEAST_REAL_ID = 1_000_000


def first_of(row: Mapping[str, Any], names: Collection[str]) -> Any:
    for name in names:
        if row.get(name) is not None:
            return row[name]
    return None


def field_for(role: str, row: Mapping[str, Any], usual: Collection[str], source: Source) -> Any:
    """The value of the field that the user named for a role, or else of a usual one."""
    if not (named := source.column(role)):
        return first_of(row, usual)
    for fields in (row, row.get("meta") or {}):
        if named in fields:
            return fields[named]
    raise ValueError(f"--columns names the field '{named}', but there are only {', '.join(row)}")


def person(value: Any) -> str | None:
    """An annotator's name. Prodigy puts the session's starting time where it has none."""
    name = optional_name(value, "annotator")
    return None if name is None or _TIMESTAMP.search(name) else name


def described(row: Mapping[str, Any], line: int, source: Source, used: Collection[str]) -> Record:
    """A record with the row's text, id, annotator and split. Fields that are not `used` go to `meta`."""
    meta = row["meta"] if isinstance(row.get("meta"), dict) else {}
    record = Record(line, optional_text(field_for("text", row, TEXT_FIELDS, source)))
    identity = field_for("id", row, ID_FIELDS[:-1], source)
    identity = first_of(meta, ID_FIELDS[:-1]) if identity is None else identity
    if identity is None:
        identity = meta.get("id") if row.get("id") is None else row["id"]
        if type(identity) is int and identity < _LEAST_REAL_ID:
            identity, record.row = None, str(identity)
    record.id = optional_name(identity, "id")
    if record.text is None and record.id is None and record.row is None:
        raise ValueError(
            f"it has neither a text nor an id, only {', '.join(row) or 'nothing'}. Name them with --columns text=FIELD"
        )
    record.annotator = person(field_for("annotator", row, ANNOTATOR_FIELDS, source))
    record.split = optional_name(field_for("split", row, ("split",), source) or meta.get("split"), "split")
    further = properties(meta, ("doc_id", "split")) or {}
    for key, value in row.items():
        if (
            key in used
            or key in _USUAL
            or key.startswith("_")
            or any(key == name for _, name in source.options.columns)
        ):
            continue
        if isinstance(value, list | dict):
            source.note(f"Rows with a field '{key}', which is not read", line, bool(value))
        elif value is not None:
            further |= properties({key: value}) or {}
    record.meta = further or None
    return record
