"""The scores of one batch of predictions as counts that add up, and the scores of their sum."""

from typing import Any

import numpy as np
import pyarrow as pa

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Floats
from annocomb.corpus.counts import Counts, tally
from annocomb.measures.matching import EXACT, OVERLAP, TOKEN
from annocomb.measures.resampling import defined, f1_of, precision_recall_f1
from annocomb.measures.scoring import FN, FP, TP, Comparison, Outcomes
from annocomb.measures.subgroups import by_bucket, coarse_buckets, intervals
from annocomb.measures.tokens import TokenMarks
from annocomb.text.tokens import tokenize

ENTITIES, STRICT, RELATIONS = "entities", "strict", "relations"
_COUNTS = ("tp", "fp", "fn")
NO_SCORE: dict[str, Any] = dict.fromkeys(_COUNTS, 0) | dict.fromkeys(("precision", "recall", "f1", "low", "high"))


def score_counts(batch: pa.RecordBatch, predicted: Annotations, gold: Annotations, match: str) -> Counts:
    """`batch` has the documents of both."""
    comparison = Comparison.by_document(predicted, gold)
    if match == TOKEN:
        tokens = tokenize(batch)
        marked = (TokenMarks.of(side, tokens).as_entities(side, tokens) for side in (predicted, gold))
        entities = Comparison.by_document(*marked).entities(alternatives=False)
    else:
        entities = comparison.entities(overlap=match == OVERLAP)
    outcomes = {ENTITIES: entities, RELATIONS: comparison.relations(overlap=match != EXACT)}
    # Cheap enough to make always, and a batch cannot know whether another has alternatives.
    outcomes[STRICT] = comparison.entities(alternatives=False)

    bucket, annotator = coarse_buckets(batch["doc_id"])[gold.versions.doc], predicted.versions.annotator
    counts = {}
    for name, found in outcomes.items():
        counts[name] = _tallied(found, {"type": found.type, "bucket": bucket[found.version]}, slice(None))
    for name in (ENTITIES, RELATIONS):
        found, answered = outcomes[name], outcomes[name].answer >= 0
        keys = {"annotator": annotator[found.answer[answered]], "bucket": bucket[found.version[answered]]}
        counts[f"{name}_by_annotator"] = _tallied(found, keys, answered)
    judged = np.bincount(gold.versions.doc, minlength=len(batch))[predicted.versions.doc] > 0
    return counts | {"annotators": tally({"annotator": annotator[judged]}, documents=1)}


def _tallied(outcomes: Outcomes, keys: dict[str, Any], rows: Any) -> pa.Table:
    return tally(
        keys, **{name: outcomes.outcome[rows] == code for name, code in zip(_COUNTS, (TP, FP, FN), strict=True)}
    )


def scores_by(table: pa.Table, key: str, seed: int) -> dict[str, dict[str, Any]]:
    """For each value of a column: counts, scores, and an interval for F1."""
    names, counts = by_bucket(table, key, _COUNTS)
    totals = counts.sum(0)
    scores: Floats = precision_recall_f1(totals)
    return {
        name: dict(zip(NO_SCORE, (*totals[code].tolist(), *map(defined, scores[code]), *bounds), strict=True))
        for code, (name, bounds) in enumerate(zip(names, intervals(counts, f1_of, seed), strict=True))
    }


def overall(table: pa.Table, seed: int) -> dict[str, Any]:
    return scores_by(table.append_column("all", pa.repeat("", len(table))), "all", seed).get("", NO_SCORE)
