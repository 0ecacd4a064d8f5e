import pytest

from annocomb.combine import staging
from annocomb.combine.methods import METHODS, combine_training
from annocomb.corpus.annotations import Annotations
from annocomb.corpus.document import Document, Entity, Version, from_batch, to_batch
from annocomb.corpus.generate import Recipe
from annocomb.steps.combining import transform
from annocomb.steps.context import Context
from tests.combine.strategies import f1, marked
from tests.support import in_parts, load, store

DOCUMENTS = from_batch(Recipe(60, reference=True).batch())


def combined(documents, parts=1, **settings):
    return from_batch(transform(Context(), in_parts(documents, parts), **settings).collect().sort_by("doc_id"))


@pytest.mark.parametrize("method", [method for method in METHODS if method != "all"])
def test_any_number_of_partitions_gives_what_a_trial_gets_without_the_reference(method):
    batch = to_batch(DOCUMENTS)
    expected = from_batch(combine_training(method, batch, Annotations.of(batch).working()).into(batch))
    assert combined(DOCUMENTS, 1, method=method) == combined(DOCUMENTS, 4, method=method) == expected


@pytest.mark.usefixtures("spark")
def test_spark_gives_the_same_consensus(cli, tmp_path):
    documents = [d._replace(split="test" if n % 5 == 0 else "train") for n, d in enumerate(DOCUMENTS)]
    in_parts(documents, 2).write(str(tmp_path / "corpus"))
    local = cli.json("combine", tmp_path / "corpus", "--out", tmp_path / "local")
    assert cli.json("combine", tmp_path / "corpus", "--out", tmp_path / "spark", "--master", "local[2]") == local
    assert load(tmp_path / "spark") == load(tmp_path / "local")
    assert (local["method"], local["documents"], local["versions"]) == ("consensus", 60, 60)


@pytest.mark.parametrize("method", ["consensus", "dawid-skene", "best-ner", "best-re"])
def test_held_out_documents_have_no_effect_on_the_training_documents(method):
    training = [document._replace(split="train") for document in DOCUMENTS[:30]]
    held_out = [document._replace(split="dev") for document in DOCUMENTS[30:]]
    together = combined(training + held_out, 2, method=method)
    assert together[:30] == combined(training, method=method)
    assert [len(document.versions) for document in together] == [1] * 60


def test_taggers_train_on_a_bounded_sample_that_does_not_depend_on_partitions(monkeypatch):
    monkeypatch.setattr(staging, "SAMPLE_CHARACTERS", sum(len(document.text) for document in DOCUMENTS) // 2)
    assert 20 < len(staging.sample(in_parts(DOCUMENTS), 0)) < 40
    assert combined(DOCUMENTS, 1) == combined(DOCUMENTS, 3)


def test_gold_tells_which_of_two_annotators_to_trust():
    def document(number):
        right, wrong = (
            Version(name, [Entity(0, 1, kind)]) for name, kind in zip("BA", "YX" if number % 2 else "XY", strict=True)
        )
        gold = [right._replace(annotator="gold", role="reference")] if number < 20 else []
        return Document(f"d{number:02}", "a b", versions=[wrong, right, *gold])

    documents = list(map(document, range(60)))
    truth = Annotations.of(to_batch(d._replace(versions=d.versions[1:2]) for d in documents))
    anchored, plain = (combined(documents, anchor=anchor, tagger_rounds=0) for anchor in (True, False))
    assert f1(Annotations.of(to_batch(anchored)), truth) == 1 > f1(Annotations.of(to_batch(plain)), truth)
    assert anchored[0].versions[0].role == "reference"


def test_all_keeps_every_version_and_other_methods_say_what_they_leave_out(cli, tmp_path):
    marks = (Entity(0, 1, "X"),)
    versions = (Version("A"), Version("B", marks, status="rejected"), Version("gold", marks, role="reference"))
    corpus = store([Document("d", "a", versions=versions)], tmp_path / "corpus")
    cli("combine", corpus, "--method", "all", "--out", tmp_path / "all")
    assert load(tmp_path / "all") == load(corpus)
    notes = cli("combine", corpus, "--method", "union", "--out", tmp_path / "union").stderr
    assert load(tmp_path / "union")[0].versions == versions[:1]
    assert "1 reference version" in notes
    assert "1 unfinished or rejected version" in notes


def test_a_character_vote_over_systems_with_their_own_type_names(cli, tmp_path):
    versions = [Version("A", [Entity(0, 8, "gene")]), Version("B", [Entity(4, 13, "Protein")]), Version("C")]
    corpus = store([Document("d", "the IL-2 gene", versions=versions)], tmp_path / "corpus")
    options = ["--method=vote", "--min-votes=2", "--characters", "--map-types=gene=Gene,Protein=Gene"]
    cli("combine", corpus, *options, "--out", tmp_path / "out")
    assert marked(load(tmp_path / "out")[0].versions[0]) == [(4, 8, "Gene")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method=onerandom"], "Did you mean 'one-random'"),
        (["--min-votes=2"], "--min-votes goes with --method vote"),
        (["--method=consistent", "--prefer=Z"], "Unknown annotator 'Z'"),
        (["--method=best-re"], "needs relations"),
        (["--anchor"], "needs reference versions"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(cli, tmp_path, options, cause):
    corpus = store([Document("d", "a", versions=[Version("A"), Version("B")])], tmp_path / "corpus")
    assert cause in cli.refusal("combine", corpus, *options, "--out", tmp_path / "out")
