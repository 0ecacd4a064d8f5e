"""From annotation layers to a record: some layers describe tokens, and the others hold entities and relations."""

from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import NamedTuple

from annocomb.corpus.document import Entity, Span, Token
from annocomb.formats.reading.record import Record
from annocomb.formats.reading.source import Source

TAG_LAYERS = {"Lemma": "lemma", "POS": "pos", "Chunk": "chunk"}
_TAG_FEATURES = ("value", "PosValue", "coarseValue", "chunkValue")
_LABEL_FEATURES = ("label", "type", "category", "tag", "entitytype", "referencetype", "dependencytype")
_BOOKKEEPING = ("DocumentMetaData", "DocumentAnnotation", "TagsetDescription", "CASMetadata", "SofaChangeAnnotation")
_LINGUISTIC = ("Dependency", "MorphologicalFeatures", "Stem", "SurfaceForm", "Paragraph", "Heading", "Div")
_NOT_A_LABEL = ("identifier", "comment", "note", "flavor")


class Annotation(NamedTuple):
    layer: str  # the last part of its type's name
    start: int
    end: int
    features: Mapping[str, str]
    key: Hashable
    line: int


class Link(NamedTuple):
    layer: str
    head: Hashable
    tail: Hashable
    features: Mapping[str, str]
    line: int


@lru_cache(1024)
def layer_name(type_name: str) -> str:
    """DKPro Core has a subtype for each part of speech, chunk and dependency, and for its own markup."""
    package, _, name = type_name.rpartition(".")
    for ending, layer in (("type.pos", "POS"), ("type.chunk", "Chunk"), ("type.dependency", "Dependency")):
        if package.endswith(ending):
            return layer
    return "Div" if package.startswith(("org.dkpro.core.api.xml", "org.dkpro.core.api.pdf")) else name


def fill(record: Record, annotations: list[Annotation], links: list[Link], source: Source) -> Record:
    by_layer: dict[str, list[Annotation]] = {}
    for annotation in annotations:
        by_layer.setdefault(annotation.layer, []).append(annotation)
    record.sentences = sorted(Span(each.start, each.end) for each in by_layer.pop("Sentence", ())) or None
    record.tokens = _tokens(by_layer.pop("Token", []), by_layer)
    asked = source.options.layers
    for layer, found in by_layer.items():
        if layer in asked if asked else layer not in (*TAG_LAYERS, *_BOOKKEEPING, *_LINGUISTIC):
            _add_entities(record, layer, found, source)
        elif layer not in (*TAG_LAYERS, *_BOOKKEEPING):
            source.note(f"Annotations of the layer {layer}, which is not read (see --layers)", record.line, len(found))
    keys = {annotation.key for annotation in annotations} if links else set()
    for link in links:
        with source.guard(link.line):
            if {link.head, link.tail} <= keys and not {link.head, link.tail} <= record.index.keys():
                source.note(
                    f"Relations of the layer {link.layer} between spans that are no entities, not read", link.line
                )
                continue
            label = _label_feature([link.features], source)
            attributes = {key: value for key, value in link.features.items() if key != label} or None
            record.relate(link.features.get(label, link.layer), link.head, link.tail, attributes=attributes)
    return record


def _add_entities(record: Record, layer: str, found: list[Annotation], source: Source) -> None:
    label = _label_feature([each.features for each in found], source)
    source.note(
        f"Entities of the layer {layer}, typed by {f'its feature {label}' if label else 'its name'}",
        record.line,
        len(found),
    )
    for each in found:
        if each.start == each.end:
            source.note("Annotations of no width, which are not read", each.line)
            continue
        attributes = {key: value for key, value in each.features.items() if key not in (label, "identifier")} or None
        concepts = [each.features["identifier"]] if "identifier" in each.features else None
        entity = Entity(each.start, each.end, each.features.get(label, layer), None, None, attributes, concepts)
        record.add(entity, None, each.line, each.key)


def _label_feature(annotations: list[Mapping[str, str]], source: Source) -> str:
    """The feature whose value is the type: the one that the user named, a usual one, or the first with words."""
    worded = sorted(
        {
            key
            for features in annotations
            for key, value in features.items()
            if value not in ("true", "false")
            and not value.replace(".", "").isdecimal()
            and key.lower() not in _NOT_A_LABEL
        }
    )
    named = [key for role, key in source.options.columns if role == "type" and any(key in each for each in annotations)]
    usual = [key for key in _TAG_FEATURES if any(key in each for each in annotations)]
    return next(iter(named + usual + [key for key in worded if key.lower() in _LABEL_FEATURES] + worded), "")


def _tokens(tokens: list[Annotation], by_layer: dict[str, list[Annotation]]) -> list[Token] | None:
    def tag(annotation: Annotation) -> str | None:
        return next((annotation.features[key] for key in _TAG_FEATURES if key in annotation.features), None)

    lemmas, parts = (
        {each.start: tag(each) for each in reversed(by_layer.get(layer, ()))} for layer in ("Lemma", "POS")
    )
    chunks = sorted(by_layer.get("Chunk", ()), key=lambda chunk: -chunk.start)
    outside = "O" if chunks else None
    result = []
    for start, end in sorted((token.start, token.end) for token in tokens):
        while chunks and chunks[-1].end <= start:
            chunks.pop()
        inside = chunks and chunks[-1].start <= start
        chunk = f"{'B' if chunks[-1].start == start else 'I'}-{tag(chunks[-1])}" if inside else outside
        result.append(Token(start, end, lemmas.get(start), parts.get(start), chunk))
    return result or None
