"""Giving a silver corpus the gold's names for its types."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.annotations import Annotations, Versions
from annocomb.corpus.arrays import with_fields
from annocomb.corpus.schema import ANNOTATOR, VERSION
from annocomb.corpus.selection import Selection
from annocomb.silver.generic import is_gene_type


def matching_types(silver: Iterable[str], gold: Sequence[str]) -> dict[str, str]:
    """For each silver type that has one, the gold type of that name, in any letter case; or the gold's only gene."""
    found = {}
    for name in silver:
        equal = [other for other in gold if other == name]
        alike = [other for other in gold if other.casefold() == name.casefold()]
        genes = [other for other in gold if is_gene_type(other) and is_gene_type(name)]
        if len(matches := equal or alike or genes) == 1:
            found[name] = matches[0]
    return found


def renamed(batch: pa.RecordBatch, names: Mapping[str, str]) -> Annotations:
    """The working versions as annotators', with these types alone; they do not count against any other type."""
    annotations = Annotations.of(batch).working()
    annotations = annotations.select(entities=annotations.entities.type.among(names))
    annotations = Annotations.of(Selection(type_map=names).apply(annotations.into(batch)))
    versions = annotations.versions
    covered = pc.fill_null(
        versions.rows.field("types"), pa.scalar(sorted(set(names.values())), VERSION.field("types").type)
    )
    return replace(
        annotations,
        versions=Versions(
            versions.doc, with_fields(versions.rows, types=covered, role=pa.repeat(ANNOTATOR, len(versions)))
        ),
    )
