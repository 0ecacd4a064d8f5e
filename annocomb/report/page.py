"""report.html: the answers first, then the evidence, in one file that needs nothing else."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from annocomb import __version__
from annocomb.report import cells, views
from annocomb.report.plots import drawn
from annocomb.steps.result import Result

MOST_ROWS = 100

# The jobs whose answers lead the page, each under the question that it settles.
QUESTIONS = {
    "agreement": "How well do the annotators agree?",
    "review": "Who needs retraining, and on what?",
    "compare": "How should the versions be combined?",
    "curve": "Where should the next budget go?",
    "silver": "Does the silver corpus help?",
    "score": "How close is it to the gold?",
    "stats": "What is in the corpus?",
}


class Section(NamedTuple):
    name: str
    job: str
    result: Result


def page(title: str, sections: Sequence[Section], introduction: str = "", folder: str | None = None) -> bytes:
    """Paths within `folder`, where the page will be, are shown relative to it."""
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["relative"] = lambda text: text.replace(f"{folder}/", "") if folder else text
    script = _asset("filters.js")
    order = list(QUESTIONS)
    answered = [section for section in sections if section.job in QUESTIONS]
    html = environment.from_string(_asset("page.html")).render(
        title=title,
        introduction=introduction,
        answered=sorted(answered, key=lambda section: order.index(section.job)),
        other=[section for section in sections if section.job not in QUESTIONS],
        gates=[section.result.failed_gate for section in sections if section.result.failed_gate],
        questions=QUESTIONS,
        most_rows=MOST_ROWS,
        cells=cells,
        views=views,
        image=lambda chart: f"data:image/svg+xml;base64,{b64encode(drawn(chart, 'svg')).decode()}",
        style=_asset("page.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    return html.encode()


def _asset(name: str) -> str:
    return files("annocomb.report").joinpath("assets", name).read_text(encoding="utf-8")
