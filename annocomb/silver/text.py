"""The text of a batch of documents, in the forms that the silver steps read it."""

from functools import cached_property

import pyarrow as pa

from annocomb.corpus.arrays import Ints
from annocomb.text.characters import Classes, classes_of, code_points, utf8_bytes
from annocomb.text.tokens import Tokens, tokenize


class Text:
    """All documents end to end. A position counts code points from the start of the first."""

    def __init__(self, batch: pa.RecordBatch) -> None:
        self.batch = batch
        self.codes, self.bounds = code_points(batch["text"])

    @cached_property
    def whole(self) -> str:
        return str(utf8_bytes(self.batch["text"]).data, "utf-8")

    @cached_property
    def classes(self) -> Classes:
        return classes_of(self.codes)

    @cached_property
    def tokens(self) -> Tokens:
        return tokenize(self.batch, split_given=True)

    def strings(self, doc: Ints, start: Ints, end: Ints) -> list[str]:
        whole, base = self.whole, self.bounds[doc]
        return [whole[low:high] for low, high in zip((base + start).tolist(), (base + end).tolist(), strict=True)]
