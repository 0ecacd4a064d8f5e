"""Prodigy's JSON Lines, as `prodigy db-out` writes them."""

from collections.abc import Iterator, Mapping
from typing import Any

from annocomb.corpus.document import Entity, Relation
from annocomb.corpus.schema import FINISHED, REFERENCE, REJECTED, UNFINISHED
from annocomb.formats.jsonl import add_spans, tokens_of
from annocomb.formats.reading.fields import described, first_of, person
from annocomb.formats.reading.record import UNTYPED_RELATION, Record
from annocomb.formats.reading.source import Source
from annocomb.formats.reading.values import name, offset

_OWN_FIELDS = ("_input_hash", "_task_hash", "_view_id", "_annotator_id", "_session_id", "_timestamp")
_USED = {"spans", "tokens", "relations", "answer", "versions", "sessions", "view_id", "default", "config"}
_STATUS = {"accept": FINISHED, None: FINISHED, "reject": REJECTED, "ignore": UNFINISHED}
# The type of a plain token that is one end of a relation.
TOKEN = "Token"


def claims(row: Mapping[str, Any]) -> bool:
    return row.get("answer") in ("accept", "reject", "ignore") or not row.keys().isdisjoint(_OWN_FIELDS)


def read_row(row: Mapping[str, Any], line: int, source: Source) -> Iterator[Record]:
    record = described(row, line, source, _USED)
    if row.get("answer") not in _STATUS:
        raise ValueError(f"the answer is {row['answer']!r}, not accept, reject or ignore")
    record.annotated = "answer" in row or "spans" in row
    record.status = _STATUS[row.get("answer")]
    record.annotator = record.annotator or person(first_of(row, ("_annotator_id", "_session_id")))
    if row.get("_view_id") == "review":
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
