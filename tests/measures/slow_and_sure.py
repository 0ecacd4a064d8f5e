"""Small random corpora, and their measures computed one annotation at a time with sets."""

import random
from itertools import combinations

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.document import Document, Entity, Relation, Span, Version, from_batch, to_batch

TEXT = "ab cd, e fg hij k-l mn op"


def random_version(dice, annotator, *, discontinuous=True):
    entities = []
    for _ in range(dice.randint(0, 7)):
        start = dice.choice([0, 3, 7, 9, 12])
        end = start + dice.choice([1, 2, 5])
        if discontinuous and dice.random() < 0.15:
            entities.append(Entity(start, 22, dice.choice("XY"), [Span(start, end), Span(20, 22)]))
        else:
            entities.append(Entity(start, end, dice.choice("XY")))
    relations = []
    for _ in range(dice.randint(0, 12) if len(entities) > 1 else 0):
        kind = dice.choice(["one-way", "mutual"])
        relations.append(Relation(kind, *dice.sample(range(len(entities)), 2), symmetric=kind == "mutual"))
    return Version(annotator, entities, relations)


def random_documents(seed, count=60, annotators="ABCD", **settings):
    """Versions are in random order, and most are near copies of the first, so that much of them matches."""
    dice, documents = random.Random(seed), []
    for number in range(count):
        model = random_version(dice, "", **settings)
        versions = []
        for name in dice.sample(annotators, dice.randint(0, len(annotators))):
            own = random_version(dice, name, **settings)
            if dice.random() < 0.6:
                relations = [
                    r._replace(head=r.tail, tail=r.head) if dice.random() < 0.3 else r for r in model.relations
                ]
                own = Version(name, [*model.entities, *own.entities[:2]], relations[dice.randint(0, 2) :])
            versions.append(own)
        documents.append(Document(f"d{number}", TEXT, versions=versions))
    batch = to_batch(documents)
    return from_batch(Annotations.of(batch).distinct().into(batch))


def entities_of(version):
    return {(entity.type, entity.spans) for entity in version.entities}


def relations_of(version):
    named = [(entity.type, entity.spans) for entity in version.entities]
    ends = [(named[relation.head], named[relation.tail]) for relation in version.relations]
    return {(r.type, *(sorted(pair) if r.symmetric else pair)) for r, pair in zip(version.relations, ends, strict=True)}


def tokens_of(version, spans):
    return {
        (entity.type, token)
        for entity in version.entities
        for start, end in entity.spans
        for token in spans
        if start < token[1] and token[0] < end
    }


def pairs_of(documents):
    return [pair for document in documents for pair in combinations(sorted(document.versions), 2)]


def agreement(pairs):
    """Matches and totals for entities, for relations given agreed entities, and combined."""
    counts = {name: [0, 0] for name in ("entities", "relations", "combined")}
    for pair in pairs:
        entities, relations = ([of(version) for version in pair] for of in (entities_of, relations_of))
        given = [{r for r in side if set(r[1:]) <= entities[0] & entities[1]} for side in relations]
        for name, (ours, theirs) in zip(counts, (entities, given, relations), strict=True):
            counts[name][0] += len(ours & theirs)
            counts[name][1] += len(ours) + len(theirs)
    return counts


def outcomes(predicted, gold):
    return [len(predicted & gold), len(predicted - gold), len(gold - predicted)]
