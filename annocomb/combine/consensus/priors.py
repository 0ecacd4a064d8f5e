"""How likely a candidate is before anyone's vote, from what became of like candidates in other documents."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from annocomb.combine.consensus.cues import ARGUMENTS, ECHO, LEFT_EDGE, RIGHT_EDGE, SHAPE, STRING, TYPED_STRING
from annocomb.combine.groups import Groups
from annocomb.corpus.arrays import Floats, Ints, offsets_of
from annocomb.corpus.counts import UNIT
from annocomb.corpus.hashing import Hashes, mix

# Each cue's keys are hashed into this many slots, which bounds the tables whatever the size of the corpus.
SLOTS = 2**19
# A document hears from the folds of documents other than its own, so that no candidate vouches for itself.
FOLDS = 8

_PRESENCE = (STRING, SHAPE, ECHO, ARGUMENTS)  # these tell whether anything is there,
_EDGES = (LEFT_EDGE, RIGHT_EDGE)  # and these where it begins and ends
_SHRINKAGE = 2.0  # cases


@dataclass(frozen=True)
class Cues:
    names: tuple[int, ...]
    groups: Groups  # its rows run through all items for each cue in turn
    span_share: Floats  # 1 / the number of items with this extent
    span: Ints

    @classmethod
    def of(cls, keys: dict[int, Hashes], doc_key: Hashes, span: Ints) -> "Cues":
        fold = (doc_key % np.uint64(FOLDS)).astype(np.int64)
        slots = [cue * SLOTS + (mix(key, cue) % np.uint64(SLOTS)).astype(np.int64) for cue, key in keys.items()]
        slot = (np.array(slots, np.int64).reshape(len(keys), len(fold)) * FOLDS + fold).ravel()
        return cls(tuple(keys), Groups.of(slot=slot), 1 / np.bincount(span)[span], span)

    def counts(self, true: Floats, decoy: Floats) -> pa.Table:
        right_extent = np.minimum(np.bincount(self.span, true + decoy)[self.span], 1) * self.span_share
        by_cue = [(right_extent, self.span_share - right_extent) if c in _EDGES else (true, decoy) for c in self.names]
        yes, no = np.array(by_cue).reshape(len(self.names), 2, len(true)).swapaxes(0, 1)
        return self.groups.add(yes=yes.ravel(), no=no.ravel())


@dataclass(frozen=True)
class Priors:
    slots: Ints  # ascend
    running: Ints  # the running totals of yes and no

    @classmethod
    def of(cls, counts: pa.Table) -> "Priors":
        running = np.array([offsets_of(counts[name].to_numpy()) for name in ("yes", "no")])
        return cls(counts["slot"].to_numpy(), running)

    def log_odds(self, cues: Cues, type_share: Floats) -> tuple[Floats, Floats]:
        """For each item: that something is there, and that this is the right reading of it."""
        slot = cues.groups.keys["slot"].to_numpy()
        home = slot - slot % FOLDS
        elsewhere = (self._between(home, home + FOLDS) - self._between(slot, slot + 1))[:, cues.groups.of_row]
        seen = dict(zip(cues.names, elsewhere.reshape(2, len(cues.names), len(type_share)).swapaxes(0, 1), strict=True))
        presence, reading = np.zeros((2, len(type_share)))
        for cue, counts in seen.items():
            if cue in _PRESENCE:
                presence += self._surprise(cue, counts)
            elif cue in _EDGES:
                reading += self._surprise(cue, counts)
        if STRING in seen:
            as_this_type = seen[TYPED_STRING][0] / type_share + _SHRINKAGE
            reading += np.log(as_this_type / (seen[STRING][0] + _SHRINKAGE))
        return presence, reading

    def _surprise(self, cue: int, counts: Floats) -> Floats:
        """The log odds of yes for these keys, less those for the cue as a whole."""
        whole = self._between(np.array([cue * SLOTS * FOLDS]), np.array([(cue + 1) * SLOTS * FOLDS])) + 1
        yes, no = np.log(counts / (whole / whole.sum()) + _SHRINKAGE)
        return yes - no

    def _between(self, low: Ints, high: Ints) -> Floats:
        begin, end = (np.searchsorted(self.slots, bound.astype(self.slots.dtype)) for bound in (low, high))
        return (self.running[:, end] - self.running[:, begin]) / UNIT
