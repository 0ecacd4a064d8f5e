from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings

from annocomb.combine.methods import METHODS, PAPER_METHODS, combine_training
from annocomb.combine.models import Models
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.document import Document, Entity, Version, to_batch
from annocomb.corpus.generate import Recipe
from annocomb.corpus.validation import validated
from annocomb.learn.features import extract
from annocomb.steps.context import Context
from tests.combine.strategies import TEXT, combined, entity_set, generated, relation_set, small_corpora

CHOOSING = ("one-random", "consistent", "best-ner", "best-re")
COMBINING = [method for method in METHODS if method != "all"]


def contents(documents):
    return {d.doc_id: [(v.annotator, entity_set(v), relation_set(v)) for v in d.versions] for d in documents}


@pytest.mark.parametrize("method", COMBINING)
@settings(max_examples=20)
@given(documents=small_corpora())
def test_the_result_is_one_valid_version_whatever_the_order_of_annotators_and_documents(method, documents):
    result = combined(method, documents)
    assert [len(document.versions) for document in result] == [min(len(d.versions), 1) for d in documents]
    batch = to_batch(result)
    assert validated(batch) is batch  # no relation dangles, and nothing is there twice
    backwards = [document._replace(versions=document.versions[::-1]) for document in documents[::-1]]
    assert contents(combined(method, backwards)) == contents(result)


@pytest.mark.parametrize("method", [*PAPER_METHODS, "dawid-skene"])
@settings(max_examples=10)
@given(documents=small_corpora())
def test_a_lone_version_is_left_as_it_is(method, documents):
    for old, new in zip(documents, combined(method, documents), strict=True):
        assert new == old or len(old.versions) > 1


@pytest.mark.parametrize("method", CHOOSING)
@settings(max_examples=10)
@given(documents=small_corpora())
def test_a_choosing_method_returns_one_of_the_versions(method, documents):
    for old, new in zip(documents, combined(method, documents), strict=True):
        assert all(version in old.versions for version in new.versions)


@pytest.mark.parametrize("method", ["intersection", "consensus"])
@settings(max_examples=20)
@given(documents=small_corpora())
def test_copies_combine_into_the_original(method, documents):
    originals = [document._replace(versions=document.versions[:1]) for document in documents]
    copies = [d._replace(versions=[v._replace(annotator=name) for v in d.versions for name in "AB"]) for d in originals]
    for old, new in zip(originals, combined(method, copies), strict=True):
        assert [(entity_set(v), relation_set(v)) for v in new.versions] == [
            (entity_set(v), relation_set(v)) for v in old.versions
        ]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("text", ["", " "])
def test_documents_without_words_or_marks_are_kept(method, text):
    marks = [Entity(0, 1, "X")] if text else []
    (document,) = combined(method, [Document("d", text, versions=[Version("A", marks), Version("B")])])
    assert len(document.versions) == (2 if method == "all" else 1)


def test_one_random_is_fair_and_follows_the_seed():
    documents = [Document(f"d{n}", TEXT, versions=[Version(name) for name in "ABC"]) for n in range(900)]
    first, second = ([d.versions[0].annotator for d in combined("one-random", documents, seed=s)] for s in (0, 1))
    assert all(250 < count < 350 for count in Counter(first).values())
    assert 250 < sum(a == b for a, b in zip(first, second, strict=True)) < 350


def test_consistent_follows_the_preference_and_then_the_alphabet():
    teams = ["ABC", "BA", "DC", "DB"]
    documents = [Document(team, TEXT, versions=[Version(name) for name in team]) for team in teams]
    assert [d.versions[0].annotator for d in combined("consistent", documents, prefer=["C", "D"])] == list("CACD")


@pytest.mark.parametrize("method", ["best-ner", "best-re"])
def test_the_best_methods_prefer_the_careful_annotator(method):
    batch, working, _ = generated(Recipe(90, (0.98, 0.98, 0.4), (2, 2), sentences=20))
    chosen = combine_training(method, batch, working).versions.annotator.among(["ann3"])
    assert chosen.sum() < 0.25 * working.versions.annotator.among(["ann3"]).sum()


@pytest.mark.parametrize("method", ["best-ner", "best-re", "dawid-skene", "consensus"])
def test_a_trial_learns_nothing_from_the_other_documents_of_its_batch(method):
    batch, working, _ = generated(Recipe(60, versions=(2, 3)))
    training = working.select(versions=working.versions.doc < 40)
    within = combine_training(method, batch, training, models=Models(extract(batch)))
    small = training.into(batch).slice(0, 40)
    assert np.array_equal(within.versions.doc, np.arange(40))
    assert within.into(batch).slice(0, 40) == combine_training(method, small, Annotations.of(small)).into(small)


def test_the_known_counts_of_idp4(corpora):
    (batch,) = Context().open(str(corpora / "idp4")).collect().combine_chunks().to_batches()
    annotations = Annotations.of(batch)
    common = combine_training("intersection", batch, annotations)
    assert (len(common.entities), len(common.relations)) == (14_973, 3_515)
    assert 17_700 < len(combine_training("union", batch, annotations).entities) <= 17_754
