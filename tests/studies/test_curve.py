from itertools import pairwise

import numpy as np
import pytest

from annocomb.corpus.hashing import hash_strings
from annocomb.measures.significance import estimate
from annocomb.studies.arms import MULTIPLE, SINGLE, Pool
from annocomb.studies.growth import Curve, plans


def pool(*groups, unit="tokens"):
    """Each group is a number of documents, their versions and their length."""
    sizes = [(versions, tokens) for count, versions, tokens in groups for _ in range(count)]
    doc = np.repeat(np.arange(len(sizes)), [versions for versions, _ in sizes])
    tokens = np.array([tokens for _, tokens in sizes])[doc]
    keys = hash_strings(map(str, doc)), hash_strings(map(str, range(len(doc))), "version")
    return Pool(doc, tokens, tokens // 10, tokens if unit == "tokens" else np.ones_like(doc), *keys)


def test_the_papers_protocol_where_there_are_singles_enough():
    corpus = pool((90, 1, 100), (40, 2, 100), (10, 3, 100), unit="documents")
    draw = corpus.draw(0, batches=10)
    assert (draw.base, draw.singles, draw.reduced) == (80, 60, 0)
    for series in draw.arms.values():
        assert series.amounts.tolist() == list(range(0, 61, 6))
        assert all((earlier <= later).all() for earlier, later in pairwise(series.sets))
    assert (draw.arms[SINGLE].sets[0] == draw.arms[MULTIPLE].sets[0]).all()
    assert (np.bincount(corpus.doc[draw.arms[SINGLE].sets[-1]]) == 1).all()
    assert draw.arms[MULTIPLE].sets[-1][corpus.multiple].all()
    assert (corpus.draw(1, batches=10).arms[SINGLE].sets[1] != draw.arms[SINGLE].sets[1]).any()


@pytest.mark.parametrize("groups", [[(30, 1, 7000), (100, 2, 300)], [(100, 5, 300)]])
def test_where_singles_are_unlike_or_absent_reduced_documents_serve(groups):
    corpus = pool(*groups)
    draw = corpus.draw(0, batches=5)
    assert (draw.singles, draw.reduced) == (0, 50)
    base = draw.arms[SINGLE].sets[0]
    new, again = (draw.arms[arm].sets[-1] & ~base for arm in (SINGLE, MULTIPLE))
    assert corpus.tokens[new].sum() == corpus.tokens[again].sum() == 15_000
    assert set(corpus.doc[again]) <= set(corpus.doc[base])
    assert not set(corpus.doc[new]) & set(corpus.doc[base])
    assert base[~corpus.multiple].all()


def known_curve(headroom, noise=0.0):
    amounts = np.tile(np.linspace(0, 1000, 11), (8, 1))
    f1 = 0.6 + headroom * (1 - (1000 / (1000 + amounts)) ** 0.5)
    return Curve(amounts, f1[:, :, None] + np.random.default_rng(0).normal(0, noise, (8, 11, 50)), start=1000)


def test_a_known_curve_is_recovered():
    assert known_curve(0.2).forecast_error() == pytest.approx(0, abs=1e-12)
    gain = estimate(known_curve(0.2, noise=0.02).further_gain(2000))
    assert gain.low < 0.2 * (0.5**0.5 - 0.25**0.5) < gain.high < gain.low + 0.01


def test_the_budget_goes_where_it_buys_most_and_stays_near_the_data():
    def best(cost_again, headroom_again):
        return max(
            plans(known_curve(0.2), known_curve(headroom_again), 1, cost_again, 1000), key=lambda p: p.gain.mean()
        )

    assert best(1, 0.01).share_new == 1
    assert best(1, 0.2).share_new == pytest.approx(0.5)
    assert best(0.01, 0.2).again == pytest.approx(2000)


def test_with_good_annotators_new_documents_win(tmp_path, cli, spark):
    generated = ("--documents", 120, "--sentences", 4, "--qualities", "0.98,0.98", "--versions", "1,2")
    cli("generate", *generated, "--out", tmp_path / "corpus")
    study = (
        "curve",
        tmp_path / "corpus",
        "--batches",
        2,
        "--out",
        tmp_path / "out",
        "--cost-new",
        1,
        "--cost-again",
        1,
    )
    result = cli.json(*study, "--repeats", 3, "--budget", 2)
    assert result["answers"][0].startswith("For entities, annotate new documents")
    assert result["budget"][0]["share_new"] == 1
    assert {row["task"] for row in result["gains"]} == {"entities", "relations"}
    assert (tmp_path / "out" / "curve_entities.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "out" / "curve_relations.svg").read_text()

    more = cli(*study, "--repeats", 4, "--budget", 1000, "--overwrite")
    assert "Trials: 11 to run, 33 kept" in more.stderr
    assert "too far to extrapolate" in more.stdout


def test_without_multiple_annotation_there_is_the_size_curve(tmp_path, cli, spark):
    cli("generate", "--documents", 60, "--versions", 1, "--no-relations", "--out", tmp_path / "corpus")
    result = cli.json("curve", tmp_path / "corpus", "--repeats", 2, "--out", tmp_path / "out")
    assert result["answers"][0].startswith("No training document has more than one version")
    assert {row["curve"] for row in result["points"]} == {"size"}
    assert result["points"][0]["f1"] + 0.1 < result["points"][-1]["f1"]


def test_a_budget_needs_its_costs(tmp_path, cli):
    assert "--cost-new" in cli.refusal("curve", tmp_path / "corpus", "--budget", 5, "--out", tmp_path / "out")
