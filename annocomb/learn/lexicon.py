"""Knowledge about words from outside the training set, as optional features. It is stored with the model."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from annocomb.corpus.arrays import ranges
from annocomb.corpus.hashing import Hashes, hash_strings
from annocomb.learn.keys import hashed, named
from annocomb.learn.spelling import Spelling
from annocomb.learn.templates import Bundles
from annocomb.learn.word_classes import WordClasses
from annocomb.text.dictionary import Dictionary
from annocomb.text.tokens import Tokens


@dataclass(frozen=True)
class Lexicon:
    classes: WordClasses | None = None
    gazetteer: Dictionary | None = None

    def bundles(self, tokens: Tokens, words: Spelling) -> Iterator[Bundles]:
        if self.classes:
            yield from self.classes.bundles(tokens, words)

    def own(self, tokens: Tokens, words: Spelling) -> Iterator[Hashes]:
        """The types of the listed name that a token is in, with its place in the name, and also with its shape."""
        if not self.gazetteer:
            return
        first, stop, entry = self.gazetteer.matches(tokens)
        kind = self.gazetteer.type[entry]
        _, distinct = np.unique(np.stack([first, kind.codes]), axis=1, return_index=True)
        first, stop, kind = first[distinct], stop[distinct], kind[distinct]
        types, place = np.zeros(len(tokens), np.uint64), np.zeros(len(tokens), np.uint8)
        np.add.at(types, ranges(first, stop - first), np.repeat(hash_strings(kind.names)[kind.codes], stop - first))
        place[first] |= 1
        place[stop - 1] |= 2
        yield named("listed", types, hashed(place)) * (types > 0)
        yield named("listed shape", types, hashed(place), words.outline[tokens.word]) * (types > 0)
