"""Datasets as a plain loop in this process."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeVar

import pyarrow as pa

from annocomb.corpus.dataset import Dataset
from annocomb.runtime.dataset import Batches, PartitionedDataset, Stage, resized

T = TypeVar("T")
Partition = Callable[[], Iterable[pa.RecordBatch]]


@dataclass(frozen=True)
class LocalDataset(PartitionedDataset):
    partitions: Sequence[Partition]
    schema: pa.Schema

    @classmethod
    def of(cls, *batches: pa.RecordBatch) -> "LocalDataset":
        """Batches that are already in memory, each a partition."""
        return cls([partial(list, [batch]) for batch in batches], batches[0].schema)

    def stream(self) -> Batches:
        for partition in self.partitions:
            yield from partition()

    def union(self, other: Dataset) -> "LocalDataset":
        assert isinstance(other, LocalDataset)
        return LocalDataset([*self.partitions, *other.partitions], self.schema)

    def cached(self) -> "LocalDataset":
        return LocalDataset([cache(partial(_computed, partition)) for partition in self.partitions], self.schema)

    def _then(self, stage: Stage, schema: pa.Schema) -> "LocalDataset":
        return LocalDataset([partial(_through, stage, partition) for partition in self.partitions], schema)

    def _each_partition(self, function: Callable[[int, Batches], T]) -> Iterator[T]:
        return (function(number, iter(partition())) for number, partition in enumerate(self.partitions))

    def _sorted_within_partitions(self, key: str) -> "LocalDataset":
        return LocalDataset([lambda: resized(self.collect().sort_by(key).to_batches())], self.schema)


def _computed(partition: Partition) -> list[pa.RecordBatch]:
    return list(partition())


def _through(stage: Stage, partition: Partition) -> Batches:
    return stage(iter(partition()))


class LocalEngine:
    def generate(
        self, tasks: Sequence[T], produce: Callable[[T], Iterable[pa.RecordBatch]], schema: pa.Schema
    ) -> LocalDataset:
        return LocalDataset([partial(produce, task) for task in tasks], schema)
