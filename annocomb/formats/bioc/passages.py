"""One text from a BioC document's passages, and the way from the file's offsets into it."""

from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from annocomb.corpus.document import Span
from annocomb.formats.reading import limits
from annocomb.formats.reading.offsets import Unit, length_in, to_code_points
from annocomb.formats.reading.values import offset, optional_text

Node = Mapping[str, Any]  # a document, passage, sentence, annotation or relation, as BioC JSON has it


class Piece(NamedTuple):
    """A passage or a sentence that has text."""

    offset: int
    text: str
    node: Node
    is_sentence: bool


def pieces_of(document: Node) -> list[Piece]:
    pieces = []
    for passage in document.get("passages") or ():
        for node in [passage] if passage.get("text") else passage.get("sentences") or ():
            if text := optional_text(node.get("text")):
                pieces.append(Piece(offset(node.get("offset") or 0), text, node, node is not passage))
    return pieces


class Laid:
    """The pieces one after another, with spaces where the offsets leave gaps."""

    def __init__(self, pieces: list[Piece], unit: Unit) -> None:
        self.pieces, self.unit = pieces, unit
        self.gaps = [later.offset - piece.offset - length_in(unit, piece.text) for piece, later in pairwise(pieces)]
        # Pieces that the offsets make overlap are still kept apart.
        padding = [0, *(gap if gap >= 0 else 1 for gap in self.gaps)]
        limits.require_within(sum(padding), limits.DOCUMENT_CHARACTERS, "characters in one document")
        self.text = "".join(" " * gap + piece.text for gap, piece in zip(padding, pieces, strict=False))
        self.starts, position = [], 0
        for gap, piece in zip(padding, pieces, strict=False):
            self.starts.append(position + gap)
            position += gap + len(piece.text)
        self._number = {id(piece.node): number for number, piece in enumerate(pieces)}
        self._convert = [to_code_points(unit, piece.text) for piece in pieces]

    @cached_property
    def _offsets(self) -> list[int]:
        return [piece.offset for piece in self.pieces]

    def span(self, holder: Node, location: Node) -> Span:
        start, length = offset(location["offset"]), offset(location["length"])
        if not self.pieces:
            return Span(start, start + length)
        number = self._number.get(id(holder))
        if number is None:
            number = max(bisect_right(self._offsets, start) - 1, 0)
        relative = start - self.pieces[number].offset
        start, end = self._convert[number](relative, relative + length)
        return Span(self.starts[number] + start, self.starts[number] + end)


def laid_out(document: Node, annotations: list[tuple[Node, Node]]) -> Laid:
    """BioC prescribes bytes, and most files count code points. The mentions decide, or else the gaps."""
    pieces = pieces_of(document)
    if all(piece.text.isascii() for piece in pieces):
        return Laid(pieces, Unit.CODE_POINTS)

    def faults(laid: Laid) -> tuple[int, int]:
        found = (
            " ".join(laid.text[slice(*laid.span(holder, place))] for place in annotation.get("locations") or ())
            for holder, annotation in annotations
        )
        misfits = sum(text != annotation.get("text") for text, (_, annotation) in zip(found, annotations, strict=True))
        return misfits, sum(gap not in (0, 1) for gap in laid.gaps)

    usual = Laid(pieces, Unit.CODE_POINTS)
    if faults(usual) == (0, 0):
        return usual
    return min([usual, Laid(pieces, Unit.BYTES), Laid(pieces, Unit.UTF16)], key=faults)
