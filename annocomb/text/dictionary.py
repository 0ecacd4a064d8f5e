"""Finding the names of a dictionary in tokenised text."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.arrays import Ints, Mask, Names, first_of_each, offsets_of, ranges
from annocomb.corpus.schema import CORPUS
from annocomb.text.characters import DIGIT, classes_of, code_points, utf8_bytes
from annocomb.text.tokens import Tokens, tokenize

ENTRIES = pa.schema({"name": pa.string(), "type": pa.string(), "concept": pa.string()})


class Matches(NamedTuple):
    """In the order of the text. A name with several entries has a row for each."""

    first: Ints  # tokens
    stop: Ints
    entry: Ints  # a row of `Dictionary.entries`


@dataclass(frozen=True)
class Dictionary:
    """Names match token by token, whatever the white space, within a sentence, and never inside a word like "p53"."""

    entries: pa.Table  # `ENTRIES`
    ignore_case: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Dictionary, (self.entries, self.ignore_case)  # the automaton is far larger than its names

    @cached_property
    def type(self) -> Names:
        return Names.of(self.entries["type"].combine_chunks())

    def matches(self, tokens: Tokens) -> Matches:
        """From left to right, the longest name that starts at each place not yet taken."""
        automaton, entries, offsets = self._compiled
        line, ends = self._spaced_out(tokens)
        found = [(end, *value) for end, value in automaton.iter(line)] if len(automaton) else []
        end, length, name = np.array(found, np.int64).reshape(-1, 3).T
        stop = np.searchsorted(ends, end)
        first = stop - length
        is_word = _alphanumeric(tokens)
        glued = np.append(is_word & np.roll(is_word, 1) & ~tokens.spaced, False)
        whole = np.flatnonzero(~glued[first] & ~glued[stop] & (tokens.sentence[first] == tokens.sentence[stop - 1]))
        order = whole[np.lexsort((-stop[whole], first[whole]))]
        kept, free = [], 0
        for row, begins, stops in zip(order.tolist(), first[order].tolist(), stop[order].tolist(), strict=True):
            if begins >= free:
                kept.append(row)
                free = stops
        counts = np.diff(offsets)[name[kept]]
        entry = entries[ranges(offsets[name[kept]], counts)]
        return Matches(np.repeat(first[kept], counts), np.repeat(stop[kept], counts), entry)

    def _spaced_out(self, tokens: Tokens) -> tuple[str, Ints]:
        """All tokens with a space before and after each, and where the spaces are."""
        words = pc.utf8_lower(tokens.words) if self.ignore_case else tokens.words
        words = pc.binary_join_element_wise(words, "", " ")
        line = " " + str(utf8_bytes(words.take(tokens.word)).data, "utf-8")
        return line, offsets_of(pc.utf8_length(words).to_numpy()[tokens.word])

    @cached_property
    def _compiled(self) -> tuple[Any, Ints, Ints]:
        """The automaton, which gives a name's tokens and number; and the entries of each name, with their offsets."""
        import ahocorasick

        columns = {name: pa.nulls(len(self.entries), CORPUS.field(name).type) for name in ("tokens", "sentences")}
        tokens = tokenize(pa.record_batch({"text": self.entries["name"].combine_chunks(), **columns}))
        line, spaces = self._spaced_out(tokens)
        bounds = spaces[tokens.doc_offsets].tolist()
        patterns = Names.of(pa.array([line[a : b + 1] for a, b in pairwise(bounds)], pa.string()))
        lengths = np.diff(tokens.doc_offsets)[first_of_each(patterns.codes)].tolist()
        automaton = ahocorasick.Automaton()
        for number, (pattern, length) in enumerate(zip(patterns.names, lengths, strict=True)):
            if length:
                automaton.add_word(pattern, (length, number))
        automaton.make_automaton()
        return automaton, np.argsort(patterns.codes, kind="stable"), offsets_of(np.bincount(patterns.codes))


def _alphanumeric(tokens: Tokens) -> Mask:
    codes, offsets = code_points(tokens.words)
    return (classes_of(codes)[offsets[:-1]] >= DIGIT)[tokens.word]
