"""Dawid and Skene's model on tokens: a confusion matrix of begin, inside and outside tags for each annotator."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from annocomb.combine.ballots import Election, Grid, alone, has_a_say
from annocomb.combine.groups import dense, names_in, shrunk, sums
from annocomb.combine.merging import Verdict, merged
from annocomb.combine.overlaps import fragments
from annocomb.combine.voting import Quorum
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Floats, Ints, Names, first_of_each, group_ids, ranges
from annocomb.corpus.counts import UNIT, Counts, tally, to_units
from annocomb.measures.spans import Spans
from annocomb.text.tokens import Tokens

ROUNDS = 20
_SMOOTHING = 1.0  # cases, spread evenly over each row of a matrix
_NEGLIGIBLE = 1e-4  # less belief is not counted, which keeps the counts sparse when there are many types

OUTSIDE = "O"


@dataclass(frozen=True)
class Answers:
    """Each version's tag for each token that anyone marked, in documents with several. Other tokens are outside."""

    places: Spans  # by item
    token: Ints
    item: Ints  # by answer, as are the next two
    annotator: Names
    tag: Names
    reader: Names  # by version, as is the next
    unmarked_tokens: Ints

    @classmethod
    def of(cls, annotations: Annotations, tokens: Tokens) -> "Answers":
        annotations = annotations.select(versions=~alone(annotations.versions))
        entities, versions = annotations.entities, annotations.versions
        row, spans = fragments(entities)
        first, stop = tokens.overlapping(*spans)
        # A token takes one tag from a version: that of its longest entity there.
        order = np.lexsort((entities.type.codes[row], first, first - stop))
        row, first, length = row[order], first[order], (stop - first)[order]
        covered, row = ranges(first, length), np.repeat(row, length)
        inside = covered > np.repeat(first, length)
        token, item = np.unique(covered, return_inverse=True)
        places = Spans(tokens.doc[token], tokens.start[token], tokens.end[token])

        grid = Grid.of(places.group, versions)
        cell = grid.cell(item, entities.version[row])
        chosen = first_of_each(group_ids(cell))
        kinds, tag = entities.type.names, np.zeros(len(grid.item), np.int64)
        tag[cell[chosen]] = (1 + entities.type.codes[row] + len(kinds) * inside)[chosen]
        first_type = np.full(len(token), len(kinds))
        np.minimum.at(first_type, item, entities.type.codes[row])
        given = (tag > 0) | has_a_say(grid, versions, places, Names(first_type, kinds))
        tags = Names(tag[given], (OUTSIDE, *(f"{position}-{kind}" for position in "BI" for kind in kinds)))
        unmarked = np.diff(tokens.doc_offsets) - np.bincount(places.group, minlength=annotations.documents)
        who = versions.annotator
        return cls(places, token, grid.item[given], who[grid.version[given]], tags, who, unmarked[versions.doc])


@dataclass(frozen=True)
class Matrices:
    annotators: tuple[str, ...]
    tags: tuple[str, ...]
    log_prior: Floats
    log_confusion: Floats  # by annotator, given tag and true tag

    @classmethod
    def of(cls, counts: Counts) -> "Matrices":
        table = counts["confusion"]
        who, true = names_in(table, "annotator"), names_in(table, "true")
        tags = tuple(sorted({OUTSIDE, *true.names, *names_in(table, "given").names}))
        index = who.codes, true.codes_in(tags), names_in(table, "given").codes_in(tags)
        cases = dense((len(who.names), len(tags), len(tags)), index, table["cases"].to_numpy() / UNIT)
        even = np.full(len(tags), 1 / len(tags))
        prior, confusion = shrunk(cases.sum(axis=(0, 2)), even, _SMOOTHING), shrunk(cases, even, _SMOOTHING)
        return cls(who.names, tags, np.log(prior), np.log(confusion).swapaxes(1, 2).copy())

    def posterior(self, answers: Answers) -> Floats:
        """By item and tag."""
        terms = self.log_confusion[answers.annotator.codes_in(self.annotators), answers.tag.codes_in(self.tags)]
        scores = self.log_prior + np.add.reduceat(terms, first_of_each(answers.item))
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)


def fit(add_up: Callable[[Callable[[Answers], Counts]], Counts]) -> Matrices:
    """From the shares of the votes. `add_up` sums a function's counts over all batches."""
    matrices = Matrices.of(add_up(partial(_counts, None)))
    for _ in range(ROUNDS):
        matrices = Matrices.of(add_up(partial(_counts, matrices)))
    return matrices


def _counts(matrices: Matrices | None, answers: Answers) -> Counts:
    if matrices:
        tags, belief = matrices.tags, matrices.posterior(answers)
    else:
        tags = answers.tag.names
        votes = dense((len(answers.token), len(tags)), (answers.item, answers.tag.codes), np.ones(len(answers.item)))
        belief = votes / votes.sum(axis=1, keepdims=True)
    readers, outside = answers.reader, tags.index(OUTSIDE)
    cases = np.zeros((len(readers.names) * len(tags), len(tags)), np.int64)
    situation = answers.annotator.codes * len(tags) + answers.tag.codes_in(tags)
    order = np.argsort(situation, kind="stable")
    present, first = np.unique(situation[order], return_index=True)
    cases[present] = np.add.reduceat(to_units(belief * (belief > _NEGLIGIBLE))[answers.item[order]], first)
    np.add.at(cases[:, outside], readers.codes * len(tags) + outside, answers.unmarked_tokens * UNIT)
    situation, true = np.nonzero(cases)
    who, given = np.divmod(situation, len(tags))
    keys = {"annotator": Names(who, readers.names), "given": Names(given, tags), "true": Names(true, tags)}
    return {"confusion": tally(keys, cases=cases[situation, true])}


def decided(annotations: Annotations, answers: Answers, matrices: Matrices) -> Annotations:
    """Each token's likeliest tag, read as spans. A relation between those needs half of the votes."""
    belief = np.round(matrices.posterior(answers), 6)
    best, sureness, places = belief.argmax(axis=1), belief.max(axis=1), answers.places
    kinds = tuple(sorted({tag[2:] for tag in matrices.tags}))  # "" for outside comes first
    kind = np.array([kinds.index(tag[2:]) for tag in matrices.tags])[best]
    opens = np.array([tag[0] != "I" for tag in matrices.tags])[best]
    opens |= (np.diff(kind, prepend=0) != 0) | (np.diff(answers.token, prepend=-2) > 1)
    opens |= np.diff(places.group, prepend=-1) > 0
    first, last = np.flatnonzero(opens), np.flatnonzero(np.roll(opens, -1))
    confidence = np.minimum.reduceat(sureness, first)[kind[first] > 0]
    first, last = first[kind[first] > 0], last[kind[first] > 0]
    found = annotations.with_entities(
        np.searchsorted(annotations.versions.doc, places.group[first]),
        start=places.start[first],
        end=places.end[last],
        type=Names(kind[first], kinds),
    )
    election, quorum = Election(annotations, [found.entities]), Quorum(share=0.5)
    by_candidate = sums(election.proposed[0], confidence, len(election.candidates))
    relations = Verdict(quorum.reached(election.relations), election.relations.share)
    entities = Verdict(by_candidate > 0, by_candidate)
    return merged(election, "dawid-skene", entities, relations, quorum.by_document(annotations))
