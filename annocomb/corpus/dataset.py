"""What a step may ask of its data, wherever that data is. `runtime` implements it, as a loop and on Spark."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

import pyarrow as pa

from annocomb.corpus.counts import Counts

T = TypeVar("T")


class Dataset(Protocol):
    """Rows in Arrow batches, computed anew for each action (`sum`, `reduce`, `collect`, `write`) unless cached.

    Functions passed in may be pickled and run elsewhere, more than once, on any division of the rows into
    batches. They get an empty batch only when there are no rows at all, or from a stage that drops rows.
    """

    @property
    def schema(self) -> pa.Schema:
        """The columns of every batch."""

    def map(self, function: Callable[[pa.RecordBatch], pa.RecordBatch], schema: pa.Schema | None = None) -> "Dataset":
        """Batch to batch. Give `schema` if the columns change."""

    def sum(self, function: Callable[[pa.RecordBatch], Counts]) -> Counts:
        """Batch to counts, added up and sorted by key."""

    def reduce(self, function: Callable[[pa.RecordBatch], T], merge: Callable[[Iterable[T]], T]) -> T:
        """Batch to something small, such as the ten worst rows. `merge` is applied to its own results too."""

    def collect(self) -> pa.Table:
        """All rows, in no stated order, in this process's memory."""

    def grouped(self, key: str) -> "Dataset":
        """The same rows, with all that share a value of this column adjacent in one batch. This is the shuffle."""

    def union(self, other: "Dataset") -> "Dataset":
        """The rows of both; they have one schema."""

    def cached(self) -> "Dataset":
        """The same rows, computed once."""

    def write(self, folder: str, suffix: str = ".parquet") -> int:
        """Write Parquet files into a folder and return the number of rows."""
