"""report.html in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from annocomb.corpus.document import Document, Entity, Version
from annocomb.report.page import Section, page
from annocomb.report.views import stretches, whiskers
from annocomb.steps.result import Line, LineChart, Result, Table
from tests.support import store

MARKUP = "<img src=x onerror=\"document.title='ran'\">'{{ 7*7 }}</script>"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def show(browser):
    """Open a page, and check afterwards that it asked for nothing and raised nothing."""
    tab, trouble = browser.new_page(offline=True), []
    tab.on("request", lambda request: request.url.endswith("report.html") or trouble.append(request.url))
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", lambda error: trouble.append(error))

    def show(report, width=1200):
        tab.set_viewport_size({"width": width, "height": 900})
        tab.goto(report.as_uri())
        return tab

    yield show
    assert trouble == []


@pytest.fixture(scope="module")
def crowd_report(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("crowd")
    crowd = ",".join(["0.7"] * 60)
    cli("generate", "--documents", 600, "--qualities", crowd, "--entity-types", 30, "--out", folder / "corpus")
    cli("agreement", folder / "corpus", "--out", folder / "out")
    return folder / "out" / "report.html"


@pytest.mark.parametrize("width", [360, 1400])
def test_the_answers_come_first_and_the_page_fits_the_screen(show, crowd_report, width):
    tab = show(crowd_report, width)
    assert tab.locator(".answer p").first.bounding_box()["y"] < 400
    assert tab.locator(".heat").count() == 2
    assert tab.evaluate("document.documentElement.scrollWidth") == width
    assert crowd_report.stat().st_size < 400_000


def test_filters_choose_the_passages(show, crowd_report):
    tab = show(crowd_report)
    shown = tab.locator("article:visible")
    assert shown.count() == 5
    tab.get_by_text("Show more").click()
    assert shown.count() == 15
    annotator = tab.locator("article dt").last.text_content()
    tab.get_by_label("annotator").select_option(annotator)
    assert 0 < shown.count() == shown.filter(has_text=annotator).count()
    tab.get_by_label("Search the text").fill("no such words")
    assert shown.count() == 0


def test_users_text_stays_text(show, tmp_path, cli):
    text = f"😀 {MARKUP} end"
    versions = [Version(MARKUP, [Entity(2, 6, MARKUP)]), Version("B", [Entity(2, 6, "=1+1"), Entity(4, 10, "X")])]
    cli("agreement", store([Document(MARKUP, text, versions=versions)], tmp_path / "<b>"), "--out", tmp_path / "out")
    tab = show(tmp_path / "out" / "report.html")
    assert tab.locator("img, b:not(.whisker b)").count() == 0
    assert tab.locator("h1").text_content() == "<b>"
    assert MARKUP in tab.locator("dt").all_text_contents()
    assert tab.locator("article mark.disputed").first.evaluate("mark => mark.firstChild.data") == "<img"
    tab.get_by_label("type", exact=True).select_option(MARKUP)
    assert tab.locator("article:visible").count() == 1


def test_charts_are_drawn_within_the_page(show, tmp_path):
    chart = LineChart("c", "$\\bad{ " + MARKUP, "x", "y", [Line("a", [1, 2], [0.5, 0.6], [0.4, 0.5], [0.6, 0.7])])
    (tmp_path / "report.html").write_bytes(page("t", [Section("curve", "curve", Result({}, figures=[chart]))]))
    assert show(tmp_path / "report.html").locator("img").evaluate("image => image.naturalWidth") > 300


def test_crossing_entities_are_cut_into_stretches():
    entities = [
        {"start": 0, "end": 4, "type": "X", "agreed": True},
        {"start": 2, "end": 6, "type": "Y", "agreed": False},
    ]
    assert stretches("abcdefg", entities) == [
        ("ab", True, False, []),
        ("cd", True, True, ["X"]),
        ("ef", True, True, ["Y"]),
        ("g", False, False, []),
    ]


def test_interval_bars_share_one_scale():
    rows = [{"gain": 0, "low": -1, "high": 1}, {"gain": 2, "low": 1, "high": 3}, {"gain": 1, "low": None, "high": None}]
    assert whiskers(Table("", "", rows), rows) == [(0, 25, 50, 25), (50, 75, 100, 25), None]
