"""The filters and renamings that any job can apply to what it reads."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from annocomb.corpus.annotations import Annotations, Versions
from annocomb.corpus.arrays import Names, flatten, nest, to_mask, with_fields
from annocomb.corpus.dataset import Dataset
from annocomb.corpus.errors import did_you_mean, require_choice


@dataclass(frozen=True)
class Selection:
    annotators: tuple[str, ...] = ()  # keep only these annotators' versions
    types: tuple[str, ...] = ()  # keep only these entity types, by their new names
    type_map: Mapping[str, str] = field(default_factory=dict)  # old name to new, for entities and relations
    symmetric: tuple[str, ...] = ()  # relation types, by their new names, that match in either order
    with_references: bool = False  # also keep the references of the documents that those annotators did

    def __bool__(self) -> bool:
        return bool(self.annotators or self.types or self.type_map or self.symmetric)

    def unmatched(self, corpus: Dataset) -> list[str]:
        """Refuse an annotator that the corpus lacks, and say which types it lacks: those may be absent by chance."""
        annotators, entity_types, relation_types = corpus.reduce(_names_in, _united)
        for name in self.annotators:
            require_choice(name, sorted(annotators), "annotator")
        asked = {
            "--map-types": (tuple(self.type_map), entity_types | relation_types),
            "--types": (self.types, {self.type_map.get(name, name) for name in entity_types}),
            "--symmetric": (self.symmetric, {self.type_map.get(name, name) for name in relation_types}),
        }
        return [
            f"{option} names '{name}', which the corpus does not use.{did_you_mean(name, sorted(present))}"
            for option, (names, present) in asked.items()
            for name in names
            if name not in present
        ]

    def apply(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        annotations = Annotations.of(batch)
        if self.annotators:
            versions = annotations.versions
            chosen = versions.annotator.among(self.annotators)
            if self.with_references:
                chosen |= versions.reference & np.isin(
                    versions.doc, versions.doc[chosen & ~versions.reference & versions.finished]
                )
            annotations = annotations.select(versions=chosen)
        entities, relations = annotations.entities, annotations.relations
        relation_type = self._renamed(relations.rows.field("type"))
        symmetric = relations.symmetric | Names.of(relation_type).among(self.symmetric)
        annotations = Annotations(
            annotations.documents,
            self._selected_versions(annotations.versions),
            replace(entities, rows=with_fields(entities.rows, type=self._renamed(entities.rows.field("type")))),
            replace(relations, rows=with_fields(relations.rows, type=relation_type, symmetric=symmetric)),
        )
        if self.types:
            annotations = annotations.select(entities=annotations.entities.type.among(self.types))
        return annotations.distinct().into(batch)

    def _renamed(self, names: pa.Array) -> pa.Array:
        old = Names.of(names)
        return pa.array([self.type_map.get(name, name) for name in old.names], pa.string()).take(old.codes)

    def _selected_versions(self, versions: Versions) -> Versions:
        count = len(versions)
        owner, alternatives = flatten(versions.rows.field("alternatives"))
        alternatives = with_fields(alternatives, type=self._renamed(alternatives.field("type")))
        if self.types:
            kept = Names.of(alternatives.field("type")).among(self.types)
            owner, alternatives = owner[kept], alternatives.filter(kept)
        declared = versions.rows.field("types")
        declarer, covered = flatten(declared)
        types = nest(declarer, self._renamed(covered), count).take(
            pa.array(np.arange(count), mask=to_mask(declared.is_null()))
        )
        rows = with_fields(
            versions.rows, alternatives=nest(owner, alternatives, count, null_if_empty=True), types=types
        )
        return Versions(versions.doc, rows)


def _names_in(batch: pa.RecordBatch) -> list[set[str]]:
    found = Annotations.of(batch)
    return [set(column.names) for column in (found.versions.annotator, found.entities.type, found.relations.type)]


def _united(parts: Iterable[list[set[str]]]) -> list[set[str]]:
    return [set().union(*sets) for sets in zip(*parts, strict=True)]
