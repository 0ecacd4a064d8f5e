"""Small tables of counts that add up, whatever the order and however the documents were divided."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.arrays import Floats, Ints, Names, first_of_each, group_ids

# Tables by name. The int64 columns of a table are counts; all its other columns are their key.
Counts = dict[str, pa.Table]

# Fractions are counted in integer units of 1 / UNIT, since floating-point sums depend on their order.
UNIT = 2**20


def to_units(fractions: Floats) -> Ints:
    return np.rint(fractions * UNIT).astype(np.int64)


def tally(keys: Mapping[str, Names | Ints], **counts: Any) -> pa.Table:
    """Add up integer or boolean `counts` (arrays, or a constant) over rows with equal keys.

    Integer keys are non-negative and are stored as int32.
    """
    group = group_ids(*(key.codes if isinstance(key, Names) else key for key in keys.values()))
    first = first_of_each(group)
    columns = {
        name: key[first].strings() if isinstance(key, Names) else pa.array(key[first], pa.int32())
        for name, key in keys.items()
    }
    for name, values in counts.items():
        total = np.zeros(len(first), np.int64)
        np.add.at(total, group, np.asarray(values, np.int64))
        columns[name] = pa.array(total)
    return pa.table(columns)


def summed(table: pa.Table, by: Iterable[str] | None = None) -> pa.Table:
    """One row for each distinct key, sorted by it. `by` names the part of the key to keep; by default all."""
    counts = [field.name for field in table.schema if field.type == pa.int64()]
    keys = [name for name in table.column_names if name not in counts] if by is None else list(by)
    # Not `Table.group_by`: loading its query engine takes longer than a small job does.
    ranks = [pc.rank(table[name], tiebreaker="dense").to_numpy().astype(np.int64) for name in keys]
    group = group_ids(*ranks) if keys else np.zeros(len(table), np.int64)
    first = first_of_each(group)
    columns = {name: table[name].take(first) for name in keys}
    for name in counts:
        total = np.zeros(len(first) if keys else 1, np.int64)
        np.add.at(total, group, table[name].to_numpy())
        columns[name] = pa.array(total)
    return pa.table(columns).select(table.column_names) if by is None else pa.table(columns)


def add_counts(parts: Iterable[Counts]) -> Counts:
    """The sum of all parts, in memory that grows with the number of distinct keys only."""
    pending: dict[str, list[pa.Table]] = {}
    waiting: dict[str, int] = {}
    for part in parts:
        for name, table in part.items():
            tables = pending.setdefault(name, [])
            tables.append(table)
            waiting[name] = waiting.get(name, 0) + len(table)
            if waiting[name] > max(2 * len(tables[0]), 200_000):
                tables[:] = [summed(pa.concat_tables(tables))]
                waiting[name] = 0
    return {name: summed(pa.concat_tables(tables)) for name, tables in pending.items()}
