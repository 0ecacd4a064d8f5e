"""Tokens for formats that put entities on tokens."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from annocomb.corpus.document import Document, Entity, Token


@cache
def _word() -> Any:
    import regex

    # Scripts without spaces give a token for each character. `\X` keeps marks and joined emoji with their base.
    return regex.compile(r"(?:[\w--[\p{Han}\p{Hiragana}\p{Katakana}]])+|(?=\S)\X", regex.V1)


def tokens_for(document: Document, entities: Sequence[Entity]) -> list[Token]:
    """The given tokens, or else words and single signs, cut so that every entity starts and ends with a token."""
    text = document.text
    tokens = list(document.tokens or ())
    covered = sum(token.end - token.start for token in tokens)
    if covered < len("".join(text.split())):
        # Whatever the given tokens leave out is tokenised too.
        gaps = zip([0, *(token.end for token in tokens)], [*(token.start for token in tokens), len(text)], strict=True)
        found = [
            Token(*word.span()) for start, end in gaps if start < end for word in _word().finditer(text, start, end)
        ]
        tokens = sorted(tokens + found, key=lambda token: token.start) if tokens else found
    edges = sorted(
        {edge for entity in entities for edge in entity[:2]}.difference(
            *zip(*(token[:2] for token in tokens), strict=True)
        )
    )
    if not edges:
        return tokens
    cut = []
    for token in tokens:
        inner = edges[bisect_right(edges, token.start) : bisect_right(edges, token.end - 1)]
        cut += [Token(*span, *token[2:]) for span in pairwise([token.start, *inner, token.end])] if inner else [token]
    return cut


def token_range(starts: Sequence[int], ends: Sequence[int], entity: Entity) -> tuple[int, int]:
    """The first and the last token of an entity."""
    return bisect_right(ends, entity.start), bisect_right(starts, entity.end - 1) - 1
