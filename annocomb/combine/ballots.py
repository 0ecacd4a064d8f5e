"""For each distinct entity and relation: who had a say on it, and who marked it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from annocomb.combine.overlaps import extents
from annocomb.corpus.annotations import Annotations, Entities, Versions
from annocomb.corpus.arrays import Floats, Ints, Mask, Names, first_of_each, offsets_of, ranges
from annocomb.measures.spans import Spans, overlapping


@dataclass(frozen=True)
class Grid:
    """One cell for each item and each version of the item's document."""

    item: Ints
    version: Ints
    _origin: Ints

    @classmethod
    def of(cls, doc: Ints, versions: Versions) -> "Grid":
        first = np.searchsorted(versions.doc, doc)
        count = np.searchsorted(versions.doc, doc, "right") - first
        return cls(np.repeat(np.arange(len(doc)), count), ranges(first, count), offsets_of(count)[:-1] - first)

    def cell(self, item: Ints, version: Ints) -> Ints:
        return self._origin[item] + version

    def flag(self, item: Ints, version: Ints) -> Mask:
        """True in these cells."""
        flags = np.zeros(len(self.item), bool)
        flags[self.cell(item, version)] = True
        return flags

    def count(self, cells: Mask) -> Ints:
        """For each item, how many of its cells are true."""
        return np.bincount(self.item[cells], minlength=len(self._origin))


@dataclass(frozen=True)
class Ballot:
    first: Ints  # for each item, a row that holds it
    grid: Grid
    marked: Mask  # by cell
    able: Mask  # by cell: the version marked the item, or could have

    @cached_property
    def votes(self) -> Ints:
        return self.grid.count(self.marked)

    @cached_property
    def voices(self) -> Ints:
        return self.grid.count(self.able)

    @property
    def share(self) -> Floats:
        return self.votes / np.maximum(self.voices, 1)


@dataclass(frozen=True)
class Election:
    """The candidates are the distinct entities, in text order. Relations are numbered by `relation_key`."""

    annotations: Annotations
    proposals: Sequence[Entities] = ()  # further candidates, in documents that have a version; they bring no vote
    abstentions: Mapping[str, Collection[str]] = field(default_factory=dict)  # types that an annotator never marks

    @cached_property
    def candidates(self) -> Entities:
        pool, first = self._pool, self.entities.first
        return Entities(pool.version[first], pool.doc[first], pool.rows.take(first))

    @property
    def key(self) -> Ints:
        """The candidate that each marked entity is."""
        return self._keys[0]

    @property
    def proposed(self) -> list[Ints]:
        """The candidate that each proposal is."""
        return self._keys[1:]

    @cached_property
    def entities(self) -> Ballot:
        pool, versions = self._pool, self.annotations.versions
        first = first_of_each(pool.key)
        grid, types = Grid.of(pool.doc[first], versions), pool.type[first]
        marked = grid.flag(self.key, self.annotations.entities.version)
        able = has_a_say(grid, versions, extents(pool).take(first), types)
        if self.abstentions:
            names = versions.annotator.names
            rows = [[kind in self.abstentions.get(name, ()) for kind in types.names] for name in names]
            abstains = np.array(rows, bool).reshape(len(names), len(types.names))
            able &= ~abstains[versions.annotator.codes[grid.version], types.codes[grid.item]]
        return Ballot(first, grid, marked, marked | able)

    @cached_property
    def arguments(self) -> tuple[Ints, Ints]:
        """The candidate entities that each distinct relation joins; a symmetric one has them in text order."""
        key, relations, first = self.key, self.annotations.relations, self._first_relation
        head, tail = key[relations.head[first]], key[relations.tail[first]]
        swap = relations.symmetric[first] & (head > tail)
        return np.where(swap, tail, head), np.where(swap, head, tail)

    @cached_property
    def relations(self) -> Ballot:
        """A version has a say on a relation only if it marked both entities."""
        annotations, entities = self.annotations, self.entities
        grid = Grid.of(annotations.relations.doc[self._first_relation], annotations.versions)
        has_head, has_tail = (
            entities.marked[entities.grid.cell(end[grid.item], grid.version)] for end in self.arguments
        )
        marked = grid.flag(annotations.relation_key, annotations.relations.version)
        return Ballot(self._first_relation, grid, marked, has_head & has_tail)

    @cached_property
    def _pool(self) -> Entities:
        if not self.proposals:
            return self.annotations.entities
        parts = [self.annotations.entities, *self.proposals]
        doc = np.concatenate([part.doc for part in parts])
        rows = pa.concat_arrays([part.rows for part in parts])
        return Entities(np.searchsorted(self.annotations.versions.doc, doc), doc, rows)

    @cached_property
    def _keys(self) -> list[Ints]:
        return np.split(self._pool.key, np.cumsum([len(self.annotations.entities), *map(len, self.proposals)])[:-1])

    @cached_property
    def _first_relation(self) -> Ints:
        return first_of_each(self.annotations.relation_key)


def alone(versions: Versions) -> Mask:
    """The versions that are their document's only one."""
    return np.bincount(versions.doc)[versions.doc] == 1


def unknown_ranges(versions: Versions) -> tuple[Ints, Spans]:
    """The ranges whose labels are unknown, by document, with the version of each."""
    unknown = Spans.of_lists(versions.rows.field("unknown"))
    return unknown.group, unknown._replace(group=versions.doc[unknown.group])


def has_a_say(grid: Grid, versions: Versions, spans: Spans, types: Names) -> Mask:
    """By cell: the version covers the span's type, and its labels are known there."""
    version, unknown = unknown_ranges(versions)
    span, gap = overlapping(spans, unknown)
    return versions.covers(types.names)[grid.version, types.codes[grid.item]] & ~grid.flag(span, version[gap])
