"""Training on silver first and on gold last, so that the silver lends its words and the gold sets the rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.dataset import Dataset
from annocomb.corpus.hashing import DEFAULT_SEED
from annocomb.learn.features import Features, extract
from annocomb.learn.lexicon import Lexicon
from annocomb.learn.taggers import Tagger
from annocomb.learn.word_classes import learn_word_classes
from annocomb.silver.leakage import sentence_keys, without_sentences
from annocomb.silver.repair import repaired
from annocomb.silver.sampling import training_part, training_sample
from annocomb.silver.text import Text
from annocomb.silver.type_names import matching_types, renamed

# How much of the earlier tagger's weights each training starts from.
_TEACHER_KEEPS, _STUDENT_KEEPS, _LAST_KEEPS = 0.4, 0.3, 0.5


@dataclass(frozen=True)
class Groundwork:
    """All that is learnt from the silver before any gold is seen."""

    lexicon: Lexicon
    features: Features
    tagger: Tagger

    @classmethod
    def of(cls, silver: Dataset, gold_types: Sequence[str], lexicon: Lexicon, seed: int) -> "Groundwork":
        lexicon = replace(lexicon, classes=lexicon.classes or learn_word_classes(silver, seed))
        sample = training_sample(repaired(silver, seed=seed), seed)
        labels = renamed(sample, matching_types(Annotations.of(sample).entities.type.names, gold_types))
        features = extract(sample, lexicon)
        return cls(lexicon, features, Tagger(seed=seed).fit(features, labels))

    def taught(self, gold: Features, labels: Annotations) -> Tagger:
        """`gold` has the features of `lexicon`.

        The silver's labels are good for a first tagger only. Once that has learnt from the gold it labels the
        silver's text better than they did, and a student of those labels is the better start.
        """
        seed, documents = self.tagger.seed, np.arange(self.features.tokens.documents)
        teacher = Tagger(seed=seed).fit(gold, labels, start=self.tagger, shrink=_TEACHER_KEEPS)
        relabelled = teacher.predict(self.features, documents)
        student = Tagger(seed=seed).fit(self.features, relabelled, start=self.tagger, shrink=_STUDENT_KEEPS)
        return Tagger(seed=seed).fit(gold, labels, start=student, shrink=_LAST_KEEPS)


def transfer(
    gold: pa.RecordBatch,
    labels: Annotations,
    silver: Dataset,
    *,
    lexicon: Lexicon | None = None,
    held_out: pa.RecordBatch | None = None,
    seed: int = DEFAULT_SEED,
) -> tuple[Tagger, Lexicon]:
    """A tagger for the gold's types, and the lexicon that it needs. Sentences of `held_out` are not learnt from."""
    silver = training_part(silver)
    if held_out is not None and len(held_out):
        silver = silver.map(partial(without_sentences, keys=sentence_keys(Text(held_out))))
    groundwork = Groundwork.of(silver.cached(), labels.entities.type.names, lexicon or Lexicon(), seed)
    return groundwork.taught(extract(gold, groundwork.lexicon), labels), groundwork.lexicon
