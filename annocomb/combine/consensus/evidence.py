"""All that the rounds of fitting need to know about a batch's candidates. It is worked out once."""

from dataclasses import dataclass, replace

import numpy as np

from annocomb.combine.ballots import Ballot, Election
from annocomb.combine.consensus.cues import entity_cues, relation_cues
from annocomb.combine.consensus.priors import Cues
from annocomb.combine.consensus.rivals import NOTHING, Rivals, entity_rivals, relation_rivals, responses
from annocomb.combine.groups import Groups, sums
from annocomb.corpus.annotations import Versions
from annocomb.corpus.arrays import Floats, Ints, Mask, Names, group_ids, offsets_of
from annocomb.corpus.counts import UNIT, to_units
from annocomb.corpus.hashing import Hashes
from annocomb.text.tokens import Tokens

ATTENTION_LEVELS = 6
_UNKNOWN_ATTENTION = ATTENTION_LEVELS - 1
_ATTENTION_REACH = 40  # candidates on either side
# The chance that someone who has no say on a true annotation marks a rival of it.
_RIVAL_FROM_ELSEWHERE = 0.05


@dataclass(frozen=True)
class Evidence:
    """A cell is one version's response to one item."""

    type: Names  # by item
    rivals: Rivals
    cues: Cues
    item: Ints  # by cell, as are the next four
    version: Ints
    said: Ints  # the item that the version marked here, or the cell's own item if it marked nothing
    extent: Ints
    situations: Groups  # cells that the model treats alike
    presence: Floats  # by item: log odds from outside the model, such as a tagger's, that something is there,
    reading: Floats  # and that this is the right reading of it
    known: Floats  # by item: 1 or 0 where gold says so, otherwise NaN
    teaches: Mask  # by item: whether it shows anything about annotators

    def __len__(self) -> int:
        return len(self.type.codes)

    def per_item(self, by_cell: Floats | Mask) -> Floats:
        return sums(self.item, by_cell, len(self))

    @property
    def marked(self) -> Mask:
        """By cell: whether the version marked this very item."""
        return (self.said == self.item) & (self.extent != NOTHING)

    @property
    def noticed(self) -> Mask:
        """By item: whether anyone marked it or a rival."""
        return self.per_item(self.extent != NOTHING) > 0

    def anchored(self, has_gold: Mask, in_gold: Ints) -> "Evidence":
        """With the truth known for the items of some documents."""
        known = np.where(has_gold, 0.0, np.nan)
        known[in_gold] = 1
        return replace(self, known=known, teaches=self.teaches | (has_gold & (self.noticed | (known == 1))))


def entity_evidence(election: Election, tokens: Tokens, doc_keys: Hashes) -> Evidence:
    candidates = election.candidates
    span = group_ids(candidates.doc, candidates.start, candidates.end)
    cues = Cues.of(entity_cues(election, tokens), doc_keys[candidates.doc], span)
    return _evidence(election.entities, election.annotations.versions, candidates.type, entity_rivals(election), cues)


def relation_evidence(election: Election, doc_keys: Hashes) -> Evidence:
    ballot, annotations = election.relations, election.annotations
    doc, types = annotations.relations.doc[ballot.first], annotations.relations.type[ballot.first]
    cues = Cues.of(relation_cues(election), doc_keys[doc], np.arange(len(doc)))
    return _evidence(ballot, annotations.versions, types, relation_rivals(election), cues)


def _evidence(ballot: Ballot, versions: Versions, types: Names, rivals: Rivals, cues: Cues) -> Evidence:
    items, grid = len(ballot.first), ballot.grid
    said, extent = responses(ballot, rivals, types.codes)
    reading = np.log(_RIVAL_FROM_ELSEWHERE) * grid.count(~ballot.able & (extent != NOTHING))
    item, version, said, extent = (column[ballot.able] for column in (grid.item, grid.version, said, extent))
    marks = np.bincount(item, extent != NOTHING, items)
    support = (marks[item] - (extent != NOTHING)) / np.maximum(ballot.voices[item] - 1, 1)
    attention = _attention(version, extent != NOTHING, support, 1 + np.bincount(rivals.item, minlength=items)[item])
    situations = Groups.of(
        annotator=versions.annotator[version],
        type=types[item],
        said=types[said],
        extent=extent,
        # With one other annotator, a stretch that one skipped looks the same as one that the other overdid.
        attention=np.where(ballot.voices[item] > 2, attention, _UNKNOWN_ATTENTION),
    )
    presence, known, teaches = np.zeros(items), np.full(items, np.nan), (ballot.voices > 1) & (marks > 0)
    return Evidence(types, rivals, cues, item, version, said, extent, situations, presence, reading, known, teaches)


def _attention(version: Ints, noticed: Mask, support: Floats, readings: Ints) -> Ints:
    """For each cell, how much of what others marked nearby its version marked too, in levels.

    Silence in a stretch that an annotator skipped says little; silence amid careful work says much.
    """
    order = np.argsort(version, kind="stable")
    place, ascending = np.arange(len(order)), version[order]
    bounds = offsets_of(np.bincount(version))
    low = np.maximum(place - _ATTENTION_REACH, bounds[ascending])
    high = np.minimum(place + _ATTENTION_REACH + 1, bounds[ascending + 1])

    def nearby(weight: Floats) -> Floats:
        # A place counts once, however many readings it has.
        running = offsets_of(to_units(weight / readings)[order])
        return np.maximum((running[high] - running[low]) / UNIT - weight[order], 0)

    share = (nearby(support * noticed) + 0.25) / (nearby(support) + 0.5)
    level = np.empty(len(order), np.int64)
    level[order] = np.minimum(share * _UNKNOWN_ATTENTION, _UNKNOWN_ATTENTION - 1)
    return level
