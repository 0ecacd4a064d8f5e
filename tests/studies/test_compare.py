import json

import pytest

from annocomb.corpus.document import Version, from_batch
from annocomb.corpus.generate import Recipe
from tests.support import store

pytestmark = pytest.mark.usefixtures("spark")
QUICK = ("--folds", 2, "--seeds", 2)


def documents(**settings):
    return from_batch(Recipe(**{"documents": 40, "sentences": 5} | settings).batch())


def f1(result, task="entities"):
    return {(row["split"], row["method"]): row["f1"] for row in result["results"] if row["task"] == task}


def test_the_papers_tables_and_the_result_folder(tmp_path, cli):
    out = tmp_path / "out"
    printed = cli("compare", store(documents(), tmp_path / "corpus"), "--methods", "paper", *QUICK, "--out", out).stdout
    result = json.loads((out / "result.json").read_text())
    methods = ["all", "union", "intersection", "one-random", "best-ner", "best-re", "consistent"]
    assert [(r["task"], r["method"]) for r in result["results"]] == [
        (t, m) for t in ("entities", "relations") for m in methods
    ]
    assert all(row["f1_low"] < row["f1"] < row["f1_high"] for row in result["results"])
    assert [row["documents"] + row["dropped"] for row in result["friedman"]] == [40, 40]
    assert printed.count("Friedman test: p =") == 3
    assert {"report.html", "_manifest.json", "differences.csv", "differences.parquet"} <= {
        p.name for p in out.iterdir()
    }


def test_exact_duplicates_gain_nothing(tmp_path, cli):
    copied = [
        d._replace(versions=[d.versions[0]._replace(annotator=name) for name in "ABC"])
        for d in documents(versions=(1, 1))
    ]
    result = cli.json(
        "compare", store(copied, tmp_path / "c"), "--methods", "all,one-random", *QUICK, "--out", tmp_path / "o"
    )
    assert {row["difference"] for row in result["differences"]} == {0}
    assert [row["p"] for row in result["friedman"]] == [1, 1]
    assert "score the same" in result["answers"][0]


def test_a_method_that_loses_entities_is_found_worse(tmp_path, cli):
    corpus = store(
        documents(documents=80, qualities=(0.95, 0.5, 0.5), versions=(3, 3), relations=False), tmp_path / "c"
    )
    methods = ("--methods", "intersection,best-re,consistent", "--prefer", "ann1")
    result = cli.json("compare", corpus, *methods, "--folds", 2, "--out", tmp_path / "out")
    assert [method for _, method in f1(result)] == ["intersection", "consistent"]
    assert f1(result, "relations") == {}
    assert result["answers"][0].startswith("Use 'consistent': it beats 'intersection' on entities by")


def test_with_splits_it_runs_the_papers_two_configurations(tmp_path, cli):
    split = [d._replace(split=("train", "devtest", "test")[n % 3]) for n, d in enumerate(documents(relations=False))]
    options = ("--methods", "all", "--seeds", 2, "--out")
    both = cli.json("compare", store(split, tmp_path / "split"), *options, tmp_path / "both")
    assert list(f1(both)) == [("devtest", "all"), ("test", "all")]
    train = store([d for d in split if d.split == "train"], tmp_path / "train")
    devtest = store([d for d in split if d.split == "devtest"], tmp_path / "devtest")
    alone = cli.json("compare", train, "--test", devtest, *options, tmp_path / "alone")
    assert f1(alone)["test", "all"] == f1(both)["devtest", "all"]


def test_a_score_is_what_train_tag_and_score_give(tmp_path, cli):
    corpus = store(documents(documents=150, qualities=(1,), versions=(1, 1)), tmp_path / "corpus")
    test = store(documents(documents=100, qualities=(1,), versions=(1, 1), seed=1), tmp_path / "test")
    result = cli.json("compare", corpus, "--test", test, "--methods", "all", "--out", tmp_path / "out")
    cli("train", corpus, "--out", tmp_path / "model")
    cli("tag", test, "--model", tmp_path / "model", "--out", tmp_path / "tagged")
    by_hand = cli.json("score", tmp_path / "tagged", "--gold", test)
    assert f1(result)["test", "all"] == pytest.approx(by_hand["entities"]["f1"], abs=0.015)
    assert result["end_to_end"][0]["f1"] == pytest.approx(by_hand["relations"]["f1"], abs=0.04)


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        (documents(documents=3), (), "too few for 5 folds"),
        (documents(), ("--methods", "unoin"), "Did you mean 'union'?"),
        (documents(), ("--prefer", "ann9"), "Unknown annotator"),
        (documents(relations=False), ("--tasks", "relations"), "have no relations"),
        ([d._replace(versions=[Version("A")]) for d in documents()], (), "have no entities"),
        ([], (), "too few"),
    ],
)
def test_refusals(tmp_path, cli, corpus, options, message):
    assert message in cli.refusal("compare", store(corpus, tmp_path / "corpus"), *options, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
