"""Features are named by 64-bit keys, which mean the same in every batch and every model. Key 0 is no feature."""

import numpy as np
import pyarrow as pa

from annocomb.corpus.arrays import Ints
from annocomb.corpus.hashing import Hashes, hash_strings, mix
from annocomb.learn.jit import inner, kernel, read_only
from annocomb.text.characters import code_points

_ODD = np.uint64(0xD6E8FEB86659FD93)


def named(name: str, *parts: Hashes) -> Hashes:
    """The key of the feature `name` for each combination of these well-mixed hashes."""
    key = parts[0] + hash_strings([name])[0]
    for part in parts[1:]:
        key *= _ODD
        key += part
    return key


def hashed(values: Ints | Hashes) -> Hashes:
    return mix(values.astype(np.uint64), 1)


def folded(values: Ints | Hashes, offsets: Ints) -> Hashes:
    """One hash for each run of values, the run from `offsets[i]` up to `offsets[i + 1]`."""
    return _folded(read_only(values, np.uint64), read_only(offsets, np.int64))


def string_keys(strings: pa.Array) -> Hashes:
    return folded(*code_points(strings))


def numbered(keys: Hashes) -> tuple[Ints, Hashes]:
    """The position of each key among the distinct keys, and those, which begin with 0."""
    return _numbered(read_only(keys, np.uint64))


def positions(keys: Hashes, among: Hashes) -> Ints:
    """Where each key stands in `among`, which are distinct and begin with 0; 0 for a key that is not there."""
    return _positions(read_only(keys, np.uint64), read_only(among, np.uint64))


@kernel
def _folded(values: Hashes, offsets: Ints) -> Hashes:
    result = np.empty(len(offsets) - 1, np.uint64)
    for run in range(len(result)):
        state = _ODD
        for index in range(offsets[run], offsets[run + 1]):
            state = (state ^ values[index]) * _ODD
            state ^= state >> np.uint64(29)
        result[run] = state
    return result


@inner
def _cell(table: Ints, among: Hashes, key: np.uint64) -> int:
    """The cell of an open-addressed table that holds the key's position, or the empty one where it would."""
    mask = len(table) - 1
    cell = np.int64((key * _ODD) >> np.uint64(32)) & mask
    while table[cell] and among[table[cell]] != key:
        cell = (cell + 1) & mask
    return cell  # type: ignore[return-value]


@kernel
def _table(among: Hashes, count: int) -> Ints:
    size = 1024
    while size < 6 * count:
        size *= 2
    table = np.zeros(size, np.int32)
    for position in range(1, count):
        table[_cell(table, among, among[position])] = position
    return table


@kernel
def _numbered(keys: Hashes) -> tuple[Ints, Hashes]:
    distinct, number = np.empty(len(keys) + 1, np.uint64), np.zeros(len(keys), np.int32)
    distinct[0], count, index = 0, 1, 0
    while index < len(keys):
        table = _table(distinct, count)
        while index < len(keys) and 2 * count < len(table):
            if keys[index]:
                cell = _cell(table, distinct, keys[index])
                if not table[cell]:
                    table[cell], distinct[count] = count, keys[index]
                    count += 1
                number[index] = table[cell]
            index += 1
    return number, distinct[:count]


@kernel
def _positions(keys: Hashes, among: Hashes) -> Ints:
    table, found = _table(among, len(among)), np.empty(len(keys), np.int32)
    for index in range(len(keys)):
        found[index] = table[_cell(table, among, keys[index])]
    return found
