"""The stretches of text on which annotators disagree most."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.arrays import Ints, first_of_each, group_ids
from annocomb.measures.pairs import ENTITY_KINDS, Comparisons

MOST_PASSAGES = 50
_WIDTH, _MARGIN = 240, 50
_MOST_OF_A_DOCUMENT = 3
_MOST_VERSIONS = 8

Passage = dict[str, Any]


def passage_order(passage: Passage) -> tuple[Any, ...]:
    return -passage["disagreements"], passage["doc_id"], passage["offset"]


def worst_passages(batch: pa.RecordBatch, comparisons: Comparisons, agreeing_kinds: int) -> list[Passage]:
    """Ranked by the disagreements of an average pair of annotators. The first kinds count as agreement."""
    entities = comparisons.annotations.entities
    disputes = comparisons.entities.of_annotation[:, agreeing_kinds:]
    count = disputes.sum(1)
    disputed = np.flatnonzero(count)
    window = group_ids(entities.doc[disputed], entities.start[disputed] // _WIDTH)
    first = disputed[first_of_each(window)]
    doc, start = entities.doc[first], entities.start[first] // _WIDTH * _WIDTH
    weight = np.bincount(window, count[disputed]) / np.bincount(comparisons.doc, minlength=len(batch))[doc]

    order = np.lexsort((-weight, doc))
    order = order[np.arange(len(order)) - np.searchsorted(doc, doc) < _MOST_OF_A_DOCUMENT]
    rank = pc.rank(batch["doc_id"]).to_numpy()
    chosen = order[np.lexsort((start[order], rank[doc[order]], -weight[order]))][:MOST_PASSAGES]
    return [
        {"disagreements": float(weight[row])}
        | _passage(batch, comparisons, disputes, agreeing_kinds, int(doc[row]), int(start[row]))
        for row in chosen
    ]


def _passage(
    batch: pa.RecordBatch, comparisons: Comparisons, disputes: Ints, agreeing_kinds: int, doc: int, start: int
) -> Passage:
    versions, entities = comparisons.annotations.versions, comparisons.annotations.entities
    text = batch["text"][doc].as_py()
    low, high = _between_words(text, start - _MARGIN, start + _WIDTH + _MARGIN)
    rows = np.arange(*np.searchsorted(entities.doc, [doc, doc + 1]))
    rows = rows[(entities.start[rows] < high) & (entities.end[rows] > low)]
    rows = rows[np.argsort(entities.key[rows], kind="stable")]
    agreed = ~disputes[rows].any(1)

    marked: dict[int, list[Passage]] = {
        version: [] for version in range(*np.searchsorted(versions.doc, [doc, doc + 1]))
    }
    columns = (entities.version[rows], entities.start[rows], entities.end[rows], entities.type.codes[rows], agreed)
    for version, begin, end, kind, same in zip(*(column.tolist() for column in columns), strict=True):
        span = {"start": max(begin, low) - low, "end": min(end, high) - low}
        marked[version].append(span | {"type": entities.type.names[kind], "agreed": same})
    named = sorted((versions.annotator.names[versions.annotator.codes[row]], own) for row, own in marked.items())
    return {
        "doc_id": batch["doc_id"][doc].as_py(),
        "offset": low,
        "text": text[low:high],
        "kinds": [ENTITY_KINDS[agreeing_kinds + kind] for kind in np.flatnonzero(disputes[rows].any(0))],
        "types": sorted({entities.type.names[kind] for kind in entities.type.codes[rows[~agreed]]}),
        "versions": [{"annotator": name, "entities": own} for name, own in _most_telling(named)],
    }


def _between_words(text: str, low: int, high: int) -> tuple[int, int]:
    """The bounds, moved inwards to a space if one is near."""
    low = 0 if low <= 0 else max(low, text.find(" ", low, low + _MARGIN // 2) + 1)
    space = text.rfind(" ", high - _MARGIN // 2, high)
    return low, len(text) if high >= len(text) else space if space >= 0 else high


def _most_telling(versions: list[tuple[str, list[Passage]]]) -> list[tuple[str, list[Passage]]]:
    """Of very many versions, those that differ from all before them."""
    if len(versions) <= _MOST_VERSIONS:
        return versions
    different: dict[str, tuple[str, list[Passage]]] = {}
    for version in versions:
        different.setdefault(repr(version[1]), version)
    return list(different.values())[:_MOST_VERSIONS]
