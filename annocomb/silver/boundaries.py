"""Completing gene names that a dictionary cut short: "caspase" in "caspase-3", "insulin" in "insulin receptor"."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.arrays import Ints, Mask, to_mask
from annocomb.measures.spans import Spans
from annocomb.silver.draft import Draft
from annocomb.silver.rules import extend
from annocomb.text.tokens import Tokens

_QUALIFIER = r"^(alpha|beta|gamma|delta|epsilon|zeta|theta|kappa|[α-ω]|I+|IV|VI*|[A-Z]|\d{1,2})$"
_PREFIX = r"^([A-Za-z]|[A-Z]{2})$"
_LEAST_SHARE, _DOUBT = 0.05, 3  # of a head word's uses, with this many added, close a mention of several words
_PAST_THE_END = 8  # more tokens than a rule looks ahead


def head_words(draft: Draft, genes: Collection[str]) -> list[str]:
    """The words, such as "receptor", that often close this corpus's longer mentions."""
    tokens, (_, first, stop) = draft.text.tokens, draft.on_tokens(genes)
    spaces = np.cumsum(tokens.spaced)
    last = stop[spaces[stop - 1] > spaces[first]] - 1
    closing, uses = (np.bincount(word, minlength=len(tokens.words)) for word in (tokens.word[last], tokens.word))
    frequent = closing > _LEAST_SHARE * (uses + _DOUBT)
    return tokens.words.filter(frequent & to_mask(pc.match_substring_regex(tokens.words, r"^\pL{3,}$"))).to_pylist()


def complete_names(draft: Draft, genes: Collection[str], heads: list[str]) -> None:
    entities, tokens, (rows, first, stop) = draft.entities, draft.text.tokens, draft.on_tokens(genes)
    steps = _Steps(tokens, heads)
    new_first, new_stop = first - steps.back[first], stop
    for step in (steps.qualifier, steps.qualifier, steps.head, steps.qualifier):
        new_stop = new_stop + step[new_stop]
    start = np.where(new_first < first, tokens.start[new_first], entities.start[rows])
    end = np.where(new_stop > stop, tokens.end[new_stop - 1], entities.end[rows])
    extend(draft, "completed", rows, Spans(entities.version[rows], start, end), merging=False)


class _Steps:
    """For each place between tokens, how many tokens a name that reaches it should take in."""

    def __init__(self, tokens: Tokens, heads: list[str]) -> None:
        def padded(values: Mask) -> Mask:
            return np.append(values, np.zeros(_PAST_THE_END, bool))

        def matching(pattern: str) -> Mask:
            return padded(to_mask(pc.match_substring_regex(tokens.words, pattern))[tokens.word])

        def ahead(values: Mask, distance: int = 1) -> Mask:
            return np.roll(values, -distance)

        glued, goes_on = padded(~tokens.spaced), padded(np.diff(tokens.sentence, prepend=-1) == 0)
        solid, digits, qualifier = matching(r"^[\pL\pN]"), matching(r"^\d"), matching(_QUALIFIER)
        hyphen = matching("^-$") & glued & ahead(glued)
        is_head = padded(to_mask(pc.is_in(tokens.words, pa.array(heads, pa.string())))[tokens.word])

        is_quantity = digits & ahead(glued & (matching("^[.,]$") & ahead(digits & glued) | matching("^%$")))
        opens_a_word = ahead(glued & solid & ~qualifier) | ~glued & ahead(hyphen) & ~ahead(digits, 2)
        qualifier &= goes_on & ~is_quantity & ~opens_a_word
        self.qualifier: Ints = qualifier + np.uint8(2) * (hyphen & ahead(qualifier))
        self.head: Ints = (is_head & goes_on & ~glued & ~ahead(hyphen | glued & solid)).astype(np.uint8)
        prefix = matching(_PREFIX) & ~(glued & ahead(solid, -1))
        self.back: Ints = np.uint8(2) * (ahead(hyphen & goes_on, -1) & ahead(prefix, -2) & goes_on)
