"""Storing and loading small corpora."""

import pyarrow.parquet as pq

from annocomb.corpus.document import from_batch, to_batch
from annocomb.runtime.local import LocalDataset


def in_parts(documents, parts=1):
    """A local dataset of these documents, dealt out over some partitions."""
    return LocalDataset.of(*(to_batch(documents[start::parts]) for start in range(parts)))


def store(documents, folder):
    in_parts(list(documents)).write(str(folder))
    return folder


def load(folder):
    """The documents of a stored corpus, by id."""
    return from_batch(pq.read_table(folder).sort_by("doc_id"))
