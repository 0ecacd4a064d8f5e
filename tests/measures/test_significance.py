import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from annocomb.measures.resampling import f1_of, interval, resampled, resampled_with_runs
from annocomb.measures.significance import estimate, f1_by_document, f1_difference, friedman, holm


def system(rng, sizes, skill, seeds, wobble):
    """Counts of a tagger whose recall on each document is shifted, on all documents alike, by its seed."""
    recall = np.clip(skill + rng.normal(0, wobble, (seeds, 1)), 0, 1)
    tp = rng.binomial(sizes, recall)
    return np.stack([tp, rng.binomial(sizes, 0.1, tp.shape), sizes - tp], axis=-1)


def test_friedman_agrees_with_scipy_with_ties():
    scores = np.random.default_rng(0).integers(0, 4, (30, 5)) / 3
    assert friedman(scores).p == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)


def test_friedman_drops_undefined_documents_and_gives_1_for_all_ties():
    assert friedman(np.array([[0.5, 0.5, 0.5], [np.nan, 1, 0], [1, 1, 1]])) == (1, 0, 2, 1)
    assert friedman(np.full((2, 3), np.nan)).p is None


def test_holm_agrees_with_statsmodels():
    p = np.random.default_rng(1).uniform(0, 0.2, 12)
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_a_system_against_a_copy_of_itself():
    counts = system(np.random.default_rng(2), np.full(20, 9), 0.8, 3, 0.05)
    assert f1_difference(counts, counts.copy()) == (0, 0, 0, 1)


def test_one_run_is_students_test_of_the_documents():
    values = np.random.default_rng(3).uniform(-1, 1.5, (1, 25))
    assert estimate(values).p == pytest.approx(stats.ttest_1samp(values[0], 0).pvalue)


def test_jackknife_and_bootstrap_agree_with_scipys_bootstrap():
    rng = np.random.default_rng(4)
    counts = system(rng, rng.integers(1, 30, 300), rng.uniform(0.5, 1, 300), 1, 0)
    theirs = stats.bootstrap([np.arange(300)], lambda rows: f1_of(counts[0, rows].sum(0)), n_resamples=2000, rng=rng)
    expected = pytest.approx(tuple(theirs.confidence_interval), abs=0.002)
    found = estimate(f1_by_document(counts))
    assert found.value == pytest.approx(f1_of(counts.sum(axis=(0, 1))))
    assert (found.low, found.high) == expected
    assert interval(f1_of(resampled(counts[0], seed=0))) == expected
    assert interval(f1_of(resampled_with_runs(counts, seed=0))) == expected


@pytest.mark.parametrize(("wobble", "document_effect"), [(0, 0), (0.03, 0), (0, 0.1), (0.01, 0.05)])
def test_equal_systems_are_called_different_at_the_stated_rate_at_most(wobble, document_effect):
    rng = np.random.default_rng(5)
    called = 0
    for _ in range(1000):
        sizes = np.ceil(rng.lognormal(2.5, 1, 80)).astype(int)
        first, second = (system(rng, sizes, rng.normal(0.7, document_effect, 80), 3, wobble) for _ in range(2))
        called += f1_difference(first, second).p < 0.05
    assert 10 <= called <= 64  # 50, and two standard errors


def test_a_real_difference_is_found_and_covered():
    rng = np.random.default_rng(6)
    found = [f1_difference(*(system(rng, np.full(80, 20), s, 3, 0.005) for s in (0.8, 0.7))) for _ in range(400)]
    assert np.mean([difference.p < 0.05 for difference in found]) > 0.9
    assert 0.92 < np.mean([difference.low < 1.6 / 1.9 - 1.4 / 1.8 < difference.high for difference in found]) < 0.995
