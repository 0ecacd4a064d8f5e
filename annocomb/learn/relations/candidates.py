"""Which pairs of entities may be related: the types and the distances that the training relations have."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annocomb.corpus.annotations import Relations
from annocomb.corpus.arrays import Ints, Mask, first_of_each, group_ids, ranges
from annocomb.corpus.hashing import Hashes, hash_strings
from annocomb.learn.relations.layout import Mentions
from annocomb.measures.spans import find, members

# Each limit gives up this share of a type's relations, the oddest ones, which would cost most of the candidates.
_GIVEN_UP = 0.01
# Bounds the candidates of one entity, however many a sentence has.
MOST_RIVALS = 30


class Rule(NamedTuple):
    """A rival is an entity between the two that has the type of the head, or of the tail."""

    type: str
    head: str
    tail: str
    symmetric: bool  # if so, the head is the one that comes first
    sentences: int  # the most that the two may be apart
    head_rivals: int
    tail_rivals: int


@dataclass(frozen=True)
class Candidates:
    rule: Ints
    head: Ints  # a row of `Mentions`
    tail: Ints
    head_rivals: Ints
    tail_rivals: Ints
    relation: Hashes  # of the name of its type
    symmetric: Mask

    def __len__(self) -> int:
        return len(self.rule)

    @cached_property
    def earlier(self) -> Ints:
        return np.minimum(self.head, self.tail)

    @cached_property
    def later(self) -> Ints:
        return np.maximum(self.head, self.tail)

    def take(self, rows: Ints | Mask) -> "Candidates":
        return Candidates(*(getattr(self, field.name)[rows] for field in fields(self)))


class _ByType:
    """Mentions in order of type, then of reading."""

    def __init__(self, mentions: Mentions) -> None:
        self.order = np.argsort(mentions.type.codes, kind="stable")
        self._size = len(mentions) + 1
        self._keys = mentions.type.codes[self.order] * self._size + self.order

    def place(self, kind: Ints, mention: Ints) -> Ints:
        """Where in `order` the first mention of this type at or after this mention stands."""
        return np.searchsorted(self._keys, kind * self._size + mention)

    def between(self, kind: Ints, one: Ints, other: Ints) -> Ints:
        return self.place(kind, np.maximum(one, other)) - self.place(kind, np.minimum(one, other) + 1)


def _arguments(mentions: Mentions, relations: Relations, symmetric: Mask) -> tuple[Ints, Ints]:
    mention = np.argsort(mentions.row)
    head, tail = mention[relations.head], mention[relations.tail]
    swap = symmetric & (head > tail)
    return np.where(swap, tail, head), np.where(swap, head, tail)


def learn_rules(mentions: Mentions, relations: Relations, weight: Ints) -> list[Rule]:
    """`weight` is that of each version."""
    types, kind, by_type = relations.type, mentions.type.codes, _ByType(mentions)
    symmetric = np.bincount(types.codes, relations.symmetric) > 0
    all_heads, all_tails = _arguments(mentions, relations, symmetric[types.codes])
    rules = []
    for code, name in enumerate(types.names):
        rows = np.flatnonzero((types.codes == code) & (all_heads != all_tails))
        if not len(rows):
            continue
        head, tail, weights = all_heads[rows], all_tails[rows], weight[relations.version[rows]]
        sentences = _limit(np.abs(mentions.sentence[head] - mentions.sentence[tail]), weights)
        rivals = [min(_limit(by_type.between(kind[end], head, tail), weights), MOST_RIVALS) for end in (head, tail)]
        pair = group_ids(kind[head], kind[tail])
        support = np.bincount(pair, weights).astype(np.int64)
        usual = first_of_each(pair)[support >= -_limit(-support, support)]
        pairs = {(mentions.type.names[kind[head[row]]], mentions.type.names[kind[tail[row]]]) for row in usual}
        if symmetric[code]:
            pairs |= {pair[::-1] for pair in pairs}
        rules += [Rule(name, *pair, bool(symmetric[code]), sentences, *rivals) for pair in sorted(pairs)]
    return rules


def _limit(values: Ints, weights: Ints) -> int:
    return int(np.quantile(values, 1 - _GIVEN_UP, weights=weights, method="inverted_cdf"))


def candidates_of(mentions: Mentions, rules: list[Rule]) -> Candidates:
    code = {name: index for index, name in enumerate(mentions.type.names)}
    head_kind = np.array([code.get(rule.head, -1) for rule in rules])
    tail_kind = np.array([code.get(rule.tail, -1) if rule.head in code else -1 for rule in rules])
    symmetric, sentences, head_limit, tail_limit = np.array([rule[3:] for rule in rules]).T
    by_type, version, sentence = _ByType(mentions), mentions.version, mentions.sentence

    rule, tail = members(mentions.type.codes[by_type.order], tail_kind)
    tail, kind = by_type.order[tail], head_kind[rule]
    low = np.maximum(
        np.searchsorted(sentence, sentence[tail] - sentences[rule]), np.searchsorted(version, version[tail])
    )
    high = np.minimum(
        np.searchsorted(sentence, sentence[tail] + sentences[rule], "right"),
        np.searchsorted(version, version[tail], "right"),
    )
    before, after = by_type.place(kind, tail), by_type.place(kind, tail + 1)
    low = np.maximum(by_type.place(kind, low), before - head_limit[rule] - 1)
    high = np.where(symmetric[rule], before, np.minimum(by_type.place(kind, high), after + head_limit[rule] + 1))
    place = ranges(low, high - low)
    rule, tail, before, after = (np.repeat(column, high - low) for column in (rule, tail, before, after))
    head = by_type.order[place]
    head_rivals = np.where(place < before, before - place - 1, place - after)
    tail_rivals = by_type.between(tail_kind[rule], head, tail)
    relation = hash_strings([rule.type for rule in rules], "relation")[rule]
    candidates = Candidates(rule, head, tail, head_rivals, tail_rivals, relation, symmetric[rule] > 0)
    return candidates.take((head != tail) & (tail_rivals <= tail_limit[rule]))


def are_related(mentions: Mentions, candidates: Candidates, rules: list[Rule], relations: Relations) -> Mask:
    names = relations.type.names
    symmetric = relations.type.among(rule.type for rule in rules if rule.symmetric)
    kind = np.array([names.index(rule.type) for rule in rules])[candidates.rule]
    marked = (*_arguments(mentions, relations, symmetric), relations.type.codes)
    return find((candidates.tail, candidates.head, kind), (marked[1], marked[0], marked[2])) >= 0
