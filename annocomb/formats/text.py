"""Plain text to tag: each file is a document without a version."""

from collections.abc import Iterator

from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Source


def recognises(source: Source) -> bool:
    is_text = source.suffix in ("txt", "text") or (source.part.file.direct and source.suffix in ("", "md"))
    return is_text and b"\0" not in source.start


def read(source: Source) -> Iterator[Record]:
    yield source.whole_document(source.text(), annotated=False)
