"""From the probable spans of one layer to the entities that are predicted."""

import numpy as np

from annocomb.corpus.arrays import Floats, Mask, group_ids, offsets_of, ranges
from annocomb.learn.decoding import Candidates
from annocomb.learn.keys import folded, hashed, named
from annocomb.learn.layers import disjoint
from annocomb.text.tokens import Tokens

_THRESHOLD = 0.33
_PULL = 0.7  # how far a span's log probability moves towards that of the likeliest equal span in its document
# No less probable span can be pulled over the threshold.
FLOOR = _THRESHOLD ** (1 / (1 - _PULL))


def selected(tokens: Tokens, spans: Candidates) -> Candidates:
    spans = spans.take(_balanced(tokens, spans))
    spans = spans._replace(probability=_made_consistent(tokens, spans))
    spans = spans.take(spans.probability >= _THRESHOLD)
    spans = spans.take(np.argsort(-spans.probability, kind="stable"))
    return spans.take(disjoint(spans.first, spans.stop))


def _balanced(tokens: Tokens, spans: Candidates) -> Mask:
    """A chain cannot remember an open bracket."""
    balanced = np.ones(len(spans.first), bool)
    for pair in ("()", "[]"):
        opening, closing = (np.flatnonzero(tokens.word == tokens.words.index(sign).as_py()) for sign in pair)
        opened, closed = (
            np.searchsorted(at, spans.stop) - np.searchsorted(at, spans.first) for at in (opening, closing)
        )
        balanced &= opened == closed
    return balanced


def _made_consistent(tokens: Tokens, spans: Candidates) -> Floats:
    """A string tends to mean one thing throughout a document, so its clearest mention speaks for the others."""
    lengths = spans.stop - spans.first
    string = folded(tokens.word[ranges(spans.first, lengths)], offsets_of(lengths))
    same = group_ids(named("", string, hashed(tokens.doc[spans.first]), hashed(spans.kind)))
    best = np.zeros(len(same))
    np.maximum.at(best, same, spans.probability)
    return spans.probability ** (1 - _PULL) * best[same] ** _PULL
