"""Label Studio: the full JSON of tasks with their annotations, and the flat JSON-MIN."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from annocomb.corpus.document import Document, Entity, Version
from annocomb.corpus.schema import ANNOTATOR, FINISHED, REFERENCE, REJECTED, UNFINISHED
from annocomb.formats.jsonl import given
from annocomb.formats.reading.fields import described, first_of
from annocomb.formats.reading.record import UNTYPED_ENTITY, UNTYPED_RELATION, Record
from annocomb.formats.reading.source import Source
from annocomb.formats.reading.values import confidence, name, offset, optional_name, optional_text
from annocomb.formats.writing.writer import Export, Writer

Json = Mapping[str, Any]
_BOOKKEEPING = ("id", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")


def claims(row: Json) -> bool:
    if isinstance(row.get("data"), dict) or "annotation_id" in row or ("result" in row and "task" in row):
        return True
    return _are_regions(row.get("label"))


def _are_regions(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and isinstance(value[0], dict)
        and {"start", "labels"} <= value[0].keys()
    )


def read_row(row: Json, line: int, source: Source) -> Iterator[Record]:
    if "result" in row and "task" in row:  # cloud storage gets one annotation to a file
        row = {**row["task"], "annotations": [row]}
    elif not isinstance(row.get("data"), dict):
        row = _as_task(row)
    annotations = first_of(row, ("annotations", "completions"))
    predictions = [each for each in row.get("predictions") or () if isinstance(each, dict)]
    if annotations is None:  # a file of pre-annotations, made for Label Studio and not by it
        annotations = [each | {"annotator": each.get("model_version") or "prediction"} for each in predictions]
    else:
        source.note("Predictions shown to annotators, which are not read", line, len(predictions))
    drafts = [draft | {"draft": True} for draft in row.get("drafts") or () if isinstance(draft, dict)]
    attempts: list[Any] = [*annotations, *drafts]
    data = _with_text(row["data"], [result for attempt in attempts for result in attempt.get("result") or ()], source)
    ordinary = {_user(attempt) for attempt in annotations if not attempt.get("ground_truth")}
    seen: Counter[str | None] = Counter()
    for attempt in attempts or [None]:
        record = described(data, line, source, ())
        record.row = optional_name(row.get("id"), "id") or record.row
        record.annotated = attempt is not None
        if attempt is not None:
            user = _user(attempt)
            seen[user] += 1
            if attempt.get("ground_truth") and user in ordinary:
                user = f"{user} (ground truth)" if user else "ground truth"
            elif user is None and not attempt.get("draft") and len(annotations) > 1:
                user = f"annotation {seen[None]}"
            record.annotator = user or record.annotator
            _add_attempt(record, attempt, source)
        yield record


def _as_task(row: Json) -> Json:
    """JSON-MIN has a row for each annotation, with the task's data beside a list of regions for each control."""
    regions = {key: value for key, value in row.items() if _are_regions(value)}
    results = [{"type": "labels", "value": region} for found in regions.values() for region in found]
    annotation = {"result": results, "completed_by": row.get("annotator"), "updated_at": row.get("updated_at")}
    data = {key: value for key, value in row.items() if key not in (*regions, *_BOOKKEEPING, "annotator")}
    done = regions or row.get("annotation_id") or row.get("annotator")
    return {"id": row.get("id"), "data": data, "annotations": [annotation] if done else []}


def _with_text(data: Json, results: list[Json], source: Source) -> Json:
    """The labelling configuration, which names the text's field, is not exported. The regions point to it."""
    if source.column("text"):
        return data
    regions = [result for result in results if "start" in (result.get("value") or ())]
    targets = {result["to_name"] for result in regions if result.get("to_name")}
    if len(targets) > 1:
        raise ValueError(f"its regions lie in several texts ({', '.join(sorted(targets))}), and a document has one")
    strings = {key: value for key, value in data.items() if isinstance(value, str)}
    key = next((key for key in (*targets, "text") if key in strings), None)
    if key is None and strings:
        mentions = [result["value"].get("text") or "" for result in regions]
        key = max(strings, key=lambda key: (sum(mention in strings[key] for mention in mentions), len(strings[key])))
    if key is None or key == "text":
        return data
    return {other: value for other, value in data.items() if other != key} | {"text": data[key]}


