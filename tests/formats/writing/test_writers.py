"""Exports as other programs see them."""

import csv
import json

import pytest
from lxml import etree

from annocomb.corpus.document import Document, Entity, Relation, Version
from tests.support import store


@pytest.fixture
def exported(cli, tmp_path):
    def export(format, text, *entities, relations=(), doc_id="d", name="out"):
        corpus = store([Document(doc_id, text, versions=[Version("A", entities, relations)])], tmp_path / "corpus")
        cli("export", corpus, "--format", format, "--out", tmp_path / name)
        return tmp_path / name

    return export


def test_conll_tags_stand_on_the_annotated_characters(exported):
    path = exported("conll", "a  p53 (p21) antiMDM2", Entity(3, 6, "G"), Entity(8, 11, "G"), Entity(17, 21, "G"))
    rows = [line.split("\t") for line in path.read_text().splitlines() if "\t" in line]
    assert rows == [["a", "O"], ["p53", "B-G"], ["(", "O"], ["p21", "B-G"], [")", "O"], ["anti", "O"], ["MDM2", "B-G"]]


def test_conll_breaks_sentences_but_never_inside_an_entity(exported):
    path = exported("conll", "It acts.\nIn tumour\ncells.", Entity(12, 24, "Cell"))
    assert [len(block.splitlines()) for block in path.read_text().strip().split("\n\n")] == [1, 3, 4]


def test_no_csv_cell_becomes_a_formula(exported):
    path = exported("csv", "=1+1 @x", Entity(0, 4, "+T"), Entity(5, 7, "T"), doc_id="-d")
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


@pytest.mark.parametrize("doc_id", ["../../up", "/etc/x", "a\\b", "..", "NUL", "x" * 400])
def test_no_id_becomes_a_path_outside_the_output(exported, tmp_path, doc_id):
    folder = exported("brat", "p53", Entity(0, 3, "G"), doc_id=doc_id)
    assert [path.parent for path in tmp_path.rglob("*.ann")] == [folder]


def test_brat_splits_a_span_at_a_line_break_and_declares_its_types(exported):
    folder = exported(
        "brat",
        "tumour\ncells p53",
        Entity(0, 12, "Cell line"),
        Entity(13, 16, "G"),
        relations=[Relation("Near", 0, 1, symmetric=True)],
    )
    assert (
        folder / "d.ann"
    ).read_text() == "T1\tCell_line 0 6;7 12\ttumour cells\nT2\tG 13 16\tp53\nR1\tNear Arg1:T1 Arg2:T2\n"
    assert "[entities]\nCell_line\nG\n[relations]\nNear\t" in (folder / "annotation.conf").read_text()


def test_bioc_is_well_formed_whatever_the_text(exported):
    tree = etree.parse(exported("bioc", "<a> & \x0c]]> p53", Entity(11, 14, "G")))
    assert (tree.findtext(".//passage/text"), tree.findtext(".//annotation/text")) == ("<a> &  ]]> p53", "p53")


def test_bioc_to_a_json_name_is_json(exported):
    assert json.loads(exported("bioc", "p53", name="out.json").read_text())["documents"][0]["id"] == "d"


def test_prodigy_spans_lie_on_its_tokens(exported):
    task = json.loads(exported("prodigy", "antiMDM2 acts", Entity(4, 8, "G")).read_text())
    (span,) = task["spans"]
    assert (task["tokens"][span["token_start"]]["text"], span["token_end"]) == ("MDM2", 1)
    assert [token["ws"] for token in task["tokens"]] == [False, True, False]
