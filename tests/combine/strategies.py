"""Small random corpora in which spans often coincide, nest and cross, and plain views of their versions."""

from dataclasses import replace

from hypothesis import strategies as st

from annocomb.combine.methods import combine_training
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.document import Document, Entity, Relation, Span, Version, from_batch, to_batch
from annocomb.measures.resampling import f1_of
from annocomb.measures.scoring import score_entities

TEXT = "aa bb cc dd ee ff"

_spans = st.builds(
    lambda first, words, kind: Entity(3 * first, 3 * (first + words) - 1, kind),
    st.integers(0, 3),
    st.integers(1, 3),
    st.sampled_from("XXY"),
)
_entities = st.one_of(_spans, _spans, st.just(Entity(0, 17, "X", (Span(0, 2), Span(15, 17)))))


@st.composite
def _version(draw, annotator):
    entities = draw(st.lists(_entities, max_size=6, unique=True))
    pairs = [(head, tail) for head in range(len(entities)) for tail in range(len(entities)) if head != tail]
    links = draw(st.lists(st.sampled_from(pairs), max_size=5, unique=True)) if pairs else []
    return Version(annotator, tuple(entities), tuple(Relation("R", head, tail) for head, tail in links))


@st.composite
def small_corpora(draw):
    teams = draw(st.lists(st.lists(st.sampled_from("ABCD"), unique=True), min_size=1, max_size=4))
    return [
        Document(f"d{number}", TEXT, versions=tuple(draw(_version(annotator)) for annotator in team))
        for number, team in enumerate(teams)
    ]


def applied(rule, documents):
    batch = to_batch(documents)
    return from_batch(rule(Annotations.of(batch)).into(batch))


def combined(method, documents, **options):
    batch = to_batch(documents)
    return applied(lambda annotations: combine_training(method, batch, annotations, **options), documents)


def entity_set(version):
    return {(entity.spans, entity.type) for entity in version.entities}


def relation_set(version):
    entities = [(entity.spans, entity.type) for entity in version.entities]
    return {(relation.type, entities[relation.head], entities[relation.tail]) for relation in version.relations}


def marked(version):
    """The continuous entities, as (start, end, type)."""
    return [entity[:3] for entity in version.entities]


def generated(recipe):
    """A generated corpus with its annotators' versions and its truth."""
    batch = replace(recipe, reference=True).batch()
    annotations = Annotations.of(batch)
    return batch, annotations.working(), annotations.gold()


def f1(combined, gold, score=score_entities):
    return f1_of(score(combined, gold).total())
