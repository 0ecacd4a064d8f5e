"""Results on stdout, notes on stderr."""

import shutil
import sys
import textwrap
from typing import Any

import click
import orjson
from rich.cells import cell_len

from annocomb.report.cells import cell, heading, numeric_columns, shown_columns
from annocomb.runtime.console import note
from annocomb.steps.result import RESULT_FORMAT, Result, Table

# Control characters in users' text must not reach a terminal as commands.
_HARMLESS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


def json_of(result: Result) -> dict[str, Any]:
    return {**result.data, "answers": result.answers, "notes": result.notes, "format_version": RESULT_FORMAT}


def to_json(result: Result) -> bytes:
    return orjson.dumps(json_of(result), option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_INDENT_2)


def print_result(result: Result, *, as_json: bool) -> None:
    for message in result.notes:
        note(f"Note: {message.translate(_HARMLESS)}")
    if as_json:
        click.echo(to_json(result).decode())
        return
    blocks = [_table(table) for table in result.tables if table.rows and table.printed_rows]
    if result.answers:
        blocks.append("\n".join(map(_paragraph, result.answers)))
    click.echo("\n\n".join(blocks))


def _paragraph(text: str) -> str:
    text = text.translate(_HARMLESS)
    return textwrap.fill(text, min(shutil.get_terminal_size().columns, 110)) if sys.stdout.isatty() else text


def _table(table: Table) -> str:
    shown = table.rows[: table.printed_rows]
    numeric = numeric_columns(table)
    columns = []
    for name in shown_columns(table):
        texts = [heading(name), *(cell(table, name, row.get(name)) for row in shown)]
        texts = [text.translate(_HARMLESS) for text in texts]
        width = max(map(cell_len, texts))
        texts.insert(1, "─" * width)
        padding = [" " * (width - cell_len(text)) for text in texts]
        sides = (padding, texts) if name in numeric else (texts, padding)
        columns.append([left + right for left, right in zip(*sides, strict=True)])
    lines = [click.style(table.title.translate(_HARMLESS), bold=True)]
    lines += ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    if len(table.rows) > len(shown):
        lines.append(f"... and {len(table.rows) - len(shown):,} more rows.")
    if table.caption:
        lines.append(click.style(_paragraph(table.caption), dim=True))
    return "\n".join(lines)
