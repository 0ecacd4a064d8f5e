"""The review queue as it comes back from a spreadsheet."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import orjson
import pyarrow as pa

from annocomb.combine.decisions import Decision, Decisions, Link, Mention, Subject, are_decided, mentions_of
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.dataset import Dataset
from annocomb.corpus.document import Span
from annocomb.corpus.errors import InputError
from annocomb.formats.tables import read_table

_YES = {"yes", "y", "accept", "accepted", "keep", "add", "correct", "right", "ok", "true", "1"}
_NO = {"no", "n", "reject", "rejected", "drop", "remove", "delete", "wrong", "false", "0"}
_UNDECIDED = {"", "?", "skip"}


def item_of(doc_id: str, subject: Subject, quotes: Iterable[str]) -> str:
    """A row's subject as JSON, which no spreadsheet takes for a number or a date as it may an id such as 007."""
    mentions = [[m.type, quote, *map(list, m.spans)] for m, quote in zip(mentions_of(subject), quotes, strict=True)]
    return orjson.dumps([doc_id, subject.type, *mentions]).decode()


def quoted(text: str, mention: Mention) -> str:
    """Enough of a mention's text to tell that it is the same."""
    return " ".join(text[start:end] for start, end in mention.spans)[:60]


def read_decisions(location: str, corpus: Dataset) -> Decisions:
    """The rows that have a decision, each checked against the corpus."""
    types = corpus.reduce(_type_names, lambda parts: [set().union(*names) for names in zip(*parts, strict=True)])
    found: dict[str, dict[Subject, Decision]] = defaultdict(dict)
    for line, cells in read_table(location, required=["doc_id", "start", "end", "type", "decision"]):
        if cells["decision"].strip().casefold() not in _UNDECIDED:
            try:
                doc_id, decision = _decision(line, cells, *types)
            except InputError as error:
                raise InputError(f"{location}, line {line}: {error}") from None
            earlier = found[doc_id].setdefault(decision.subject, decision)
            if earlier.accepted != decision.accepted:
                raise InputError(f"{location}: lines {earlier.line} and {line} decide the same annotation both ways.")
    decisions = {doc_id: list(by_subject.values()) for doc_id, by_subject in found.items()}
    present = corpus.reduce(lambda batch: _checked(batch, decisions, location), lambda parts: set().union(*parts))
    for doc_id in decisions:
        if doc_id not in present:
            line = decisions[doc_id][0].line
            raise InputError(f"{location}, line {line}: the corpus has no annotated document '{doc_id}'.")
    return decisions


def _decision(
    line: int, cells: Mapping[str, str], entity_types: Collection[str], relation_types: Collection[str]
) -> tuple[str, Decision]:
    doc_id, listed, quotes = _item(cells["item"]) if cells.get("item", "").strip() else (cells["doc_id"], None, ())
    word, types = cells["decision"].strip(), relation_types if isinstance(listed, Link) else entity_types
    if word.casefold() in _YES | _NO:
        accepted, kind = word.casefold() in _YES, _known_type(cells["type"], types)
        if not kind:
            raise InputError(f"the corpus has no type '{cells['type']}'. It has: {', '.join(sorted(types))}.")
    elif not (kind := _known_type(word, types)):
        raise InputError(f"the decision '{word}' is neither yes, no, nor a type ({', '.join(sorted(types))}).")
    else:
        accepted = True

    subject: Subject
    if isinstance(listed, Link):
        subject = listed._replace(type=kind)
    else:
        extent = Span(_offset(cells["start"]), _offset(cells["end"]))
        subject = Mention(listed.spans if listed and listed.extent == extent else (extent,), kind)
    return doc_id, Decision(line, accepted, subject if accepted else listed or subject, listed or subject, quotes)


def _item(cell: str) -> tuple[str, Subject, tuple[str, ...]]:
    try:
        doc_id, kind, *parts = orjson.loads(cell)
        mentions = [Mention(tuple(Span(*map(int, span)) for span in (one, *more)), t) for t, _, one, *more in parts]
        return str(doc_id), mentions[0] if len(parts) == 1 else Link(kind, *mentions), tuple(p[1] for p in parts)
    except (ValueError, TypeError):
        raise InputError("the cell 'item' has been changed. Restore it, or empty it to go by the others.") from None


def _known_type(name: str, types: Collection[str]) -> str | None:
    if name in types:
        return name
    alike = [kind for kind in types if kind.strip().casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def _offset(cell: str) -> int:
    digits = cell.strip().removesuffix(".0")
    if not digits.isdecimal():
        raise InputError(f"start and end must be whole numbers without separators, not '{cell}'.")
    return int(digits)


def _type_names(batch: pa.RecordBatch) -> list[set[str]]:
    annotations = Annotations.of(batch)
    return [set(annotations.entities.type.names), set(annotations.relations.type.names)]


def _checked(batch: pa.RecordBatch, decisions: Decisions, location: str) -> set[str]:
    """The decided documents that can be amended."""
    batch = batch.filter(are_decided(batch, decisions))
    rows = batch.take(pa.array(sorted(set(Annotations.of(batch).working().versions.doc.tolist())), pa.int64()))
    texts = dict(zip(rows["doc_id"].to_pylist(), rows["text"].to_pylist(), strict=True))
    for doc_id, text in texts.items():
        for decision in decisions[doc_id]:
            where = f"{location}, line {decision.line}"
            for start, end in (span for mention in mentions_of(decision.subject) for span in mention.spans):
                if not 0 <= start < end <= len(text):
                    raise InputError(f"{where}: {start} to {end} is no span of '{doc_id}' ({len(text)} characters).")
            for mention, quote in zip(mentions_of(decision.listed), decision.quotes, strict=False):
                if quoted(text, mention) != quote:
                    raise InputError(f"{where}: '{doc_id}' has no '{quote}' there. The queue is of another corpus.")
    return set(texts)
