"""The combination methods by name, for documents that are in memory together."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from annocomb.combine import choosing, voting
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.errors import require_choice
from annocomb.corpus.hashing import DEFAULT_SEED

PAPER_METHODS = ("all", "union", "intersection", "one-random", "consistent")
METHODS = (*PAPER_METHODS, "vote")


def combine_training(
    method: str,
    batch: pa.RecordBatch,
    annotations: Annotations,
    *,
    seed: int = DEFAULT_SEED,
    prefer: Sequence[str] = (),
    models: object = None,
) -> Annotations:
    """Combine these versions of the documents in `batch`, learning from nothing else.

    Every version given takes part, and a document without any stays without.
    """
    rules: dict[str, Callable[[Annotations], Annotations]] = {
        "all": lambda several: several,
        "union": voting.union,
        "intersection": voting.intersection,
        "vote": lambda several: voting.vote(several, voting.Quorum()),
        "one-random": lambda several: choosing.one_random(batch["doc_id"], several, seed),
        "consistent": lambda several: choosing.consistent(several, prefer),
    }
    return where_several(annotations, rules[require_choice(method, METHODS, "method")])


def where_several(annotations: Annotations, rule: Callable[[Annotations], Annotations]) -> Annotations:
    """Apply a rule to the documents with several versions, and leave the others as they are."""
    doc = annotations.versions.doc
    alone = np.bincount(doc)[doc] == 1
    if not alone.any():
        return rule(annotations)
    return Annotations.concat([annotations.select(versions=alone), rule(annotations.select(versions=~alone))])
