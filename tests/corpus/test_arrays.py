from collections import Counter
from itertools import combinations

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from annocomb.corpus.arrays import Names, group_ids, pairs_within
from annocomb.corpus.counts import add_counts, tally
from annocomb.corpus.spreadsheet import as_text, from_text

LARGE = st.sampled_from([0, 1, 2**31, 2**62])


@given(st.lists(st.tuples(LARGE, LARGE, LARGE)))
def test_group_ids_rank_tuples_however_large(rows):
    columns = np.array(rows, np.int64).reshape(-1, 3).T
    assert group_ids(*columns).tolist() == [sorted(set(rows)).index(row) for row in rows]


@given(st.lists(st.integers(0, 4)).map(sorted))
def test_pairs_within_groups(group):
    found = list(zip(*pairs_within(np.array(group, np.int64)), strict=True))
    assert found == [(i, j) for i, j in combinations(range(len(group)), 2) if group[i] == group[j]]


@given(st.lists(st.lists(st.sampled_from(["a", "B", "é", ""])), min_size=1))
def test_counts_add_up_however_rows_are_divided(parts):
    total = add_counts({"words": tally({"word": Names.of(pa.array(part, pa.string()))}, n=1)} for part in parts)
    assert {row["word"]: row["n"] for row in total["words"].to_pylist()} == Counter(w for part in parts for w in part)


def test_many_counts_add_up_whatever_the_order_of_their_columns():
    part = {"t": pa.table({"n": np.ones(150_000, np.int64), "key": np.arange(150_000, dtype=np.int32) % 2})}
    assert add_counts([part] * 3)["t"]["n"].to_pylist() == [225_000, 225_000]


@given(st.text("'=+-@ \t\ra1"))
def test_no_cell_is_a_formula_and_every_cell_comes_back(value):
    assert not as_text(value).lstrip().startswith(("=", "+", "-", "@"))
    assert from_text(as_text(value)) == value
