"""A reviewer's decisions on single annotations, laid over a combined corpus."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.arrays import to_mask
from annocomb.corpus.document import Document, Entity, Relation, Span, Version, from_batch, to_batch

_BLOCK = 128  # characters; entities are indexed by the blocks that they touch


class Mention(NamedTuple):
    spans: tuple[Span, ...]
    type: str

    @property
    def extent(self) -> Span:
        return Span(self.spans[0].start, self.spans[-1].end)

    def overlaps(self, other: "Mention") -> bool:
        return any(a.start < b.end and b.start < a.end for a in self.spans for b in other.spans)


class Link(NamedTuple):
    type: str
    head: Mention
    tail: Mention


Subject = Mention | Link


class Decision(NamedTuple):
    line: int
    accepted: bool
    subject: Subject
    listed: Subject  # what the row held before the reviewer changed it
    quotes: tuple[str, ...] = ()  # the text of the listed entities, to check against the corpus


Decisions = Mapping[str, Sequence[Decision]]  # by document id


def mentions_of(subject: Subject) -> tuple[Mention, ...]:
    return (subject.head, subject.tail) if isinstance(subject, Link) else (subject,)


def are_decided(batch: pa.RecordBatch, decisions: Decisions) -> pa.Array:
    return pc.is_in(batch["doc_id"], pa.array(list(decisions), pa.string()))


def with_decisions(source: pa.RecordBatch, combined: Annotations, decisions: Decisions) -> pa.RecordBatch:
    """The documents of `source` with their combined versions, amended."""
    result, concerned = combined.into(source), are_decided(source, decisions)
    if not concerned.true_count:
        return result
    voting = source.filter(concerned)
    voting = Annotations.of(voting).working().into(voting)
    amended = (
        _amended(after, before.versions, decisions[after.doc_id])
        for before, after in zip(from_batch(voting), from_batch(result.filter(concerned)), strict=True)
    )
    order = to_mask(concerned).argsort(kind="stable").argsort()
    return pa.concat_batches([result.filter(pc.invert(concerned)), to_batch(amended)]).take(order)


def _amended(document: Document, originals: Sequence[Version], decisions: Sequence[Decision]) -> Document:
    voters: dict[Subject, set[str]] = defaultdict(set)
    for original in originals:
        draft = _Draft(original, voters)
        subjects: list[Subject] = [*draft.entities, *draft.relations]
        for subject in subjects:
            voters[subject].add(original.annotator)
    names = {original.annotator for original in originals}
    versions = [
        # `all` passes reference and unfinished versions through, and those are not the reviewer's to change.
        version
        if len(document.versions) > 1 and version.annotator not in names
        else _Draft(version, voters).obeying(decisions)
        for version in document.versions
    ]
    return document._replace(versions=versions)


class _Draft:
    """One version, open to changes."""

    def __init__(self, version: Version, voters: Mapping[Subject, set[str]]) -> None:
        mentions = [Mention(tuple(sorted(entity.spans)), entity.type) for entity in version.entities]
        self._version, self._voters = version, voters
        self.entities = dict(zip(mentions, version.entities, strict=True))
        self.relations = {Link(r.type, mentions[r.head], mentions[r.tail]): r for r in version.relations}

    def obeying(self, decisions: Sequence[Decision]) -> Version:
        accepted = [decision for decision in decisions if decision.accepted]
        rejected = [decision.subject for decision in decisions if not decision.accepted]
        successor = self._accept_entities([decision for decision in accepted if isinstance(decision.subject, Mention)])

        def moved(link: Link) -> Link:
            return Link(link.type, successor.get(link.head, link.head), successor.get(link.tail, link.tail))

        links = [moved(decision.subject) for decision in accepted if isinstance(decision.subject, Link)]
        ends = [end for link in links for end in mentions_of(link) if end not in self.entities and end not in rejected]
        standing = [decision.subject for decision in accepted if isinstance(decision.subject, Mention)]
        successor |= self._accept_entities([Decision(0, True, end, end) for end in [*standing, *ends]])
        for subject in [*rejected, *(decision.listed for decision in accepted if decision.listed != decision.subject)]:
            if isinstance(subject, Link):
                self.relations.pop(self._stored(subject), None)
        self.relations = {
            moved(link): relation
            for link, relation in self.relations.items()
            if moved(link).head != moved(link).tail or link.head == link.tail
        }
        self._accept_relations(links)
        return self._without(set(rejected))

    def _accept_entities(self, decisions: Sequence[Decision]) -> dict[Mention, Mention]:
        """Returns the entities that had to go, each with the one that took its place."""
        wanted = {mentions_of(decision.subject)[0] for decision in decisions}
        successor = {mentions_of(d.listed)[0]: mentions_of(d.subject)[0] for d in decisions if d.listed not in wanted}
        nearby = defaultdict(list)
        for other in self.entities.keys() - wanted:
            for block in _blocks(other):
                nearby[block].append(other)
        for mention in sorted(wanted - self.entities.keys()):
            for rival in self._rivals(mention, {other for block in _blocks(mention) for other in nearby[block]}):
                successor.setdefault(rival, mention)
        for mention in wanted:
            new = Entity(*mention.extent, mention.type, mention.spans if len(mention.spans) > 1 else None)
            new = new._replace(voters=sorted(self._voters.get(mention, ())))
            self.entities[mention] = self.entities.get(mention, new)._replace(confidence=1.0)
        for mention in successor:
            self.entities.pop(mention, None)
        return successor

    def _rivals(self, mention: Mention, others: Iterable[Mention]) -> list[Mention]:
        """Those that overlap it, unless someone marked both. Of a nest, only the one most like it."""

        def difference(other: Mention) -> tuple[int, bool, Mention]:
            ends = sum(abs(a - b) for a, b in zip(mention.extent, other.extent, strict=True))
            return ends, other.type != mention.type, other

        rivals: list[Mention] = []
        for other in sorted(filter(mention.overlaps, others), key=difference):
            if not self._marked_together(mention, other) and not any(map(other.overlaps, rivals)):
                rivals.append(other)
        return rivals

    def _accept_relations(self, links: Sequence[Link]) -> None:
        wanted = [self._stored(link) for link in links]
        between = defaultdict(list)
        for other in self.relations.keys() - set(wanted):
            between[frozenset(mentions_of(other))].append(other)
        symmetric = {relation.type for relation in self.relations.values() if relation.symmetric}
        for link in wanted:
            new = Relation(link.type, 0, 0, symmetric=link.type in symmetric, voters=sorted(self._voters.get(link, ())))
            self.relations[link] = self.relations.get(link, new)._replace(confidence=1.0)
            for other in between[frozenset(mentions_of(link))]:
                if not self._marked_together(link, other):
                    self.relations.pop(other, None)

    def _stored(self, link: Link) -> Link:
        mirrored = Link(link.type, link.tail, link.head)
        return mirrored if mirrored in self.relations and self.relations[mirrored].symmetric else link

    def _marked_together(self, one: Subject, other: Subject) -> bool:
        return bool(self._voters.get(one, set()) & self._voters.get(other, set()))

    def _without(self, rejected: set[Subject]) -> Version:
        row = {mention: index for index, mention in enumerate(sorted(self.entities.keys() - rejected))}
        relations = [
            relation._replace(head=row[link.head], tail=row[link.tail])
            for link, relation in self.relations.items()
            if link.head in row and link.tail in row
        ]
        return self._version._replace(entities=[self.entities[mention] for mention in row], relations=relations)


def _blocks(mention: Mention) -> range:
    return range(mention.extent.start // _BLOCK, (mention.extent.end - 1) // _BLOCK + 1)
