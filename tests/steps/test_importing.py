import sys

import pytest

from annocomb.corpus.document import Span, Token, from_batch
from annocomb.corpus.generate import Recipe
from annocomb.formats import parts, spacy_tags
from tests.support import load, store

DOCUMENTS = from_batch(Recipe(documents=30, sentences=2, reference=True).batch())


def without_order(documents):
    return [
        each._replace(versions=tuple(sorted(each.versions, key=lambda version: version.annotator)))
        for each in documents
    ]


@pytest.mark.parametrize("format", ["brat", "jsonl"])
def test_spark_and_any_division_give_the_same_corpus(cli, spark, tmp_path, monkeypatch, format):
    cli("export", store(DOCUMENTS, tmp_path / "stored"), "--format", format, "--out", tmp_path / "export")
    whole = cli.json("import", tmp_path / "export", "--out", tmp_path / "whole")
    monkeypatch.setattr(parts, "TASK_BYTES", 20_000)
    assert cli.json("import", tmp_path / "export", "--out", tmp_path / "divided", "--master", "local[2]") == whole
    assert load(tmp_path / "divided") == load(tmp_path / "whole") == without_order(DOCUMENTS)


def test_an_executors_refusal_keeps_its_file_and_line(cli, spark, tmp_path):
    (tmp_path / "x.jsonl").write_text('{"text": "a", "label": []}\n{"text": "b", "label": [[0, 5, "X"]]}\n')
    assert "x.jsonl:2" in cli.refusal("import", tmp_path / "x.jsonl", "--out", tmp_path / "out", "--master", "local[2]")


def test_stored_corpora_are_sources_too(cli, tmp_path):
    halves = [
        store([each._replace(versions=each.versions[part]) for each in DOCUMENTS], tmp_path / str(number))
        for number, part in enumerate((slice(1), slice(1, None)))
    ]
    cli("import", *halves, "--out", tmp_path / "joined")
    assert load(tmp_path / "joined") == without_order(DOCUMENTS)


def test_any_job_prints_what_was_inferred_and_repaired(cli, tmp_path):
    (tmp_path / "x.jsonl").write_text('{"text": "a b", "label": [[0, 2, "X"]]}\n')
    printed = cli("stats", tmp_path / "x.jsonl").stderr
    assert all(words in printed for words in ("joined by text", "Annotators found: x", "trimmed of white space: 1"))


def test_filters_and_renaming_apply_to_what_is_written_and_counted(cli, tmp_path):
    (tmp_path / "x.jsonl").write_text('{"text": "a b", "label": [[0, 1, "x"], [2, 3, "Y"]]}\n')
    result = cli.json("import", tmp_path / "x.jsonl", "--map-types", "x=X", "--types", "X", "--out", tmp_path / "out")
    assert (result["entities"], load(tmp_path / "out")[0].versions[0].entities[0].type) == (1, "X")


@pytest.mark.parametrize(
    ("gold_id", "predicted_id"), [('"id": "d",', ""), ("", '"id": "d",'), ('"id": 1,', '"id": 2,')]
)
def test_predictions_find_their_gold_documents_by_text(cli, tmp_path, gold_id, predicted_id):
    (tmp_path / "truth.jsonl").write_text(f'{{{gold_id} "text": "a  p53", "label": [[3, 6, "G"]]}}')
    (tmp_path / "run.jsonl").write_text(f'{{{predicted_id} "text": "a p53", "label": [[2, 5, "G"]]}}')
    assert cli.json("score", tmp_path / "run.jsonl", "--gold", tmp_path / "truth.jsonl")["entities"]["f1"] == 1


def test_without_spacy_the_option_says_how_to_get_it(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    (tmp_path / "d.txt").write_text("Cells divide.")
    assert "annocomb[spacy]" in cli.refusal("import", tmp_path / "d.txt", "--spacy", "any", "--out", tmp_path / "out")


def test_spacy_adds_what_is_missing_and_keeps_what_is_given(cli, tmp_path, monkeypatch):
    pytest.importorskip("en_core_web_sm", reason="needs spaCy and its small English model")
    monkeypatch.setattr(spacy_tags, "_PIECE_CHARACTERS", 24)
    source = tmp_path / "source"
    source.mkdir()
    (source / "d.txt").write_text("The cells divided.\n\nMice ran.")
    (source / "x.conll").write_text("Cells GIVEN O\ndivided GIVEN O\n")
    cli("import", source, "--spacy", "en_core_web_sm", "--out", tmp_path / "out")
    plain, tokenised = load(tmp_path / "out")
    assert plain.sentences == (Span(0, 18), Span(20, 29))
    assert plain.tokens[1] == Token(4, 9, "cell", "NNS", "I-NP")
    assert tokenised.tokens[1][:4] == (6, 13, "divide", "GIVEN")
