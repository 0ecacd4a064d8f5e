"""From the probable spans of one layer to the entities that are predicted."""

import numpy as np

from annocomb.corpus.annotations import Entities
from annocomb.corpus.arrays import Floats, Ints, Mask, first_of_each, group_ids, offsets_of, ranges
from annocomb.corpus.hashing import Hashes
from annocomb.learn.decoding import Candidates
from annocomb.learn.keys import folded, hashed, named
from annocomb.learn.layers import disjoint
from annocomb.text.tokens import Tokens

_THRESHOLD = 0.33
_PULL = 0.7  # how far a span's log probability moves towards that of the likeliest equal span in its document
# No less probable span can be pulled over the threshold.
FLOOR = _THRESHOLD ** (1 / (1 - _PULL))
_MOST_LEANING, _NAMES_THAT_HALVE_IT = 1.3, 900


def leaning(tokens: Tokens, entities: Entities) -> float:
    """The bias against the outside label that suits a tagger trained on these entities.

    Names that it has not seen score low, and the fewer it has seen, the more of them it will meet. Their share is
    estimated from the names that occur in one training document only.
    """
    string = group_ids(_strings(tokens, *tokens.overlapping(entities.doc, entities.start, entities.end)))
    documents = np.bincount(string[first_of_each(group_ids(string, entities.doc))])
    unseen = (documents == 1).sum() / max(documents.sum(), 1)
    return float(_MOST_LEANING * unseen / (1 + documents.sum() / _NAMES_THAT_HALVE_IT))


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
    same = group_ids(
        named("", _strings(tokens, spans.first, spans.stop), hashed(tokens.doc[spans.first]), hashed(spans.kind))
    )
    best = np.zeros(len(same))
    np.maximum.at(best, same, spans.probability)
    return spans.probability ** (1 - _PULL) * best[same] ** _PULL


def _strings(tokens: Tokens, first: Ints, stop: Ints) -> Hashes:
    return folded(tokens.word[ranges(first, stop - first)], offsets_of(stop - first))
