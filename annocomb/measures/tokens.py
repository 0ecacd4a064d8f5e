"""Entities as the tokens that they touch."""

from typing import NamedTuple

import numpy as np

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Ints, Names, first_of_each, group_ids, ranges
from annocomb.measures.spans import pieces
from annocomb.text.tokens import Tokens


class TokenMarks(NamedTuple):
    """A row for each version, token and type, in that order."""

    version: Ints
    token: Ints
    type: Names

    @classmethod
    def of(cls, annotations: Annotations, tokens: Tokens) -> "TokenMarks":
        entities = annotations.entities
        entity, start, end = pieces(entities, np.arange(len(entities)))
        first, stop = tokens.overlapping(entities.doc[entity], start, end)
        entity, token = np.repeat(entity, stop - first), ranges(first, stop - first)
        version, types = entities.version[entity], entities.type[entity]
        once = first_of_each(group_ids(version, token, types.codes))
        return cls(version[once], token[once], types[once])

    def as_entities(self, annotations: Annotations, tokens: Tokens) -> Annotations:
        """The versions that these marks came from, with an entity for each mark."""
        start, end = tokens.start[self.token], tokens.end[self.token]
        return annotations.with_entities(self.version, start=start, end=end, type=self.type)
