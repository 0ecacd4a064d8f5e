"""Taggers trained on the consensus, which advise on the documents that they have not seen."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from annocomb.combine.ballots import Election
from annocomb.combine.consensus.census import Census
from annocomb.combine.consensus.hearing import Opinion
from annocomb.corpus.annotations import Annotations

if TYPE_CHECKING:
    from annocomb.learn.features import Features
    from annocomb.learn.taggers import Tagger

_FOLDS = 2
_LEAST_PROBABILITY = 0.01
# The panel's agreement with the annotators, as a share of theirs with each other: no say, and a full one.
_EARNS_A_SAY = (0.8, 1.0)


@dataclass(frozen=True)
class Panel:
    taggers: tuple["Tagger", ...]
    seed: int
    say: float = 0.0
    say_alone: float = 0.0

    @classmethod
    def trained(cls, features: "Features", annotations: Annotations, seed: int) -> "Panel":
        from annocomb.learn.crossfit import cross_fitted

        return cls(tuple(tagger for tagger, _ in cross_fitted(features, annotations, folds=_FOLDS, seed=seed)), seed)

    def opinion(self, features: "Features", annotations: Annotations) -> Opinion:
        """On the documents that have a version."""
        from annocomb.learn.crossfit import folds_of

        docs = np.unique(annotations.versions.doc)
        fold = folds_of(features, _FOLDS, self.seed)[docs]
        parts = [t.candidates(features, docs[fold == held], _LEAST_PROBABILITY) for held, t in enumerate(self.taggers)]
        return Opinion(Annotations.concat(parts).entities, self.say, self.say_alone)


def earned_say(annotations: Annotations, opinion: Opinion, census: Census) -> float:
    """A tagger that is plainly worse than the annotators fails on the cases that they dispute, and only does harm."""
    election = Election(annotations, [opinion.at_least(0.5)], census.abstentions)
    voices = election.entities.voices * (election.entities.voices > 1)
    votes, tagged = election.entities.votes * (voices > 0), election.proposed[0]
    among_annotators = (votes * (votes - 1)).sum() / max((votes * (voices - 1)).sum(), 1)
    with_annotators = 2 * votes[tagged].sum() / max(votes.sum() + voices[tagged].sum(), 1)
    return float(np.interp(with_annotators / among_annotators, _EARNS_A_SAY, (0, 1))) if among_annotators else 0.0
