"""Values as people read them, the same on a terminal and in a page."""

from typing import Any

from annocomb.steps.result import Table

UNDEFINED = "-"


def columns_of(table: Table) -> list[str]:
    return list(dict.fromkeys(name for row in table.rows for name in row))


def shown_columns(table: Table) -> list[str]:
    """Of several intervals in a row, people see the last; the files hold them all."""
    columns = columns_of(table)
    bounds = [name for name in columns if name.endswith(("_low", "_high"))]
    return [name for name in columns if name not in bounds[:-2]]


def heading(column: str) -> str:
    return " ".join(word.upper() if word in ("f1", "tp", "fp", "fn") else word for word in column.split("_"))


def numeric_columns(table: Table) -> set[str]:
    textual = {name for row in table.rows for name, value in row.items() if not isinstance(value, int | float | None)}
    return set(columns_of(table)) - textual


def cell(table: Table, column: str, value: Any) -> str:
    if value is None:
        return UNDEFINED
    if isinstance(value, bool):
        return "yes" if value else "no"
    if column in table.percent:
        return f"{100 * value:.{3 if 0 < abs(value) < 0.001 else 2}f}"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    if isinstance(value, int):
        return f"{value:,}"
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
