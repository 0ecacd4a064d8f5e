"""What makes two records the same document."""

from dataclasses import dataclass
from functools import cache

import pyarrow as pa

from annocomb.corpus.errors import InputError
from annocomb.corpus.schema import replace_columns
from annocomb.corpus.splits import standard_split
from annocomb.formats.reading.census import FOLDER_PER_DOCUMENT, Census
from annocomb.formats.reading.names import NO_SPLIT, Layout, split_of, split_words
from annocomb.formats.reading.options import Options
from annocomb.formats.reading.rows import LENT, Row, rows_of, without_logs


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
        pattern = options.layout or (None if options.join or options.annotator else census.evident_layout())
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
