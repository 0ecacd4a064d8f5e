"""Small documents written with their mentions in place: "<IL-2> binds <Drug:aspirin>"."""

import re

from annocomb.corpus.document import Document, Entity, Version, from_batch
from tests.support import in_parts

_MENTION = re.compile(r"<(?:(\w+):)?([^>]*)>")


def marked(source, doc_id="d", relations=(), **fields):
    text, entities, position = "", [], 0
    for found in _MENTION.finditer(source):
        text += source[position : found.start()]
        entities.append(Entity(len(text), len(text) + len(found[2]), found[1] or "Gene"))
        text, position = text + found[2], found.end()
    return Document(doc_id, text + source[position:], versions=[Version("A", entities, relations)], **fields)


def shown(document, version=0):
    """The inverse of `marked`."""
    text = document.text
    for entity in sorted(document.versions[version].entities, reverse=True):
        label = "" if entity.type == "Gene" else f"{entity.type}:"
        text = f"{text[: entity.start]}<{label}{text[entity.start : entity.end]}>{text[entity.end :]}"
    return text


def related(document, version=0):
    entities, relations = document.versions[version][1:3]
    return [tuple(document.text[slice(*entities[end][:2])] for end in relation[1:3]) for relation in relations]


def through(step, *documents, parts=1, **settings):
    return from_batch(step(in_parts(list(documents), parts), **settings).collect().sort_by("doc_id"))
