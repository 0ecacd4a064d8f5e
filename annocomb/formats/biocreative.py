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
    """ALTGENE.eval holds alternatives only beside its GENE.eval. Mentions alone bring the rest of their folder."""
    if not texts_are_lent and all(part.file.path.endswith(".eval") for part in parts):
        files = [*(part.file for part in parts), *(file for part in parts for file in _companions(part.file))]
        parts = [Part(file) for file in {file.name: file for file in reversed(files)}.values()]
    evaluated = {part.file.path for part in parts if part.file.path.endswith(".eval")}
    mains = {path: main for path in evaluated if path != (main := _ALTERNATIVES.sub("", path)) and main in evaluated}
    return [
        part._replace(file=part.file._replace(path=mains[part.file.path]), facts={"are_alternatives": True})
        if part.file.path in mains
        else part
        for part in parts
    ]


def _companions(file: File) -> Iterator[File]:
    *_, folder, name = file.location.split("/")
    return filter(None, (beside(file, f"{folder}.in"), beside(file, f"ALT{name}")))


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