def _user(attempt: Json) -> str | None:
    user = first_of(attempt, ("annotator", "completed_by"))
    if user is None and attempt.get("draft"):
        # A draft has its user's number, by which annotations go, only at the end of this field.
        user = str(attempt.get("created_username") or "").rpartition(", ")[2] or attempt.get("user")
    return optional_name(user.get("email") or user.get("id") if isinstance(user, dict) else user, "annotator")


def _add_attempt(record: Record, attempt: Json, source: Source) -> None:
    cancelled = attempt.get("was_cancelled") or attempt.get("skipped") or attempt.get("last_action") == "rejected"
    record.status = REJECTED if cancelled else UNFINISHED if attempt.get("draft") else FINISHED
    record.role = REFERENCE if attempt.get("ground_truth") else ANNOTATOR
    record.revision = str(attempt.get("updated_at") or "")
    regions, links = [], []
    details: dict[Any, dict[str, str]] = {}
    for result in attempt.get("result") or ():
        kind, value = str(result.get("type")), result.get("value") or {}
        if "from_id" in result:
            links.append(result)
        elif "start" in value and value.keys() & {"labels", "taxonomy"}:
            regions.append(result)
        elif kind.endswith("labels"):
            raise ValueError(f"it has a result of the kind '{kind}', which is no span of plain text")
        elif "start" in value:
            answer = value.get("text" if kind == "textarea" else kind)
            shown = ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
            details.setdefault(result.get("id"), {})[name(result["from_name"])] = shown
        else:
            source.note(f"Results of the kind '{kind}' for whole documents, which are not read", record.line)
    for result in regions:
        _add_region(record, result, details.get(result.get("id")))
    for link in links:
        ends = (link["to_id"], link["from_id"]) if link.get("direction") == "left" else (link["from_id"], link["to_id"])
        for label in link.get("labels") or [UNTYPED_RELATION]:
            record.relate(
                name(label), *ends, confidence=confidence(link.get("score")), symmetric=link.get("direction") == "bi"
            )


def _add_region(record: Record, result: Json, attributes: dict[str, str] | None) -> None:
    value = result["value"]
    start, end, mention = offset(value["start"]), offset(value["end"]), optional_text(value.get("text"))
    if mention and record.text and "\\n" in mention and mention not in record.text:
        mention = mention.replace("\\n", "\n")  # the editor escapes line breaks once more
    labels = value.get("labels") or ["/".join(path) for path in value.get("taxonomy") or ()] or [UNTYPED_ENTITY]
    for label in [labels] if isinstance(labels, str) else labels:
        entity = Entity(start, end, name(label), None, confidence(result.get("score")), attributes)
        record.add(entity, mention, key=None if result.get("id") in record.index else result.get("id"))


def _render(document: Document, versions: Sequence[Version], export: Export) -> bytes:
    """For a project whose interface has <Text name="text" value="$text"/> and <Labels name="label" toName="text">."""
    task: dict[str, Any] = {
        "data": given(text=document.text, doc_id=document.doc_id, split=document.split, meta=document.meta)
    }
    task["annotations"] = [_attempt(document.text, version) for version in versions if version.status != UNFINISHED]
    if drafts := [_attempt(document.text, version) for version in versions if version.status == UNFINISHED]:
        task["drafts"] = drafts
    return orjson.dumps(task)


def _attempt(text: str, version: Version) -> dict[str, Any]:
    results = [
        {"id": f"e{number}", "from_name": "label", "to_name": "text", "type": "labels"}
        | {
            "value": {
                "start": entity.start,
                "end": entity.end,
                "text": text[entity.start : entity.end],
                "labels": [entity.type],
            }
        }
        | given(score=entity.confidence)
        for number, entity in enumerate(version.entities)
    ]
    results += [
        {"type": "relation", "from_id": f"e{relation.head}", "to_id": f"e{relation.tail}", "labels": [relation.type]}
        | {"direction": "bi" if relation.symmetric else "right"}
        | given(score=relation.confidence)
        for relation in version.relations
    ]
    # Label Studio refuses a `completed_by` that is not one of its users' numbers or addresses.
    name = version.annotator
    user = int(name) if name.isdecimal() and len(name) < 10 else {"email": name} if "@" in name else None
    status = {"was_cancelled": version.status == REJECTED, "ground_truth": version.role == REFERENCE}
    return given(result=results, annotator=name, completed_by=user, **status)


_HOLDS = {"id", "split", "meta", "annotator", "role", "status", "absent", "relations", "symmetric", "confidence"}
WRITER = Writer(".json", frozenset(_HOLDS), _render, opening=b"[\n", separator=b",\n", closing=b"\n]\n")
