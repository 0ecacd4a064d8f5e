"""How near each combination method comes to the experts, and what `review` gets right. Nothing here is timed."""

import argparse
import tempfile
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.stats import spearmanr

from annocomb.combine.ballots import Election
from annocomb.combine.choosing import one_random
from annocomb.combine.decisions import Decision, Mention, with_decisions
from annocomb.combine.methods import PAPER_METHODS, combine_training
from annocomb.combine.models import Models
from annocomb.combine.voting import Quorum, vote
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.document import Span
from annocomb.corpus.generate import Recipe
from annocomb.corpus.hashing import hash_strings
from annocomb.corpus.schema import conform
from annocomb.corpus.selection import Selection
from annocomb.learn.features import extract
from annocomb.learn.taggers import new_tagger
from annocomb.measures.resampling import f1_of
from annocomb.measures.scoring import score_entities, score_relations
from annocomb.measures.significance import f1_difference
from annocomb.review.inquiry import Inquiry
from annocomb.review.profiles import bases, score_rows
from annocomb.runtime.local import LocalDataset
from benchmarks.timing import annocomb, corpora, show

CROWD = "conll-crowd"
SOURCES = {
    CROWD: ["conll-crowd/crowd.jsonl", "conll-crowd/gold-half.jsonl"],
    "neurotrialner": ["neurotrialner"],
    "four-taggers": ["four-taggers"],
    "idp4": ["idp4"],
    "eval": ["conll-crowd/eval.jsonl"],
}
ONE_NAME_A_TYPE = {"Gene": "gene", "Species": "species", "organism": "species", "cell_line": "cellline"}
# Seeds and qualities that played no part in choosing settings.
GENERATED = {
    "generated, two good": Recipe(300, (0.92, 0.88), (2, 2), reference=True, seed=21),
    "generated, crowd": Recipe(300, (0.95, 0.85, 0.75, 0.65, 0.55, 0.45, 0.35), (1, 5), reference=True, seed=22),
}


class Corpus(NamedTuple):
    batch: pa.RecordBatch
    working: Annotations
    gold: Annotations
    scored_types: tuple[str, ...] = ()

    @classmethod
    def of(cls, batch, scored_types=()):
        annotations = Annotations.of(batch)
        versions = annotations.versions
        working = versions.finished & ~versions.reference
        gold = versions.finished & versions.reference & np.isin(versions.doc, versions.doc[working])
        return cls(batch, annotations.select(versions=working), annotations.select(versions=gold), scored_types)

    def counts(self, combined):
        """TP, FP and FN by document."""
        outcomes = score_entities(combined, self.gold)
        scored = [not self.scored_types or name in self.scored_types for name in outcomes.type.names]
        return outcomes.by_document()[:, scored].sum(axis=1)

    def combined(self, method, **options):
        return combine_training(method, self.batch, self.working, **options)

    def reviewed(self):
        dataset = LocalDataset.of(self.working.into(self.batch))
        return Inquiry.of(dataset, seed=0, limit=10**6, tagger_rounds=2, anchor=False)

    def singly_annotated(self):
        return self._replace(working=one_random(self.batch["doc_id"], self.working, 0))


@cache
def imported(name):
    with tempfile.TemporaryDirectory() as folder:
        annocomb("import", *(corpora() / source for source in SOURCES[name]), "--out", f"{folder}/corpus")
        return conform(pq.read_table(f"{folder}/corpus").sort_by("doc_id").combine_chunks().to_batches()[0])


@cache
def with_gold():
    taggers = Selection(type_map=ONE_NAME_A_TYPE).apply(imported("four-taggers"))
    return {
        CROWD: Corpus.of(imported(CROWD)),
        "neurotrialner": Corpus.of(imported("neurotrialner")),
        "four-taggers, genes alone": Corpus.of(Selection(types=("gene",)).apply(taggers)),
        "four-taggers, all types": Corpus.of(taggers, ("gene", "species")),
    } | {name: Corpus.of(recipe.batch()) for name, recipe in GENERATED.items()}


@cache
def consensus_of(name):
    return with_gold()[name].combined("consensus")


