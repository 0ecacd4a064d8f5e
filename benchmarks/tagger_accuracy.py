"""The entity taggers' F1, which does not depend on the machine's load.

    python -m benchmarks.tagger_accuracy [--test] [--learner LEARNER] [--quick]

Without --test it cross-validates on training data, which is how settings are chosen.
"""

import argparse

import numpy as np

from annocomb.corpus.annotations import Annotations
from annocomb.learn.crossfit import cross_fitted
from annocomb.learn.features import extract
from annocomb.learn.lexicon import Lexicon
from annocomb.learn.taggers import CRF, LEARNERS, new_tagger
from annocomb.learn.word_classes import learn_word_classes
from annocomb.measures.resampling import f1_of, precision_recall_f1
from annocomb.measures.scoring import Comparison, score_entities
from annocomb.runtime.local import LocalDataset
from benchmarks.tagger import read
from benchmarks.timing import show

CROSS_VALIDATED = ("aimed", "conll-crowd/gold-half.jsonl", "idp4", "lct", "bc2gm/train")
TESTED = (
    ("conll-crowd/gold-half.jsonl", "conll-crowd/eval.jsonl", None),
    ("conll-crowd/crowd.jsonl", "conll-crowd/eval.jsonl", None),
    ("bc2gm/train", "bc2gm/test", None),
    ("bc2gm/train", "bc2gm/test", "silver-genes"),
)
SEEDS = 3


def scores_of(counts):
    return dict(zip(("precision", "recall", "f1"), precision_recall_f1(counts).tolist(), strict=True))


def cross_validated(name, learner):
    batch = read(name)
    features, versions = extract(batch), Annotations.of(batch).working()
    parts = [
        tagger.predict(features, docs) for tagger, docs in cross_fitted(features, versions, folds=5, learner=learner)
    ]
    return {"corpus": name, **scores_of(score_entities(Annotations.concat(parts), versions).total())}


def tested(train, test, unlabelled, learner):
    """Counts are added over seeds."""
    lexicon = Lexicon(learn_word_classes(LocalDataset.of(read(unlabelled)))) if unlabelled else None
    batches = read(train), read(test)
    features, test_features = (extract(batch, lexicon) for batch in batches)
    versions, gold = Annotations.of(batches[0]).working(), Annotations.of(batches[1]).gold()
    counts, strict = [], 0
    for seed in range(SEEDS):
        predicted = new_tagger(learner, seed).fit(features, versions).predict(test_features, np.arange(gold.documents))
        counts.append(score_entities(predicted, gold).total())
        strict += Comparison.by_document(predicted, gold).entities(alternatives=False).total()
    each = [float(f1_of(run)) for run in counts]
    scores = {**scores_of(sum(counts)), "worst": min(each), "best": max(each)}
    return {"train": train, "unlabelled": unlabelled or "", **scores, "strict": float(f1_of(strict))}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--learner", choices=LEARNERS, default=CRF)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    count = 1 if options.quick else None
    if options.test:
        title, rows = "Test sets", [tested(*case, options.learner) for case in TESTED[:count]]
    else:
        title, rows = "5-fold cross-validation", [cross_validated(n, options.learner) for n in CROSS_VALIDATED[:count]]
    show(f"{title}: {options.learner}", rows, percent=["precision", "recall", "f1", "worst", "best", "strict"])


if __name__ == "__main__":
    main()
