"""The combination methods over a whole dataset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce

import pyarrow as pa

from annocomb.combine import dawid_skene, voting
from annocomb.combine.consensus.distributed import Deliberation
from annocomb.combine.consensus.fitting import TAGGER_ROUNDS
from annocomb.combine.decisions import Decisions, with_decisions
from annocomb.combine.methods import METHODS, Rule, best_rule, dawid_skene_rule, plain_rule
from annocomb.combine.models import JUDGES
from annocomb.combine.staging import Staged, apart_by_split, sample
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.dataset import Dataset
from annocomb.corpus.errors import InputError, require_choice
from annocomb.corpus.hashing import DEFAULT_SEED
from annocomb.text.tokens import tokenize

# Puts a batch's combined versions into its rows.
Store = Callable[[pa.RecordBatch, Annotations], pa.RecordBatch]


@dataclass
class Combiner:
    method: str = "consensus"
    seed: int = DEFAULT_SEED
    prefer: Sequence[str] | None = None
    min_votes: int | None = None
    min_share: float | None = None
    characters: bool = False
    tagger_rounds: int = TAGGER_ROUNDS
    anchor: bool = False
    notes: list[str] = field(default_factory=list, init=False)  # what `apply` inferred

    def __post_init__(self) -> None:
        require_choice(self.method, METHODS, "method")
        self._quorum = voting.Quorum(self.min_votes, self.min_share)
        for option, given, method in (
            ("--prefer", self.prefer, "consistent"),
            ("--min-votes", self.min_votes, "vote"),
            ("--min-share", self.min_share, "vote"),
            ("--characters", self.characters, "vote"),
            ("--anchor", self.anchor, "consensus"),
        ):
            if given and self.method != method:
                raise InputError(f"{option} goes with --method {method}, not {self.method}.")

    def apply(self, corpus: Dataset, decisions: Decisions | None = None) -> Dataset:
        """Fits at once whatever the method learns; the documents are combined when the result is used."""
        store: Store = partial(with_decisions, decisions=decisions or {})
        if self.method == "all":
            return corpus.map(lambda batch: store(batch, Annotations.of(batch)))
        if self.method in ("consensus", "dawid-skene"):
            parts = apart_by_split(corpus)
            if len(parts) > 1:
                self.notes.append("The held-out splits were combined apart from the rest, and without a tagger.")
            fitted = self._consensus if self.method == "consensus" else _dawid_skene
            results = [fitted(part, store, held_out) for held_out, part in enumerate(parts)]
            return reduce(lambda first, second: first.union(second), results)
        rule = self._rule(corpus)
        return corpus.map(lambda batch: store(batch, rule(batch, Annotations.of(batch).working())))

    def _rule(self, corpus: Dataset) -> Rule:
        if self.method == "vote":
            vote, quorum = voting.character_vote if self.characters else voting.vote, self._quorum
            return lambda _, annotations: vote(annotations, quorum)
        if self.method not in JUDGES:
            return plain_rule(self.method, self.seed, self.prefer or ())
        training = sample(apart_by_split(corpus)[0], self.seed)
        versions = Annotations.of(training).working()
        if self.method == "best-re" and not len(versions.relations):
            raise InputError("'best-re' needs relations, and the training documents have none. Try 'best-ner'.")
        return best_rule(self.method, training, versions, self.seed)

    def _consensus(self, corpus: Dataset, store: Store, held_out: int) -> Dataset:
        rounds = 0 if held_out else self.tagger_rounds
        deliberation = Deliberation.of(corpus, seed=self.seed, tagger_rounds=rounds, anchor=self.anchor)
        if not held_out:
            self.notes += deliberation.notes()
        fitted = deliberation.fitted
        return deliberation.documents(lambda batch, hearing: store(batch, hearing.consensus(fitted)))


def _dawid_skene(corpus: Dataset, store: Store, _: int) -> Dataset:
    def prepare(batch: pa.RecordBatch) -> tuple[dawid_skene.Answers, pa.RecordBatch]:
        return dawid_skene.Answers.of(Annotations.of(batch).working(), tokenize(batch, split_given=True)), batch

    staged = Staged.of(corpus, prepare)
    matrices = dawid_skene.fit(staged.add_up)
    return staged.documents(
        lambda answers, batch: store(batch, dawid_skene_rule(answers, matrices)(batch, Annotations.of(batch).working()))
    )
