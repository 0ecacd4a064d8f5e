"""Boundaries that differ only in uninformative words, as in "human IL-7 protein" and "IL-7", made equal."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.annotations import Annotations, Versions
from annocomb.corpus.arrays import Ints, flatten, nest, to_mask, with_fields
from annocomb.text.tokens import Tokens

# Narrower than the generic words: "receptor" and "alpha" name nothing alone, but change what a name refers to.
UNINFORMATIVE = (
    "the a an this that these those its their acute chronic human mouse murine rat bovine yeast mammalian "
    "recombinant purified native endogenous putative novel gene genes protein proteins product products "
    "mrna mrnas cdna cdnas transcript transcripts molecule molecules"
)


def without_uninformative_words(tokens: Tokens, annotations: Annotations) -> Annotations:
    """Entities and alternatives with such words taken off both ends, unless nothing else is in them."""
    listed = to_mask(pc.is_in(pc.utf8_lower(tokens.words), pa.array(UNINFORMATIVE.split())))[tokens.word]
    whole_word = tokens.spaced & np.roll(tokens.spaced | _is_punctuation(tokens), -1)
    # A lone capital is part of a name, as in "protein A".
    lone_capital = to_mask(pc.equal(tokens.words, "A"))[tokens.word]
    informative = np.flatnonzero(~(listed & whole_word) | lone_capital)

    def trimmed(doc: Ints, rows: pa.StructArray) -> pa.StructArray:
        start, end = (rows.field(name).to_numpy().copy() for name in ("start", "end"))
        first, stop = (np.searchsorted(informative, token) for token in tokens.overlapping(doc, start, end))
        left = first < stop
        start[left] = np.maximum(start[left], tokens.start[informative[first[left]]])
        end[left] = np.minimum(end[left], tokens.end[informative[stop[left] - 1]])
        return with_fields(rows, start=start, end=end)

    versions, entities = annotations.versions, annotations.entities
    owner, alternatives = flatten(versions.rows.field("alternatives"))
    alternatives = nest(owner, trimmed(versions.doc[owner], alternatives), len(versions))
    return replace(
        annotations,
        versions=Versions(versions.doc, with_fields(versions.rows, alternatives=alternatives)),
        entities=replace(entities, rows=trimmed(entities.doc, entities.rows)),
    ).distinct()


def _is_punctuation(tokens: Tokens) -> np.ndarray:
    return to_mask(pc.is_in(tokens.words, pa.array(list(".,;:)"))))[tokens.word]
