"""Datasets as a plain loop in this process."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import pyarrow as pa

from annocomb.corpus.dataset import Dataset
from annocomb.runtime.dataset import Batches, PartitionedDataset, Stage, compacted
from annocomb.runtime.grouping import in_whole_groups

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

    def union(self, other: Dataset) -> "LocalDataset":
        assert isinstance(other, LocalDataset)
        return LocalDataset([*self.partitions, *other.partitions], self.schema)

    def cached(self) -> "LocalDataset":
        spill = _Spill()
        return LocalDataset([partial(spill.batches, partition) for partition in self.partitions], self.schema)

    def _then(self, stage: Stage, schema: pa.Schema) -> "LocalDataset":
        return LocalDataset([partial(_through, stage, partition) for partition in self.partitions], schema)

    def _each_partition(self, function: Callable[[int, Batches], T]) -> Iterator[T]:
        return (function(number, iter(partition())) for number, partition in enumerate(self.partitions))

    def grouped(self, key: str) -> "LocalDataset":
        return LocalDataset([lambda: in_whole_groups(self.collect().to_batches(), key)], self.schema)


class _Spill:
    """Computed partitions, in a temporary file so that memory stays flat."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as this object
        weakref.finalize(self, self._file.close)
        self._positions: dict[Partition, list[int]] = {}

    def batches(self, partition: Partition) -> Batches:
        if partition not in self._positions:
            self._positions[partition] = [self._stored(batch) for batch in partition()]
        for position in self._positions[partition]:
            self._file.seek(position)
            yield pickle.load(self._file)

    def _stored(self, batch: pa.RecordBatch) -> int:
        position = self._file.seek(0, os.SEEK_END)
        pickle.dump(compacted(batch), self._file, 5)
        return position


def _through(stage: Stage, partition: Partition) -> Batches:
    return stage(iter(partition()))


class LocalEngine:
    def generate(
        self, tasks: Sequence[T], produce: Callable[[T], Iterable[pa.RecordBatch]], schema: pa.Schema
    ) -> LocalDataset:
        return LocalDataset([partial(produce, task) for task in tasks], schema)

    def close(self) -> None:
        """Cached rows go with the datasets that hold them."""
