"""Prodigy's JSON Lines, as `prodigy db-out` writes them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from annocomb.corpus.document import Document, Entity, Relation, Version
from annocomb.corpus.schema import FINISHED, REFERENCE, REJECTED, UNFINISHED
from annocomb.formats.jsonl import SPAN_FIELDS, add_spans, given, json_lines, tokens_of
from annocomb.formats.reading.fields import described, first_of, person
from annocomb.formats.reading.record import UNTYPED_RELATION, Record
from annocomb.formats.reading.source import Source
from annocomb.formats.reading.units import is_counted_in_several_ways
from annocomb.formats.reading.values import name, offset
from annocomb.formats.writing.tokens import token_range, tokens_for
from annocomb.formats.writing.writer import Export, Writer

_OWN_FIELDS = ("_input_hash", "_task_hash", "_view_id", "_annotator_id", "_session_id", "_timestamp")
_USED = {"spans", "tokens", "relations", "answer", "versions", "sessions", "view_id", "default", "config", "role"}
_STATUS = {"accept": FINISHED, None: FINISHED, "reject": REJECTED, "ignore": UNFINISHED}
# The type of a plain token that is one end of a relation.
TOKEN = "Token"


def claims(row: Mapping[str, Any]) -> bool:
    marked = row.get("answer") in ("accept", "reject", "ignore") or not row.keys().isdisjoint(_OWN_FIELDS)
    return marked and ("spans" in row or not any(isinstance(row.get(key), list) for key in SPAN_FIELDS))


def read_row(row: Mapping[str, Any], line: int, source: Source) -> Iterator[Record]:
    record = described(row, line, source, _USED)
    if row.get("answer") not in _STATUS:
        raise ValueError(f"the answer is {row['answer']!r}, not accept, reject or ignore")
    record.annotated = "answer" in row or "spans" in row
    record.status = _STATUS[row.get("answer")]
    record.annotator = record.annotator or person(first_of(row, ("_annotator_id", "_session_id")))
    if row.get("role") == REFERENCE:
        record.role = REFERENCE
    elif row.get("_view_id") == "review":
        record.annotator, record.role = "reviewed", REFERENCE
    elif row.get("_is_binary") and row.get("_view_id") == "ner" and record.status == FINISHED:
        source.note("Yes-or-no decisions on single spans, kept as unfinished versions", line)
        record.status = UNFINISHED
    if "_input_hash" in row:
        record.row = str(row["_input_hash"])
    record.revision = f"{row.get('_timestamp') or 0:>020}"
    record.tokens = tokens_of(row)
    add_spans(record, [span for span in row.get("spans") or () if span.get("answer") != "reject"])
    if row.get("relations"):
        _add_relations(record, row, source)
    yield record


def _add_relations(record: Record, row: Mapping[str, Any], source: Source) -> None:
    known: dict[tuple[int, int, str | None], int] = {}
    for number, entity in enumerate(record.entities):
        known[entity[:3]] = number
        known.setdefault((entity.start, entity.end, None), number)

    def argument(relation: Mapping[str, Any], end: str) -> int:
        span = relation.get(f"{end}_span")
        if not span:
            spans = (
                span
                for span in row.get("spans") or ()
                if span.get("token_start", -1) <= relation[end] <= span.get("token_end", -1)
            )
            span = next(spans, None) or row["tokens"][relation[end]]
        key = (offset(span["start"]), offset(span["end"]), name(span["label"]) if span.get("label") else None)
        if key not in known:
            source.note("Ends of relations that are no spans, made entities", record.line)
            known[key] = len(record.entities)
            record.add(Entity(key[0], key[1], key[2] or TOKEN))
        return known[key]

    for relation in row["relations"]:
        label = name(relation.get("label") or UNTYPED_RELATION)
        record.relations.append(Relation(label, argument(relation, "head"), argument(relation, "child")))


def _render(document: Document, versions: Sequence[Version], export: Export) -> bytes:
    """Prodigy's interfaces need tokens, and spans that lie on them."""
    text = document.text
    tokens = tokens_for(document, [entity for version in versions for entity in version.entities])
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    task = given(text=text, doc_id=document.doc_id, split=document.split, meta=document.meta)
    task["tokens"] = [
        {"text": text[start:end], "start": start, "end": end, "id": number, "ws": text[end : end + 1].isspace()}
        for number, (start, end) in enumerate(zip(starts, ends, strict=True))
    ]
    rows = []
    for version in versions:
        spans: list[dict[str, Any]] = [
            dict(
                zip(
                    ("start", "end", "label", "token_start", "token_end"),
                    (*entity[:3], *token_range(starts, ends, entity)),
                    strict=True,
                )
            )
            for entity in version.entities
        ]
        if is_counted_in_several_ways(text):
            spans = [span | {"text": text[span["start"] : span["end"]]} for span in spans]
        relations = [
            {
                "label": relation.type,
                "head": spans[relation.head]["token_end"],
                "child": spans[relation.tail]["token_end"],
            }
            | {"head_span": spans[relation.head], "child_span": spans[relation.tail]}
            for relation in version.relations
        ]
        answer = next(answer for answer, status in _STATUS.items() if status == version.status)
        role = REFERENCE if version.role == REFERENCE else None
        rows.append(
            task
            | given(spans=spans, relations=relations or None, answer=answer, _annotator_id=version.annotator, role=role)
        )
    return json_lines(rows or [task])


_HOLDS = {"id", "split", "meta", "annotator", "role", "status", "absent", "relations", "tokens"}
WRITER = Writer(".jsonl", frozenset(_HOLDS), _render)
