"""The curve over the amount of gold, and from it how many gold sentences the silver is worth."""

from typing import Any

import numpy as np

from annocomb.measures.resampling import defined
from annocomb.steps.result import Line, LineChart
from annocomb.studies.silver.runs import Runs, scores


def gold_needed(gold: Runs, f1: float) -> int | None:
    """The sentences with which gold alone first reaches this F1, read off its curve; None if all of it falls short."""
    curve = np.maximum.accumulate([gold.f1(size) for size in gold.gold_sizes])
    if f1 > curve[-1]:
        return None
    reached = int(np.searchsorted(curve, f1))
    if not reached:
        return round(gold.gold_sizes[0] * f1 / curve[0]) if f1 else 0
    between = slice(reached - 1, reached + 1)
    return round(float(np.exp(np.interp(f1, curve[between], np.log(gold.gold_sizes[between])))))


def curve_rows(gold: Runs, with_silver: Runs) -> list[dict[str, Any]]:
    rows = []
    for size in with_silver.gold_sizes:
        lead = with_silver.lead_over(gold, size)
        rows.append(
            {"gold_sentences": size, "gold": gold.f1(size), "silver_then_gold": with_silver.f1(size)}
            | {"difference": lead.value, "low": defined(lead.low), "high": defined(lead.high), "p": lead.p}
            | {"equals_gold_sentences": gold_needed(gold, with_silver.f1(size))}
        )
    return rows


def curve_chart(curves: list[Runs], seed: int) -> LineChart:
    lines = []
    for runs in curves:
        points = [scores(runs.exact(size), seed) for size in runs.gold_sizes]
        lines.append(
            Line(runs.row.name, runs.gold_sizes, *([p[key] for p in points] for key in ("f1", "f1_low", "f1_high")))
        )
    return LineChart("gold_curve", "F1 by the amount of gold", "Gold sentences", "F1", lines, log_x=True)


def about(sentences: int) -> str:
    """Two significant digits: the curve gives no more."""
    return f"about {int(float(f'{sentences:.2g}')):,}"
