import re
import shlex

import pytest

from tests.processes import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]


def test_the_tutorial_runs(tmp_path, monkeypatch, cli, spark):
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"^annocomb (.+)", (ROOT / "docs" / "tutorial.md").read_text(), re.M):
        cli(*shlex.split(command))
    assert (tmp_path / "curves" / "report.html").is_file()
    assert (tmp_path / "training.conll").is_file()


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
