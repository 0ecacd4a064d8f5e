import json
import os

import pytest

STUDY = """
title = "Batch of ${date}"
out = "results/${date}"

[parameters]
date = "undated"
bar = 0.3

[inputs]
corpus = "corpus"

[steps.agreement]
corpus = "${corpus}"
fail-under = "${bar}"

[steps.merged]
job = "combine"
corpus = "${corpus}"
method = "union"
map-types = { Gene = "Protein" }

[steps.stats]
corpus = "${merged}"
"""


@pytest.fixture
def study(tmp_path, cli):
    cli("generate", "--documents", 20, "--out", tmp_path / "corpus")
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path / "study.toml"


def skipped(result):
    return [step["skipped"] for step in result["steps"]]


def test_steps_give_what_their_jobs_give_and_one_report(study, cli):
    result = cli.json("run", study, "--param", "date=2027-01-31")
    out = study.parent / "results" / "2027-01-31"
    assert result["steps"][0]["result"]["entities"] == cli.json("agreement", study.parent / "corpus")["entities"]
    assert result["steps"][2]["result"]["versions"] == 20
    assert json.loads((out / "result.json").read_text()) == result
    assert "Batch of 2027-01-31" in (out / "report.html").read_text()


def test_only_what_changed_runs_again(study, cli):
    report = study.parent / "results" / "undated" / "report.html"
    assert skipped(cli.json("run", study)) == [False, False, False]
    first_report = report.read_text()
    assert skipped(cli.json("run", study)) == [True, True, True]
    assert report.read_text() == first_report
    study.write_text(STUDY.replace("union", "intersection"))
    assert skipped(cli.json("run", study)) == [True, False, False]
    (report.parent / "stats" / "result.json").unlink()
    assert skipped(cli.json("run", study)) == [True, True, False]
    cli("generate", "--documents", 21, "--out", study.parent / "corpus", "--overwrite")
    assert skipped(cli.json("run", study)) == [False, False, False]


def test_a_step_can_run_alone(study, cli):
    cli("run", study, "--step", "merged")
    assert skipped(cli.json("run", study)) == [False, True, False]


def test_a_gate_stops_the_run_with_its_own_status_on_every_retry(study, cli):
    for _ in range(2):
        cli("run", study, "--param", "bar=0.99", status=3)
        out = study.parent / "results" / "undated"
        assert "Quality gate not met" in (out / "report.html").read_text()
        assert not (out / "merged").exists()


def test_a_study_replaces_only_its_own_outputs(study, cli):
    cli("generate", "--documents", 2, "--out", study.parent / "results" / "undated" / "merged")
    assert "--overwrite" in cli.refusal("run", study)


def test_a_study_saved_on_windows(study, cli):
    study.write_bytes(b"\xef\xbb\xbf" + STUDY.replace("\n", "\r\n").encode())
    assert len(cli.json("run", study)["steps"]) == 3


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("method =", "methd =", "step 'merged': Unknown setting of combine 'methd'. Did you mean 'method'?"),
        ("[inputs]", "[input]", "Did you mean 'inputs'?"),
        ('"combine"', '"combin"', "Did you mean 'combine'?"),
        ("${merged}", "${merge}", "Did you mean 'merged'?"),
        ('corpus = "${merged}"', "", "stats needs 'corpus'"),
        ('corpus = "corpus"', 'corpus = "nowhere"', "nowhere"),
        ("bar = 0.3", "bar = 'high'", "'fail-under': 'high' is not"),
        ('"union"', '["union"]', "takes one value"),
        ('"union"', '"unoin"', "'union'"),
        ("[steps.merged]", '[steps."../up"]', "must start with a letter"),
        ("[steps.merged]", "[steps.bar]", "used twice"),
        ("[steps.stats]", "[steps.stats]\nout = 'x'", "option of the whole run"),
        ("bar = 0.3", "bar = ", "line 7"),
    ],
)
def test_a_mistake_is_named_before_any_step_runs(study, cli, right, wrong, message):
    study.write_text(STUDY.replace(right, wrong))
    assert message in cli.refusal("run", study)
    assert sorted(os.listdir(study.parent)) == ["corpus", "study.toml"]
