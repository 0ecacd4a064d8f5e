"""The consensus from start to finish, for documents that are in memory together."""

from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from annocomb.combine.ballots import alone
from annocomb.combine.consensus.census import Census
from annocomb.combine.consensus.hearing import Hearing
from annocomb.combine.consensus.inference import fit
from annocomb.combine.consensus.panel import Panel, earned_say
from annocomb.combine.models import Models, features_of
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.hashing import hash_strings
from annocomb.text.tokens import Tokens, tokenize

TAGGER_ROUNDS = 2


@dataclass
class Sitting:
    batch: pa.RecordBatch
    annotations: Annotations
    census: Census
    anchors: Annotations | None = None
    models: Models | None = None

    def hearing(self, panel: Panel | None) -> Hearing:
        opinion = panel.opinion(self._models.features, self.annotations) if panel else None
        doc_keys = hash_strings(self.batch["doc_id"])
        return Hearing.of(self.annotations, self._tokens, doc_keys, self.census, opinion, self._gold)

    def consensus(self, panel: Panel | None) -> Annotations:
        hearing = self.hearing(panel)
        return hearing.consensus(fit(lambda counts: counts(hearing.case)))

    def panel(self, rounds: int, seed: int, *, checks_lone_versions: bool = False) -> Panel | None:
        """Each round trains taggers on the consensus so far. None if they would not be listened to.

        With `checks_lone_versions` they have a full say wherever an annotator was alone, earned or not.
        """
        if not (self.census.compared or checks_lone_versions) or not len(self.annotations.entities):
            return None
        panel = None
        for _ in range(rounds):
            features = self._models.features
            panel = Panel.trained(features, self.consensus(panel), seed)
            say = earned_say(self.annotations, panel.opinion(features, self.annotations), self.census)
            panel = replace(panel, say=say, say_alone=say)
            if not say:
                break
        if panel and checks_lone_versions:
            return replace(panel, say_alone=1.0)
        return panel if panel and panel.say else None

    @cached_property
    def _gold(self) -> Annotations | None:
        """The anchors, and the references that are their document's only version. Nothing overrules these."""
        versions = self.annotations.versions
        lone = self.annotations.select(versions=versions.reference & alone(versions))
        gold = Annotations.concat([lone, self.anchors]) if self.anchors else lone
        return gold if len(gold.versions) else None

    @cached_property
    def _models(self) -> Models:
        self.models = self.models or Models(features_of(self.batch))
        return self.models

    @cached_property
    def _tokens(self) -> Tokens:
        return self.models.features.tokens if self.models else tokenize(self.batch, split_given=True)
