"""CALBC's IeXML: `<s>` sentences with inline `<e id="source:concept:type:GROUP">` entities."""

from collections.abc import Iterator
from typing import Any

from annocomb.corpus.document import Span
from annocomb.formats.reading.record import UNTYPED_ENTITY, Record, in_pieces
from annocomb.formats.reading.source import Source
from annocomb.formats.reading.xml import elements, is_xml, local_name

_DOCUMENTS = ("MedlineCitation", "PubmedArticle", "document", "doc", "article")


def recognises(source: Source) -> bool:
    return is_xml(source, r"<(?:\w+:)?(?:e\s[^>]*\bid=|s[\s>])")


def read(source: Source) -> Iterator[Record]:
    """Sentences that no document element holds are documents of their own."""
    tag = next((tag for tag in _DOCUMENTS if is_xml(source, rf"<{tag}[\s>]")), "s")
    for element in elements(source, tag):
        yield from source.records(element.sourceline, _document(element, source))


def _document(element: Any, source: Source) -> Iterator[Record]:
    identity = (element.findtext(".//{*}PMID") or element.get("id") or element.findtext("{*}id") or "").strip() or None
    counts_sentences = local_name(element) == "s" and (identity or "").lstrip("sS").isdecimal()
    record = Record(element.sourceline, id=None if counts_sentences else identity)
    reader = _Inline(record)
    sentences: list[Span] = []
    for sentence in element.iter("{*}s"):
        if next(sentence.iterancestors("{*}s"), None) is None:
            reader.write("\n" if sentences else "")
            sentences.append(reader.read(sentence))
    outside = sum(next(entity.iterancestors("{*}s"), None) is None for entity in element.iter("{*}e"))
    source.note("Entities outside any sentence, which are not read", record.line, outside)
    record.text, record.sentences = "".join(reader.pieces), sentences
    yield record


class _Inline:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.pieces: list[str] = []
        self.length = 0
        self.words: dict[str, Span] = {}

    def write(self, text: str | None) -> None:
        self.pieces.append(text or "")
        self.length += len(text or "")

    def read(self, element: Any) -> Span:
        start = self.length
        self.write(element.text if isinstance(element.tag, str) else "")
        for child in element:
            self.read(child)
            self.write(child.tail)
        span = Span(start, self.length)
        if local_name(element) == "w":
            self.words[element.get("id")] = span
        elif local_name(element) == "e":
            self._add(element, span)
        return span

    def _add(self, element: Any, span: Span) -> None:
        """Bars separate several concepts. A fifth part lists the `<w>` words that a concept covers."""
        concepts: dict[tuple[str, str], list[str]] = {}
        for reference in (element.get("id") or "").split("|"):
            origin, concept, _, group, words = [*reference.strip("() ").split(":", 4), "", "", "", ""][:5]
            ids = concepts.setdefault((group or element.get("ct") or UNTYPED_ENTITY, words), [])
            ids += [f"{origin}:{concept}"] if concept else []
        for (group, words), ids in concepts.items():
            pieces = self._pieces(words.split(",")) if words else [span]
            self.record.add(in_pieces(pieces, group, concepts=ids or None), line=element.sourceline)

    def _pieces(self, ids: list[str]) -> list[Span]:
        if missing := [word for word in ids if word not in self.words]:
            raise ValueError(f"an entity refers to the word '{missing[0]}', which it does not hold")
        text = "".join(self.pieces)
        pieces: list[Span] = []
        for start, end in sorted(self.words[word] for word in ids):
            if pieces and not text[pieces[-1].end : start].strip():
                start = pieces.pop().start
            pieces.append(Span(start, end))
        return pieces
