"""Which versions each point of a learning curve trains on."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annocomb.corpus.arrays import Floats, Ints, Mask, first_of_each, group_ids
from annocomb.corpus.hashing import Hashes, mix, to_uniform

SINGLE, MULTIPLE = ARMS = ("single", "multiple")
SIZES = (1 / 16, 1 / 8, 1 / 4, 3 / 8, 1 / 2, 3 / 4, 1)

# Documents are comparable if their lengths are in one band this many times as wide at the top as at the bottom.
_BAND = 4
# Singly annotated documents this many times denser or sparser in entities than the others are another kind of text.
_DENSITY_RATIO = 2


class Series(NamedTuple):
    """Growing training sets, each a mask over the pool's versions, and the amount that each holds or adds."""

    sets: list[Mask]
    amounts: Floats


class Draw(NamedTuple):
    """One repeat of the protocol."""

    arms: dict[str, Series]  # each starts with the base, at amount 0
    base: float  # the amount in the base
    repeatable: float  # the part of it in documents that get further versions
    singles: int  # new documents that were singly annotated
    reduced: int  # new documents that had several versions, and keep one


@dataclass(frozen=True)
class Pool:
    """The training versions, a row each, in order of document."""

    doc: Ints  # counts from 0
    tokens: Ints
    entities: Ints
    amount: Ints  # what the arms are matched in
    document_key: Hashes  # the hashes from which every choice is derived
    version_key: Hashes

    @cached_property
    def multiple(self) -> Mask:
        return np.bincount(self.doc)[self.doc] > 1

    @cached_property
    def band(self) -> Ints:
        typical = np.median(self.tokens[self.multiple])
        return np.rint(np.log(np.maximum(self.tokens, 1) / max(typical, 1)) / np.log(_BAND)).astype(np.int64)

    @cached_property
    def comparable_singles(self) -> Mask:
        singles = ~self.multiple & np.isin(self.band, self.band[self.multiple])
        ours, theirs = (
            (self.entities[rows].sum() + 1) / (self.tokens[rows].sum() + 1) for rows in (singles, self.multiple)
        )
        return singles & (1 / _DENSITY_RATIO < ours / theirs < _DENSITY_RATIO)

    def draw(self, repeat: int, batches: int) -> Draw | None:
        """The base and the two arms, matched band by band; None if one arm would be empty."""
        kept = self._one_of_each(repeat)
        turn = to_uniform(mix(self.document_key, repeat))
        new, again = np.zeros((2, len(kept)), bool)
        for band in np.unique(self.band[self.multiple]):
            within = self.band == band
            new_here = self._new_documents(within, kept, turn)
            extra = np.flatnonzero(within & ~kept & ~np.isin(self.doc, self.doc[new_here]))
            extra = extra[np.argsort(mix(self.version_key[extra], repeat + 2**32))]
            if len(new_here) and len(extra):
                amount = min(self.amount[new_here].sum(), self.amount[extra].sum())
                new[self._nearest_prefix(new_here, amount)] = again[self._nearest_prefix(extra, amount)] = True
        if not new.any():
            return None
        base = kept & ~new
        order = mix(self.version_key, repeat + 2**33)
        shares = np.arange(batches + 1) / batches
        arms = {arm: self._series(base, rows, order, shares) for arm, rows in ((SINGLE, new), (MULTIPLE, again))}
        repeatable = self.amount[base & self.multiple].sum()
        return Draw(
            arms, self.amount[base].sum(), repeatable, (new & ~self.multiple).sum(), (new & self.multiple).sum()
        )

    def sizes(self, repeat: int) -> Series:
        """Growing shares of the documents, with one version of each."""
        kept = self._one_of_each(repeat)
        return self._series(np.zeros_like(kept), kept, mix(self.document_key, repeat + 2**34), np.array(SIZES))

    def _one_of_each(self, repeat: int) -> Mask:
        order = np.argsort(mix(self.version_key, repeat))
        kept = np.zeros(len(order), bool)
        kept[order[first_of_each(group_ids(self.doc[order]))]] = True
        return kept

    def _new_documents(self, within: Mask, kept: Mask, turn: Floats) -> Ints:
        """Comparable singles first; then multiply annotated documents, whose own extra versions are lost by it."""
        singles = np.flatnonzero(within & self.comparable_singles)
        several = np.flatnonzero(within & kept & self.multiple)
        singles, several = singles[np.argsort(turn[singles])], several[np.argsort(turn[several])]
        extra = np.bincount(self.doc, self.amount * ~kept)[self.doc[several]]
        # Half of them at least stay in the base, to be annotated again.
        reduced = several[: len(several) // 2]
        new = self.amount[singles].sum() + np.append(0, np.cumsum(self.amount[reduced]))
        again = extra.sum() - np.append(0, np.cumsum(extra[: len(reduced)]))
        return np.append(singles, reduced[: np.argmax(np.minimum(new, again))])

    def _nearest_prefix(self, rows: Ints, amount: float) -> Ints:
        return rows[: 1 + np.argmin(np.abs(np.cumsum(self.amount[rows]) - amount))]

    def _series(self, base: Mask, group: Mask, order: Hashes, shares: Floats) -> Series:
        rows = np.flatnonzero(group)[np.argsort(order[group])]
        added = [self._nearest_prefix(rows, share * self.amount[rows].sum()) if share else rows[:0] for share in shares]
        sets = [base | (np.bincount(part, minlength=len(base)) > 0) for part in added]
        return Series(sets, np.array([self.amount[part].sum() for part in added], float))
