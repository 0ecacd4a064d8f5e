"""Strings that are labelled one way in most places, and otherwise in a few."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from annocomb.combine.ballots import unknown_ranges
from annocomb.combine.overlaps import extents
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Floats, Ints, Mask, first_of_each, group_ids, to_mask
from annocomb.corpus.hashing import Hashes, hash_strings, mix
from annocomb.measures.spans import Spans, find, overlapping
from annocomb.text.tokens import Tokens

_LONGEST = 6  # tokens
_FEWEST_PLACES = 3


class Places(NamedTuple):
    """Occurrences of strings, in documents with one version, that no entity with another extent overlaps."""

    spans: Spans
    string: Ints  # a position in the list of strings
    entity: Ints  # the entity with exactly this extent, or -1


class Outliers(NamedTuple):
    spans: Spans
    entity: Ints  # as in `Places`
    usual_type: list[str | None]  # None if the string is mostly left unmarked
    agreeing: Ints  # the places that are labelled in the usual way
    places: Ints

    @property
    def doubt(self) -> Floats:
        return self.agreeing / (self.places + 2)


@dataclass(frozen=True)
class Habits:
    """The usual label of each string that has been marked somewhere."""

    strings: Hashes  # ascend
    labels: tuple[str | None, ...]
    usual: Ints  # by string: a position in `labels`
    agreeing: Ints
    places: Ints

    @classmethod
    def of(cls, annotations: Annotations, tokens: Tokens) -> "Habits":
        """From at most one version a document."""
        entities = annotations.entities
        first, stop = tokens.overlapping(entities.doc, entities.start, entities.end)
        strings = np.unique(np.concatenate([keys[first[stop - first == n]] for n, keys in _sequences(tokens)]))
        places, labels = _places(annotations, tokens, strings), (*entities.type.names, None)
        label = np.append(entities.type.codes, len(labels) - 1)[places.entity]
        choice = group_ids(places.string, label)
        support = np.bincount(choice)[choice]
        order = np.lexsort((label, -support, places.string))
        best = order[first_of_each(group_ids(places.string[order]))]
        total = np.bincount(places.string)[places.string[best]]
        settled = (total >= _FEWEST_PLACES) & (2 * support[best] > total)
        best = best[settled]
        return cls(strings[places.string[best]], labels, label[best], support[best], total[settled])

    def outliers(self, annotations: Annotations, tokens: Tokens) -> Outliers:
        """In these versions, at most one a document, the places that depart from the habit."""
        places, types = _places(annotations, tokens, self.strings), annotations.entities.type
        label = np.append(types.codes_in(self.labels), len(self.labels) - 1)[places.entity]  # type: ignore[arg-type]
        odd = label != self.usual[places.string]
        string = places.string[odd]
        usual = [self.labels[label] for label in self.usual[string]]
        return Outliers(places.spans.take(odd), places.entity[odd], usual, self.agreeing[string], self.places[string])


def _sequences(tokens: Tokens) -> list[tuple[int, Hashes]]:
    """For each length, the hash of the sequence that starts at each token. Letter case counts."""
    word = np.append(hash_strings(tokens.words)[tokens.word], np.zeros(_LONGEST, np.uint64))
    keys = [word[: len(tokens)]]
    for shift in range(1, _LONGEST):
        keys.append(mix(keys[-1], word[shift : shift + len(tokens)]))
    return list(enumerate(keys, 1))


def _places(annotations: Annotations, tokens: Tokens, strings: Hashes) -> Places:
    entities, versions = annotations.entities, annotations.versions
    found = [(np.flatnonzero(np.isin(keys, strings)), length, keys) for length, keys in _sequences(tokens)]
    first = np.concatenate([start for start, _, _ in found])
    last = np.minimum(np.concatenate([start + length - 1 for start, length, _ in found]), len(tokens) - 1)
    string = np.searchsorted(strings, np.concatenate([keys[start] for start, _, keys in found]))
    spans = Spans(tokens.doc[first], tokens.start[first], tokens.end[last])

    # Where an annotator did not look for every type, or did not look at all, a blank is no choice.
    thorough = to_mask(versions.rows.field("types").is_null())
    usable = np.isin(spans.group, versions.doc[thorough]) & (tokens.sentence[first] == tokens.sentence[last])
    usable[overlapping(spans, unknown_ranges(versions)[1])[0]] = False
    entity = find(spans, extents(entities))
    usable &= (entity >= 0) | (_word_edge(tokens, first) & _word_edge(tokens, last + 1))
    place, touched = overlapping(spans, extents(entities))
    usable[place[touched != entity[place]]] = False
    return Places(spans.take(usable), string[usable], entity[usable])


def _word_edge(tokens: Tokens, position: Ints) -> Mask:
    """Whether the boundary before each position lies outside any run of letters and digits, such as 'p53'."""
    is_word = np.append(to_mask(pc.utf8_is_alnum(tokens.words))[tokens.word], False)
    return np.append(tokens.spaced, True)[position] | ~is_word[position] | ~is_word[position - 1]
