"""Small annotated texts for the tests of taggers."""

import re

import numpy as np

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.document import Document, Entity, Version, from_batch, to_batch
from annocomb.learn.features import extract
from annocomb.learn.taggers import new_tagger


def marked(doc_id, markup, **version):
    """A document from text such as 'The {Gene:{Family:ras} kinase} binds.'"""
    text, opened, entities = "", [], []
    for piece in re.split(r"(\{[^:]+:|\})", markup):
        if piece.startswith("{"):
            opened.append((len(text), piece[1:-1]))
        elif piece == "}":
            start, kind = opened.pop()
            entities.append(Entity(start, len(text), kind))
        else:
            text += piece
    return Document(doc_id, text, versions=[Version("A", entities, **version)])


def copies(*markups, times=20, prefix="d", **version):
    return [marked(f"{prefix}{number}", markup, **version) for number, markup in enumerate(markups * times)]


def fitted(documents, learner="crf", seed=0, **options):
    batch = to_batch(documents)
    return new_tagger(learner, seed).fit(extract(batch), Annotations.of(batch), **options)


def mentions(document):
    return {(document.text[e.start : e.end], e.type) for version in document.versions for e in version.entities}


def found(tagger, text, **options):
    batch = to_batch([Document("new", text)])
    return mentions(from_batch(tagger.predict(extract(batch), np.array([0]), **options).into(batch))[0])
