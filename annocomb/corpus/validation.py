"""The checks that stored rows pass before any step sees them."""

from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Ints, Mask, first_of_each, flatten, group_ids, to_mask
from annocomb.corpus.dataset import Dataset
from annocomb.corpus.errors import InputError
from annocomb.corpus.schema import ANNOTATOR, CORPUS, FINISHED, REFERENCE, REJECTED, UNFINISHED, conform

IDS = pa.schema([CORPUS.field("doc_id")])
JOIN_BY_IMPORT = "Rows of one document must be joined, which `annocomb import` does."


def validated(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Rows in the corpus schema, with every offset and index in range and every version a set."""
    batch = conform(batch)
    annotations = Annotations.of(batch)
    versions, entities, relations = annotations.versions, annotations.entities, annotations.relations

    def refuse(doc: Ints, bad: Mask, cause: str) -> None:
        if bad.any():
            raise InputError(f"Document '{batch['doc_id'][int(doc[bad.argmax()])]}': {cause}.")

    for what, table, names in (
        ("a version", versions, ["annotator"]),
        ("an entity", entities, ["start", "end", "type"]),
        ("a relation", relations, ["type", "head", "tail"]),
    ):
        for name in names:
            if table.rows.field(name).null_count:
                refuse(table.doc, to_mask(table.rows.field(name).is_null()), f"{what} has no {name}")
    for name, allowed in (("role", [ANNOTATOR, REFERENCE]), ("status", [FINISHED, UNFINISHED, REJECTED])):
        known = pc.is_in(versions.rows.field(name), pa.array([*allowed, None]))
        refuse(versions.doc, ~to_mask(known), f"a version's {name} is not one of {', '.join(allowed)}")

    author = group_ids(versions.doc, versions.annotator.codes)
    refuse(versions.doc, first_of_each(author)[author] != np.arange(len(author)), "an annotator has two versions")
    length = pc.utf8_length(batch["text"]).to_numpy()
    outside = (entities.start < 0) | (entities.start >= entities.end) | (entities.end > length[entities.doc])
    refuse(entities.doc, outside, "an entity is empty or lies outside the text")
    owner, fragments = flatten(entities.rows.field("fragments"))
    start, end = (fragments.field(name).fill_null(-1).to_numpy() for name in ("start", "end"))
    reaches = [np.isin(owner, owner[edge]) for edge in (start == entities.start[owner], end == entities.end[owner])]
    fits = (entities.start[owner] <= start) & (start < end) & (end <= entities.end[owner]) & reaches[0] & reaches[1]
    refuse(entities.doc[owner], ~fits, "an entity's fragments are empty, or do not run from its start to its end")
    available = np.bincount(entities.version, minlength=len(versions))[relations.version]
    for name in ("head", "tail"):
        index = relations.rows.field(name).to_numpy()
        refuse(relations.doc, (index < 0) | (index >= available), f"a relation's {name} is no entity of its version")

    distinct = annotations.distinct()
    return batch if distinct is annotations else distinct.into(batch)


def require_unique_ids(rows: Dataset, advice: str = JOIN_BY_IMPORT) -> None:
    """This takes a shuffle of the ids, so it is for rows that annocomb did not write."""

    def repeated(ids: pa.RecordBatch) -> list[str]:
        return ids["doc_id"][1:].filter(pc.equal(ids["doc_id"][1:], ids["doc_id"][:-1]))[:1].to_pylist()

    ids = rows.map(lambda batch: batch.select(IDS.names).drop_null(), IDS).grouped("doc_id")
    for doc_id in ids.reduce(repeated, lambda parts: sorted(chain.from_iterable(parts))[:1]):
        raise InputError(f"More than one document has the id '{doc_id}'. {advice}")
