"""WebAnno TSV 3: a token to a line, and columns for each layer that the header declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from annocomb.formats.reading import limits
from annocomb.formats.reading.offsets import Unit, to_code_points
from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Source
from annocomb.formats.reading.values import shortened
from annocomb.formats.webanno.layers import Annotation, Link, fill, layer_name

_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_TOKEN = re.compile(r"((\d+)-\d+(\.\d+)?)\t(\d+)-(\d+)\t")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)(?:_(\d+))?\])?", re.S)
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}


class _Layer(NamedTuple):
    kind: str
    name: str
    columns: list[str]


class _Row(NamedTuple):
    line: int
    address: str  # such as 3-1, or 3-1.2 for part of a token
    start: int
    end: int
    word: str
    cells: list[str]


def recognises(source: Source) -> bool:
    return source.head.lstrip().startswith("#FORMAT=WebAnno TSV")


def read(source: Source) -> Iterator[Record]:
    layers: list[_Layer] = []
    sentences: list[tuple[list[str], list[_Row]]] = []
    for number, line in source.lines():
        if token := _TOKEN.match(line):
            word, *cells = line[token.end() :].split("\t")
            if not sentences or (sentences[-1][1] and not sentences[-1][1][-1].address.startswith(f"{token[2]}-")):
                sentences.append(([], []))
            sentences[-1][1].append(_Row(number, token[1], int(token[4]), int(token[5]), _plain(word), cells))
        elif line.startswith("#Text="):
            if not sentences or sentences[-1][1]:
                sentences.append(([], []))
            sentences[-1][0].append(_plain(line.removeprefix("#Text=")))
        elif declared := _LAYER.match(line):
            name, *columns = declared[2].strip().split("|")
            layers.append(_Layer(declared[1], layer_name(name), columns or [""]))
        elif line.strip() and not line.startswith("#"):
            source.reject(number, f"{shortened(line)} is not 'sentence-token<tab>start-end<tab>word<tab>...'")
    document = _Document(layers, source)
    for text, rows in sentences:
        if rows:
            document.add_sentence("\n".join(text), rows)
    yield document.record()


def _plain(value: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value) if "\\" in value else value


def _split(cell: str, separator: str) -> list[str]:
    return re.findall(rf"(?:\\.|[^\\{separator}])+", cell) or [""] if separator in cell else [cell]


def _numbered(value: str) -> tuple[str, str, str]:
    """A value, and the numbers in brackets after it that tell annotations on the same token apart."""
    found = _NUMBERED.fullmatch(value)
    return (found[1], found[2] or "0", found[3] or "0") if found else (value, "0", "0")


@dataclass
class _Document:
    layers: list[_Layer]
    source: Source
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    written_end: int = 0  # where the last sentence ended, by the file's offsets
    annotations: dict[tuple[str, ...], Annotation] = field(default_factory=dict)
    # Links name an annotation by its number or, without one, by its token and perhaps its layer.
    on_token: dict[tuple[str, str | None], tuple[str, ...]] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    chains: dict[tuple[str, str], dict[int, tuple[tuple[str, ...], str]]] = field(default_factory=dict)

    def add_sentence(self, text: str, rows: list[_Row]) -> None:
        first, tokens = rows[0].start, [row for row in rows if "." not in row.address]
        gap = first - self.written_end
        limits.require_within(
            self.length + max(gap, 0) + max(row.end for row in rows) - first,
            limits.DOCUMENT_CHARACTERS,
            "characters in one document",
        )
        self.source.note("Sentences whose offsets overlap the one before, put after it", rows[0].line, gap < 0)
        for unit in (Unit.UTF16, Unit.CODE_POINTS):
            convert = to_code_points(unit, text)
            if all(text[slice(*convert(row.start - first, row.end - first))] == row.word for row in tokens):
                break
        else:
            self.source.note("Sentences whose #Text does not fit their tokens, rebuilt from the tokens", rows[0].line)
            text = _from_tokens(tokens)
            convert = to_code_points(Unit.UTF16, text)
        self.pieces += ["\n" * (gap if gap >= 0 else 1), text]
        base = self.length + len(self.pieces[-2])
        self.length, self.written_end = base + len(text), first + len(text.encode("utf-16-le")) // 2
        self._add(Annotation("Sentence", base, self.length, {}, ("Sentence", str(base)), rows[0].line))
        blank = ["_" for layer in self.layers for _ in layer.columns]
        for row in rows:
            start, end = convert(row.start - first, row.end - first)
            start, end = base + start, base + end
            if "." not in row.address:
                self._add(Annotation("Token", start, end, {}, ("Token", str(row.line)), row.line))
            if row.cells[: len(blank)] != blank:
                with self.source.guard(row.line):
                    self._add_cells(row, start, end)

    def _add(self, annotation: Annotation) -> None:
        self.annotations[annotation.key] = annotation  # type: ignore[index]

    def _add_cells(self, row: _Row, start: int, end: int) -> None:
        position = 0
        for layer in self.layers:
            cells = row.cells[position : position + len(layer.columns)]
            position += len(layer.columns)
            if len(cells) < len(layer.columns):
                raise ValueError(f"the line has no columns for the layer {layer.name}, which the header declares")
            if all(cell in ("_", "") for cell in cells):
                continue
            stacks = [_split(cell, "|") for cell in cells]
            for level in range(max(map(len, stacks))):
                values = [stack[level] if level < len(stack) else "_" for stack in stacks]
                if layer.kind == "RL":
                    self._add_relation(layer, values, row)
                else:
                    self._add_span(layer, values, row, level, start, end)

    def _add_span(self, layer: _Layer, values: list[str], row: _Row, level: int, start: int, end: int) -> None:
        roles = [number for number, column in enumerate(layer.columns) if column.startswith("ROLE_")]
        plain = {
            column: _numbered(value)
            for number, (column, value) in enumerate(zip(layer.columns, values, strict=True))
            if number not in roles and number - 1 not in roles
        }
        numbers = [each[1] for each in plain.values()] + [_numbered(_split(values[role], ";")[0])[1] for role in roles]
        number = next((each for each in numbers if each != "0"), None)
        key: tuple[str, ...] = (number,) if number else (layer.name, row.address, str(level))
        if layer.kind == "CH":
            label, _, place = plain.pop("referenceRelation")[0].rpartition("->")
            chain, order = place.split("-")
            key = (layer.name, place)
            self.chains.setdefault((layer.name, chain), {})[int(order)] = (
                key,
                layer.name if label == "*" else _plain(label),
            )
        for name in (layer.name, None):
            self.on_token.setdefault((row.address, name), key)
        if known := self.annotations.get(key):
            # A token that is only partly annotated also shows the annotation on its own line, before its parts.
            start = (
                start
                if "." in row.address
                and known.line >= row.line - int(row.address.rpartition(".")[2])
                and known.end >= end
                else known.start
            )
            self._add(known._replace(start=start, end=end))
            return
        features = {column: _plain(value) for column, (value, *_) in plain.items() if value not in ("*", "_", "")}
        self._add(Annotation(layer.name, start, end, features, key, row.line))
        for role in roles:
            for label, target in zip(_split(values[role], ";"), _split(values[role + 1], ";"), strict=False):
                address, number, _ = _numbered(target)
                if address not in ("_", "*", ""):
                    tail = self._reference(address, number, layer_name(layer.columns[role + 1]))
                    self.links.append(Link(layer.name, key, tail, {"label": _plain(_numbered(label)[0])}, row.line))

    def _add_relation(self, layer: _Layer, values: list[str], row: _Row) -> None:
        """It stands on the line of its target, and names its source."""
        address, head, tail = _numbered(values[-1])
        base = layer_name(layer.columns[-1].removeprefix("BT_"))
        features = {
            column: _plain(value)
            for column, value in zip(layer.columns[:-1], values, strict=False)
            if value not in ("*", "_", "")
        }
        self.links.append(
            Link(
                layer.name,
                self._reference(address, head, base),
                self._reference(row.address, tail, base),
                features,
                row.line,
            )
        )

    @staticmethod
    def _reference(address: str, number: str, layer: str) -> tuple[str, ...]:
        return (address, layer) if number == "0" else (number,)

    def record(self) -> Record:
        def resolved(reference: object) -> object:
            if reference in self.annotations or not isinstance(reference, tuple) or len(reference) != 2:
                return reference
            return self.on_token.get(reference) or self.on_token.get((reference[0], None), reference[0])

        links = [link._replace(head=resolved(link.head), tail=resolved(link.tail)) for link in self.links]
        for (layer, _), chain in self.chains.items():
            for (head, label), (tail, _) in pairwise(chain[order] for order in sorted(chain)):
                links.append(Link(layer, head, tail, {"label": label}, self.annotations[head].line))
        return fill(
            self.source.whole_document("".join(self.pieces)), list(self.annotations.values()), links, self.source
        )


def _from_tokens(tokens: list[_Row]) -> str:
    pieces, position = [], tokens[0].start if tokens else 0
    for row in tokens:
        if row.start < position or len(row.word.encode("utf-16-le")) // 2 != row.end - row.start:
            raise ValueError(
                f"on line {row.line}, {shortened(row.word)} does not fit its offsets {row.start}-{row.end}"
            )
        pieces += [" " * (row.start - position), row.word]
        position = row.end
    return "".join(pieces)
