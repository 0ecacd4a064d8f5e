"""The few NumPy and Arrow idioms that batch code is made of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from annocomb.corpus.schema import list_of

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Names:
    """A column of strings as codes into its sorted distinct values, so that codes compare as the names do."""

    codes: Ints
    names: tuple[str, ...]

    @classmethod
    def of(cls, strings: pa.Array) -> "Names":
        encoded = strings.dictionary_encode()
        order = pc.sort_indices(encoded.dictionary)
        rank = np.argsort(order.to_numpy())
        return cls(rank[encoded.indices.to_numpy()], tuple(encoded.dictionary.take(order).to_pylist()))

    def __getitem__(self, rows: Ints | Mask) -> "Names":
        return Names(self.codes[rows], self.names)

    def codes_in(self, names: Sequence[str]) -> Ints:
        """Each row's position in another list of names, or -1."""
        position = {name: index for index, name in enumerate(names)}
        return np.array([position.get(name, -1) for name in self.names], np.int64)[self.codes]

    def among(self, names: Iterable[str]) -> Mask:
        return self.codes_in(list(names)) >= 0

    def strings(self) -> pa.Array:
        return pa.array(self.names, pa.string()).take(self.codes)


def to_mask(booleans: pa.Array) -> Mask:
    """Nulls become false."""
    return booleans.fill_null(False).to_numpy(zero_copy_only=False)


def offsets_of(lengths: Ints) -> Ints:
    """Where each of several runs of these lengths starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """All of `range(start, start + length)`, one after another."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def flatten(lists: pa.ListArray) -> tuple[Ints, pa.Array]:
    """The row that each element of a list column belongs to, and the elements."""
    lengths = lists.value_lengths().fill_null(0).to_numpy()
    return np.repeat(np.arange(len(lists)), lengths), lists.flatten()


def nest(owner: Ints, elements: pa.Array, rows: int, *, null_if_empty: bool = False) -> pa.ListArray:
    """The inverse of `flatten`; `owner` must ascend."""
    lengths = np.bincount(owner, minlength=rows)
    mask = pa.array(lengths == 0) if null_if_empty else None
    return pa.ListArray.from_arrays(offsets_of(lengths).astype(np.int32), elements, list_of(elements.type), mask=mask)


def struct_of(kind: pa.StructType, rows: int, **fields: Any) -> pa.StructArray:
    """Records from columns (Arrow, NumPy, `Names` or lists); the fields not given are null."""
    columns = [
        _column(fields[field.name], field.type) if field.name in fields else pa.nulls(rows, field.type)
        for field in kind
    ]
    return pa.StructArray.from_arrays(columns, fields=list(kind))


def with_fields(records: pa.StructArray, **fields: Any) -> pa.StructArray:
    kept = {field.name: records.field(field.name) for field in records.type}
    return struct_of(records.type, len(records), **(kept | fields))


def _column(values: Any, kind: pa.DataType) -> pa.Array:
    if isinstance(values, Names):
        return values.strings()
    return values.cast(kind) if isinstance(values, pa.Array) else pa.array(values, kind)


def packed(*columns: Ints) -> Ints:
    """One integer a row that sorts and compares as the tuple of these non-negative columns does."""
    sizes = [int(column.max(initial=0)) + 1 for column in columns]
    if prod(sizes) >= 2**63 and len(columns) > 2:
        return packed(group_ids(*columns[:2]), *columns[2:])
    if prod(sizes) >= 2**63:
        return packed(*(group_ids(column) for column in columns))
    key = columns[0].astype(np.int64)
    for column, size in zip(columns[1:], sizes[1:], strict=True):
        key *= size
        key += column
    return key


def group_ids(*columns: Ints) -> Ints:
    """Number the distinct tuples from 0, in sorted order."""
    key = packed(*columns) if len(columns) > 1 else columns[0]
    if len(key) and key.dtype.kind == "i" and key.min() >= 0 and key.max() < 4 * len(key):
        return (np.cumsum(np.bincount(key) > 0) - 1)[key]  # counting is ten times faster than sorting
    return np.unique(key, return_inverse=True)[1]


def first_of_each(ids: Ints) -> Ints:
    """The first row that has each of the ids that `group_ids` gave."""
    first = np.full(int(ids.max(initial=-1)) + 1, len(ids))
    np.minimum.at(first, ids, np.arange(len(ids)))
    return first


def pairs_within(group: Ints) -> tuple[Ints, Ints]:
    """Every pair of rows i < j in the same group; `group` must ascend."""
    rows = np.arange(len(group))
    later = np.cumsum(np.bincount(group))[group] - rows - 1
    return np.repeat(rows, later), ranges(rows + 1, later)
