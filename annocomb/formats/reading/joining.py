"""From rows that share a key to documents with all their versions."""

import pickle
import posixpath
from collections import Counter
from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.arrays import Ints, flatten, nest, struct_of, to_mask, with_fields
from annocomb.corpus.document import Document, Version, from_batch
from annocomb.corpus.schema import ANNOTATOR, CORPUS, DOCUMENT, FINISHED, FORMAT_VERSION, REFERENCE, VERSION
from annocomb.corpus.validation import validated
from annocomb.formats.reading.annotators import Author, Naming, groups_of
from annocomb.formats.reading.checking import checked, keep_overruns_as_errors
from annocomb.formats.reading.log import Log, place
from annocomb.formats.reading.offsets import alignment, converted_version, without_spaces
from annocomb.formats.reading.repeats import Copies, documents_among
from annocomb.formats.reading.rows import DOCUMENT_PARTS, LENT, Row, collector_paused
from annocomb.formats.reading.source import Guard
from annocomb.formats.reading.values import shortened

JOINED = CORPUS.append(pa.field("log", pa.binary()))

ALIGNED = "Versions aligned onto a copy of their text that differs in white space"
SUPERSEDED = "Earlier attempts that the same annotator's later one replaces"
REPEATED = "Versions given twice, counted once"
TAGS_DIFFER = "Documents whose copies differ in parts of speech or other token tags, of which one copy's are kept"
NOT_LENT = "Documents without a text that the gold corpus does not have, left out"
DUPLICATES = "Entities and relations given twice in a version, counted once"


@collector_paused()
def join(batch: pa.RecordBatch, naming: Naming, skip_bad: bool, texts_are_lent: bool) -> pa.RecordBatch:
    """The documents of rows grouped by their key, and the log in a last row."""
    joiner = _Joiner(batch, naming, Log(skip_bad), texts_are_lent)
    counter = cache(naming.counter)
    for group in groups_of(batch):
        for copies in documents_among(group, counter, joiner.log):
            joiner.add(copies)
    documents = joiner.documents()
    logged = struct_of(pa.struct(JOINED), 1, log=[pickle.dumps(joiner.log)])
    rows = documents.append_column("log", pa.nulls(len(documents), pa.binary()))
    return pa.concat_batches([rows, pa.RecordBatch.from_struct_array(logged)])


