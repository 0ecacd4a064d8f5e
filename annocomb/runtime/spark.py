"""Datasets on Spark. Successive maps run in one Python call, so rows enter the JVM only to be shuffled or cached."""

import pickle
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

import pyarrow as pa
from pyspark import StorageLevel, TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from annocomb.corpus.dataset import Dataset
from annocomb.corpus.errors import InputError
from annocomb.corpus.schema import CORPUS
from annocomb.corpus.validation import IDS, validated
from annocomb.runtime.dataset import Batches, PartitionedDataset, Stage, compacted, resized

T = TypeVar("T")

_INPUT_ERROR = re.compile(
    rf"^{re.escape(InputError.__module__)}\.InputError: (.+?)(?:\n\n|\n SQLSTATE|\n\tat |\Z)", re.M | re.S
)


@contextmanager
def input_errors_restored() -> Iterator[None]:
    """Spark hands back an executor's exception as text; turn ours back into what they were."""
    try:
        yield
    except Exception as error:
        if found := _INPUT_ERROR.search(str(error)):
            raise InputError(found[1].strip()) from None
        raise


@dataclass(frozen=True)
class SparkDataset(PartitionedDataset):
    source: DataFrame
    stage: Stage
    schema: pa.Schema
    partitions: int | None  # None leaves the size of a shuffle to Spark
    persisted: list[DataFrame] = field(default_factory=list)  # shared with the engine, which frees them

    @classmethod
    def of_corpus(cls, frame: DataFrame) -> "SparkDataset":
        """A user's own DataFrame of corpus rows."""
        return cls(frame, lambda batches: map(validated, resized(batches)), CORPUS, None)

    @classmethod
    def of_ids(cls, frame: DataFrame) -> "SparkDataset":
        if "doc_id" not in frame.columns:
            raise InputError(f"A corpus needs a column 'doc_id'; found {', '.join(frame.columns)}.")
        return cls(frame.select("doc_id"), lambda batches: (batch.cast(IDS) for batch in batches), IDS, None)

    def frame(self) -> DataFrame:
        stage, schema = self.stage, self.schema
        # mapInArrow binds columns by position and does not cast.
        return self.source.mapInArrow(
            lambda batches: (batch.cast(schema) for batch in stage(iter(batches))), from_arrow_schema(schema)
        )

    def stream(self) -> Batches:
        with input_errors_restored():
            for row in self._pickled(lambda _, batches: map(compacted, batches)).toLocalIterator():
                yield pickle.loads(row.value)

    def union(self, other: Dataset) -> "SparkDataset":
        assert isinstance(other, SparkDataset)
        partitions = self.partitions and other.partitions and self.partitions + other.partitions
        return self._read_back(self.frame().union(other.frame()), partitions)

    def cached(self) -> "SparkDataset":
        # Whole batches as opaque values: the JVM would otherwise convert every nested row, both ways.
        stored = self._pickled(lambda _, batches: map(compacted, batches)).persist(StorageLevel.DISK_ONLY)
        self.persisted.append(stored)
        return replace(self, source=stored, stage=_unpickled)

    def _then(self, stage: Stage, schema: pa.Schema) -> "SparkDataset":
        earlier = self.stage
        return replace(self, stage=lambda batches: stage(earlier(batches)), schema=schema)

    def _each_partition(self, function: Callable[[int, Batches], T]) -> Iterator[T]:
        with input_errors_restored():
            rows = self._pickled(lambda number, batches: [function(number, batches)]).collect()
        return (pickle.loads(row.value) for row in rows)

    def _sorted_within_partitions(self, key: str) -> "SparkDataset":
        # Sources are divided by size, so their number of partitions suits the shuffled rows too.
        frame = self.frame()
        shuffled = frame.repartition(self.partitions, key) if self.partitions else frame.repartition(key)
        return self._read_back(shuffled.sortWithinPartitions(key), self.partitions)

    def _read_back(self, frame: DataFrame, partitions: int | None) -> "SparkDataset":
        schema = self.schema

        def stage(batches: Batches) -> Batches:
            return (batch.cast(schema) for batch in resized(batches))

        return replace(self, source=frame, stage=stage, partitions=partitions)

    def _pickled(self, function: Callable[[int, Batches], Iterable[object]]) -> DataFrame:
        stage = self.stage

        def run(batches: Iterable[pa.RecordBatch]) -> Batches:
            task = TaskContext.get()
            assert task is not None
            for value in function(task.partitionId(), stage(iter(batches))):
                yield pa.record_batch({"value": pa.array([pickle.dumps(value, 5)], pa.binary())})

        return self.source.mapInArrow(run, "value binary")


def frame_of(rows: Dataset) -> DataFrame:
    assert isinstance(rows, SparkDataset)
    return rows.frame()


def _unpickled(batches: Batches) -> Batches:
    return (pickle.loads(value.as_buffer()) for batch in batches for value in batch["value"])


@dataclass(frozen=True)
class SparkEngine:
    spark: SparkSession
    persisted: list[DataFrame] = field(default_factory=list)

    def generate(
        self, tasks: Sequence[T], produce: Callable[[T], Iterable[pa.RecordBatch]], schema: pa.Schema
    ) -> SparkDataset:
        # Pickled one by one, so that a worker unpacks only the tasks that it runs.
        shared = self.spark.sparkContext.broadcast([pickle.dumps(task) for task in tasks])

        def run(batches: Batches) -> Batches:
            for batch in batches:
                for number in batch["id"].to_pylist():
                    yield from produce(pickle.loads(shared.value[number]))

        partitions = max(len(tasks), 1)
        return SparkDataset(self.spark.range(0, len(tasks), 1, partitions), run, schema, partitions, self.persisted)

    def close(self) -> None:
        while self.persisted:
            self.persisted.pop().unpersist()
