"""Combining by choosing one of a document's versions."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from annocomb.corpus.annotations import Annotations, Versions
from annocomb.corpus.arrays import Floats, Ints, first_of_each, group_ids
from annocomb.corpus.hashing import Hashes, hash_strings, mix


def one_random(doc_ids: pa.Array, annotations: Annotations, seed: int) -> Annotations:
    return _first_by(annotations, _lots(doc_ids, annotations.versions, seed))


def consistent(annotations: Annotations, prefer: Sequence[str]) -> Annotations:
    """The version of the most preferred annotator. Those not named follow in alphabetical order."""
    annotator = annotations.versions.annotator
    named = list(dict.fromkeys(prefer))
    place = annotator.codes_in(named)
    return _first_by(annotations, np.where(place >= 0, place, len(named) + annotator.codes))


def best_scoring(doc_ids: pa.Array, annotations: Annotations, score: Floats, seed: int) -> Annotations:
    """The version with the highest score; ties are drawn by lot."""
    return _first_by(annotations, -score, _lots(doc_ids, annotations.versions, seed))


def _lots(doc_ids: pa.Array, versions: Versions, seed: int) -> Hashes:
    annotator = hash_strings(versions.annotator.names, "annotator")[versions.annotator.codes]
    return mix(hash_strings(doc_ids, seed, "version")[versions.doc], annotator)


def _first_by(annotations: Annotations, *ranks: Ints | Floats) -> Annotations:
    doc = annotations.versions.doc
    order = np.lexsort((*reversed(ranks), doc))
    chosen = np.zeros(len(doc), bool)
    chosen[order[first_of_each(group_ids(doc))]] = True
    return annotations.select(versions=chosen)
