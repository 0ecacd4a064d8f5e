"""The checks that stored rows pass before any step sees them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import Ints, Mask, first_of_each, group_ids, to_mask
from annocomb.corpus.errors import InputError
from annocomb.corpus.schema import ANNOTATOR, FINISHED, REFERENCE, REJECTED, UNFINISHED, conform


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
    available = np.bincount(entities.version, minlength=len(versions))[relations.version]
    for name in ("head", "tail"):
        index = relations.rows.field(name).to_numpy()
        refuse(relations.doc, (index < 0) | (index >= available), f"a relation's {name} is no entity of its version")

    distinct = annotations.distinct()
    return batch if distinct is annotations else distinct.into(batch)
