"""Generated corpora of any size, with a known truth and annotators of known quality.

A document depends on the seed and its number alone, so parts of a corpus can be made anywhere and in any order.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.annotations import Annotations, Versions
from annocomb.corpus.arrays import Floats, Ints, Mask, Names, nest, offsets_of, ranges, struct_of, with_fields
from annocomb.corpus.hashing import Hashes, hash_strings, mix, to_uniform
from annocomb.corpus.schema import ANNOTATOR, DOCUMENT, FORMAT_VERSION, REFERENCE

TRUTH = "gold"
RELATION_TYPE = "Affects"

_TYPE_NAMES = ("Gene", "Disease", "Drug", "Species", "Tissue")
_SYLLABLES = pa.array([consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"])
# Words are numbers until they are spelt. The first few signal relations, and then each type has its own cues.
_TRIGGERS, _CUES_PER_TYPE = 8, 3
_SENTENCES_PER_BATCH = 20_000


@dataclass(frozen=True)
class Recipe:
    """An annotator of quality q gets a true entity or relation exactly right with probability q.

    Otherwise they miss it, run one word past its end or give it another type; they also invent a few.
    """

    documents: int = 200
    qualities: tuple[float, ...] = (0.95, 0.9, 0.8, 0.6)
    versions: tuple[int, int] = (1, 3)  # the fewest and the most annotators of a document
    sentences: int = 10  # in a document, of about 20 words each
    types: int = 3
    relations: bool = True
    reference: bool = False  # whether the truth is included, as a reference version
    seed: int = 0

    @property
    def annotators(self) -> tuple[str, ...]:
        width = len(str(len(self.qualities)))
        return tuple(f"ann{number + 1:0{width}d}" for number in range(len(self.qualities)))

    @property
    def type_names(self) -> tuple[str, ...]:
        return (*_TYPE_NAMES, *(f"Type{n + 1}" for n in range(len(_TYPE_NAMES), self.types)))[: self.types]

    def parts(self) -> list[range]:
        """The documents' numbers, in batches of a handy size."""
        size = max(1, _SENTENCES_PER_BATCH // self.sentences)
        return [range(start, min(start + size, self.documents)) for start in range(0, self.documents, size)]

    def batches(self) -> Iterator[pa.RecordBatch]:
        return map(self.batch, self.parts())

    def batch(self, numbers: range | None = None) -> pa.RecordBatch:
        """These documents, or all."""
        numbers = range(self.documents) if numbers is None else numbers
        dice = _Dice(mix(hash_strings([""], self.seed, "generate"), np.array(numbers)))
        text = _write(self, dice)
        columns = {"doc_id": [f"doc{number:07d}" for number in numbers], "text": text.documents}
        documents = struct_of(DOCUMENT, len(numbers), format_version=[FORMAT_VERSION] * len(numbers), **columns)
        return _annotate(self, dice, text).into(pa.RecordBatch.from_struct_array(documents))


@dataclass(frozen=True)
class _Dice:
    """One independent stream of random numbers for each row and purpose."""

    keys: Hashes

    def each(self, rows: Ints, position: Ints) -> "_Dice":
        return _Dice(mix(self.keys[rows], position))

    def uniform(self, purpose: str) -> Floats:
        return to_uniform(mix(self.keys, hash_strings([purpose])))

    def below(self, limit: int | Ints, purpose: str) -> Ints:
        return (self.uniform(purpose) * limit).astype(np.int64)

    def zipf(self, scale: int, purpose: str) -> Ints:
        """Ranks with a heavy tail, so that the vocabulary keeps growing with the corpus."""
        return np.minimum(scale * ((1 - self.uniform(purpose)) ** -2 - 1), 1e9).astype(np.int64)


class _Text(NamedTuple):
    """Each sentence has three slots: two that may hold true entities, and an ordinary word to be mistaken for one."""

    documents: pa.Array
    word_start: Ints
    word_end: Ints
    first_word: Ints  # by sentence and slot, as are the next three
    last_word: Ints
    type: Ints
    is_entity: Mask
    related: Mask  # by sentence: whether its first entity affects its second


def _write(recipe: Recipe, documents: _Dice) -> _Text:
    doc, position = np.divmod(np.arange(len(documents.keys) * recipe.sentences), recipe.sentences)
    sentences = documents.each(doc, position)
    length = 16 + sentences.below(9, "length")
    base = offsets_of(length)[:-1]
    sentence = np.repeat(np.arange(len(doc)), length)
    ordinary = _TRIGGERS + _CUES_PER_TYPE * recipe.types
    word = ordinary + sentences.each(sentence, np.arange(len(sentence)) - base[sentence]).zipf(20, "word")
    ending = np.zeros(len(word), np.int64)

    slots = sentences.each(np.repeat(np.arange(len(doc)), 3), np.tile(np.arange(3) + 100, len(doc)))
    kind = slots.below(recipe.types, "type")
    names = _Dice(mix(mix(hash_strings(["name"]), slots.zipf(12, "name")), kind))
    size = 1 + (names.uniform("size") ** 3 * 3).astype(np.int64)
    first = np.add.outer(base, [1, 8, 13]).ravel() + slots.below(2, "place")
    is_entity = slots.uniform("present") < np.tile([0.6, 0.5, 0], len(doc))
    size[~is_entity] = 1

    slot = np.repeat(np.flatnonzero(is_entity), size[is_entity])
    place = ranges(first[is_entity], size[is_entity])
    word[place] = ordinary + 200 + names.each(slot, place - first[slot]).below(200_000, "word")
    # An ending gives some names' type away, and a cue before them others'; the rest must be remembered.
    ending[place] = np.where(names.uniform("ending")[slot] < 0.5, 1 + kind[slot], 0)
    cued = slots.uniform("cued") < np.where(is_entity, 0.5, 0.03)
    word[first[cued] - 1] = (_TRIGGERS + _CUES_PER_TYPE * kind + slots.below(_CUES_PER_TYPE, "cue"))[cued]
    triggered = sentences.uniform("triggered") < 0.5
    word[base[triggered] + 6] = sentences.below(_TRIGGERS, "trigger")[triggered]
    related = sentences.uniform("related") < np.where(triggered, 0.9, 0.05)

    strings = _spelt(word, ending, opens=base, closes=base + length - 1)
    word_doc = doc[sentence]
    width = pc.utf8_length(strings).to_numpy()
    start = offsets_of(width + 1)[:-1]
    start -= start[base[:: recipe.sentences]][word_doc]
    texts = pc.binary_join(nest(word_doc, strings, len(documents.keys)), " ")
    first, last, kind = np.reshape([first, first + size - 1, kind], (3, -1, 3))
    return _Text(texts, start, start + width, first, last, kind, is_entity.reshape(-1, 3), related)


def _spelt(word: Ints, ending: Ints, opens: Ints, closes: Ints) -> pa.Array:
    style = np.zeros(len(word), np.int64)
    style[opens], style[closes] = 1, 2
    endings = int(ending.max(initial=0)) + 1
    distinct, index = np.unique((word * endings + ending) * 3 + style, return_inverse=True)
    number, kind, style = distinct // 3 // endings + len(_SYLLABLES), distinct // 3 % endings, distinct % 3
    pieces = []
    while number.any():
        pieces.append(_SYLLABLES.take(pa.array(number % len(_SYLLABLES), mask=number == 0)))
        number = number // len(_SYLLABLES)
    pieces.append(pa.array(["", *(f"x{'aeiou'[n % 5] * (1 + n // 5)}n" for n in range(endings))]).take(kind))
    pieces.append(pa.array(["", "", "."]).take(style))
    strings = pc.binary_join_element_wise(*pieces, "", null_handling="skip")
    return pc.if_else(style == 1, pc.utf8_capitalize(strings), strings).take(index)


def _annotate(recipe: Recipe, documents: _Dice, text: _Text) -> Annotations:
    doc, who = _assignments(recipe, documents)
    version, position = np.divmod(np.arange(len(doc) * recipe.sentences), recipe.sentences)
    sentence = doc[version] * recipe.sentences + position
    readings = documents.each(doc, who + 1000).each(version, position)
    flaw = 1 - np.array([*recipe.qualities, 1])[who[version]]
    slots = readings.each(np.repeat(np.arange(len(version)), 3), np.tile(np.arange(3), len(version)))

    # Below 1 the slot is got wrong, and the value tells how.
    error = slots.uniform("error").reshape(-1, 3) / np.maximum(flaw, 1e-30)[:, None]
    is_entity = text.is_entity[sentence]
    marked = np.where(is_entity, error >= 0.6, error < [0, 0, 0.2])
    retyped = is_entity & (error >= 0.85) & (error < 1) & (recipe.types > 1)
    overrun = is_entity & (error < 1) & ~retyped
    kind = text.type[sentence] + retyped * (1 + slots.below(max(recipe.types - 1, 1), "type").reshape(-1, 3))

    blank = Versions.new(doc, TRUTH)
    annotator = Names(who, (*recipe.annotators, TRUTH))
    role = Names((who == len(recipe.qualities)).astype(np.int64), (ANNOTATOR, REFERENCE))
    versions = Versions(doc, with_fields(blank.rows, annotator=annotator, role=role))
    annotations = Annotations.empty(len(documents.keys), versions).with_entities(
        version[np.nonzero(marked)[0]],
        start=text.word_start[text.first_word[sentence][marked]],
        end=text.word_end[(text.last_word[sentence] + overrun)[marked]],
        type=Names(kind[marked] % recipe.types, recipe.type_names),
    )
    roll = readings.uniform("relation")
    linked = marked[:, 0] & marked[:, 1] & np.where(text.related[sentence], roll >= flaw, roll < 0.3 * flaw)
    head = offsets_of(marked.sum(axis=1))[:-1][linked & recipe.relations]
    return annotations.with_relations(head, head + 1, type=pa.repeat(RELATION_TYPE, len(head)))


def _assignments(recipe: Recipe, documents: _Dice) -> tuple[Ints, Ints]:
    """The document and the annotator of each version; the truth counts as one more annotator."""
    count, people = len(documents.keys), len(recipe.qualities)
    fewest, most = recipe.versions
    wanted = fewest + documents.below(most - fewest + 1, "versions")
    turn = documents.each(*np.divmod(np.arange(count * people), people)).uniform("turn").reshape(count, people)
    chosen = turn.argsort(axis=1).argsort(axis=1) < wanted[:, None]
    doc, who = np.nonzero(np.column_stack([chosen, np.full(count, recipe.reference)]))
    return doc, who
