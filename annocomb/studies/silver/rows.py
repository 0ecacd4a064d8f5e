"""The rows of the study's tables: what each trains on, and which other it is tested against."""

from collections.abc import Sequence
from typing import NamedTuple

from annocomb.corpus.errors import InputError

ISSC, FSSC, PSSC, CSSC = "issc", "fssc", "pssc", "cssc"
GOLD, REPAIRED, SMART, SILVER_THEN_GOLD = "gold", "repaired", "cssc-smart", "silver-then-gold"
# How gold joins silver: as it is, repeated to have as many mentions, or with the silver sampled down to as few.
ONCE, REPEATED, MATCHED = "once", "repeated", "matched"


class Row(NamedTuple):
    name: str
    table: str
    against: str | None
    silver: str | None  # whose labels
    condensed: bool = False
    fraction: float = 1.0
    gold: str | None = None


_PAPER = (
    Row(ISSC, "purifying", None, ISSC),
    Row(FSSC, "purifying", ISSC, FSSC),
    Row(PSSC, "purifying", FSSC, PSSC),
    Row(CSSC, "condensing", PSSC, PSSC, condensed=True),
    *(Row(f"{CSSC}-{size}", "condensing", CSSC, PSSC, True, size / 100) for size in (75, 50, 25, 10)),
    Row(GOLD, "merging", None, None, gold=ONCE),
    Row("pssc+gold", "merging", GOLD, PSSC, gold=ONCE),
    Row("pssc+gold*n", "merging", GOLD, PSSC, gold=REPEATED),
    Row("cssc+gold*n", "merging", GOLD, PSSC, condensed=True, gold=REPEATED),
    Row("pssc-sampled+gold", "merging", GOLD, PSSC, gold=MATCHED),
)
_FURTHER = (
    Row(SMART, "further", CSSC, PSSC, condensed=True),
    Row(REPAIRED, "further", ISSC, REPAIRED),
    Row(SILVER_THEN_GOLD, "further", GOLD, PSSC, gold=ONCE),
)
ROWS = {row.name: row for row in (*_PAPER, *_FURTHER)}
_GROUPS = {"paper": _PAPER, "all": tuple(ROWS.values())}


def rows_named(names: Sequence[str]) -> list[Row]:
    """In the tables' order."""
    if not names:
        raise InputError("--rows names no row.")
    wanted: set[Row] = set()
    for name in names:
        wanted.update(_GROUPS.get(name) or [ROWS[name]])
    return [row for row in ROWS.values() if row in wanted]
