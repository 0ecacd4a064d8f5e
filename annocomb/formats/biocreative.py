"""BioCreative II Gene Mention: sentences in `.in` files, and mentions and their alternatives in `.eval` files."""

import re
from collections.abc import Iterator

from annocomb.corpus.document import Entity
from annocomb.formats.reading.files import File, beside
from annocomb.formats.reading.offsets import Unit
from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Part, Source
from annocomb.formats.reading.values import shortened

TYPE = "Gene"
_MENTION = re.compile(r"([^\s|]+)\|(\d+) +(\d+)(?:\|(.*))?\s*$")
_SENTENCE = re.compile(r"(?:BC2GM\d+|P\d{8}[A-Z]\d{4}) ")
_ALTERNATIVES = re.compile(r"(?<=/)alt[-_.]?(?=[^/]+$)", re.I)


def recognises(source: Source) -> bool:
    lines = [line for line in source.head_lines if line.strip()][:3]
    numbered = source.suffix == "in" and all(re.match(r"\S*\d\S* ", line) for line in lines)
    return numbered or any(_MENTION.match(line) or _SENTENCE.match(line) for line in lines)


def starts_a_record(source: Source, previous: str, line: str) -> bool:
    return True


def arranged(parts: list[Part], texts_are_lent: bool) -> list[Part]:
    """ALTGENE.eval holds alternatives only beside its GENE.eval. Mentions alone bring their folder's sentences."""
    evaluated = {part.file.path: part for part in parts if part.file.path.endswith(".eval")}
    if not evaluated:
        return parts
    result = []
    for part in parts:
        main = _ALTERNATIVES.sub("", part.file.path)
        if main != part.file.path and main in evaluated:
            part = part._replace(file=part.file._replace(path=main), facts={"are_alternatives": True})
        result.append(part)
    if len(evaluated) == len(parts) and not texts_are_lent:
        result += map(Part, {file for part in parts if (file := _sentences_beside(part.file))})
    return result


def _sentences_beside(file: File) -> File | None:
    return beside(file, f"{file.location.split('/')[-2]}.in")


def read(source: Source) -> Iterator[Record]:
    mentions = source.suffix == "eval" or any(map(_MENTION.match, source.head_lines[:10]))
    return _mentions(source) if mentions else _sentences(source)


def _sentences(source: Source) -> Iterator[Record]:
    for number, line in source.lines():
        if line.strip():
            identity, _, text = line.lstrip().partition(" ")
            yield Record(number, text, identity, annotated=False)


def _mentions(source: Source) -> Iterator[Record]:
    record = None
    for number, line in source.lines():
        if not (found := _MENTION.match(line)):
            if line.strip():
                source.reject(number, f"{shortened(line)} is not 'id|first last|mention'")
            continue
        if record is None or record.id != found[1]:
            if record:
                yield record
            record = Record(number, id=found[1], unit=Unit.NON_SPACE)
        record.add(Entity(int(found[2]), int(found[3]) + 1, TYPE), found[4], number)
    if record:
        yield record
