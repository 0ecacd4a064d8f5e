import numpy as np
import pytest

from annocomb.combine import dawid_skene
from annocomb.combine.methods import combine_training
from annocomb.corpus.document import from_batch
from annocomb.corpus.generate import Recipe
from annocomb.text.tokens import tokenize
from tests.combine.strategies import f1, generated


def textbook(answers, tags, annotators):
    """The algorithm with plain loops. `answers` has one {annotator: tag} for each token."""
    belief = [np.array([list(given.values()).count(tag) for tag in tags]) / len(given) for given in answers]
    for _ in range(dawid_skene.ROUNDS + 1):
        cases = {name: np.zeros((len(tags), len(tags))) for name in annotators}
        for given, shares in zip(answers, belief, strict=True):
            for name, tag in given.items():
                cases[name][:, tags.index(tag)] += shares
        prior = sum(cases.values()).sum(axis=1) + 1 / len(tags)
        confusion = {name: (c + 1 / len(tags)) / (c.sum(axis=1, keepdims=True) + 1) for name, c in cases.items()}
        for index, given in enumerate(answers):
            if set(given.values()) != {"O"}:
                joint = prior * np.prod([confusion[name][:, tags.index(tag)] for name, tag in given.items()], axis=0)
                belief[index] = joint / joint.sum()
    return [shares for given, shares in zip(answers, belief, strict=True) if set(given.values()) != {"O"}]


def tag_of(version, start):
    covering = [entity for entity in version.entities if entity.start <= start < entity.end]
    return f"{'B' if covering[0].start == start else 'I'}-{covering[0].type}" if covering else "O"


def test_the_posteriors_are_those_of_the_textbook_algorithm():
    recipe = Recipe(8, (0.9, 0.7, 0.5), (2, 3), sentences=4, types=2)
    batch, working, _ = generated(recipe)
    tokens, documents = tokenize(batch), from_batch(working.into(batch))
    answers = dawid_skene.Answers.of(working, tokens)
    matrices = dawid_skene.fit(lambda counts: counts(answers))
    given = [
        {version.annotator: tag_of(version, start) for version in documents[doc].versions}
        for doc, start in zip(tokens.doc, tokens.start, strict=True)
    ]
    expected = np.array(textbook(given, matrices.tags, recipe.annotators))
    assert matrices.posterior(answers) == pytest.approx(expected, abs=2e-3)


def test_it_beats_the_majority_when_annotators_differ():
    batch, working, gold = generated(Recipe(100, (0.95, 0.5, 0.4), (3, 3)))
    scores = [f1(combine_training(method, batch, working), gold) for method in ("dawid-skene", "vote")]
    assert scores[0] > scores[1] + 0.1
