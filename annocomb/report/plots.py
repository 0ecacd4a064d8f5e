"""Line charts as SVG and PNG."""

import io
from itertools import cycle
from typing import Any

import numpy as np

from annocomb.steps.result import LineChart

# Okabe and Ito's colours, which stay apart for colour-blind readers; the markers do so in print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "os^Dv"
_STYLE: dict[Any, Any] = {
    "font.size": 10.5,
    "text.parse_math": False,  # a dollar sign in a user's label is a dollar sign
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a94a3",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": "#e6e9ee",
    "svg.hashsalt": "annocomb",  # the same chart gives the same bytes
}


def drawn(chart: LineChart, kind: str) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(5.6, 3.8), layout="constrained")
        axes = figure.subplots()
        for line, colour, marker in zip(chart.lines, cycle(_COLOURS), cycle(_MARKERS)):
            y, low, high = (100 * np.array(values, float) for values in (line.y, line.low, line.high))
            axes.plot(line.x, y, color=colour, marker=marker, markersize=4, label=line.label)
            if len(low):
                axes.fill_between(line.x, low, high, color=colour, alpha=0.15, linewidth=0)
        if chart.log_x:
            axes.set_xscale("log")
            axes.xaxis.set_minor_formatter(NullFormatter())
        else:
            axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
        axes.set_title(chart.title, loc="left", fontweight="bold", fontsize=11, wrap=True)
        if len(chart.lines) > 1:
            axes.legend(frameon=False)
        content = io.BytesIO()
        figure.savefig(content, format=kind, dpi=160, metadata={"Date": None} if kind == "svg" else None)
    return content.getvalue()
