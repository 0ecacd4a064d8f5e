"""Counting the same rows round after round."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from annocomb.corpus.arrays import Floats, Ints, Mask, Names, first_of_each, group_ids
from annocomb.corpus.counts import UNIT, tally, to_units


@dataclass(frozen=True)
class Groups:
    """Rows grouped by their keys once, so that each round only adds."""

    keys: pa.Table
    of_row: Ints

    @classmethod
    def of(cls, **keys: Names | Ints) -> "Groups":
        group = group_ids(*(key.codes if isinstance(key, Names) else key for key in keys.values()))
        first = first_of_each(group)
        return cls(tally({name: key[first] for name, key in keys.items()}), group)

    def add(self, **fractions: Floats) -> pa.Table:
        """Counts by key, in units that add up exactly."""
        table = self.keys
        for name, values in fractions.items():
            total = np.bincount(self.of_row, to_units(values), len(table))
            table = table.append_column(name, pa.array(total.astype(np.int64)))
        return table


def fractions(table: pa.Table, column: str) -> Floats:
    return table[column].to_numpy() / UNIT


def names_in(table: pa.Table, column: str) -> Names:
    return Names.of(table[column].combine_chunks())


def sums(index: Ints, values: Floats | Mask, size: int) -> Floats:
    return np.bincount(index, values, size).astype(np.float64, copy=False)


def dense(shape: tuple[int, ...], index: tuple[Ints, ...], values: Floats) -> Floats:
    """The sums of the values in an array of this shape."""
    array = np.zeros(shape)
    np.add.at(array, index, values)
    return array


def shrunk(counts: Floats, prior: Floats, weight: float) -> Floats:
    """Shares along the last axis, as if `weight` further cases had followed the prior."""
    return (counts + weight * prior) / (counts.sum(axis=-1, keepdims=True) + weight)
