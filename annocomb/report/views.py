"""Results reshaped for the page: heat maps, interval bars and highlighted passages."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from annocomb.report.cells import columns_of
from annocomb.steps.result import Table

MOST_ANNOTATORS, MOST_TYPES, MOST_OPEN_TABLES = 24, 12, 2


def open_and_folded(tables: Sequence[Table]) -> tuple[list[Table], list[Table]]:
    """A job lists its main tables first; the others wait behind their titles."""
    filled = [table for table in tables if table.rows]
    main = [table for table in filled if table.printed_rows][:MOST_OPEN_TABLES]
    return main, [table for table in filled if table not in main]


class Cell(NamedTuple):
    text: str
    strength: float  # from 0 to 1
    hint: str


class HeatMap(NamedTuple):
    title: str
    caption: str
    names: list[str]
    cells: dict[tuple[str, str], Cell]


def annotator_map(pairs: Sequence[Mapping[str, Any]]) -> HeatMap | None:
    scored = [pair for pair in pairs if pair["f1"] is not None]
    if not scored:
        return None
    names, caption = _busiest(((p["first"], p["second"], p["total"]) for p in scored), MOST_ANNOTATORS, "annotators")
    # The scale starts at the low end of most pairs, so that one stray pair does not flatten the others.
    lowest = min(sorted(pair["f1"] for pair in scored)[len(scored) // 5] - 0.1, 0.8)
    cells = {}
    for pair in scored:
        hint = f"{pair['first']} and {pair['second']}: {pair['documents']:,} shared documents"
        cell = Cell(f"{100 * pair['f1']:.0f}", max(pair["f1"] - lowest, 0) / (1 - lowest), hint)
        cells[pair["first"], pair["second"]] = cells[pair["second"], pair["first"]] = cell
    return HeatMap("Who agrees with whom", f"Entity F1 on the documents that both did. {caption}", names, cells)


def confusion_map(confusions: Sequence[Mapping[str, Any]]) -> HeatMap | None:
    counts: Counter[tuple[str, str]] = Counter()
    for row in confusions:
        if None not in (types := (row["first_type"], row["second_type"])) and types[0] != types[1]:
            counts[types] += row["count"]
            counts[types[::-1]] += row["count"]
    if not (counts := +counts):
        return None
    names, caption = _busiest(((*types, count) for types, count in counts.items()), MOST_TYPES, "types")
    most = max(counts.values())
    cells = {types: Cell(f"{n:,}", (n / most) ** 0.5, " and ".join(types)) for types, n in counts.items()}
    return HeatMap("Which types get confused", f"Spans that two annotators typed differently. {caption}", names, cells)


def _busiest(links: Iterable[tuple[str, str, int]], most: int, what: str) -> tuple[list[str], str]:
    load: Counter[str] = Counter()
    for first, second, weight in links:
        load.update({first: weight, second: weight})
    caption = f"These are the {most} busiest of {len(load):,} {what}." if len(load) > most else ""
    return sorted(name for name, _ in load.most_common(most)), caption


class Whisker(NamedTuple):
    """Positions on a table's common scale, in percent of its width."""

    low: float
    value: float
    high: float
    zero: float | None


def whiskers(table: Table, rows: Sequence[Mapping[str, Any]]) -> list[Whisker | None]:
    """A bar for each row, if the table has an estimate followed by its interval; of several, the last."""
    columns = columns_of(table)
    triples = zip(columns, columns[1:], columns[2:], strict=False)
    found = [(low, value, high) for value, low, high in triples if low.endswith("low") and high.endswith("high")]
    if not found:
        return []
    points = [[row.get(name) for name in found[-1]] for row in rows]
    known: list[Any] = [number for point in points if None not in point for number in point]
    if len(set(known)) < 2:
        return []
    start, end = min(known), max(known)

    def place(number: Any) -> float:
        return round(100 * (number - start) / (end - start), 1)

    zero = place(0) if start < 0 <= end else None
    return [None if None in point else Whisker(*map(place, point), zero) for point in points]  # type: ignore[call-arg]


class Stretch(NamedTuple):
    text: str
    marked: bool
    disputed: bool
    closing: list[str]  # the types of the entities that end here


def stretches(text: str, entities: Sequence[Mapping[str, Any]]) -> list[Stretch]:
    """The text, cut wherever an entity starts or ends, so that nested and crossing entities need no nested tags."""
    spans = [(max(entity["start"], 0), min(entity["end"], len(text)), entity) for entity in entities]
    cuts = sorted({0, len(text), *(edge for start, end, _ in spans if start < end for edge in (start, end))})
    pieces = []
    for left, right in pairwise(cuts):
        over = [(end, entity) for start, end, entity in spans if start <= left and right <= end]
        disputed = any(not entity["agreed"] for _, entity in over)
        pieces.append(Stretch(text[left:right], bool(over), disputed, [e["type"] for end, e in over if end == right]))
    return pieces
