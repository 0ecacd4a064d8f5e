"""Writing CoNLL: IOB2 tags, with the mark before each document that spaCy's converter expects."""

import re
from collections.abc import Sequence

from annocomb.corpus.document import Document, Version
from annocomb.formats.conll.tags import OUTSIDE
from annocomb.formats.writing.tokens import token_range, tokens_for
from annocomb.formats.writing.writer import Export, Writer

_SPACE = re.compile(r"\s")
_NOT_IN_A_TAG = re.compile(r"[\s|]")


def _render(document: Document, versions: Sequence[Version], export: Export) -> bytes:
    entities = sorted(
        (each for version in versions for each in version.entities), key=lambda each: (each.start, -each.end, each.type)
    )
    outermost, reached = [], 0
    for entity in entities:
        if entity.start >= reached:
            outermost.append(entity)
            reached = entity.end
    export.count("Entities left out, as they overlap an earlier or longer one", len(entities) - len(outermost))
    text = document.text
    tokens = [token for token in tokens_for(document, outermost) if text[token.start : token.end].strip()]
    if not tokens:
        export.count("Documents left out, as they have no tokens")
        return b""
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    tags = [OUTSIDE] * len(tokens)
    for entity in outermost:
        first, last = token_range(starts, ends, entity)
        type = _NOT_IN_A_TAG.sub("_", entity.type)
        export.count("Types whose spaces or bars became underscores", type != entity.type)
        if first <= last:
            tags[first : last + 1] = [f"B-{type}", *[f"I-{type}"] * (last - first)]
    words = ["".join(text[start:end].split()) for start, end in zip(starts, ends, strict=True)]
    columns = [[_SPACE.sub("_", getattr(token, name) or "_") for token in tokens] for name in export.token_tags]
    lines = list(map("\t".join, zip(words, *columns, tags, strict=True)))
    opening = {sentence.start for sentence in document.sentences or ()}
    breaks = [number for number, start in enumerate(starts) if number and start in opening and tags[number][0] != "I"]
    for number in breaks:
        lines[number] = f"\n{lines[number]}"
    rebuilt = "".join(("\n" if line[0] == "\n" else " ") + word for line, word in zip(lines, words, strict=True))
    export.count("Texts whose white space is not kept", rebuilt[1:] != text)
    return ("-DOCSTART- -X- O O\n\n" + "\n".join(lines) + "\n\n").encode()


WRITER = Writer(".conll", frozenset({"sentences", "tokens", "tags"}), _render, needs_sentences=True)
