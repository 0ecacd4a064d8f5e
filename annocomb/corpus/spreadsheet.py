"""CSV for spreadsheets, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

# Spreadsheets run a cell that starts like this as a formula. Leading apostrophes are included to keep it reversible.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


def as_text(value: str) -> str:
    return f"'{value}" if _FORMULA.match(value) else value


def from_text(value: str) -> str:
    """The inverse of `as_text`."""
    return value[1:] if value.startswith("'") and _FORMULA.match(value) else value


def to_csv(rows: Iterable[Sequence[Any]], header: Sequence[str] | None = None) -> bytes:
    """With a header, the start of a file, including the byte-order mark that tells Excel it is UTF-8."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    if header is not None:
        buffer.write("\ufeff")
        writer.writerow(map(as_text, header))
    writer.writerows([as_text(value) if isinstance(value, str) else value for value in row] for row in rows)
    return buffer.getvalue().encode()
