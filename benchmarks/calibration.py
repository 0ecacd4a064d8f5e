"""How often the studies' tests find a difference where there is none, with real trainings on generated corpora."""

import argparse

import numpy as np

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.generate import Recipe
from annocomb.learn.features import extract
from annocomb.learn.taggers import new_tagger
from annocomb.measures.scoring import score_entities
from annocomb.measures.significance import ALPHA, estimate, f1_by_document, f1_difference
from annocomb.studies.growth import Curve
from benchmarks.timing import show

TEST, BASE, ARM, BATCHES, REPEATS, SEEDS = 40, 30, 15, 3, 5, 3


def p_values(number):
    """On one corpus: a method against itself under other seeds, and two arms that both add new documents."""
    batch = Recipe(TEST + BASE + 2 * ARM, (0.85,), (1, 1), sentences=3, types=2, relations=False, seed=number).batch()
    features, annotations, rng = extract(batch), Annotations.of(batch), np.random.default_rng(number)
    test, pool = np.arange(TEST), np.arange(TEST, len(batch))

    def of(documents):
        return annotations.select(versions=np.isin(annotations.versions.doc, documents))

    def counts(documents, seed):
        tagged = new_tagger(seed=seed).fit(features, of(documents)).predict(features, test)
        return score_entities(tagged, of(test)).by_document().sum(axis=1)[test]

    seeded = np.array([counts(pool, seed) for seed in range(2 * SEEDS)])
    added = np.arange(BATCHES + 1) * ARM // BATCHES
    arms = [], []
    for repeat in range(REPEATS):
        base, *groups = np.split(rng.permutation(pool), [BASE, BASE + ARM])
        start = counts(base, repeat)
        for arm, group in zip(arms, groups, strict=True):
            arm.append([start, *(counts([*base, *group[:size]], repeat) for size in added[1:])])
    first, second = (Curve(np.tile(added, (REPEATS, 1)), f1_by_document(np.array(arm))).slope() for arm in arms)
    return f1_difference(seeded[:SEEDS], seeded[SEEDS:]).p, estimate(first - second).p


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=200)
    count = parser.parse_args().corpora
    rates = (np.array([p_values(number) for number in range(count)]) < ALPHA).mean(axis=0)
    names = ("compare: one method, other seeds", "curve: arms that are alike")
    rows = [{"test": name, "rejects": float(rate)} for name, rate in zip(names, rates, strict=True)]
    show(f"False findings at the 5% level, on {count} corpora", rows, ["rejects"])


if __name__ == "__main__":
    main()
