import random

import numpy as np
import pytest

from annocomb.combine.methods import combine_training
from annocomb.combine.voting import Quorum, vote
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.document import Document, Entity, Relation, Span, Version, from_batch, to_batch
from annocomb.corpus.generate import Recipe
from annocomb.measures.scoring import score_entities, score_relations
from annocomb.measures.spans import find
from tests.combine.strategies import combined, entity_set, f1, generated, relation_set


def consensus(batch, working, tagger_rounds=0):
    return combine_training("consensus", batch, working, tagger_rounds=tagger_rounds)


def best_vote(working, gold, score=score_entities):
    return max(f1(vote(working, Quorum(share=share)), gold, score) for share in (0.1, 0.3, 0.5, 0.6, 1))


@pytest.mark.parametrize("score", [score_entities, score_relations])
@pytest.mark.parametrize("qualities", [(0.9, 0.9), (0.95, 0.8, 0.6, 0.5, 0.4)])
def test_it_beats_every_vote_and_the_tagger_adds_to_that(qualities, score):
    batch, working, gold = generated(Recipe(150, qualities, (2, 4), seed=31))
    without, with_tagger = (f1(consensus(batch, working, rounds), gold, score) for rounds in (0, 1))
    assert best_vote(working, gold, score) < without < with_tagger


def test_one_annotator_is_left_alone():
    batch, working, _ = generated(Recipe(80, (0.7,), (1, 1)))
    result = consensus(batch, working, 2)
    assert f1(result, working) == f1(result, working, score_relations) == 1
    assert set(map(tuple, result.entities.rows.field("voters").to_pylist())) == {("ann1",)}


def test_a_unanimous_span_stays():
    batch, working, _ = generated(Recipe(150, (0.9, 0.8, 0.7), (2, 3)))
    common = combine_training("intersection", batch, working)
    tp, _, fn = score_entities(consensus(batch, working, 1), common).total()
    assert fn < 0.005 * tp


def test_confidence_tells_how_often_an_entity_is_right():
    batch, working, gold = generated(Recipe(200, (0.8, 0.6, 0.5, 0.4), (2, 4), seed=32))
    found, true = consensus(batch, working).entities, gold.entities
    right = find(*((e.doc, e.start, e.end, e.type.codes) for e in (found, true))) >= 0
    confidence = found.rows.field("confidence").to_numpy()
    third = np.argsort(np.argsort(confidence)) * 3 // len(right)
    shares = [right[third == index].mean() for index in range(3)]
    assert shares == sorted(shares)
    assert shares == pytest.approx([confidence[third == index].mean() for index in range(3)], abs=0.15)


def test_skipped_stretches_do_not_count_as_votes_against():
    batch, working, gold = generated(Recipe(40, (0.95,) * 5, (5, 5), sentences=60))
    versions, entities = working.versions, working.entities
    gave_up = ((versions.doc + versions.annotator.codes) % 5 < 3) & (versions.doc % 4 == 0)
    working = working.select(entities=~gave_up[entities.version] | (entities.start < 1000))
    abandoned = gold.select(versions=gold.versions.doc % 4 == 0)
    assert f1(consensus(batch, working), abandoned) > 0.97


def test_a_tagger_without_a_type_has_not_voted_against_it():
    batch, working, gold = generated(Recipe(60, (0.95,) * 4, (4, 4)))
    entities = working.entities
    specialist = working.versions.annotator.among(["ann1"])[entities.version]
    result = consensus(batch, working.select(entities=specialist | ~entities.type.among(["Drug"])))
    assert f1(*(part.select(entities=part.entities.type.among(["Drug"])) for part in (result, gold))) > 0.9


def test_nested_and_discontinuous_entities_survive_and_a_variant_does_not():
    text = "the CD4 and CD8 cell receptor gene is active"
    outer, inner, variant = Entity(12, 34, "Gene"), Entity(12, 20, "Cell"), Entity(12, 37, "Gene")
    split = Entity(4, 20, "Cell", (Span(4, 7), Span(16, 20)))
    dice = random.Random(0)

    def version(name):
        marks = [outer if dice.random() < 0.85 else variant, inner, split]
        return Version(name, [entity for entity in marks if dice.random() < 0.85])

    documents = [Document(f"d{n}", text, versions=[version(name) for name in "ABCDE"]) for n in range(60)]
    truth = entity_set(Version("", [outer, inner, split]))
    assert sum(entity_set(d.versions[0]) == truth for d in combined("consensus", documents)) >= 57


def test_only_those_who_marked_both_entities_vote_on_a_relation_and_one_direction_wins():
    pair = [Entity(0, 1, "X"), Entity(2, 3, "X")]
    linked = [Version(name, pair, [Relation("R", 0, 1)]) for name in "AB"]
    others = [Version("C", pair, [Relation("R", 1, 0)]), *(Version(name, pair[:1]) for name in "DEF")]
    (document,) = combined("consensus", [Document("d", "a b", versions=linked + others)])
    (version,) = document.versions
    assert relation_set(version) == relation_set(linked[0])
    assert version.relations[0].voters == ["A", "B"]
    assert version.relations[0].confidence < min(entity.confidence for entity in version.entities)


def test_a_reference_that_is_its_documents_only_version_is_never_overruled():
    batch, working, _ = generated(Recipe(80, versions=(2, 3)))
    documents = from_batch(working.into(batch))
    odd = Version("expert", (Entity(0, 2, "Gene"),), role="reference")
    batch = to_batch([documents[0]._replace(versions=[odd]), *documents[1:]])
    assert from_batch(consensus(batch, Annotations.of(batch), 1).into(batch))[0].versions == (odd,)


def test_two_hundred_annotators_do_not_overflow():
    batch, working, gold = generated(Recipe(4, (0.6,) * 200, (200, 200)))
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert f1(consensus(batch, working), gold) == 1


def test_a_type_that_one_tagger_alone_uses_does_not_outvote_the_others():
    def document(number):
        agreed = [Entity(0, 3, "Gene"), Entity(8, 11, "Gene")]
        own = [Entity(0, 3, "DNA" if number % 10 == 0 else "Gene"), Entity(4, 7, "DNA"), agreed[1]]
        return Document(
            f"d{number}", "abc def ghi", versions=[Version("A", agreed), Version("B", agreed), Version("C", own)]
        )

    results = combined("consensus", list(map(document, range(40))), tagger_rounds=0)
    assert {tuple(entity.type for entity in d.versions[0].entities) for d in results} == {("Gene", "DNA", "Gene")}
