import random

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.document import Alternative, Document, Entity, Relation, Span, Version, to_batch
from annocomb.measures.scoring import Comparison, score_entities, score_relations
from annocomb.measures.spans import Spans, overlapping
from tests.measures.slow_and_sure import entities_of, outcomes, random_documents, relations_of


def annotations(*versions):
    return Annotations.of(to_batch([Document("d", "x" * 60, versions=versions)]))


def compared(gold, predicted, **gold_fields):
    return Comparison.by_document(annotations(Version("p", predicted)), annotations(Version("g", gold, **gold_fields)))


def by_type(found):
    return dict(zip(found.type.names, found.by_version().sum(0).tolist(), strict=True))


@pytest.mark.parametrize("order", [1, -1])
def test_one_prediction_over_two_gold_entities(order):
    comparison = compared([Entity(0, 3, "X"), Entity(4, 7, "Y")][::order], [Entity(0, 7, "X")])
    assert comparison.entities().total().tolist() == [0, 1, 2]
    assert comparison.entities(overlap=True).total().tolist() == [1, 0, 1]


@pytest.mark.parametrize("order", [1, -1])
def test_an_overlap_of_another_type_does_not_use_up_the_gold(order):
    comparison = compared([Entity(0, 3, "X")], [Entity(0, 5, "Y"), Entity(0, 5, "X")][::order])
    assert by_type(comparison.entities(overlap=True)) == {"X": [1, 0, 0], "Y": [0, 1, 0]}


@pytest.mark.parametrize("end", [9, 8])
def test_a_prediction_pairs_with_the_nearest_of_nested_spans(end):
    comparison = compared([Entity(0, 9, "X"), Entity(4, 9, "X")], [Entity(4, end, "X")])
    assert comparison.overlap.first.matched.tolist() == [False, True]


def test_the_gap_of_a_discontinuous_entity_overlaps_nothing():
    gold = [Entity(0, 17, "X", [Span(0, 3), Span(12, 17)])]
    assert compared(gold, [Entity(8, 11, "X")]).entities(overlap=True).total().tolist() == [0, 1, 1]
    assert compared(gold, [Entity(0, 17, "X")]).entities().total().tolist() == [0, 1, 1]
    assert compared(gold, [Entity(0, 17, "X")]).entities(overlap=True).total().tolist() == [1, 0, 0]


def test_overlap_finds_as_many_pairs_as_a_maximum_matching():
    dice = random.Random(0)
    for _ in range(150):
        spans = [(start, start + length) for start in range(30) for length in (1, 2, 4, 9)]
        drawn = dice.sample(spans, 16)
        gold, predicted = drawn[:8], drawn[8:]
        touching = csr_array([[int(a < d and c < b) for c, d in predicted] for a, b in gold])
        comparison = compared(*([Entity(*span, "X") for span in side] for side in (gold, predicted)))
        assert comparison.entities(overlap=True).total()[0] == (maximum_bipartite_matching(touching) >= 0).sum()


def test_the_overlap_join_finds_each_pair_once():
    dice = np.random.default_rng(0)
    starts = dice.integers(40, size=(2, 200))
    first, second = (Spans(dice.integers(3, size=200), start, start + dice.integers(1, 9, 200)) for start in starts)
    expected = (first.group[:, None] == second.group) & (first.start[:, None] < second.end)
    expected &= second.start < first.end[:, None]
    assert sorted(zip(*overlapping(first, second), strict=True)) == sorted(zip(*expected.nonzero(), strict=True))


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ([Entity(2, 9, "X")], [1, 0, 0]),
        ([Entity(2, 9, "X"), Entity(0, 9, "X")], [1, 0, 0]),
        ([Entity(20, 25, "X")], [0, 0, 1]),
        ([Entity(2, 9, "Y")], [0, 1, 1]),
        ([Entity(3, 9, "X")], [0, 1, 1]),
    ],
)
def test_biocreatives_rule(predicted, expected):
    comparison = compared(
        [Entity(0, 9, "X")], predicted, alternatives=[Alternative(2, 9, "X"), Alternative(20, 25, "X")]
    )
    assert comparison.entities().total().tolist() == expected


def test_predictions_are_not_judged_where_the_gold_says_nothing():
    predicted = [Entity(0, 3, "X"), Entity(5, 8, "Y"), Entity(21, 23, "X"), Entity(40, 43, "X")]
    gold = annotations(Version("g", [Entity(0, 3, "X")], types=["X"], unknown=[Span(20, 30)]))
    tagged = annotations(Version("p", predicted, [Relation("r", 0, other) for other in (1, 2, 3)]))
    assert score_entities(tagged, gold).total().tolist() == [1, 1, 0]
    assert score_relations(tagged, gold).total().tolist() == [0, 1, 0]


def test_the_golds_symmetry_holds_for_predictions():
    entities = [Entity(0, 3, "X"), Entity(5, 8, "X")]
    predicted = annotations(Version("p", entities, [Relation("r", 1, 0)]))
    for symmetric, expected in ((True, [1, 0, 0]), (False, [0, 1, 1])):
        gold = annotations(Version("g", entities, [Relation("r", 0, 1, symmetric=symmetric)]))
        assert score_relations(predicted, gold).total().tolist() == expected


@pytest.mark.parametrize(("score", "set_of"), [(score_entities, entities_of), (score_relations, relations_of)])
def test_counts_by_version_and_document_are_those_of_sets(score, set_of):
    documents = random_documents(1, 200)
    everything = Annotations.of(to_batch(documents))
    is_predicted = everything.versions.annotator.among("A")
    found = score(everything.select(versions=is_predicted), everything.select(versions=~is_predicted))
    expected = []
    for document in documents:
        predicted = next((set_of(version) for version in document.versions if version.annotator == "A"), set())
        expected.append([outcomes(predicted, set_of(v)) for v in document.versions if v.annotator != "A"])
    assert found.total().min() > 50
    assert found.by_version().sum(1).tolist() == [counts for document in expected for counts in document]
    assert found.by_document().sum(1).tolist() == [np.reshape(rows, (-1, 3)).sum(0).tolist() for rows in expected]


def test_relations_on_each_versions_own_entities():
    gold = Annotations.of(to_batch(random_documents(2)))
    kept = np.arange(len(gold.relations)) % 3 == 0
    found = score_relations(gold.select(relations=kept), gold, own_entities=True)
    assert found.total().tolist() == [kept.sum(), 0, (~kept).sum()]


def test_no_documents():
    nothing = Annotations.of(to_batch([]))
    assert score_entities(nothing, nothing).by_document().shape == (0, 0, 3)
    assert score_relations(nothing, nothing).total().tolist() == [0, 0, 0]
