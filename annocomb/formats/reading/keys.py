"""The first look at an export's records, and the decision of what makes two of them the same document."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import pyarrow as pa

from annocomb.corpus.errors import InputError
from annocomb.corpus.schema import replace_columns
from annocomb.formats.reading.log import Log
from annocomb.formats.reading.names import NO_SPLIT, Layout, split_of, split_words, standard_split
from annocomb.formats.reading.options import Options
from annocomb.formats.reading.rows import LENT, Row, logs_of, rows_of, without_logs

FOLDER_PER_DOCUMENT = "{doc}/{annotator}"


@dataclass
class Place:
    """What one file of many documents holds, or one folder of files that are a document each."""

    versions: int = 0
    characters: int = 0  # of its versions' texts
    named: bool = True
    # Two values of each are enough to tell one from many.
    digests: frozenset[str | None] = frozenset()
    annotators: frozenset[str | None] = frozenset()

    def add(self, other: "Place") -> None:
        self.versions += other.versions
        self.characters += other.characters
        self.named &= other.named
        self.digests = frozenset(list(self.digests | other.digests)[:2])
        self.annotators = frozenset(list(self.annotators | other.annotators)[:2])


@dataclass
class Census:
    places: dict[str, Place] = field(default_factory=dict)  # those with versions
    text_places: set[str] = field(default_factory=set)  # those with texts alone
    formats: Counter[str] = field(default_factory=Counter)  # records
    without_id: int = 0
    without_text: int = 0
    lent_without_id: int = 0  # lent documents whose id was made from their text
    log: Log = field(default_factory=Log)

    @classmethod
    def of(cls, batch: pa.RecordBatch) -> "Census":
        rows = rows_of(batch)
        by_place: dict[str, list[Row]] = {}
        for row in rows:
            if row.annotated:
                by_place.setdefault(row.place, []).append(row)
        places = {
            place: Place(
                len(found),
                sum(row.length for row in found),
                all(row.named and row.annotator is None for row in found),
                frozenset(row.digest for row in found),
                frozenset(row.annotator for row in found),
            )
            for place, found in by_place.items()
        }
        texts = {row.place for row in rows if not row.annotated}
        without_id, without_text = sum(row.id is None for row in rows), sum(row.digest is None for row in rows)
        made = sum(row.format == LENT and str(row.digest) in str(row.id) for row in rows)
        formats = Counter(row.format for row in rows)
        return cls(places, texts, formats, without_id, without_text, made, Log.summary(logs_of(batch)))

    @classmethod
    def merged(cls, parts: Iterable["Census"]) -> "Census":
        total = cls()
        for part in parts:
            for name, place in part.places.items():
                total.places.setdefault(name, Place()).add(place)
            total.text_places |= part.text_places
            total.formats += part.formats
            total.without_id += part.without_id
            total.without_text += part.without_text
            total.lent_without_id += part.lent_without_id
            total.log = Log.summary([total.log, part.log])
        return total

    def has_a_folder_per_document(self) -> bool:
        """Whether the files in each folder are copies of one text, and the folders' texts differ."""
        places = self.places.values()
        return (
            all(place.named and len(place.digests) == 1 for place in places)
            and any(place.versions > 1 for place in places)
            and len({place.digests for place in places}) == len(places) > 1
        )


@dataclass(frozen=True)
class Keying:
    """Gives each row its final id, its split and the key on which it meets the other copies of its document."""

    by_text: bool
    ignore_ids: bool
    rows_are_ids: bool
    layout: Layout | None
    split: str | None
    split_words: dict[str, str]

    @classmethod
    def decide(cls, census: Census, options: Options) -> "Keying":
        if options.join == "text" and census.without_text:
            raise InputError("--join text cannot place annotations that come without their text. Leave it out.")
        pattern = options.layout
        if not pattern and not options.join and census.has_a_folder_per_document():
            pattern = FOLDER_PER_DOCUMENT
        layout = Layout(pattern) if pattern else None
        rows_are_ids = options.join == "id" or census.without_text > 0
        ignore_ids = options.join == "text" or (census.lent_without_id > 0 and not rows_are_ids)
        by_text = ignore_ids or (census.without_id > 0 and not rows_are_ids)
        words = split_words([*census.places, *census.text_places])
        return cls(by_text, ignore_ids, rows_are_ids, layout, options.split, words)

    def may_repeat_ids(self, census: Census) -> bool:
        """Rows that met by their text have not shown that their ids are unique."""
        own_ids = census.formats.total() - census.without_id - census.formats[LENT]
        return self.by_text and not self.ignore_ids and own_ids > 0

    def apply(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        batch = without_logs(batch)
        split_at = cache(lambda place: split_of(place, self.split_words))
        in_its_own_folder = self.layout and self.layout.pattern.endswith(FOLDER_PER_DOCUMENT)
        columns: dict[str, list[str | None]] = {name: [] for name in ("id", "row", "split", "annotator", "key")}
        for row in rows_of(batch):
            if self.layout and row.path:
                row = self._laid_out(row, self.layout)
            identity = row.id or (row.row if self.rows_are_ids else None)
            ignored = self.ignore_ids and row.path
            split = (
                self.split or row.split or split_at(row.place.rpartition("/")[0] if in_its_own_folder else row.place)
            )
            columns["id"].append(None if ignored else identity)
            columns["row"].append((identity or row.row) if ignored else row.row)
            columns["split"].append(standard_split(split) if split and split != NO_SPLIT and row.path else None)
            columns["annotator"].append(row.annotator)
            columns["key"].append(row.digest if self.by_text else identity or row.digest)
        return replace_columns(batch, **{name: pa.array(values, pa.string()) for name, values in columns.items()})

    @staticmethod
    def _laid_out(row: Row, layout: Layout) -> Row:
        roles = layout.read(row.path)
        if roles is None and row.annotated:
            raise InputError(f"{row.file}: the path does not end as --layout '{layout.pattern}' says.")
        roles = roles or {}
        identity = roles.get("doc", row.id) if row.named else row.id
        return row._replace(
            id=identity, annotator=roles.get("annotator", row.annotator), split=roles.get("split", row.split)
        )
