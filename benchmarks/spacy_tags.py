"""What `import --spacy` adds to the entity tagger and to the relation classifier. It needs spaCy and a model."""

import argparse

import numpy as np

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import flatten, nest, struct_of
from annocomb.corpus.schema import TOKEN, replace_columns
from annocomb.formats.spacy_tags import with_spacy_tags
from annocomb.learn.features import extract
from annocomb.learn.relations.classifier import prepare
from annocomb.learn.taggers import new_tagger
from annocomb.measures.resampling import f1_of
from annocomb.measures.scoring import score_entities
from annocomb.measures.significance import f1_difference
from annocomb.text.tokens import tokenize
from benchmarks.relations import FOLDS, fit_and_predict, folds_of, read
from benchmarks.timing import show


def conditions(batch, model):
    """The middle one separates what the tags add from what spaCy's tokens and sentences do."""
    tagged = with_spacy_tags(model)(batch)
    doc, tokens = flatten(tagged["tokens"])
    bare = struct_of(TOKEN, len(tokens), start=tokens.field("start"), end=tokens.field("end"))
    return {
        "text alone": batch,
        "spaCy's boundaries": replace_columns(tagged, tokens=nest(doc, bare, len(batch))),
        "and its tags": tagged,
    }


def entities(batch, seeds):
    features, annotations = extract(batch), Annotations.of(batch)
    is_test = np.array(batch["split"].to_pylist()) == "test"
    train, test = (annotations.select(versions=chosen[annotations.versions.doc]) for chosen in (~is_test, is_test))
    for seed in range(seeds):
        predicted = new_tagger("crf", seed).fit(features, train).predict(features, np.flatnonzero(is_test))
        yield score_entities(predicted, test).by_document().sum(1)[is_test]


def relations(batch, seeds):
    text, annotations = prepare(batch, tokenize(batch, split_given=True)), Annotations.of(batch).working()
    for seed in range(seeds):
        yield sum(
            fit_and_predict(text, annotations, folds_of(batch, FOLDS, seed) == fold, seed) for fold in range(FOLDS)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--model", default="en_core_web_sm")
    options = parser.parse_args()
    rows = []
    for name, task in (("aimed", relations), ("bc2gm", entities)):
        batch = read(name)
        batch = batch.take(np.arange(0, len(batch), 10)) if options.quick else batch
        counts = {
            label: np.array(list(task(each, 1 if options.quick else 3)))
            for label, each in conditions(batch, options.model).items()
        }
        for label, own in counts.items():
            gain = dict(zip(("gain", "low", "high"), f1_difference(own, counts["text alone"]), strict=False))
            rows.append(
                {"corpus": name, "task": task.__name__, "input": label, "f1": float(f1_of(own.sum((0, 1)))), **gain}
            )
    show("F1 over three seeds, and the gain over text alone with its 95% interval", rows, ["f1", "gain", "low", "high"])


if __name__ == "__main__":
    main()
