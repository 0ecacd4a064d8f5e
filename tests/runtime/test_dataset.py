"""One conformance test for both engines."""

from collections import Counter
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from annocomb.corpus.errors import InputError
from annocomb.runtime import grouping
from annocomb.runtime.local import LocalEngine
from annocomb.runtime.spark import SparkEngine

SCHEMA = pa.schema({"key": pa.string(), "n": pa.int64()})
HUGE = 2**60 + 1  # pandas would round it


@pytest.fixture(params=["loop", "spark"])
def engine(request):
    return LocalEngine() if request.param == "loop" else SparkEngine(request.getfixturevalue("spark"))


def rows_of(engine, tasks):
    return engine.generate(tasks, lambda n: [pa.record_batch([["a", "b", str(n)], [n, 1, HUGE]], SCHEMA)], SCHEMA)


def test_actions(engine, tmp_path):
    rows = rows_of(engine, [1, 2, 4]).cached()
    totals = {row["key"]: row["n"] for row in rows.sum(lambda batch: {"t": pa.table(batch)})["t"].to_pylist()}
    assert totals == {"a": 7, "b": 3, "1": HUGE, "2": HUGE, "4": HUGE}
    assert rows.union(rows).write(str(tmp_path)) == len(pq.read_table(tmp_path)) == 18
    batches = [set(batch["key"].to_pylist()) for batch in rows.grouped("key").collect().to_batches()]
    assert sorted(key for keys in batches for key in keys) == sorted(totals)
    assert len(rows.map(lambda batch: batch.filter(pc.equal(batch["key"], "a"))).collect()) == 3


def test_groups_stay_whole_across_many_small_batches(engine, monkeypatch):
    monkeypatch.setattr(grouping, "BATCH_BYTES", 2000)
    keys = [None, *map(str, range(150))]
    rows = engine.generate(range(5), lambda n: [pa.record_batch([keys, [n] * len(keys)], SCHEMA)] * 2, SCHEMA)
    sizes = [Counter(batch["key"].to_pylist()) for batch in rows.grouped("key").collect().to_batches()]
    assert len(sizes) > 1
    assert [size for batch in sizes for size in batch.values()] == [10] * len(keys)


def test_many_partitions_are_merged_in_their_order(engine, monkeypatch):
    monkeypatch.setattr("annocomb.runtime.spark.MOST_PARTIAL_RESULTS", 4)
    firsts = rows_of(engine, range(20)).reduce(
        lambda batch: batch["n"].to_pylist()[:1], lambda parts: list(chain(*parts))
    )
    assert firsts == list(range(20))


def test_no_rows(engine, tmp_path):
    assert rows_of(engine, []).reduce(len, sum) == 0
    assert rows_of(engine, []).write(str(tmp_path)) == 0
    assert pq.read_table(tmp_path).schema == SCHEMA


def test_bad_input_met_in_a_task_keeps_its_message(engine):
    def refuse(_):
        raise InputError("a.ann, line 3: no such entity.")

    with pytest.raises(InputError, match=r"^a\.ann, line 3: no such entity\.$"):
        rows_of(engine, [1]).map(refuse).collect()
