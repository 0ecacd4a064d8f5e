"""What a reader finds: one annotator's work on one document, as the file has it, not yet checked."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from annocomb.corpus.document import Alternative, ConceptRelation, Entity, Relation, Span, Token
from annocomb.corpus.schema import ANNOTATOR, FINISHED
from annocomb.formats.reading.offsets import Unit

# For annotations to which the source gives no type.
UNTYPED_ENTITY, UNTYPED_RELATION = "Entity", "Relation"


@dataclass(slots=True)
class Record:
    line: int
    text: str | None = None  # None if another file must supply it
    id: str | None = None
    row: str | None = None  # a tool's row number, which means nothing outside this file
    named: bool = False  # the id is the file's name
    annotated: bool = True  # false for a text that comes without a version
    annotator: str | None = None
    role: str = ANNOTATOR
    status: str = FINISHED
    revision: str | None = None  # in a tool that keeps history, sorts an annotator's later attempts last
    format: str | None = None  # if it is not that of the file as a whole
    sheet: str | None = None  # a further level of the path, inside the file
    unit: Unit = Unit.CODE_POINTS
    split: str | None = None
    meta: Mapping[str, str] | None = None
    sentences: Sequence[Span] | None = None
    tokens: Sequence[Token] | None = None
    entities: list[Entity] = field(default_factory=list)
    mentions: list[str | None] = field(default_factory=list)  # what the file says that each entity covers
    lines: list[int] = field(default_factory=list)
    index: dict[Hashable, int] = field(default_factory=dict)  # entities by the file's own ids
    relations: list[Relation] = field(default_factory=list)
    concept_relations: list[ConceptRelation] = field(default_factory=list)
    alternatives: Sequence[Alternative] | None = None
    are_alternatives: bool = False  # the entities are alternatives to those of another record
    unknown: Sequence[Span] | None = None
    types: Sequence[str] | None = None

    def add(self, entity: Entity, mention: str | None = None, line: int = 0, key: Hashable = None) -> None:
        if key is not None:
            self.index[key] = len(self.entities)
        self.entities.append(entity)
        self.mentions.append(mention)
        self.lines.append(line or self.line)

    def find(self, key: Hashable) -> int:
        try:
            return self.index[key]
        except KeyError:
            raise ValueError(f"it refers to {key!r}, which is not among the document's entities") from None

    def relate(self, type: str, head: Hashable, tail: Hashable, **fields: Any) -> None:
        self.relations.append(Relation(type, self.find(head), self.find(tail), **fields))


def in_pieces(spans: Sequence[Span], type: str, **fields: Any) -> Entity:
    """An entity of one or more fragments."""
    if len(spans) == 1:
        return Entity(*spans[0], type, **fields)
    return Entity(min(start for start, _ in spans), max(end for _, end in spans), type, spans, **fields)
