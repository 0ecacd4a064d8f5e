import pytest

from annocomb.corpus.document import from_batch
from annocomb.corpus.generate import Recipe
from annocomb.runtime import parquet
from tests.support import in_parts, store

DOCUMENTS = from_batch(Recipe(documents=12, sentences=2).batch())


def lines_in(folder):
    files = (path for path in folder.rglob("[!_]*") if path.is_file())
    return {
        str(path.relative_to(folder)): sorted(line.rstrip(",") for line in path.read_text().splitlines())
        for path in files
    }


@pytest.mark.parametrize("format", ["brat", "bioc-json"])
def test_spark_and_any_division_give_the_same_files(cli, spark, tmp_path, monkeypatch, format):
    cli("export", store(DOCUMENTS, tmp_path / "whole"), "--format", format, "--out", tmp_path / "local")
    in_parts(DOCUMENTS, 3).write(str(tmp_path / "divided"))
    monkeypatch.setattr(parquet, "TASK_BYTES", 1)
    cli("export", tmp_path / "divided", "--format", format, "--out", tmp_path / "spark", "--master", "local[2]")
    assert lines_in(tmp_path / "spark") == lines_in(tmp_path / "local")
    assert cli.json("stats", tmp_path / "spark")["documents"] == len(DOCUMENTS)


def test_splits_and_annotators_get_files_of_their_own(cli, tmp_path):
    documents = [each._replace(split=split) for each, split in zip(DOCUMENTS, ["train", "test"] * 6, strict=True)]
    corpus = store(documents, tmp_path / "corpus")
    cli("export", corpus, "--format", "conll", "--annotators", "ann1", "--out", tmp_path / "one")
    assert sorted(path.name for path in (tmp_path / "one").glob("*.conll")) == ["test.conll", "train.conll"]
    cli("export", corpus, "--format", "conll", "--out", tmp_path / "all")
    assert (tmp_path / "all/ann1/test.conll").read_text() == (tmp_path / "one/test.conll").read_text()


def test_one_version_of_each_document_is_one_file_whoever_made_it(cli, tmp_path):
    corpus = store([each._replace(versions=each.versions[-1:]) for each in DOCUMENTS], tmp_path / "corpus")
    lost = cli.json("export", corpus, "--format", "conll", "--out", tmp_path / "out")["lost"]
    assert (tmp_path / "out").read_text().count("-DOCSTART-") == len(DOCUMENTS)
    assert any("names" in kind for kind in lost)


def test_losses_are_printed(cli, tmp_path):
    relations = sum(len(version.relations) for each in DOCUMENTS for version in each.versions)
    printed = cli(
        "export", store(DOCUMENTS, tmp_path / "corpus"), "--format", "PubTator", "--out", tmp_path / "out"
    ).stdout
    assert f"Relations between mentions {relations} not written" in " ".join(printed.split())
