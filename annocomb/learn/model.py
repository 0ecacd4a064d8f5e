"""All that is trained, as one thing that tags text."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from annocomb.corpus.annotations import Annotations
from annocomb.learn.features import extract
from annocomb.learn.lexicon import Lexicon
from annocomb.learn.relations.classifier import RelationClassifier, prepare
from annocomb.learn.taggers import TAGGER, Tagger


@dataclass(frozen=True)
class Model:
    tagger: Tagger
    lexicon: Lexicon = field(default_factory=Lexicon)  # the one that the tagger's features were extracted with
    relations: RelationClassifier | None = None

    def tag(self, batch: pa.RecordBatch, *, annotator: str = TAGGER, outside_bias: float = 0.0) -> Annotations:
        """One version of each document."""
        features = extract(batch, self.lexicon)
        found = self.tagger.predict(features, np.arange(len(batch)), outside_bias=outside_bias, annotator=annotator)
        return self.relations.predict(prepare(batch, features.tokens), found) if self.relations else found
