"""Documents cut down to some of their sentences, with every offset moved along."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.annotations import Annotations, Versions
from annocomb.corpus.arrays import Ints, Mask, flatten, nest, offsets_of, struct_of, with_fields
from annocomb.corpus.schema import SPAN, replace_columns
from annocomb.silver.text import Text

SOURCE_SPANS = "source_spans"  # the key in `meta`: the ranges of the source's text that make up this one


def excerpt(text: Text, kept: Mask) -> pa.RecordBatch:
    """Every document of the batch with the kept sentences only, and the annotations that lie within them."""
    batch = text.batch
    doc, start, end = text.tokens.sentence_spans()
    cuts = _Cuts(text, kept)
    sentences = struct_of(SPAN, int(kept.sum()), start=start[kept], end=end[kept])
    every_doc = np.arange(len(batch))
    return replace_columns(
        _moved_annotations(Annotations.of(batch), cuts).into(batch),
        text=cuts.joined(text.strings(cuts.doc, cuts.start, cuts.end), ""),
        meta=_with_sources(batch["meta"], cuts),
        sentences=cuts.moved_lists(nest(doc[kept], sentences, len(batch)), every_doc),
        tokens=cuts.moved_lists(batch["tokens"], every_doc),
    )


class _Cuts:
    """The stretches that stay. A sentence takes along the white space after it, which then parts it from the next."""

    def __init__(self, text: Text, kept: Mask) -> None:
        doc, start, _ = text.tokens.sentence_spans()
        first, last = np.diff(doc, prepend=-1) > 0, np.diff(doc, append=len(text.batch)) > 0
        start, end = np.where(first, 0, start), np.where(last, np.diff(text.bounds)[doc], np.roll(start, -1))
        opens, closes = kept & (first | ~np.roll(kept, 1)), kept & (last | ~np.roll(kept, -1))
        self.doc, self.start, self.end = doc[opens], start[opens], end[closes]
        self._bounds = text.bounds
        self._kept_before = offsets_of(self.end - self.start)

    def moved(self, doc: Ints, offset: Ints) -> Ints:
        """Offsets in the new text. One in a stretch that goes lands where that stretch was."""
        return self._kept_up_to(self._bounds[doc] + offset) - self._kept_up_to(self._bounds[doc])

    def _kept_up_to(self, position: Ints) -> Ints:
        ends = self._bounds[self.doc] + self.end
        begun = np.searchsorted(self._bounds[self.doc] + self.start, position, "right")
        return self._kept_before[begun] - np.maximum(np.append(0, ends)[begun] - position, 0)

    def moved_lists(self, lists: pa.ListArray, doc_of_list: Ints) -> pa.ListArray:
        """Lists of any records with a start and an end, clipped to the text that stays."""
        owner, rows = flatten(lists)
        start, end = (self.moved(doc_of_list[owner], rows.field(name).to_numpy()) for name in ("start", "end"))
        left = start < end
        return nest(owner[left], with_fields(rows, start=start, end=end).filter(left), len(lists), null_if_empty=True)

    def joined(self, strings: list[str], separator: str) -> pa.Array:
        return pc.binary_join(nest(self.doc, pa.array(strings, pa.string()), len(self._bounds) - 1), separator)


def _moved_annotations(annotations: Annotations, cuts: _Cuts) -> Annotations:
    versions, entities = annotations.versions, annotations.entities
    start, end = cuts.moved(entities.doc, entities.start), cuts.moved(entities.doc, entities.end)
    fragments = cuts.moved_lists(entities.rows.field("fragments"), entities.doc)
    ranges = {name: cuts.moved_lists(versions.rows.field(name), versions.doc) for name in ("unknown", "alternatives")}
    moved = replace(
        annotations,
        versions=Versions(versions.doc, with_fields(versions.rows, **ranges)),
        entities=replace(entities, rows=with_fields(entities.rows, start=start, end=end, fragments=fragments)),
    )
    return moved.select(entities=end - start == entities.end - entities.start)


def _with_sources(meta: pa.MapArray, cuts: _Cuts) -> pa.MapArray:
    spans = [f"{start}-{end}" for start, end in zip(cuts.start.tolist(), cuts.end.tolist(), strict=True)]
    pairs = zip(meta.to_pylist(), cuts.joined(spans, " ").to_pylist(), strict=True)
    return pa.array([{**dict(entries or ()), SOURCE_SPANS: sources} for entries, sources in pairs], meta.type)
