"""No test document, and no reference version beside annotators', is ever trained on."""

import numpy as np
import pytest

from annocomb.corpus.document import Document, Version, from_batch, to_batch
from annocomb.corpus.errors import InputError
from annocomb.corpus.selection import Selection
from annocomb.steps.context import Context
from annocomb.studies.experiment import Experiment
from tests.support import store


def experiment(*documents, separate=0):
    rows = [Document(str(n), text, split, versions=[Version("A")]) for n, (text, split) in enumerate(documents)]
    return Experiment(to_batch(rows), np.arange(len(rows)) >= len(rows) - separate, seed=0)


def members(divisions):
    return [(d.split, np.flatnonzero(d.train).tolist(), np.flatnonzero(d.test).tolist()) for d in divisions]


def test_devtest_joins_the_training_set_for_the_final_test_but_dev_does_not():
    found = experiment(("a", "train"), ("b", "dev"), ("c", "devtest"), ("d", "test")).given_divisions()
    assert members(found) == [("dev", [0], [1]), ("devtest", [0], [2]), ("test", [0, 2], [3])]


def test_a_test_corpus_is_kept_out_of_training_by_its_text():
    found = experiment(("a b", None), ("c", None), ("d", "dev"), ("a\nb", None), separate=1)
    assert members(found.given_divisions()) == [("test", [1], [3])]
    assert "1 training documents" in found.notes[0]
    with pytest.raises(InputError, match="left to train on"):
        experiment(("a", None), ("a", None), separate=1).given_divisions()


def test_folds_test_each_document_once_and_keep_copies_together():
    folds = experiment(*((str(n % 10), None) for n in range(20))).folds(5)
    assert (sum(fold.test for fold in folds) == 1).all()
    assert all((fold.test[:10] == fold.test[10:]).all() and (fold.train == ~fold.test).all() for fold in folds)


def test_a_reference_version_is_not_trained_on_beside_annotators():
    batch = to_batch([Document("a", "a", versions=[Version("A"), Version("gold", role="reference")])])
    assert Experiment(batch, np.zeros(1, bool), 0).training_versions(np.ones(1, bool)).tolist() == [True, False]


def test_choosing_annotators_leaves_the_reference_to_test_against(tmp_path):
    gold = Version("gold", role="reference")
    rows = [
        Document("a", "a", versions=[Version("A"), Version("B"), gold]),
        Document("b", "b", versions=[Version("B"), gold]),
    ]
    found = Experiment.load(Context(selection=Selection(("A",))), str(store(rows, tmp_path)), None)
    assert [[version.annotator for version in row.versions] for row in from_batch(found.batch)] == [["A", "gold"], []]
