"""What a job hands back. The terminal, `--json` and the result folder are three views of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

RESULT_FORMAT = 1


@dataclass(frozen=True)
class Table:
    name: str  # its file name in a result folder
    title: str
    rows: Sequence[Mapping[str, Any]]  # plain values; an undefined score is None
    percent: Sequence[str] = ()  # columns of fractions, shown as percentages
    printed_rows: int = 40  # how many the terminal shows; 0 leaves the table to the files
    caption: str = ""


@dataclass(frozen=True)
class Result:
    data: Mapping[str, Any]  # what `--json` prints
    answers: Sequence[str] = ()  # the findings, each a plain sentence
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()  # what was inferred, repaired, dropped or assumed
    failed_gate: str | None = None  # the quality gate that was not met
    figures: Sequence["LineChart"] = ()

    def to_plain(self) -> dict[str, Any]:
        """As JSON's own kinds of value."""
        return orjson.loads(orjson.dumps(self, option=orjson.OPT_SERIALIZE_NUMPY))

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Result":
        tables = [Table(**table) for table in plain["tables"]]
        figures = [LineChart(**c | {"lines": [Line(**line) for line in c["lines"]]}) for c in plain["figures"]]
        return cls(**{**plain, "tables": tables, "figures": figures})


@dataclass(frozen=True)
class Line:
    label: str
    x: Sequence[float]
    y: Sequence[float]  # fractions, shown as percentages
    low: Sequence[float] = ()
    high: Sequence[float] = ()


@dataclass(frozen=True)
class LineChart:
    name: str  # its file name in a result folder
    title: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    log_x: bool = False
