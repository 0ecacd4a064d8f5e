"""One new version a document, from the entities and relations that a method has chosen."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annocomb.combine.ballots import Ballot, Election, unknown_ranges
from annocomb.combine.coverage import Coverage
from annocomb.corpus.annotations import Annotations, Versions
from annocomb.corpus.arrays import (
    Floats,
    Ints,
    Mask,
    Names,
    first_of_each,
    flatten,
    group_ids,
    nest,
    struct_of,
    to_mask,
)
from annocomb.corpus.schema import SPAN


class Verdict(NamedTuple):
    """By item of a ballot."""

    kept: Mask
    confidence: Floats


def merged(election: Election, name: str, entities: Verdict, relations: Verdict, concept_quorum: Ints) -> Annotations:
    """A relation goes with its entities. One between concepts needs its document's `concept_quorum` of votes."""
    annotations, candidates = election.annotations, election.candidates
    old_versions, old_relations = annotations.versions, annotations.relations
    doc, group = np.unique(old_versions.doc, return_inverse=True)
    versions = Versions.new(
        doc,
        name,
        types=_covered_types(old_versions, group, len(doc)),
        unknown=_unknown_to_all(old_versions, doc),
        alternatives=_pooled(old_versions.rows.field("alternatives"), group, np.ones(len(doc), int)),
        concept_relations=_pooled(old_versions.rows.field("concept_relations"), group, concept_quorum[doc]),
    )
    rows, key, kept = annotations.entities.rows, election.key, np.flatnonzero(entities.kept)
    result = Annotations.empty(annotations.documents, versions).with_entities(
        group[candidates.version[kept]],
        **{field: candidates.rows.field(field).take(kept) for field in ("start", "end", "type", "fragments")},
        confidence=entities.confidence[kept].astype(np.float32),
        attributes=_commonest_attributes(rows.field("attributes"), key, len(candidates)).take(kept),
        concepts=_commonest_concepts(rows.field("concepts"), key, len(candidates)).take(kept),
        voters=voters(election.entities, old_versions).take(kept),
    )
    head, tail = election.arguments
    kept = np.flatnonzero(relations.kept & entities.kept[head] & entities.kept[tail])
    row, first = np.cumsum(entities.kept) - 1, election.relations.first[kept]
    attributes = _commonest_attributes(old_relations.rows.field("attributes"), annotations.relation_key, len(head))
    return result.with_relations(
        row[head[kept]],
        row[tail[kept]],
        type=old_relations.type[first],
        symmetric=old_relations.symmetric[first],
        confidence=relations.confidence[kept].astype(np.float32),
        attributes=attributes.take(kept),
        voters=voters(election.relations, old_versions).take(kept),
    )


def voters(ballot: Ballot, versions: Versions) -> pa.ListArray:
    """For each item, the annotators who marked it, in alphabetical order."""
    item, annotator = ballot.grid.item[ballot.marked], versions.annotator[ballot.grid.version[ballot.marked]]
    return nest(item, annotator[np.lexsort((annotator.codes, item))].strings(), len(ballot.first))


def _commonest_attributes(attributes: pa.MapArray, item: Ints, items: int) -> pa.Array:
    """Each attribute that any voter set, with its commonest value, and of those the first in alphabetical order."""
    owner, pairs = flatten(attributes.cast(pa.list_(attributes.type.field(0))))
    if not len(owner):
        return pa.nulls(items, attributes.type)
    slot = group_ids(item[owner], Names.of(pairs.field(0)).codes)
    choice = group_ids(slot, Names.of(pairs.field(1).fill_null("")).codes)
    order = np.lexsort((choice, -np.bincount(choice)[choice], slot))
    best = order[first_of_each(slot[order])]
    lists = nest(item[owner[best]], pairs.take(best), items, null_if_empty=True)
    return pa.MapArray.from_arrays(lists.offsets, lists.values.field(0), lists.values.field(1), mask=lists.is_null())


def _commonest_concepts(concepts: pa.ListArray, item: Ints, items: int) -> pa.Array:
    """The concept ids that most voters gave."""
    owner, ids = flatten(concepts)
    choice = group_ids(item[owner], Names.of(ids.fill_null("")).codes)
    first, support = first_of_each(choice), np.bincount(choice)
    most = np.zeros(items, np.int64)
    np.maximum.at(most, item[owner[first]], support)
    best = first[support == most[item[owner[first]]]]
    return nest(item[owner[best]], ids.take(best), items, null_if_empty=True)


def _pooled(lists: pa.ListArray, group: Ints, quorum: Ints) -> pa.Array:
    """The distinct records that enough versions of each group list. Their attributes are not compared."""
    version, records = flatten(lists)
    if not len(version):
        return pa.nulls(len(quorum), lists.type)
    fields = [records.field(field.name) for field in records.type if field.name != "attributes"]
    item = group_ids(group[version], *(pc.rank(field, tiebreaker="dense").to_numpy().astype(int) for field in fields))
    votes, first = np.bincount(item[first_of_each(group_ids(item, version))]), first_of_each(item)
    kept = first[votes >= quorum[group[version[first]]]]
    return nest(group[version[kept]], records.take(kept), len(quorum), null_if_empty=True)


def _covered_types(versions: Versions, group: Ints, groups: int) -> pa.Array:
    declared = versions.rows.field("types")
    version, names = flatten(declared)
    first = first_of_each(group_ids(group[version], Names.of(names).codes))
    covers_all = np.bincount(group, to_mask(declared.is_null()), groups) > 0
    return nest(group[version[first]], names.take(first), groups).take(pa.array(np.arange(groups), mask=covers_all))


def _unknown_to_all(versions: Versions, doc: Ints) -> pa.Array:
    coverage = Coverage.of(*unknown_ranges(versions))
    unknown = coverage.runs(coverage.depth == np.bincount(versions.doc)[coverage.segments.group])
    spans = struct_of(SPAN, len(unknown.group), start=unknown.start, end=unknown.end)
    return nest(np.searchsorted(doc, unknown.group), spans, len(doc), null_if_empty=True)
