"""The relation classifier: its speed at two sizes or, with --accuracy, its F1 in cross-validation by document."""

import argparse

import numpy as np

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.generate import Recipe
from annocomb.corpus.hashing import hash_strings, to_uniform
from annocomb.learn.limits import collect_for_training
from annocomb.learn.relations.classifier import RelationClassifier, prepare
from annocomb.measures.resampling import f1_of, interval, precision_recall_f1, resampled
from annocomb.measures.scoring import score_relations
from annocomb.steps.context import Context
from annocomb.text.tokens import tokenize
from benchmarks.timing import corpora, show, timed

FOLDS = 10


def read(name):
    return collect_for_training(Context().open(str(corpora() / name)))


def folds_of(batch, folds, seed):
    return np.argsort(np.argsort(hash_strings(batch["doc_id"], "fold", seed))) % folds


def fit_and_predict(text, annotations, is_test, seed):
    held_out = is_test[annotations.versions.doc]
    test = annotations.select(versions=held_out)
    predicted = RelationClassifier(seed).fit(text, annotations.select(versions=~held_out)).predict(text, test)
    return score_relations(predicted, test, own_entities=True).by_document().sum(1)


def accuracy(name, seeds):
    """Each seed deals the documents into other folds. Relations are predicted on each version's own entities."""
    batch = read(name)
    text, annotations = prepare(batch, tokenize(batch)), Annotations.of(batch).working()
    counts = np.array(
        [
            sum(fit_and_predict(text, annotations, folds_of(batch, FOLDS, seed) == fold, seed) for fold in range(FOLDS))
            for seed in range(seeds)
        ]
    )
    # Features and settings were chosen on these documents alone.
    development = to_uniform(hash_strings(batch["doc_id"], "development")) < 0.5
    for part, chosen in (("all", development | True), ("development", development), ("unseen", ~development)):
        own = counts[:, chosen]
        scores = dict(zip(("precision", "recall", "f1"), precision_recall_f1(own.sum((0, 1))).tolist(), strict=True))
        bounds = dict(zip(("low", "high"), interval(f1_of(resampled(own.sum(0), 0))), strict=True))
        each = " ".join(f"{100 * f1:.1f}" for f1 in f1_of(own.sum(1)))
        yield {"corpus": name, "part": part, "documents": int(chosen.sum()), **scores, **bounds, "each_seed": each}


def speed(name, batch):
    preparing, text = timed(lambda: prepare(batch, tokenize(batch)))
    annotations = Annotations.of(batch).working()
    seconds, _ = timed(fit_and_predict, text, annotations, folds_of(batch, 5, 0) == 0, 0)
    sizes = {"entities": len(annotations.entities), "relations": len(annotations.relations)}
    return {"corpus": name, **sizes, "prepare_s": preparing, "fit_and_predict_s": seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--accuracy", action="store_true")
    options = parser.parse_args()
    if options.accuracy:
        plan = {"aimed": 1} if options.quick else {"aimed": 5, "idp4": 2, "lct": 2}
        rows = [row for name, seeds in plan.items() for row in accuracy(name, seeds)]
        show(f"{FOLDS}-fold cross-validation by document", rows, ["precision", "recall", "f1", "low", "high"])
        return
    size = 100 if options.quick else 1_000
    recipes = {
        f"{size:,} generated": Recipe(size),
        f"{10 * size:,} generated": Recipe(10 * size),
        f"{size:,} with 50 types": Recipe(size, types=50),
        "10 of 100 times the length": Recipe(10, sentences=1_000),
    }
    speed("loading scikit-learn", Recipe(20).batch())
    rows = [speed(name, read(name)) for name in ("aimed", "idp4")]
    show(
        "Fit on four fifths, predict the rest", rows + [speed(name, recipe.batch()) for name, recipe in recipes.items()]
    )


if __name__ == "__main__":
    main()
