"""A first look at who marks what."""

from dataclasses import dataclass

import numpy as np

from annocomb.combine.ballots import Grid
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import first_of_each, group_ids
from annocomb.corpus.counts import Counts, tally

# An annotator who never uses a type, though others marked it this often in the same documents, does not cover it.
_CHANCES_TO_ABSTAIN = 30


@dataclass(frozen=True)
class Census:
    abstentions: dict[str, frozenset[str]]  # types, by annotator
    compared: bool  # whether any entity lies in a document with several versions

    @classmethod
    def of(cls, counts: Counts) -> "Census":
        rows = counts["usage"].to_pylist()
        unused: dict[str, frozenset[str]] = {}
        for row in rows:
            if not row["own"] and row["others"] >= _CHANCES_TO_ABSTAIN:
                unused[row["annotator"]] = unused.get(row["annotator"], frozenset()) | {row["type"]}
        # One who marks nothing at all is careless, not specialised.
        active = {row["annotator"] for row in rows if row["own"]}
        return cls({name: unused[name] for name in unused if name in active}, any(row["others"] for row in rows))


def usage(annotations: Annotations) -> Counts:
    """By annotator and type: their own marks, and the most by any one other, added over their documents."""
    entities, versions = annotations.entities, annotations.versions
    kind = group_ids(entities.doc, entities.type.codes)
    first = first_of_each(kind)
    grid = Grid.of(entities.doc[first], versions)
    own = np.bincount(grid.cell(kind, entities.version), minlength=len(grid.item))
    most = np.zeros(len(first), np.int64)
    np.maximum.at(most, grid.item, own)
    several = np.bincount(grid.item)[grid.item] > 1
    keys = {"annotator": versions.annotator[grid.version], "type": entities.type[first[grid.item]]}
    return {"usage": tally(keys, own=own, others=most[grid.item] * several)}
