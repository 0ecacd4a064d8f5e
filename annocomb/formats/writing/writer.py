"""What a format's writer declares, and what it is given."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from annocomb.corpus.document import Document, Version


@dataclass
class Export:
    """What a writer knows of the corpus as a whole, and its account of what it had to change."""

    has_relations: bool
    token_tags: Sequence[str]  # which of lemma, pos and chunk any token has
    changes: Counter[str] = field(default_factory=Counter)

    def count(self, change: str, times: int = 1) -> None:
        if times:
            self.changes[change] += times


class Writer(NamedTuple):
    suffix: str
    holds: frozenset[str]  # of the things in `losses.LOSSES`
    # A document with some of its versions, as a piece of a file or, by suffix, as files of its own.
    render: Callable[[Document, Sequence[Version], Export], bytes | Mapping[str, bytes]]
    opening: bytes = b""
    separator: bytes = b""
    closing: bytes = b""
    needs_sentences: bool = False
