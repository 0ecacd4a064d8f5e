"""doccano's JSON Lines: `label` lists, `entities` with `relations`, or the old `annotations` with their users."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from annocomb.corpus.document import Document, Version
from annocomb.formats import jsonl
from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Source
from annocomb.formats.writing.writer import Export, Writer

_OWN_FIELDS = ("Comments", "annotation_approver", "comment_count")


def claims(row: Mapping[str, Any]) -> bool:
    spans = row.get("entities") or row.get("annotations")
    by_offset = isinstance(spans, list) and isinstance(spans[0], dict) and "start_offset" in spans[0]
    return by_offset or not row.keys().isdisjoint(_OWN_FIELDS)


def read_row(row: Mapping[str, Any], line: int, source: Source) -> Iterator[Record]:
    for record in jsonl.read_row(row, line, source, _OWN_FIELDS[1:]):
        if type(row.get("id")) is int and record.id == str(row["id"]) and not source.column("id"):
            record.id, record.row = None, record.id
        if row.get("annotations") == [] and "annotation_approver" in row and record.annotator is None:
            # The old format names users only on their spans, so it cannot tell who saw this text and marked nothing.
            record.annotated = False
        yield record


def _render(document: Document, versions: Sequence[Version], export: Export) -> bytes:
    """A project with relations takes `entities` and `relations`, and one without takes `label`."""
    row = jsonl.given(text=document.text, doc_id=document.doc_id, split=document.split, meta=document.meta)
    for version in versions:
        if not export.has_relations:
            row["label"] = [entity[:3] for entity in version.entities]
            continue
        row["entities"] = [
            {"id": number, "label": entity.type, "start_offset": entity.start, "end_offset": entity.end}
            for number, entity in enumerate(version.entities)
        ]
        row["relations"] = [
            {"id": number, "from_id": relation.head, "to_id": relation.tail, "type": relation.type}
            for number, relation in enumerate(version.relations)
        ]
    return jsonl.json_lines([row])


WRITER = Writer(".jsonl", frozenset({"id", "split", "meta", "absent", "relations"}), _render)
