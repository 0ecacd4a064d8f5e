import csv
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from annocomb.corpus.document import Document, Entity, Version, from_batch
from annocomb.corpus.generate import Recipe
from tests.measures import slow_and_sure
from tests.support import in_parts, store

X, Y = Entity(0, 3, "X"), Entity(4, 7, "X")


def counts(result):
    return [(result[name]["matched"], result[name]["total"]) for name in ("entities", "relations", "combined")]


@pytest.fixture
def half_agreed(tmp_path):
    versions = [Version("A", [X, Y]), Version("B", [X, Y._replace(type="Y")])]
    return store([Document("=1+1", "abc def", versions=versions)], tmp_path / "corpus")


def test_idp4(cli, corpora):
    result = cli.json("agreement", corpora / "idp4")
    assert counts(result) == [(14_592, 34_224), (3_104, 8_625), (3_104, 12_048)]
    assert (result["pairs"], round(100 * result["relations"]["f1"], 2), result["copied"]) == (240, 71.98, [])


def test_lct_on_equal_texts(cli, corpora, tmp_path):
    for first in (corpora / "lct/a1").rglob("*.txt"):
        copies = {name: corpora / "lct" / name / first.relative_to(corpora / "lct/a1") for name in ("a1", "a2")}
        if first.read_bytes() == copies["a2"].read_bytes():
            for name, text in copies.items():
                (tmp_path / name).mkdir(exist_ok=True)
                for file in (text, text.with_suffix(".ann")):
                    (tmp_path / name / file.name).write_bytes(file.read_bytes())
    result = cli.json("agreement", tmp_path)
    assert (result["pairs"], counts(result)) == (112, [(4_745, 11_906), (3_354, 6_982), (3_354, 9_687)])
    assert any("may be copies" in note for note in result["notes"])


def test_neurotrialner(cli, corpora):
    result = cli.json("agreement", corpora / "neurotrialner")
    assert (result["pairs"], counts(result)[0], result["relations"]["f1"]) == (133, (864, 2_519), None)


def test_undefined_without_a_shared_document(cli, tmp_path):
    documents = [Document(name, "abc def", versions=[Version(name, [X])]) for name in "AB"]
    result = cli.json("agreement", store(documents, tmp_path / "corpus"), "--out", tmp_path / "out")
    assert result["entities"]["f1"] is None
    assert "no document in common" in result["answers"][0]
    assert "undefined" in cli("agreement", tmp_path / "corpus", "--fail-under", 0, status=3).stderr


def test_an_empty_version_disagrees_and_two_empty_ones_give_no_score(cli, tmp_path):
    for name, entities, f1 in (("one", [X], 0), ("both", [], None)):
        corpus = store([Document("d", "abc", versions=[Version("A", entities), Version("B")])], tmp_path / name)
        assert cli.json("agreement", corpus)["entities"]["f1"] == f1


def test_a_type_that_nobody_used_gets_a_row_without_a_score(cli, half_agreed):
    rows = cli.json("agreement", half_agreed, "--types", "X,Unused")["by_type"]
    assert [(row["type"], row["total"], row["f1"]) for row in rows] == [("Unused", 0, None), ("X", 3, 2 / 3)]


def test_the_gate(cli, half_agreed, tmp_path):
    cli("agreement", half_agreed, "--fail-under", 0.5)
    assert "0.5000" in cli("agreement", half_agreed, "--fail-under", 0.51, "--out", tmp_path / "out", status=3).stderr
    assert (tmp_path / "out/report.html").exists()
    assert "range" in cli.refusal("agreement", half_agreed, "--fail-under", 80)
    assert "nan" in cli("agreement", half_agreed, "--fail-under", "nan", status=3).stderr


def test_a_document_id_stays_text_in_the_spreadsheet(cli, half_agreed, tmp_path):
    cli("agreement", half_agreed, "--out", tmp_path / "out")
    with open(tmp_path / "out/by_document.csv", encoding="utf-8-sig") as file:
        assert [(row["doc_id"], row["f1"]) for row in csv.DictReader(file)] == [("'=1+1", "0.5")]


def test_the_same_on_spark_with_every_document_in_the_folder(cli, spark, tmp_path):
    documents = from_batch(Recipe(60).batch())
    in_parts(documents, 3).write(str(tmp_path / "parts"))
    on_spark = cli.json("agreement", tmp_path / "parts", "--kappa", "--master", "local[2]", "--out", tmp_path / "out")
    assert on_spark == cli.json("agreement", store(documents, tmp_path / "whole"), "--kappa")
    stored = {
        row["doc_id"]: [[row[f"{prefix}matched"], row[f"{prefix}total"]] for prefix in ("", "relations_", "combined_")]
        for row in pq.read_table(tmp_path / "out/by_document.parquet").to_pylist()
    }
    assert stored == {
        document.doc_id: list(slow_and_sure.agreement(slow_and_sure.pairs_of([document])).values())
        for document in documents
        if len(document.versions) > 1
    }


def test_it_loads_no_heavy_library(half_agreed):
    program = (
        "import sys; from annocomb.cli.main import annocomb; annocomb.main(sys.argv[1:], standalone_mode=False);"
        "sys.exit(', '.join(name for name in ('numba', 'scipy', 'sklearn', 'pyspark') if name in sys.modules) or None)"
    )
    finished = subprocess.run([sys.executable, "-c", program, "agreement", half_agreed], capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (0, "")
