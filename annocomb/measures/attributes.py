"""Whether matched annotations carry the same attributes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from annocomb.corpus.arrays import Ints, Names, first_of_each, flatten, group_ids
from annocomb.corpus.counts import tally
from annocomb.corpus.hashing import mix
from annocomb.corpus.schema import list_of
from annocomb.measures.matching import Matching
from annocomb.measures.spans import find, members

CONCEPTS = "(concept ids)"
_ENTRIES = list_of(pa.struct([("key", pa.string()), ("value", pa.string())]))


@dataclass(frozen=True)
class Attributes:
    """One row for each attribute of each annotation. An entity's set of concept ids counts as one more."""

    owner: Ints  # ascends
    name: Names
    value: Ints  # equal for equal values

    @classmethod
    def of(cls, annotations: pa.StructArray) -> "Attributes":
        owner, entries = flatten(annotations.field("attributes").cast(_ENTRIES))
        names, values = entries.field("key"), entries.field("value")
        if "concepts" in annotations.type.names:
            entity, concepts = flatten(annotations.field("concepts"))
            owner, values = np.append(owner, entity), pa.concat_arrays([values, concepts])
            names = pa.concat_arrays([names, pa.repeat(CONCEPTS, len(entity))])
        name, value = Names.of(names), Names.of(values.fill_null("")).codes
        once = first_of_each(group_ids(owner, name.codes, value))
        starts = first_of_each(group_ids(owner[once], name.codes[once]))
        sets = np.add.reduceat(mix(value[once].astype(np.uint64), 1), starts)
        return cls(owner[once[starts]], name[once[starts]], group_ids(sets))

    def compared(self, matching: Matching) -> pa.Table:
        """By attribute, over matches in which either side has it: how often both do, and with one value."""
        matched = np.flatnonzero(matching.first.matched) if len(self.owner) else self.owner
        (our_match, ours), (their_match, theirs) = (members(self.owner, rows) for rows in matching.rows(matched))
        partner = find((our_match, self.name.codes[ours]), (their_match, self.name.codes[theirs]))
        both = partner >= 0
        agreed = both.copy()
        agreed[both] = self.value[ours[both]] == self.value[theirs[partner[both]]]
        alone = np.delete(theirs, partner[both])
        never = np.zeros(len(alone), bool)
        keys = {"attribute": self.name[np.append(ours, alone)]}
        return tally(keys, either=1, both=np.append(both, never), agreed=np.append(agreed, never))
