"""The combination methods by name, for documents that are in memory together."""

from collections.abc import Callable, Sequence

import pyarrow as pa

from annocomb.combine import choosing, dawid_skene, voting
from annocomb.combine.ballots import alone
from annocomb.combine.consensus.census import Census, usage
from annocomb.combine.consensus.fitting import TAGGER_ROUNDS, Sitting
from annocomb.combine.models import JUDGES, Models
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.errors import require_choice
from annocomb.corpus.hashing import DEFAULT_SEED
from annocomb.text.tokens import tokenize

PAPER_METHODS = ("all", "union", "intersection", "one-random", "best-ner", "best-re", "consistent")
METHODS = (*PAPER_METHODS, "vote", "dawid-skene", "consensus")

# Combines these versions of a batch's documents.
Rule = Callable[[pa.RecordBatch, Annotations], Annotations]


def combine_training(
    method: str,
    batch: pa.RecordBatch,
    annotations: Annotations,
    *,
    seed: int = DEFAULT_SEED,
    prefer: Sequence[str] = (),
    models: Models | None = None,
    tagger_rounds: int = TAGGER_ROUNDS,
) -> Annotations:
    """Combine these versions of the documents in `batch`, learning from nothing else.

    Every version given takes part, and a document without any stays without.
    """
    if require_choice(method, METHODS, "method") == "consensus":
        sitting = Sitting(batch, annotations, Census.of(usage(annotations)), models=models)
        return sitting.consensus(sitting.panel(tagger_rounds, seed))
    if method == "dawid-skene":
        tokens = models.features.tokens if models else tokenize(batch, split_given=True)
        answers = dawid_skene.Answers.of(annotations, tokens)
        return dawid_skene_rule(answers, dawid_skene.fit(lambda counts: counts(answers)))(batch, annotations)
    if method in JUDGES:
        return best_rule(method, batch, annotations, seed, models)(batch, annotations)
    return plain_rule(method, seed, prefer)(batch, annotations)


def plain_rule(method: str, seed: int, prefer: Sequence[str]) -> Rule:
    """A method that looks at one document at a time."""
    rules: dict[str, Rule] = {
        "all": lambda _, annotations: annotations,
        "union": _where_several(lambda _, several: voting.union(several)),
        "intersection": _where_several(lambda _, several: voting.intersection(several)),
        "one-random": lambda batch, annotations: choosing.one_random(batch["doc_id"], annotations, seed),
        "consistent": lambda _, annotations: choosing.consistent(annotations, prefer),
        "vote": lambda _, annotations: voting.vote(annotations, voting.Quorum()),
    }
    return rules[method]


def dawid_skene_rule(answers: dawid_skene.Answers, matrices: dawid_skene.Matrices) -> Rule:
    """For the batch that gave these answers."""
    return _where_several(lambda _, several: dawid_skene.decided(several, answers, matrices))


def best_rule(
    method: str, training: pa.RecordBatch, versions: Annotations, seed: int, models: Models | None = None
) -> Rule:
    """Train the judge of `best-ner` or `best-re`. With `models`, the rule is for the same batch only."""
    judge = JUDGES[method](training, versions, seed, models)
    return _where_several(
        lambda batch, several: choosing.best_scoring(
            batch["doc_id"], several, judge.scores(batch, several, models), seed
        )
    )


def _where_several(rule: Rule) -> Rule:
    """Leave the documents that have one version as they are."""

    def apply(batch: pa.RecordBatch, annotations: Annotations) -> Annotations:
        lone = alone(annotations.versions)
        if lone.all():
            return annotations
        combined = rule(batch, annotations.select(versions=~lone))
        return Annotations.concat([annotations.select(versions=lone), combined]) if lone.any() else combined

    return apply
