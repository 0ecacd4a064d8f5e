"""Rows with one key can still be several documents: a text may repeat, and splits may use the same ids."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from annocomb.corpus.schema import SPLITS
from annocomb.formats.reading.log import Log
from annocomb.formats.reading.rows import Row

ACROSS_SPLITS = "Documents whose id another split has too, renamed SPLIT/ID"
LEAKED = "Documents whose text another split has too"


class Copies(NamedTuple):
    """The rows of one document."""

    id: str
    split: str | None
    rows: list[Row]


def documents_among(rows: list[Row], author: Callable[[str, str | None], Hashable], log: Log) -> Iterator[Copies]:
    rows = sorted(rows, key=lambda row: (row.path, row.file, row.line, row.annotator or ""))
    if len(rows) == 1 or (rows[0].id and len({(row.id, row.split) for row in rows}) == 1):
        yield Copies(rows[0].id or str(rows[0].digest), rows[0].split, rows)
        return
    splits = {row.split for row in rows if row.split and row.digest} or {row.split for row in rows if row.split}
    # The most held-out split keeps the plain id, so that predictions made on it alone find their documents.
    named = sorted(splits, key=lambda split: (-SPLITS.index(split) if split in SPLITS else 1, split))
    ordered: list[str | None] = [*named] or [None]
    taken: set[str] = set()
    digests: set[str | None] = set()
    for split in ordered:
        own = [row for row in rows if (row.split if row.split in splits else ordered[0]) == split]
        for doc_id, copies in _occurrences(own, author):
            first = copies[0]
            log.note(LEAKED, first.file, first.line, first.digest in digests)
            log.note(ACROSS_SPLITS, first.file, first.line, doc_id in taken and first.id is not None)
            yield Copies(f"{split}/{doc_id}" if doc_id in taken else doc_id, split, copies)
            taken.add(doc_id)
        digests |= {row.digest for row in own if row.digest}


def _occurrences(rows: list[Row], author: Callable[[str, str | None], Hashable]) -> list[tuple[str, list[Row]]]:
    """Rows with an id go by that. Of the others, each annotator's n-th copy of a text belongs to its n-th document."""
    by_id: dict[str, list[Row]] = {}
    items: dict[Hashable, list[Row]] = {}
    for row in rows:
        if row.id is None:
            items.setdefault((row.path, row.row or row.line), []).append(row)
        else:
            by_id.setdefault(row.id, []).append(row)
    documents = sorted(by_id.items(), key=lambda document: (len(document[0]), document[0]))
    done: Counter[Hashable] = Counter()
    for item in items.values():
        authors = [author(row.place, row.annotator) if row.annotated else row.path for row in item]
        number = max(done[each] for each in authors)
        if number == len(documents):
            documents.append((f"{item[0].digest}-{number + 1}" if number else str(item[0].digest), []))
        documents[number][1].extend(item)
        for each in authors:
            done[each] = number + 1
    return documents
