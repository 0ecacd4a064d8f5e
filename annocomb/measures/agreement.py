"""Agreement within one batch of documents, as counts that add up."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.annotations import Annotations, Entities, Relations
from annocomb.corpus.arrays import Ints
from annocomb.corpus.counts import tally
from annocomb.corpus.errors import InputError
from annocomb.measures.chance import chance_counts
from annocomb.measures.findings import MOST_DOCUMENTS, Findings, document_rank
from annocomb.measures.matching import EXACT, OVERLAP, TOKEN, beyond_reach, match_exactly
from annocomb.measures.pairs import BOUNDARY, ENTITY_KINDS, RELATION_KINDS, SAME, UNSHARED_ENTITY, Comparisons, Fates
from annocomb.measures.passages import worst_passages
from annocomb.measures.resampling import ratio
from annocomb.measures.spans import runs
from annocomb.measures.subgroups import coarse_buckets
from annocomb.measures.suspects import abandoned, identical
from annocomb.measures.tokens import TokenMarks
from annocomb.text.tokens import Tokens, tokenize

RELATIONS, COMBINED = "relations", "combined"
MOST_VERSIONS = 2_000
_PAIRS_AT_ONCE = 250_000

_PREFIXES = ("", "relations_", "combined_")
BY_DOCUMENT = pa.schema(
    [("doc_id", pa.string()), ("versions", pa.int64())]
    + [
        (prefix + name, pa.float64() if name == "f1" else pa.int64())
        for prefix in _PREFIXES
        for name in ("matched", "total", "f1")
    ]
)


class _Measure(NamedTuple):
    """Which kinds of fate are a match, and which count at all."""

    annotations: Entities | Relations
    fates: Fates
    agreeing: int  # the first so many kinds
    counted: int | None = None

    def of(self, fates: Ints) -> dict[str, Ints]:
        """`agreed` counts both sides of a match."""
        return {"agreed": fates[:, : self.agreeing].sum(1), "total": fates[:, : self.counted].sum(1)}


def findings_of(batch: pa.RecordBatch, match: str, *, kappa: bool = False) -> Findings:
    return Findings.merged(part.findings(kappa=kappa) for part in _parts(batch, match))


def by_document(batch: pa.RecordBatch, match: str) -> pa.RecordBatch:
    """A row for each document with more than one version."""
    return pa.concat_batches([part.by_document() for part in _parts(batch, match)])


def _parts(batch: pa.RecordBatch, match: str) -> Iterator["_Agreement"]:
    versions = batch["versions"].value_lengths().fill_null(0).to_numpy().astype(np.int64)
    if versions.max(initial=0) > MOST_VERSIONS:
        raise InputError(
            f"Document '{batch['doc_id'][versions.argmax()]}' has {versions.max():,} versions, and agreement compares "
            f"up to {MOST_VERSIONS:,}. Pick some with --annotators."
        )
    return (_Agreement(batch[rows], match) for rows in runs(versions * (versions - 1) // 2, _PAIRS_AT_ONCE))


class _Agreement:
    def __init__(self, batch: pa.RecordBatch, match: str) -> None:
        everything = Annotations.of(batch)
        versions, working = everything.versions, everything.versions.working
        shared = np.bincount(versions.doc[working], minlength=len(batch)) > 1
        self._overview = {
            "documents": len(batch),
            "shared": shared.sum(),
            "references": (versions.finished & ~working).sum(),
            "unfinished": (~versions.finished).sum(),
        }
        self._names = tally({"annotator": versions.annotator[working]}, versions=1)
        if not shared.all():
            batch = batch.filter(shared)
            everything = Annotations.of(batch)
        self._batch, self._annotations, self._match = batch, everything.working(), match
        self._comparisons = Comparisons(self._annotations, overlap=match != EXACT)

    def findings(self, *, kappa: bool) -> Findings:
        """Tokens take most of the time, so they are made only for `kappa` or for matching them."""
        batch, annotations, comparisons = self._batch, self._annotations, self._comparisons
        versions, bucket = annotations.versions, coarse_buckets(batch["doc_id"])
        given_up = abandoned(annotations)
        measures = [EXACT, OVERLAP, RELATIONS, COMBINED, *([TOKEN] if kappa or self._match == TOKEN else [])]
        counts = {
            "overview": pa.table({name: [int(count)] for name, count in self._overview.items()}),
            "names": self._names,
            "types": pa.concat_tables(self._by_type(name, bucket) for name in measures),
            "pairs": self._by_pair(),
            "annotators": self._by_annotator(bucket),
            "abandoned": tally({"annotator": versions.annotator[given_up]}, count=1),
            "entity_kinds": _by_kind(comparisons.entities, ENTITY_KINDS),
            "relation_kinds": _by_kind(comparisons.relations, RELATION_KINDS),
        }
        if kappa:
            counts |= chance_counts(annotations, comparisons.pairs, self._tokens, self._marks)
        names = batch["doc_id"].take(versions.doc[given_up]), versions.annotator[given_up].strings()
        return Findings(
            counts | comparisons.counts,
            worst_passages(batch, comparisons, SAME + 1 if self._match == EXACT else BOUNDARY + 1),
            self._worst_documents(),
            list(zip(*(column.to_pylist() for column in names), strict=True)),
        )

    def by_document(self) -> pa.RecordBatch:
        documents = len(self._batch)
        columns = [self._batch["doc_id"], np.bincount(self._annotations.versions.doc, minlength=documents)]
        for measure in map(self._measure, (self._match, RELATIONS, COMBINED)):
            agreed, total = (
                np.bincount(self._comparisons.doc, count, documents).astype(np.int64)
                for count in measure.of(measure.fates.of_pair).values()
            )
            columns += [agreed // 2, total, pa.array(ratio(agreed, total), mask=total == 0)]
        return pa.record_batch(columns, schema=BY_DOCUMENT)

    def _worst_documents(self) -> list[dict[str, Any]]:
        rows = self.by_document()
        key = document_rank(*(rows[name].to_numpy() for name in ("matched", "total", "versions")))
        order = np.lexsort((pc.rank(rows["doc_id"]).to_numpy(), key))[:MOST_DOCUMENTS]
        return rows.take(order[key[order] < 0]).to_pylist()

    def _measure(self, name: str) -> _Measure:
        annotations, comparisons = self._annotations, self._comparisons
        if name == TOKEN:
            return self._token_measure
        if name in (EXACT, OVERLAP):
            return _Measure(annotations.entities, comparisons.entities, (SAME if name == EXACT else BOUNDARY) + 1)
        counted = UNSHARED_ENTITY if name == RELATIONS else None
        return _Measure(annotations.relations, comparisons.relations, SAME + 1, counted)

    @cached_property
    def _tokens(self) -> Tokens:
        return tokenize(self._batch)

    @cached_property
    def _marks(self) -> TokenMarks:
        return TokenMarks.of(self._annotations, self._tokens)

    @cached_property
    def _token_measure(self) -> _Measure:
        marked, pairs = self._marks.as_entities(self._annotations, self._tokens), self._comparisons.pairs
        fates = Fates(len(marked.entities), len(pairs), 2)
        for group in pairs.groups(marked.entities.version):
            sides = match_exactly(marked.entities, pairs.first[group], pairs.second[group]).sides
            for side, other in (sides, sides[::-1]):
                fates.add(group, side, (~side.matched).astype(np.int64), ~beyond_reach(marked, side, other))
        return _Measure(marked.entities, fates, SAME + 1)

    def _by_type(self, name: str, bucket: Ints) -> pa.Table:
        measure = self._measure(name)
        keys: dict[str, Any] = {"type": measure.annotations.type, "bucket": bucket[measure.annotations.doc]}
        table = tally(keys, **measure.of(measure.fates.of_annotation))
        return table.add_column(0, "measure", pa.repeat(name, len(table)))

    def _by_pair(self) -> pa.Table:
        comparisons, annotator = self._comparisons, self._annotations.versions.annotator
        chosen, relations = self._measure(self._match), self._measure(RELATIONS)
        equal, spans = identical(comparisons), comparisons.entities.of_pair
        return tally(
            {"first": annotator[comparisons.pairs.first], "second": annotator[comparisons.pairs.second]},
            documents=1,
            **chosen.of(chosen.fates.of_pair),
            **{f"relations_{name}": count for name, count in relations.of(relations.fates.of_pair).items()},
            identical=equal,
            in_identical=equal * spans[:, SAME],
            exact=spans[:, SAME],
            spans=spans.sum(1),
        )

    def _by_annotator(self, bucket: Ints) -> pa.Table:
        """Each annotator's pairs, and how many of the annotations in them are the annotator's own."""
        versions, pairs, measure = self._annotations.versions, self._comparisons.pairs, self._measure(self._match)
        members = np.append(pairs.first, pairs.second)
        counts = {
            name: np.bincount(members, np.tile(count, 2), len(versions))
            for name, count in measure.of(measure.fates.of_pair).items()
        }
        own = np.bincount(measure.annotations.version, measure.fates.of_annotation.sum(1), len(versions))
        return tally({"annotator": versions.annotator, "bucket": bucket[versions.doc]}, documents=1, own=own, **counts)


def _by_kind(fates: Fates, kinds: tuple[str, ...]) -> pa.Table:
    return pa.table(dict(zip(kinds, fates.of_pair.sum(0)[:, None], strict=True)))
