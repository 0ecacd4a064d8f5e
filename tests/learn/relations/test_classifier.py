import pickle
import random
from itertools import permutations

import numpy as np
import pytest

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.document import Document, Entity, Relation, Token, Version, from_batch, to_batch
from annocomb.corpus.errors import InputError
from annocomb.corpus.generate import Recipe
from annocomb.corpus.hashing import hash_strings, mix
from annocomb.learn.relations.candidates import MOST_RIVALS, Rule, candidates_of
from annocomb.learn.relations.classifier import RelationClassifier, prepare
from annocomb.learn.relations.layout import Mentions
from annocomb.measures.scoring import score_relations
from annocomb.text.tokens import tokenize
from tests.measures.slow_and_sure import random_documents

FILLERS = ["today", "again", "often", "slowly", "here", "perhaps"]


def prepared(documents):
    batch = to_batch(documents)
    return prepare(batch, tokenize(batch)), Annotations.of(batch)


def fitted(documents):
    return RelationClassifier().fit(*prepared(documents))


def predicted(model, documents):
    return from_batch(model.predict(*prepared(documents)).into(to_batch(documents)))


def counts(model, documents):
    text, gold = prepared(documents)
    return score_relations(model.predict(text, gold), gold, own_entities=True).total().tolist()


def written(doc_id, words, relations):
    """Words such as 'Gene:abc' are entities."""
    text, entities = "", []
    for kind, _, word in (word.rpartition(":") for word in words):
        if kind:
            entities.append(Entity(len(text), len(text) + len(word), kind))
        text += f"{word} "
    return Document(doc_id, text, versions=[Version("A", entities, relations)])


def story(number):
    """Each verb means one thing: a direction, symmetry, two types at once, a link across sentences, or nothing."""
    dice = random.Random(number)
    first, second = (f"Gène:Q{dice.randrange(10**6)}" for _ in range(2))
    middle, second, relations = dice.choice(
        [
            ("activates", second, [Relation("激活", 0, 1)]),
            ("follows from", second, [Relation("激活", 1, 0)]),
            ("binds", second, [Relation("binds", *dice.sample([0, 1], 2), symmetric=True)]),
            ("grips", second, [Relation("激活", 0, 1), Relation("binds", 0, 1, symmetric=True)]),
            ("ignores", second, []),
            ("mutates . It causes", "Disease:flu", [Relation("causes", 0, 1)]),
            ("mutates . It spares", "Disease:flu", []),
        ]
    )
    return written(
        f"d{number}", [dice.choice(FILLERS), first, *middle.split(), second, dice.choice(FILLERS)], relations
    )


@pytest.fixture(scope="module")
def stories():
    documents = [story(number) for number in range(400)]
    return documents[:300], documents[300:]


@pytest.fixture(scope="module")
def model(stories):
    return fitted(stories[0])


def test_it_learns_direction_symmetry_stacked_types_and_links_across_sentences(model, stories):
    relations = [relation for document in stories[1] for relation in document.versions[0].relations]
    assert counts(model, stories[1]) == [len(relations), 0, 0]
    found = [relation for document in predicted(model, stories[1]) for relation in document.versions[0].relations]
    assert all(
        0.4 < relation.confidence <= 1 and relation.symmetric == (relation.type == "binds") for relation in found
    )


def test_indicator_words_come_from_the_training_rows(model):
    cues = mix(hash_strings(["bind", "igno"]), hash_strings(["binds"], "relation"))
    assert np.isin(cues, model._model.indicators).tolist() == [True, False]


def test_only_the_versions_given_are_learnt_from(stories):
    text, annotations = prepared(stories[0] + stories[1])
    part = RelationClassifier().fit(text, annotations.select(versions=annotations.versions.doc < 300))
    assert predicted(part, stories[1]) == predicted(fitted(stories[0]), stories[1])


def test_copies_of_versions_and_the_order_of_documents_change_nothing():
    documents = from_batch(Recipe(80, versions=(1, 2)).batch())
    train, test = documents[:60], documents[60:]
    copied = [
        d._replace(
            versions=[v._replace(annotator=f"{v.annotator}{copy}") for v in d.versions for copy in range(1 + n % 3)]
        )
        for n, d in enumerate(train)
    ]
    expected = predicted(fitted(train), test)
    assert any(version.relations for document in expected for version in document.versions)
    assert predicted(fitted(copied[::-1]), test) == expected


def test_a_prediction_depends_on_its_own_document_alone():
    documents = from_batch(Recipe(60).batch())
    model = fitted(documents[:50])
    assert predicted(model, documents[50:]) == [predicted(model, [document])[0] for document in documents[50:]]


