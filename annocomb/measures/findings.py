"""What agreement keeps of any number of documents."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from annocomb.corpus.counts import Counts, add_counts
from annocomb.measures.passages import MOST_PASSAGES, Passage, passage_order

MOST_DOCUMENTS = 20


class Findings(NamedTuple):
    """Its size depends on the annotators and types alone."""

    counts: Counts
    passages: list[Passage]
    documents: list[dict[str, Any]]  # those with the most disagreements first
    abandoned: list[tuple[str, str]]  # the first few, as document and annotator

    @classmethod
    def merged(cls, parts: Iterable["Findings"]) -> "Findings":
        kept = cls({}, [], [], [])

        def counts() -> Iterator[Counts]:
            for part in parts:
                kept.passages[:] = sorted(kept.passages + part.passages, key=passage_order)[:MOST_PASSAGES]
                kept.documents[:] = sorted(kept.documents + part.documents, key=_document_order)[:MOST_DOCUMENTS]
                kept.abandoned[:] = sorted(kept.abandoned + part.abandoned)[:MOST_DOCUMENTS]
                yield part.counts

        return kept._replace(counts=add_counts(counts()))


def _document_order(row: dict[str, Any]) -> tuple[float, str]:
    return document_rank(row["matched"], row["total"], row["versions"]), row["doc_id"]


def document_rank(matched: Any, total: Any, versions: Any) -> Any:
    """Lower for a document with more disagreements in an average pair of versions."""
    return (2 * matched - total) / (versions * (versions - 1))
