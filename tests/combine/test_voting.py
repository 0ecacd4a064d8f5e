from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annocomb.combine.voting import Quorum, character_vote, intersection, union, vote
from annocomb.corpus.document import Alternative, ConceptRelation, Document, Entity, Relation, Span, Version
from annocomb.corpus.errors import InputError
from tests.combine.strategies import TEXT, applied, entity_set, marked, relation_set, small_corpora


def result(rule, *versions):
    (document,) = applied(rule, [Document("d", TEXT, versions=versions)])
    (version,) = document.versions
    return version


def by(annotator, *spans, **fields):
    return Version(annotator, [Entity(*span) if len(span) > 2 else Entity(*span, "X") for span in spans], **fields)


def crosses(one, other):
    (a, b), (c, d) = ((spans[0].start, spans[-1].end) for spans, _ in (one, other))
    shares = any(x.start < y.end and y.start < x.end for x in one[0] for y in other[0])
    return shares and (a < c < b < d or c < a < d < b)


def without_crossing(ordered):
    kept = []
    for entity in ordered:
        if not any(crosses(entity, earlier) for earlier in kept):
            kept.append(entity)
    return set(kept)


def annotated(before, rule):
    return [(old, new.versions[0]) for old, new in zip(before, applied(rule, before), strict=True) if old.versions]


@given(small_corpora())
def test_intersection_is_that_of_the_sets(documents):
    for old, new in annotated(documents, intersection):
        assert entity_set(new) == set.intersection(*map(entity_set, old.versions))
        assert relation_set(new) == set.intersection(*map(relation_set, old.versions))


@given(small_corpora())
def test_union_is_that_of_the_sets_less_crossing_entities(documents):
    for old, new in annotated(documents, union):
        kept = without_crossing(sorted(set.union(*map(entity_set, old.versions))))
        relations = set.union(*map(relation_set, old.versions))
        assert entity_set(new) == kept
        assert relation_set(new) == {relation for relation in relations if set(relation[1:]) <= kept}


@given(small_corpora(), st.integers(1, 3))
def test_vote_agrees_with_counting(documents, needed):
    for old, new in annotated(documents, lambda annotations: vote(annotations, Quorum(votes=needed))):
        votes = Counter(entity for version in old.versions for entity in entity_set(version))
        passed = [entity for entity in votes if votes[entity] >= min(needed, len(old.versions))]
        assert entity_set(new) == without_crossing(sorted(passed, key=lambda entity: (-votes[entity], entity)))
        for entity in new.entities:
            who = sorted(v.annotator for v in old.versions if (entity.spans, entity.type) in entity_set(v))
            assert entity.voters == who
            assert entity.confidence == pytest.approx(len(who) / len(old.versions))


@given(small_corpora())
def test_character_vote_agrees_with_counting(documents):
    def characters(version):
        return {(at, e.type) for e in version.entities for span in e.spans for at in range(*span)}

    for old, new in annotated(documents, lambda annotations: character_vote(annotations, Quorum())):
        votes = Counter(character for version in old.versions for character in characters(version))
        assert characters(new) == {character for character, count in votes.items() if 2 * count > len(old.versions)}


def test_in_union_a_removed_entity_removes_no_other_and_takes_its_relations():
    middle = by("B", (3, 11), (15, 17), relations=[Relation("R", 0, 1)])
    version = result(union, by("A", (0, 5), (9, 14)), middle, by("C", (0, 2)))
    assert marked(version) == [(0, 2, "X"), (0, 5, "X"), (9, 14, "X"), (15, 17, "X")]
    assert not version.relations


@pytest.mark.parametrize("rule", [union, intersection])
def test_a_shared_relation_is_stored_once_on_the_combined_entities(rule):
    first = by("A", (0, 2), (6, 8), relations=[Relation("R", 1, 0, symmetric=True)])
    second = by("B", (6, 8), (0, 2), relations=[Relation("R", 1, 0)])
    assert result(rule, first, second).relations == (Relation("R", 0, 1, 1.0, None, True, ["A", "B"]),)


def test_a_tie_loses_unless_a_share_of_half_is_asked_for():
    versions = by("A", (0, 2)), by("B")
    assert marked(result(lambda a: vote(a, Quorum()), *versions)) == []
    assert marked(result(lambda a: vote(a, Quorum(share=0.5)), *versions)) == [(0, 2, "X")]


def test_only_those_who_marked_both_entities_vote_on_a_relation():
    linked = [by(name, (0, 2), (6, 8), relations=[Relation("R", 0, 1)]) for name in "AB"]
    version = result(lambda a: vote(a, Quorum()), *linked, by("C", (0, 2), (6, 8)), by("D", (0, 2)), by("E", (6, 8)))
    assert [relation.confidence for relation in version.relations] == [pytest.approx(2 / 3)]


@pytest.mark.parametrize("rule", [intersection, lambda annotations: character_vote(annotations, Quorum())])
def test_a_version_has_no_say_outside_its_types_or_where_it_is_unknown(rule):
    narrow = by("B", types=["X"], unknown=[Span(5, 9)])
    version = result(rule, by("A", (0, 2), (3, 5, "Y"), (6, 8), unknown=[Span(8, 12)]), narrow)
    assert marked(version) == [(3, 5, "Y"), (6, 8, "X")]
    assert (version.types, version.unknown) == (None, (Span(8, 9),))


def test_character_vote_finds_the_shared_stretch_keeps_neighbours_apart_and_moves_relations():
    first = by("A", (0, 5), (9, 10), (10, 11), relations=[Relation("R", 0, 1)])
    second = by("B", (3, 8), (9, 10), (10, 11), relations=[Relation("R", 0, 1)])
    version = result(lambda a: character_vote(a, Quorum()), first, second)
    assert marked(version) == [(3, 5, "X"), (9, 10, "X"), (10, 11, "X")]
    assert [relation[:3] for relation in version.relations] == [("R", 0, 1)]


def test_attributes_concepts_alternatives_and_concept_relations_are_combined_too():
    def version(annotator, value, concept, links):
        entity = Entity(0, 2, "X", attributes={"sign": value, annotator: "yes"}, concepts=[concept])
        links = [ConceptRelation("Bind", "1", tail) for tail in links]
        return Version(annotator, [entity], types=["X"], alternatives=[Alternative(0, 5, "X")], concept_relations=links)

    versions = version("A", "+", "9", "23"), version("B", "-", "7", "2"), version("C", "-", "7", "")
    merged = result(lambda a: vote(a, Quorum()), *versions)
    assert merged.entities[0].attributes == {"sign": "-", "A": "yes", "B": "yes", "C": "yes"}
    assert merged.entities[0].concepts == ["7"]
    assert (merged.types, merged.alternatives) == (["X"], (Alternative(0, 5, "X"),))
    assert merged.concept_relations == (ConceptRelation("Bind", "1", "2"),)


@pytest.mark.parametrize("settings", [{"votes": 2, "share": 0.5}, {"votes": 0}, {"share": 50}])
def test_a_senseless_quorum_is_refused(settings):
    with pytest.raises(InputError, match="--min-votes"):
        Quorum(**settings)
