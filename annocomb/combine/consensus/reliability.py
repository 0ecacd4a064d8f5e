"""How each annotator responds to a true annotation, and to a decoy: something that only looks like one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from annocomb.combine.consensus.evidence import ATTENTION_LEVELS
from annocomb.combine.consensus.rivals import NOTHING, SAME
from annocomb.combine.groups import dense, fractions, names_in, shrunk
from annocomb.corpus.arrays import Floats, Ints

# What is assumed of an annotator before any data. All annotators together are shrunk towards it,
# and each one towards all, with the weight of this many cases.
_SHRINKAGE = 5.0
_NOTICES_TRUE, _NOTICES_DECOY = 0.6, 0.2
_EXTENTS = np.array([0.9, 0.05, 0.05])
_KEEPS_TYPE, _KEEPS_TYPE_WITH_OTHER_EXTENT = 0.9, 0.7
_DECOYS_PER_TRUE = 0.5


class Likelihoods(NamedTuple):
    """Logarithms, by situation."""

    form: Floats  # of the mark's extent and type, given that there is one
    mark_if_true: Floats
    mark_if_decoy: Floats
    silence_if_true: Floats
    silence_if_decoy: Floats


@dataclass(frozen=True)
class Reliability:
    annotators: tuple[str, ...]
    types: tuple[str, ...]
    type_share: Floats  # by type
    decoys_per_true: Floats  # by type
    notices_true: Floats  # by annotator and type
    notices_decoy: Floats
    attention: Floats  # by annotator and level: a factor on the odds of noticing
    extents: Floats  # by annotator, type and extent
    confusion: Floats  # by annotator, true type and marked type
    confusion_with_other_extent: Floats  # by extent, true type and marked type

    @classmethod
    def of(cls, cells: pa.Table, totals: pa.Table) -> "Reliability":
        """From expected counts by situation and by type. With all counts at zero, these are the assumptions."""
        annotators, types = names_in(cells, "annotator").names, names_in(totals, "type").names
        who, kind, said, extent, level = _indices(cells, annotators, types)
        true, unseen, decoy = (fractions(cells, name) for name in ("true", "unseen", "decoy"))
        people, kinds = len(annotators), len(types)

        chances, noticed = true + unseen, true * (extent != NOTHING)
        opportunities = dense((people, kinds), (who, kind), chances)
        notices_true = _rates(dense((people, kinds), (who, kind), noticed), opportunities, _NOTICES_TRUE)
        decoys_per_true = (fractions(totals, "decoys") + _SHRINKAGE * _DECOYS_PER_TRUE) / (
            fractions(totals, "compared") + _SHRINKAGE
        )
        fooled = dense((people, kinds), (who, kind), decoy * (extent != NOTHING))
        notices_decoy = np.minimum(_rates(fooled, opportunities * decoys_per_true, _NOTICES_DECOY), 0.9)

        def odds_by_level(hits: Floats) -> Floats:
            yes, no = (dense((people, ATTENTION_LEVELS), (who, level), part) for part in (hits, chances - hits))
            return (yes + _SHRINKAGE) / (no + _SHRINKAGE)

        extents = dense((people, kinds, NOTHING + 1), (who, kind, extent), true)[..., :NOTHING]
        confusion = dense((people, kinds, kinds), (who, kind, said), true * (extent == SAME))
        by_extent = dense((NOTHING + 1, kinds, kinds), (extent, kind, said), true)
        frequency = fractions(totals, "true") + 1
        return cls(
            annotators,
            types,
            frequency / frequency.sum(),
            decoys_per_true,
            notices_true,
            notices_decoy,
            odds_by_level(noticed) / odds_by_level(chances * notices_true[who, kind]),
            _pooled_then_own(extents, _EXTENTS),
            _pooled_then_own(confusion, _mostly_right(kinds, _KEEPS_TYPE)),
            shrunk(by_extent, _mostly_right(kinds, _KEEPS_TYPE_WITH_OTHER_EXTENT), _SHRINKAGE),
        )

    def likelihoods(self, situations: pa.Table) -> Likelihoods:
        who, kind, said, extent, level = _indices(situations, self.annotators, self.types)
        true, decoy = self.notices_true[who, kind], self.notices_decoy[who, kind]
        typed = np.where(
            extent == SAME, self.confusion[who, kind, said], self.confusion_with_other_extent[extent, kind, said]
        )
        form = typed * self.extents[who, kind, np.minimum(extent, NOTHING - 1)]
        # Inattention lowers both kinds of mark alike, so it changes the weight of silence alone.
        silence = 1 / (1 + self.attention[who, level] * true / (1 - true))
        return Likelihoods(*np.log([form, true, decoy, silence, 1 - decoy]))


def _indices(situations: pa.Table, annotators: tuple[str, ...], types: tuple[str, ...]) -> tuple[Ints, ...]:
    return (
        names_in(situations, "annotator").codes_in(annotators),
        *(names_in(situations, name).codes_in(types) for name in ("type", "said")),
        *(situations[name].to_numpy() for name in ("extent", "attention")),
    )


def _pooled_then_own(counts: Floats, assumed: Floats) -> Floats:
    return shrunk(counts, shrunk(counts.sum(axis=0), assumed, _SHRINKAGE), _SHRINKAGE)


def _rates(hits: Floats, chances: Floats, assumed: float) -> Floats:
    return _pooled_then_own(np.stack([hits, chances - hits], axis=-1), np.array([assumed, 1 - assumed]))[..., 0]


def _mostly_right(kinds: int, share: float) -> Floats:
    return share * np.eye(kinds) + (1 - share) / max(kinds, 1)
