"""The trained models by which `best-ner` and `best-re` judge versions."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Floats
from annocomb.measures.resampling import f1_of
from annocomb.measures.scoring import Outcomes, score_entities, score_relations

if TYPE_CHECKING:
    from annocomb.learn.features import Features
    from annocomb.learn.relations.classifier import Text

DEFAULT_LEARNER = "crf"


@dataclass(frozen=True)
class Models:
    """What models of one batch are made from. None of it depends on labels, so many trials can share it."""

    features: "Features"
    learner: str = DEFAULT_LEARNER
    relations: "Text | None" = None


class EntityJudge:
    """Scores each version by how well a tagger trained on all versions does on it."""

    def __init__(self, batch: pa.RecordBatch, annotations: Annotations, seed: int, models: Models | None = None):
        from annocomb.learn.taggers import new_tagger

        learner = models.learner if models else DEFAULT_LEARNER
        self._tagger = new_tagger(learner, seed).fit(features_of(batch, models), annotations)

    def scores(self, batch: pa.RecordBatch, annotations: Annotations, models: Models | None = None) -> Floats:
        tagged = self._tagger.predict(features_of(batch, models), np.unique(annotations.versions.doc))
        return _f1_by_version(score_entities(tagged, annotations))


class RelationJudge:
    """The same with a relation classifier, which is given each version's own entities."""

    def __init__(self, batch: pa.RecordBatch, annotations: Annotations, seed: int, models: Models | None = None):
        from annocomb.learn.relations.classifier import RelationClassifier

        self._classifier = RelationClassifier(seed).fit(_text_of(batch, models), annotations)

    def scores(self, batch: pa.RecordBatch, annotations: Annotations, models: Models | None = None) -> Floats:
        related = self._classifier.predict(_text_of(batch, models), annotations)
        return _f1_by_version(score_relations(related, annotations, own_entities=True))


JUDGES: dict[str, type[EntityJudge | RelationJudge]] = {"best-ner": EntityJudge, "best-re": RelationJudge}


def features_of(batch: pa.RecordBatch, models: Models | None = None) -> "Features":
    from annocomb.learn.features import extract

    return models.features if models else extract(batch)


def _text_of(batch: pa.RecordBatch, models: Models | None) -> "Text":
    from annocomb.learn.relations.classifier import prepare
    from annocomb.text.tokens import tokenize

    return models.relations if models and models.relations else prepare(batch, tokenize(batch, split_given=True))


def _f1_by_version(outcomes: Outcomes) -> Floats:
    """A version with nothing to find and nothing found has no score, and ranks with those that score 0."""
    return np.nan_to_num(f1_of(outcomes.by_version().sum(axis=1)))
