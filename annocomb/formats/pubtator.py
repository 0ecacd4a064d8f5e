"""PubTator: a title line, an abstract line, and tab-separated mentions and relations between concepts."""

import re
from collections.abc import Iterator, Sequence

from annocomb.corpus.document import ConceptRelation, Document, Entity, Span, Version
from annocomb.formats.reading.record import Record, in_pieces
from annocomb.formats.reading.source import Source
from annocomb.formats.reading.values import concept_ids, name, offset, shortened
from annocomb.formats.writing.writer import Export, Writer

_TEXT = re.compile(r"([^\t|]+)\|([ta])\|")
_MENTION = re.compile(r"[^\t|]+\t\d+\t\d+\t[^\t]+\t[^\t]*[^\t\d]")
_BREAK = re.compile(r"[\t\r\n]")
_ID = re.compile(r"[^\t|]*")
# The key in `meta` of the offsets at which the title, the abstract and any further passages start.
PASSAGES = "passages"


def recognises(source: Source) -> bool:
    lines = [line for line in source.head_lines if line.strip()][:5]
    return any(_TEXT.match(line) for line in lines) or (bool(lines) and all(map(_MENTION.match, lines[:2])))


def starts_a_record(source: Source, previous: str, line: str) -> bool:
    return (
        bool(line.strip())
        and _ID.findall(previous)[0] != _ID.findall(line)[0]
        and (bool(previous.strip()) or "|a|" not in line[:100])
    )


def read(source: Source) -> Iterator[Record]:
    record = Record(0)
    for number, line in source.lines():
        fields = line.split("\t")
        # Nearly every line is a further mention, so that case comes first and does the least.
        if (
            len(fields) == 6
            and fields[0] == record.id
            and fields[1].isdecimal()
            and fields[2].isdecimal()
            and fields[4]
        ):
            entity = Entity(
                int(fields[1]), int(fields[2]), fields[4].strip(), None, None, None, concept_ids(fields[5].strip())
            )
            record.add(entity, fields[3], number)
            continue
        if not line.strip():
            continue
        with source.guard(number):
            text = _TEXT.match(line)
            if not text and len(fields) < 4:
                raise ValueError(f"{shortened(line)} is no title, abstract, mention or relation")
            identity = name(text[1] if text else fields[0], "id")
            if identity != record.id or (text and text[2] == "t" and record.text is not None):
                if record.id is not None:
                    yield record
                record = Record(number, id=identity)
            if text:
                _add_text(record, line[text.end() :])
            else:
                _add_annotation(record, [field.strip() for field in fields], number)
    if record.id is not None:
        yield record


def _add_text(record: Record, text: str) -> None:
    if record.text is None:
        record.text = text
    elif text:
        record.meta = {PASSAGES: f"0 {len(record.text) + 1}"}
        record.text += f" {text}"


def _add_annotation(record: Record, fields: list[str], line: int) -> None:
    while len(fields) > 4 and not fields[-1]:
        fields.pop()
    if len(fields) <= 5 and not fields[1].lstrip("-")[:1].isdigit():
        novelty = {"novel": fields[4]} if len(fields) == 5 else None
        record.concept_relations.append(ConceptRelation(name(fields[1]), fields[2], fields[3], novelty))
        return
    if len(fields) < 5:
        raise ValueError("a mention needs an id, a start, an end, its text and a type, separated by tabs")
    concepts = concept_ids(fields[5] if len(fields) > 5 else None)
    further = {"parts": fields[6]} if len(fields) > 6 else None
    entity = in_pieces(
        [Span(offset(fields[1]), offset(fields[2]))], name(fields[4]), attributes=further, concepts=concepts
    )
    record.add(entity, fields[3], line)


def passage_starts(document: Document, version: Version) -> list[int]:
    """Where the source's passages started, as far as a space precedes them and no entity crosses them."""
    written = [int(each) for each in (document.meta or {}).get(PASSAGES, "").split() if each.isdecimal()]
    inside = (
        {position for entity in version.entities for position in written if entity.start < position <= entity.end}
        if written
        else set()
    )
    return [
        0,
        *sorted(
            {each for each in written if 1 < each < len(document.text) and document.text[each - 1] == " "} - inside
        ),
    ]


def _render(document: Document, versions: Sequence[Version], export: Export) -> bytes:
    version = versions[0] if versions else Version("")
    text = _BREAK.sub(" ", document.text)
    export.count("Texts whose line breaks and tabs became spaces", text != document.text)
    identity = re.sub(r"[|\s]", lambda found: f"%{ord(found[0]):02X}", document.doc_id)
    export.count("Ids whose bars and white space were percent-encoded", identity != document.doc_id)
    starts = passage_starts(document, version)
    title_end = starts[1] - 1 if len(starts) > 1 else document.text.find("\n", 1, len(text) - 1)
    title, abstract = (text, "") if title_end < 0 else (text[:title_end], text[title_end + 1 :])
    lines = [f"{identity}|t|{title}", f"{identity}|a|{abstract}"]
    for entity in version.entities:
        start, end, type = entity[:3]
        concepts = ",".join(entity.concepts or ["-"])
        lines.append(
            f"{identity}\t{start}\t{end}\t{text[start:end]}\t{_BREAK.sub(' ', type)}\t{_BREAK.sub(' ', concepts)}"
        )
    for link in version.concept_relations or ():
        novelty = [link.attributes["novel"]] if link.attributes and "novel" in link.attributes else []
        lines.append("\t".join(_BREAK.sub(" ", field) for field in (identity, *link[:3], *novelty)))
    return "\n".join([*lines, "\n"]).encode()


WRITER = Writer(".pubtator", frozenset({"id", "passages", "concepts", "concept_relations"}), _render)
