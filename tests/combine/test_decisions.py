import csv

import openpyxl
import pytest

from annocomb.combine.decision_file import item_of, quoted
from annocomb.combine.decisions import Link, Mention, mentions_of
from annocomb.corpus.document import Document, Entity, Relation, Span, Version
from tests.combine.strategies import TEXT, marked
from tests.support import load, store

HEADER = ["decision", "type", "doc_id", "start", "end", "item"]


def mention(start, end, kind="X"):
    return Mention((Span(start, end),), kind)


def row(decision, subject, **changes):
    spans = [span for part in mentions_of(subject) for span in part.spans]
    item = item_of("007", subject, [quoted(TEXT, part) for part in mentions_of(subject)])
    cells = dict(zip(HEADER, [decision, subject.type, "007", spans[0].start, spans[-1].end, item], strict=True))
    return list((cells | changes).values())


@pytest.fixture
def combine(cli, tmp_path):
    """Applies rows to A's version, in which X[0,5) holds Y[0,2) and is related to X[9,11)."""
    first = Version("A", [Entity(0, 5, "X"), Entity(0, 2, "Y"), Entity(9, 11, "X")], [Relation("R", 0, 2)])
    second = Version("B", [Entity(0, 8, "X"), Entity(9, 11, "X"), Entity(15, 17, "Y")], [Relation("S", 1, 2)])
    corpus = store([Document("007", TEXT, versions=[first, second]), Document("other", TEXT)], tmp_path / "corpus")

    def run(rows, status=0, path=None, header=HEADER, delimiter=","):
        if not path:
            with (path := tmp_path / "queue.csv").open("w", newline="") as file:
                csv.writer(file, delimiter=delimiter).writerows([header, *rows])
        out = tmp_path / "out"
        outcome = cli(
            "combine", corpus, "--method=consistent", "--decisions", path, "--out", out, "--overwrite", status=status
        )
        return outcome.stderr if status else load(out)[0].versions[0]

    return run


def links(version):
    return {(r.type, version.entities[r.head][:2], version.entities[r.tail][:2]) for r in version.relations}


def test_an_accepted_rival_takes_the_place_and_the_relations_and_spares_the_nested_entity(combine):
    version = combine([row("yes", mention(0, 8)), row("", mention(15, 17, "Y"))])
    assert marked(version) == [(0, 2, "Y"), (0, 8, "X"), (9, 11, "X")]
    assert links(version) == {("R", (0, 8), (9, 11))}
    assert (version.entities[1].confidence, version.entities[1].voters) == (1, ["B"])


def test_a_rejected_entity_goes_with_its_relations(combine):
    version = combine([row(" No ", mention(9, 11))])
    assert (marked(version), version.relations) == ([(0, 2, "Y"), (0, 5, "X")], ())


def test_an_accepted_relation_brings_its_entities_and_a_rejected_one_leaves_them(combine):
    new, old = Link("S", mention(9, 11), mention(15, 17, "Y")), Link("R", mention(0, 5), mention(9, 11))
    version = combine([row("yes", new), row("no", old)])
    assert (len(version.entities), links(version)) == (4, {("S", (9, 11), (15, 17))})


def test_a_relation_is_retyped_by_naming_the_type(combine):
    assert links(combine([row("s", Link("R", mention(0, 5), mention(9, 11)))])) == {("S", (0, 5), (9, 11))}


@pytest.mark.parametrize(
    ("changes", "result"),
    [
        ({"decision": "Y", "type": "Y"}, (9, 11, "Y")),
        ({"end": 14}, (9, 14, "X")),
        ({"start": 12, "end": 14}, (12, 14, "X")),
    ],
)
def test_a_corrected_row_replaces_what_was_listed(combine, changes, result):
    changes = {"decision": "yes"} | changes
    version = combine([row(changes.pop("decision"), mention(9, 11), **changes)])
    assert marked(version)[2:] == [result]
    assert links(version) == {("R", (0, 5), result[:2])}


def test_a_row_can_be_added_by_hand(combine):
    assert (12, 14, "Y") in marked(combine([["yes", "y", "007", 12, 14, ""]]))


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_result(combine, tmp_path):
    rows = [row("TRUE", mention(0, 8), doc_id=7), [], row("no", mention(0, 2, "Y"), doc_id=7)]
    header = ["Decision", "Type", "Doc ID", "Start", "End", "Item"]
    book = openpyxl.Workbook()
    for cells in [["Checked on Monday"], header, *rows]:
        book.active.append(cells)
    book.save(tmp_path / "queue.xlsx")
    clean = combine([row("yes", mention(0, 8)), row("no", mention(0, 2, "Y"))])
    assert combine(rows, header=header, delimiter=";") == combine([], path=tmp_path / "queue.xlsx") == clean


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([row("maybe", mention(0, 8))], "line 2: the decision 'maybe'"),
        ([row("yes", mention(0, 8)), row("no", mention(0, 8))], "lines 2 and 3"),
        ([row("yes", mention(0, 8), end=99)], "line 2: 0 to 99 is no span"),
        ([row("yes", mention(0, 8), end="1,5")], "whole numbers"),
        ([row("yes", mention(0, 8), type="Z")], "no type 'Z'"),
        ([row("yes", mention(0, 8), item="[1")], "'item' has been changed"),
        ([row("yes", mention(0, 8), item=item_of("007", mention(0, 8), ["else"]))], "of another corpus"),
        ([["yes", "X", "7", 0, 2, ""]], "no annotated document '7'"),
        ([["yes", "X", "other", 0, 2, ""]], "no annotated document 'other'"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_cause(combine, tmp_path, rows, cause):
    assert cause in combine(rows, status=2)
    assert not (tmp_path / "out").exists()