class _Joiner:
    """Decides row by row, but moves the annotations in Arrow. Only those that must change become Python objects."""

    def __init__(self, batch: pa.RecordBatch, naming: Naming, log: Log, texts_are_lent: bool) -> None:
        self.batch, self.naming, self.log, self.texts_are_lent = batch, naming, log, texts_are_lent
        self.author = cache(naming.author)
        self.texts, self.pending = batch["text"].to_pylist(), batch["pending"].to_pylist()
        owner, tokens = flatten(batch["tokens"])
        self.tagged = set(np.unique(owner[to_mask(tokens.field("pos").is_valid())]).tolist())
        self.copies: list[list[int]] = []  # for each document, the rows that have its very text
        self.ids: list[str] = []
        self.splits: list[str | None] = []
        self.versions: list[tuple[int, int, Author]] = []  # the document, a row or a place in `made`, and who
        self.made: list[Version] = []

    def add(self, copies: Copies) -> None:
        rows = copies.rows
        if all(row.format == LENT for row in rows) and rows[0].place not in self.naming.covers:
            return
        base = self._base(rows)
        if base is None and self.texts_are_lent:
            self.log.note(NOT_LENT, rows[0].file, rows[0].line)
            return
        if base is None:
            cause = f"no file has the text of document '{copies.id}'. Import this file together with the one that does"
            self.log.reject(rows[0].file, rows[0].line, cause)
            return
        by_author: dict[Author, list[Row]] = {}
        for row in rows:
            if self._fits(row, base, copies.id) and row.annotated:
                by_author.setdefault(self.author(row.place, row.annotator), []).append(row)
        document, text = len(self.ids), self.texts[base.number]
        for covering in self.naming.covers.get(base.place, ()):
            by_author.setdefault(self.author(*covering), [])
        for author, own in sorted(by_author.items()):
            if (version := self._version(own, text, author, copies.id)) is not None:
                self.versions.append((document, version, author))
        self.ids.append(copies.id)
        self.splits.append(copies.split)
        self.copies.append([row.number for row in rows if self.texts[row.number] == text])
        if self.tagged and len(tagged := [row for row in rows if row.number in self.tagged]) > 1:
            first, *others = (self.batch["tokens"][row.number].values for row in tagged)
            self.log.note(TAGS_DIFFER, tagged[0].file, count=not all(map(first.equals, others)))

    def _base(self, rows: list[Row]) -> Row | None:
        """The row whose text the document gets: a lent one, or else the text that most copies have."""
        with_text = [row for row in rows if row.digest]
        texts = [self.texts[row.number] for row in with_text]
        if not texts or texts.count(texts[0]) == len(texts):
            return next(iter(with_text), None)
        votes = Counter(texts)
        return max(with_text, key=lambda row: (row.format == LENT, votes[self.texts[row.number]]))

    def _fits(self, row: Row, base: Row, doc_id: str) -> bool:
        if row.digest in (None, base.digest):
            return True
        own, other = (self.texts[each.number] for each in (row, base))
        common = len(posixpath.commonprefix([without_spaces(own), without_spaces(other)]))
        here, there = (shortened(_from_character(text, common)) for text in (own, other))
        self.log.reject(
            row.file,
            row.line,
            f"the text of document '{doc_id}' differs from that in {place(base.file, base.line)}: {here} against "
            f"{there}. If these are different documents, import them with --join text",
        )
        return False

    def _version(self, rows: list[Row], text: str, author: Author, doc_id: str) -> int | None:
        if len(rows) == 1 and self.texts[rows[0].number] == text:
            return rows[0].number
        found = [(row, version) for row in rows if (version := self._onto(row, text)) is not None]
        if rows and not found:
            return None
        row, version = found[0] if found else (None, Version(""))
        for later_row, later in found[1:]:
            assert row is not None
            if later_row.path == row.path and None in (later_row.digest, row.digest):
                version = _together(version, later)
            elif later_row.path == row.path and later_row.revision is not None and row.revision is not None:
                self.log.note(SUPERSEDED, row.file, row.line)
                if (later.status == FINISHED, later_row.revision) >= (version.status == FINISHED, row.revision):
                    row, version = later_row, later
            elif later == version:
                self.log.note(REPEATED, later_row.file, later_row.line)
            else:
                self.log.reject(
                    later_row.file,
                    later_row.line,
                    f"'{author.name}' has another version of document '{doc_id}' at {place(row.file, row.line)}. Tell "
                    "the annotators apart with --layout, as in '{annotator}/*/{doc}', or --columns annotator=FIELD",
                )
        self.made.append(version)
        return len(self.batch) + len(self.made) - 1

    def _onto(self, row: Row, text: str) -> Version | None:
        """The row's version with offsets in this text."""
        own_text, version = self.texts[row.number], None
        if own_text is None:
            record = pickle.loads(self.pending[row.number])
            record.text = text
            if self.texts_are_lent and row.format == "biocreative":
                keep_overruns_as_errors(record, row.file, self.log)
            with Guard(self.log, row.file, row.line):
                version = checked(record, row.file, self.log)
            own_text = record.text
        else:
            stored = nest(np.zeros(1, np.int64), self.batch["version"].slice(row.number, 1), 1)
            alone: Document = from_batch(pa.RecordBatch.from_struct_array(struct_of(DOCUMENT, 1, versions=stored)))[0]
            version = alone.versions[0]
        if version is None or own_text == text:
            return version
        self.log.note(ALIGNED, row.file, row.line)
        return converted_version(version, alignment(own_text, text))

    def documents(self) -> pa.RecordBatch:
        count = len(self.ids)
        owner, position = (np.array([version[field] for version in self.versions], np.int64) for field in (0, 1))
        stored = self.batch["version"]
        versions = (pa.concat_arrays([stored, pa.array(self.made, VERSION)]) if self.made else stored).take(position)
        own_role = versions.field("role") if self.naming.references is None else ANNOTATOR
        is_reference = pa.array([author.reference for *_, author in self.versions], pa.bool_())
        names = [author.name for *_, author in self.versions]
        versions = with_fields(versions, annotator=names, role=pc.if_else(is_reference, REFERENCE, own_role))
        copies = flatten(pa.array(self.copies, pa.list_(pa.int64())))
        parts = {name: _first_given(self.batch[name], *copies, count) for name in DOCUMENT_PARTS}
        fields = {"doc_id": self.ids, "split": self.splits, "format_version": [FORMAT_VERSION] * count}
        rows = struct_of(DOCUMENT, count, versions=nest(owner, versions, count), **parts, **fields)
        documents = pa.RecordBatch.from_struct_array(rows)
        distinct = validated(documents)
        self.log.note(DUPLICATES, "", count=sum(_sizes(documents)) - sum(_sizes(distinct)))
        return distinct


def _first_given(column: pa.Array, document: Ints, rows: pa.Array, documents: int) -> pa.Array:
    """For each document, the value of the first of its rows that has one."""
    given = to_mask(column.is_valid().take(rows))
    first = np.full(documents, -1)
    first[document[given][::-1]] = rows.to_numpy()[given][::-1]
    return column.take(pa.array(first, mask=first < 0))


def _sizes(documents: pa.RecordBatch) -> Iterator[int]:
    versions = documents["versions"].flatten()
    return (len(versions.field(name).flatten()) for name in ("entities", "relations"))


def _from_character(text: str, characters: int) -> str:
    """The text from the word in which this many characters other than white space have passed."""
    words = text.split()
    passed = np.cumsum([len(word) for word in words])
    first = int(np.searchsorted(passed, characters, side="right"))
    return " ".join(words[first : first + 6])


def _together(first: Version, second: Version) -> Version:
    """Two pieces of one version, from lines that a file does not keep together."""
    shift = len(first.entities)
    relations = [
        relation._replace(head=relation.head + shift, tail=relation.tail + shift) for relation in second.relations
    ]
    return first._replace(
        entities=[*first.entities, *second.entities],
        relations=[*first.relations, *relations],
        alternatives=[*(first.alternatives or ()), *(second.alternatives or ())] or None,
        concept_relations=[*(first.concept_relations or ()), *(second.concept_relations or ())] or None,
    )
