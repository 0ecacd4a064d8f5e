"""The account of what was repaired, passed over and set aside."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from annocomb.corpus.errors import InputError


class Problem(NamedTuple):
    file: str
    line: int  # 0 for the file as a whole
    cause: str


def place(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file


@dataclass
class Log:
    skip_bad: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, tuple[str, int]] = field(default_factory=dict)  # the file and line of each kind's first case
    problems: list[Problem] = field(default_factory=list)

    def note(self, kind: str, file: str, line: int = 0, count: int = 1) -> None:
        if count:
            self.counts[kind] += count
            self.first[kind] = min(self.first.get(kind, (file, line)), (file, line))

    def reject(self, file: str, line: int, cause: str) -> None:
        """Stop the import at a broken record or, if the user asked for that, set the record aside."""
        if not self.skip_bad:
            raise InputError(f"{place(file, line)}: {cause}. --skip-bad sets such records aside.")
        self.problems.append(Problem(file, line, cause))
        self.note(SET_ASIDE, file, line)

    def drain(self) -> "Log":
        """Hand over everything so far, and start afresh."""
        full = Log(self.skip_bad, self.counts, self.first, self.problems)
        self.counts, self.first, self.problems = Counter(), {}, []
        return full

    @classmethod
    def summary(cls, logs: Iterable["Log"]) -> "Log":
        """All counts added up, with the first few problems."""
        total = cls()
        for log in logs:
            for kind, count in log.counts.items():
                total.note(kind, *log.first[kind], count)
            total.problems = sorted(total.problems + log.problems)[:_PROBLEMS_SHOWN]
        return total

    def sentences(self) -> list[str]:
        counts = [
            f"{kind}: {count:,}" + (f" (first at {place(*self.first[kind])})." if self.first[kind][0] else ".")
            for kind, count in sorted(self.counts.items())
        ]
        return counts + [f"Set aside {place(file, line)}: {cause}." for file, line, cause in self.problems]


SET_ASIDE = "Broken records set aside"
_PROBLEMS_SHOWN = 5