def methods():
    """F1 on the half of the documents on which settings were chosen, on the other half, and on both."""
    rows = []
    for name, corpus in with_gold().items():
        quorums = [Quorum(votes=n) for n in range(1, 5)] + [Quorum(share=n / 10) for n in range(2, 8)]
        results = {method: [corpus.combined(method)] for method in ("intersection", "one-random", "union")} | {
            "best vote": [vote(corpus.working, quorum) for quorum in quorums],
            "dawid-skene": [corpus.combined("dawid-skene")],
            "no tagger": [corpus.combined("consensus", tagger_rounds=0)],
            "consensus": [consensus_of(name)],
        }
        counts = {method: [corpus.counts(result) for result in tried] for method, tried in results.items()}
        tuning = hash_strings(corpus.batch["doc_id"], "half") % np.uint64(2) == 0
        halves = {} if name in GENERATED else {"tuning": tuning, "other": ~tuning}
        for half, docs in (halves | {"all": tuning | ~tuning}).items():
            best = {method: max(f1_of(c[docs].sum(axis=0)) for c in tried) for method, tried in counts.items()}
            rows.append({"corpus": name, "documents": half} | best)
    show("Entity F1 against gold", rows, percent=list(rows[0])[2:])


def good_annotators():
    """idp4 has no gold, so one version of some documents is hidden and the result is scored against it."""
    batch = imported("idp4")
    everything = Annotations.of(batch).working()
    doc, rows = everything.versions.doc, []
    size = np.bincount(doc)[doc]
    for left, wanted in (("one", size == 2), ("two or more", size > 2)):
        totals = defaultdict(int)
        for seed in range(3):
            lots = hash_strings(batch["doc_id"], seed, "hidden")[doc]
            chosen = wanted & (lots % size.astype(np.uint64) == np.arange(len(doc)) - np.searchsorted(doc, doc))
            chosen &= (size > 2) | (lots >> np.uint64(63) == 0)
            hidden, rest = everything.select(versions=chosen), everything.select(versions=~chosen)
            for method in ("one-random", "union", "intersection", "consensus"):
                combined = combine_training(method, batch, rest, seed=seed)
                totals["entities", method] += score_entities(combined, hidden).total()
                totals["relations", method] += score_relations(combined, hidden).total()
        for task in ("entities", "relations"):
            scores = {method: f1_of(total) for (scored, method), total in totals.items() if scored == task}
            rows.append({"versions_left": left, "task": task} | scores)
    show("idp4: F1 against a hidden annotator, over three draws", rows, percent=list(rows[0])[2:])


def trained_taggers():
    corpus, test = with_gold()[CROWD], imported("eval")
    models, features, gold = Models(extract(corpus.batch)), extract(test), Annotations.of(test).gold()

    def counts(method, seed):
        tagger = new_tagger("crf", seed).fit(models.features, corpus.combined(method, seed=seed, models=models))
        return score_entities(tagger.predict(features, np.arange(len(test))), gold).by_document().sum(axis=1)

    names = ["consensus", "dawid-skene", *(method for method in PAPER_METHODS if method != "best-re")]
    results = {method: np.array([counts(method, seed) for seed in range(3)]) for method in names}
    rows = []
    for method, result in results.items():
        lead = f1_difference(results["consensus"], result)
        row = {"method": method, "f1": f1_of(result.sum(axis=(0, 1)))}
        rows.append(row | ({} if method == "consensus" else {"behind": lead.value, "low": lead.low, "high": lead.high}))
    show("A CRF trained on conll-crowd, on the CoNLL-2003 test set", rows, percent=["f1", "behind", "low", "high"])


@cache
def reviews():
    several = {name: corpus for name, corpus in with_gold().items() if not corpus.scored_types}
    lone = {f"{name}, one version": several[name].singly_annotated() for name in (CROWD, "generated, crowd")}
    return {name: (corpus, corpus.reviewed()) for name, corpus in (several | lone).items()}


