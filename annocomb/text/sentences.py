"""Sentence boundaries by rule, for a whole batch of tokens at once."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.arrays import Ints, Mask, to_mask

_STOPS = ".!?…؟۔"
_STOPS_WITHOUT_SPACE = "。！？।॥"
_CLOSERS = ")]\"'”’»」』）"
_ABBREVIATIONS = (
    "al approx ca cf ch co corp dept dr eq eqs fig figs gen gov inc jr lt ltd mr mrs ms mt no nos pp prof ref refs "
    "rep resp sen sp spp sr st subsp suppl tab var viz vol vs jan feb aug sept oct nov dec"
)
# After an initial or an abbreviation, a capital alone proves nothing: compare "vitamin D. The" with "J. Smith".
_OPENERS = "The This These That There In It Its We Our An However Here Thus To For Both When After Although But He She"


def sentence_starts(words: pa.Array, word: Ints, spaced: Mask, line_ends: Ints) -> Mask:
    """Whether each token opens a sentence, from its word, and the space and the line ends before it."""

    def among(names: Iterable[str], strings: pa.Array = words) -> Mask:
        return to_mask(pc.is_in(strings, pa.array(list(names), strings.type)))

    def matching(pattern: str) -> Mask:
        return to_mask(pc.match_substring_regex(words, pattern))

    closer, stop, tight_stop = (among(signs)[word] for signs in (_CLOSERS, _STOPS, _STOPS_WITHOUT_SPACE))
    trailing = (closer | stop | tight_stop) & ~spaced
    # A sentence goes on over the brackets and quotes that follow its stop.
    stops = np.flatnonzero(stop | tight_stop)
    others = np.flatnonzero(~trailing)
    place = np.searchsorted(others, stops, "right")
    stops, following = stops[place < len(others)], others[place[place < len(others)]]

    lower = matching(r"^\p{Ll}+$")
    glued_to_digit = np.append(matching(r"^\d")[word[1:]] & ~spaced[1:], False)  # as in "p53"
    continues = (lower | among(",;:"))[word[following]] & ~glued_to_digit[following]
    shortened = matching(r"^[\p{Lu}\p{Ll}]$") | among(_ABBREVIATIONS.split(), pc.utf8_lower(words))
    doubtful = shortened[word[stops - 1]] & (stops > 0) & among(".")[word[stops]]
    certain = spaced[following] & ~continues & (~doubtful | among(_OPENERS.split())[word[following]])

    starts = (line_ends > 1) | ((line_ends == 1) & ~lower[word])  # a small letter goes on with a wrapped line
    starts[following[certain | tight_stop[stops] | ((line_ends[following] > 0) & ~doubtful)]] = True
    return starts
