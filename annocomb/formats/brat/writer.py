"""Writing brat: a .txt and an .ann file for each version, and the annotation.conf that brat needs to show them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache

from annocomb.corpus.document import Document, Version
from annocomb.formats.brat import NO_DATABASE, NOTE
from annocomb.formats.writing.writer import Export, Writer

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


@lru_cache(4096)
def _word(name: str) -> str:
    return re.sub(r"\s", "_", name) or "_"


def _render(document: Document, versions: Sequence[Version], export: Export) -> Mapping[str, bytes]:
    files = {".txt": document.text.encode()}
    for version in versions:
        files[".ann"] = "".join(_lines(document.text, version, export)).encode()
    return files


def _lines(text: str, version: Version, export: Export) -> Iterator[str]:
    described: list[tuple[str, Mapping[str, str]]] = []
    concepts = renamed = 0
    for number, entity in enumerate(version.entities, 1):
        start, end, type = entity[:3]
        offsets, mention = f"{start} {end}", text[start:end]
        if entity.fragments or "\n" in mention or "\r" in mention:
            pieces = [line.span() for span in entity.spans for line in _LINE.finditer(text, *span)] or [(start, end)]
            offsets = ";".join(f"{first} {last}" for first, last in pieces)
            mention = re.sub("[\r\n]", " ", " ".join(text[first:last] for first, last in pieces))
        renamed += _word(type) != type
        yield f"T{number}\t{_word(type)} {offsets}\t{mention}\n"
        for concept in entity.concepts or ():
            concepts += 1
            renamed += _word(concept) != concept
            reference = _word(concept if ":" in concept else f"{NO_DATABASE}:{concept}")
            yield f"N{concepts}\tReference T{number} {reference}\t{mention}\n"
        if entity.attributes:
            described.append((f"T{number}", entity.attributes))
    for number, relation in enumerate(version.relations, 1):
        renamed += _word(relation.type) != relation.type
        yield f"R{number}\t{_word(relation.type)} Arg1:T{relation.head + 1} Arg2:T{relation.tail + 1}\n"
        if relation.attributes:
            described.append((f"R{number}", relation.attributes))
    for number, (target, key, value) in enumerate(
        ((target, *pair) for target, pairs in described for pair in pairs.items()), 1
    ):
        if key == NOTE:
            yield f"#{number}\tAnnotatorNotes {target}\t{' '.join(value.splitlines())}\n"
        else:
            renamed += (_word(key), _word(value)) != (key, value)
            yield f"A{number}\t{_word(key)} {target}{'' if value == 'true' else f' {_word(value)}'}\n"
    export.count("Names and values whose white space became underscores", renamed)


def configuration(vocabulary: Collection[tuple[str, str, str]]) -> bytes:
    names: dict[str, dict[str, list[str]]] = {"entity": {}, "relation": {}, "symmetric": {}, "attribute": {}}
    for kind, name, value in sorted(vocabulary):
        names[kind].setdefault(_word(name), []).append(_word(value))
    relations = [
        f"{name}\tArg1:<ENTITY>, Arg2:<ENTITY>{', <REL-TYPE>:symmetric' if name in names['symmetric'] else ''}"
        for name in names["relation"]
    ]
    attributes = [
        f"{name}\tArg:<ANY>{'' if values == ['true'] else ', Value:' + '|'.join(values)}"
        for name, values in names["attribute"].items()
    ]
    overlaps = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    sections = [
        "[entities]",
        *names["entity"],
        "[relations]",
        *relations,
        overlaps,
        "[events]",
        "[attributes]",
        *attributes,
        "",
    ]
    return "\n".join(sections).encode()


_HOLDS = {"id", "absent", "relations", "symmetric", "fragments", "concepts", "attributes", "configuration"}
WRITER = Writer("", frozenset(_HOLDS), _render)
