from collections import Counter

import pytest

from annocomb.corpus.document import from_batch
from annocomb.corpus.generate import TRUTH, Recipe
from annocomb.corpus.validation import validated


def test_a_document_depends_on_the_seed_and_its_number_alone():
    recipe = Recipe(documents=12, types=50)
    whole = from_batch(validated(recipe.batch()))
    assert from_batch(recipe.batch(range(7, 9))) == whole[7:9]
    assert from_batch(Recipe(documents=12, types=50, seed=1).batch())[0].text != whole[0].text


def test_annotators_have_the_stated_quality():
    recipe = Recipe(documents=400, qualities=(1, 0.8, 0.5), versions=(2, 3), reference=True)
    right, true = Counter(), Counter()
    for document in from_batch(recipe.batch()):
        *versions, truth = document.versions
        assert truth.annotator == TRUTH
        assert 2 <= len(versions) <= 3
        for version in versions:
            right[version.annotator] += len(set(version.entities) & set(truth.entities))
            true[version.annotator] += len(truth.entities)
    assert [right[name] / true[name] for name in recipe.annotators] == pytest.approx(recipe.qualities, abs=0.025)


def test_the_vocabulary_grows_with_the_corpus():
    small, large = ({*" ".join(Recipe(documents=n).batch()["text"].to_pylist()).split()} for n in (50, 500))
    assert len(large) > 3 * len(small)