def test_given_tags_are_used_and_may_be_absent():
    def tagged(number):
        verb = f"{number * 7919:x}".translate(str.maketrans("0123456789", "ghijklmnop"))
        document = written(f"d{number}", ["X:a", verb, "X:b"], [Relation("r", 0, 1)] * (number % 2))
        end = 2 + len(verb)
        return document._replace(tokens=[Token(0, 1), Token(2, end, pos="NV"[number % 2]), Token(end + 1, end + 2)])

    documents = [tagged(number) for number in range(1, 201)]
    model = fitted(documents[:160])
    assert counts(model, documents[160:]) == [20, 0, 0]
    assert counts(model, [document._replace(tokens=None) for document in documents[160:]]) != [20, 0, 0]


def test_saving_and_pickling(model, stories, tmp_path):
    model.save(str(tmp_path))
    for copy in (RelationClassifier.load(str(tmp_path)), pickle.loads(pickle.dumps(model, 5))):
        assert predicted(copy, stories[1]) == predicted(model, stories[1])
    stored = tmp_path / "relations.npz"
    stored.write_bytes(stored.read_bytes()[:200])
    with pytest.raises(InputError, match="cannot be read"):
        RelationClassifier.load(str(tmp_path))


@pytest.mark.parametrize(
    "documents",
    [
        [],
        [Document("d", "", versions=[Version("A")])],
        [written("d", ["X:a", "and", "X:b"], [])],
        [written("d", ["X:a"], [Relation("r", 0, 0)])],
        [Document("d", "   ", versions=[Version("A", [Entity(0, 1, "X"), Entity(1, 2, "X")], [Relation("r", 0, 1)])])],
    ],
)
def test_with_nothing_to_learn_or_to_judge_it_predicts_nothing(documents, model, stories):
    assert counts(fitted(documents), stories[1])[:2] == [0, 0]
    assert counts(model, documents)[:2] == [0, 0]


def test_one_example_is_enough_to_repeat_it():
    documents = [written("d", ["X:a", "likes", "Y:b"], [Relation("r", 0, 1)])]
    assert counts(fitted(documents), documents) == [1, 0, 0]


def test_nested_crossing_and_discontinuous_entities():
    documents = random_documents(0, 100)
    tp, fp, fn = counts(fitted(documents), documents)
    assert tp > (fp + fn) / 4


def test_candidates_are_all_the_pairs_within_the_limits():
    text, annotations = prepared(from_batch(Recipe(12).batch()))
    mentions = Mentions.of(text, annotations)
    rules = [Rule("a", "Gene", "Drug", False, 2, 1, 2), Rule("b", "Gene", "Gene", True, 1, 2, 2)]
    rules.append(Rule("c", "Absent", "Gene", False, 1, 1, 1))
    kind = mentions.type.strings().to_pylist()
    expected = {
        (number, head, tail)
        for number, rule in enumerate(rules)
        for head, tail in permutations(range(len(mentions)), 2)
        if (kind[head], kind[tail]) == (rule.head, rule.tail)
        and mentions.version[head] == mentions.version[tail]
        and abs(mentions.sentence[head] - mentions.sentence[tail]) <= rule.sentences
        and not (rule.symmetric and head > tail)
        and kind[min(head, tail) + 1 : max(head, tail)].count(rule.head) <= rule.head_rivals
        and kind[min(head, tail) + 1 : max(head, tail)].count(rule.tail) <= rule.tail_rivals
    }
    pairs = candidates_of(mentions, rules)
    assert len(expected) > 100
    assert sorted(zip(pairs.rule, pairs.head, pairs.tail, strict=True)) == sorted(expected)


def test_an_endless_sentence_gives_a_bounded_number_of_candidates_for_each_entity():
    document = written("d", ["X:a", "x"] * 300, [Relation("r", 0, 299), Relation("r", 4, 5)])
    rules = fitted([document])._model.rules
    assert len(candidates_of(Mentions.of(*prepared([document])), rules)) <= 300 * 2 * (MOST_RIVALS + 1)


def test_entities_across_sentences_within_words_and_on_spaces():
    texts = ["Ab. Cd. E. Fg.\n\nHij. K.\nMn op", " " * 26, "基因" * 13, "a" * 26, "a" + " " * 25]
    for seed in range(30):
        dice = random.Random(seed)
        documents = [document._replace(text=dice.choice(texts)) for document in random_documents(seed, 4)]
        tp, _, fn = counts(fitted(documents[:3]), documents)
        assert tp + fn == len(prepared(documents)[1].relations)
