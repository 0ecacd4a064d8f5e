import numpy as np
import pytest

from annocomb.studies.silver.rows import ROWS
from annocomb.studies.silver.runs import Runs
from annocomb.studies.silver.worth import gold_needed
from tests.silver.generated import complete, patchy, places
from tests.silver.marking import marked
from tests.support import store


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, test = tmp_path_factory.mktemp("silver"), complete(30, seed=2)
    store([*patchy(complete(150), 0.4), test[0]], folder / "silver")
    store(complete(15, seed=1), folder / "gold")
    store(test, folder / "test")
    return folder


@pytest.fixture(scope="module")
def study(cli, folder, spark):
    corpora = folder / "silver", "--gold", folder / "gold", "--test", folder / "test"
    return cli.json("silver", *corpora, "--rows", "all", "--seeds", 2, "--gold-sizes", 20, "--out", folder / "out")


@pytest.fixture(scope="module")
def rows(study):
    return {row["name"]: row for row in study["results"]}


def test_every_row_is_scored_on_all_test_mentions(rows, folder):
    assert list(rows) == list(ROWS)
    for row in rows.values():
        assert row["tp"] + row["fn"] == len(places(complete(30, seed=2)))
        assert row["f1"] == pytest.approx(2 * row["tp"] / (2 * row["tp"] + row["fp"] + row["fn"]))
        assert row["f1_low"] <= row["f1"] <= row["f1_high"]
    assert (folder / "out/report.html").exists()


def test_each_row_trains_on_what_its_name_says(rows):
    silver, gold = rows["pssc"], rows["gold"]
    assert rows["cssc"]["mentions"] == silver["mentions"]
    assert rows["cssc"]["sentences"] < rows["cssc-smart"]["sentences"] < silver["sentences"]
    assert rows["cssc-50"]["sentences"] == pytest.approx(rows["cssc"]["sentences"] / 2, rel=0.15)
    assert rows["pssc+gold"]["tokens"] == silver["tokens"] + gold["tokens"]
    assert rows["pssc+gold*n"]["gold_repeats"] == round(silver["mentions"] / gold["mentions"]) > 1
    assert rows["pssc-sampled+gold"]["mentions"] == pytest.approx(2 * gold["mentions"], rel=0.15)


def test_low_recall_hurts_and_repair_undoes_it(rows, study):
    assert rows["issc"]["f1"] < rows["cssc"]["f1"] < rows["repaired"]["f1"]
    assert next(row for row in study["differences"] if row["first"] == "repaired")["difference"] > 0.2
    assert [point["gold_sentences"] for point in study["gold_curve"]] == [20, rows["gold"]["sentences"]]


def test_test_sentences_are_counted_and_left_out(rows, study):
    assert study["test_sentences_in"]["silver"] > 0
    assert rows["issc"]["mentions"] == len(places(patchy(complete(150), 0.4)))


def test_without_gold_with_another_learner_and_thinned(cli, folder, rows):
    options = "--rows", "issc,gold", "--learner", "maxent", "--seeds", 2, "--keep-mentions", 0.5
    (row,) = cli.json("silver", folder / "silver", "--test", folder / "test", *options, "--out", folder / "b")[
        "results"
    ]
    assert row["mentions"] == pytest.approx(rows["issc"]["mentions"] / 2, rel=0.15)


def test_refusals(cli, folder):
    command = "silver", folder / "silver", "--out", folder / "c", "--test"
    assert "Without --gold" in cli.refusal(*command, folder / "test", "--rows", "gold")
    assert "--map-types Gene=Drug" in cli.refusal(*command, store([marked("<Drug:x>")], folder / "drugs"))
    assert "no entities" in cli.refusal(*command, store([marked("x")], folder / "bare"))
    assert "no mention is left" in cli.refusal(*command, folder / "silver")


def test_gold_needed_is_read_off_the_curve_and_never_beyond_it():
    counts = np.array([[[[tp, 100 - tp, 100 - tp]]] for tp in (40, 60, 80)])
    gold = Runs(ROWS["gold"], (100, 400, 1600), {"exact": counts}, np.zeros(0))
    assert [gold_needed(gold, f1) for f1 in (0.2, 0.5, 0.6, 0.7, 0.81)] == [50, 200, 400, 800, None]