def annotators():
    rows = []
    for name, (corpus, inquiry) in reviews().items():
        counts, who = inquiry.counts["entities scores"], corpus.working.versions.annotator
        pairs = []
        for row in score_rows(counts, bases(counts, True), 0):
            own = corpus.working.select(versions=who.among([row["annotator"]]))
            total = corpus.counts(own)[own.versions.doc].sum(axis=0)
            if row["type"] is None and total.any():
                pairs.append((row["f1"], f1_of(total)))
        estimated, true = np.array(pairs).T
        correlation = float(spearmanr(estimated, true).statistic) if len(pairs) > 2 else None
        error = {"mean_error": (estimated - true).mean(), "mean_absolute_error": np.abs(estimated - true).mean()}
        rows.append({"corpus": name, "annotators": len(pairs), "rank_correlation": correlation} | error)
    show("Estimated against true annotator F1", rows, percent=["mean_error", "mean_absolute_error"])


def listed(batch, entities):
    ids = batch["doc_id"].take(entities.doc).to_pylist()
    return list(
        zip(ids, entities.start.tolist(), entities.end.tolist(), entities.type.strings().to_pylist(), strict=True)
    )


def errors_removed(corpus, combined, items):
    truth, decisions = set(listed(corpus.batch, corpus.gold.entities)), defaultdict(list)
    for item in items:
        mention = Mention((Span(*item[1:3]),), item[3])
        decisions[item[0]].append(Decision(0, item in truth, mention, mention))
    amended = Annotations.of(with_decisions(corpus.working.into(corpus.batch), combined, decisions))
    return int(corpus.counts(combined)[:, 1:].sum() - corpus.counts(amended)[:, 1:].sum())


def queue():
    rows, random = [], np.random.default_rng(0)
    for name, (corpus, inquiry) in reviews().items():
        judged = set(corpus.batch["doc_id"].take(corpus.gold.versions.doc).to_pylist())
        spans = [item for item in listed(corpus.batch, Election(corpus.working).candidates) if item[0] in judged]
        queued = [
            (row["doc_id"], row["start"], row["end"], row["type"])
            for row in inquiry.queue
            if row["kind"] == "entity" and row["doc_id"] in judged
        ]
        combined, tenth = consensus_of(name) if name in with_gold() else corpus.working, len(spans) // 10
        draws = ([spans[index] for index in random.permutation(len(spans))[:tenth]] for _ in range(5))
        by_chance = float(np.mean([errors_removed(corpus, combined, draw) for draw in draws]))
        by_queue = errors_removed(corpus, combined, queued[:tenth])
        rows.append(
            {"corpus": name, "errors": int(corpus.counts(combined)[:, 1:].sum()), "decisions": tenth}
            | {"by_queue": by_queue, "at_random": by_chance, "ratio": by_queue / by_chance}
        )
    show("Errors removed by deciding a tenth as many items as there are candidate spans", rows)


def calibration():
    rows, edges = [], [0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1]
    for name, corpus in with_gold().items():
        if corpus.scored_types:
            continue
        combined = consensus_of(name)
        entities = combined.select(versions=np.isin(combined.versions.doc, corpus.gold.versions.doc)).entities
        truth, confidence = (
            set(listed(corpus.batch, corpus.gold.entities)),
            entities.rows.field("confidence").to_numpy(),
        )
        right, step = (
            np.array([item in truth for item in listed(corpus.batch, entities)]),
            np.digitize(confidence, edges[1:-1]),
        )
        row = {"corpus": name}
        for index in np.unique(step):
            chosen = step == index
            row[f"to {edges[index + 1]}"] = (
                f"{confidence[chosen].mean():.2f} / {right[chosen].mean():.2f} ({chosen.sum()})"
            )
        rows.append(row | {"mean_gap": np.abs(np.bincount(step, confidence - right)).sum() / len(right)})
    show("Mean confidence / share right (entities)", rows, percent=["mean_gap"])


FIGURES = {f.__name__: f for f in (methods, good_annotators, trained_taggers, annotators, queue, calibration)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", nargs="*", help=f"some of {', '.join(FIGURES)}; by default all")
    parser.add_argument("--quick", action="store_true", help="the first figure only")
    options = parser.parse_args()
    for name in options.figures or list(FIGURES)[: 1 if options.quick else None]:
        FIGURES[name]()


if __name__ == "__main__":
    main()
