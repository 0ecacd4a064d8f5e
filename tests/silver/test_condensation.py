import pytest

from annocomb.corpus.document import Alternative, Document, Entity, Relation, Span, Token, Version, from_batch
from annocomb.corpus.generate import Recipe
from annocomb.silver.condensation import condense
from tests.silver.marking import marked, related, shown, through
from tests.support import load, store


def mentions(documents):
    return [
        (document.doc_id, version.annotator, entity.type, document.text[entity.start : entity.end])
        for document in documents
        for version in document.versions
        for entity in version.entities
    ]


def test_annotated_sentences_stay_and_can_be_traced():
    source = marked(
        "None 😀 here. <p53> rose. Nor here. It binds <MDM2>.", "d", [Relation("binds", 0, 1)], meta={"a": "b"}
    )
    (result,) = through(
        condense, source, marked("Nothing at all.", "e"), Document("f", ""), Document("g", "No version.")
    )
    assert shown(result) == "<p53> rose. It binds <MDM2>."
    assert related(result) == [("p53", "MDM2")]
    assert dict(result.meta) == {"a": "b", "source_spans": "13-23 33-47"}
    assert source.text[13:23] + source.text[33:47] == result.text
    assert list(result.sentences) == [Span(0, 9), Span(10, 24)]


def test_every_kind_of_offset_moves():
    text = "Skip it. CD4 and CD8 cells. Gone."
    version = Version(
        "A",
        [Entity(9, 26, "Cell", [Span(9, 12), Span(21, 26)])],
        unknown=[Span(0, 4), Span(5, 12)],
        alternatives=[Alternative(9, 12, "Cell")],
    )
    rejected = Version("B", [Entity(0, 4, "Cell"), Entity(17, 20, "Cell")], [Relation("r", 0, 1)], status="rejected")
    tokens = [Token(0, 4), Token(5, 8), Token(9, 12, "cd4"), Token(13, 27), Token(28, 33)]
    (result,) = through(condense, Document("d", text, versions=[version, rejected], tokens=tokens))
    first, second = result.versions
    assert result.text == "CD4 and CD8 cells. "
    assert first.entities == (Entity(0, 17, "Cell", (Span(0, 3), Span(12, 17))),)
    assert (first.unknown, first.alternatives) == ((Span(0, 3),), (Alternative(0, 3, "Cell"),))
    assert (second.entities, second.relations) == ((Entity(8, 11, "Cell"),), ())
    assert list(result.tokens) == [Token(0, 3, "cd4"), Token(4, 18)]


def test_no_annotators_mention_is_lost():
    documents = from_batch(Recipe(documents=30).batch())
    result = through(condense, *documents)
    assert sorted(mentions(result)) == sorted(mentions(documents))
    assert sum(len(document.text) for document in result) < sum(len(document.text) for document in documents)


def test_a_reference_picks_no_sentence_and_stays_right_on_the_rest():
    document = marked("Mdm2 fell. <p53> binds Bax.")
    reference = marked("<Mdm2> fell. <p53> binds <Bax>.").versions[0]._replace(annotator="R", role="reference")
    (result,) = through(condense, document._replace(versions=[*document.versions, reference]))
    assert (shown(result), shown(result, 1)) == ("<p53> binds Bax.", "<p53> binds <Bax>.")


def test_held_out_documents_stay_whole_beside_a_training_split():
    train, test = (marked("<p53> rose. So what.", split, split=split) for split in ("train", "test"))
    assert [document.text for document in through(condense, train, test)] == [test.text, "p53 rose. "]
    assert through(condense, test)[0].text == "p53 rose. "


def test_samples_are_seeded_nested_and_keep_relations_whole():
    documents = [marked(f"<A{n}> is. No. <B{n}> is. <C{n}> is.", f"d{n}", [Relation("r", 0, 1)]) for n in range(400)]
    small, large = (through(condense, *documents, fraction=fraction) for fraction in (0.25, 0.5))
    assert len(mentions(small)) == pytest.approx(300, rel=0.2)
    assert set(mentions(small)) < set(mentions(large))
    assert all(bool(related(document)) == ("A" in document.text) == ("B" in document.text) for document in small)
    assert through(condense, *documents, parts=3, fraction=0.25) == small
    assert through(condense, *documents, fraction=0.25, seed=1) != small


def test_the_job_counts_and_refuses(cli, tmp_path):
    store([marked("<p53> rose. So what."), marked("Nothing.", "e")], tmp_path / "in")
    result = cli.json("condense", tmp_path / "in", "--out", tmp_path / "out")
    assert (result["documents"], result["sentences"]) == ({"before": 2, "after": 1}, {"before": 3, "after": 1})
    assert "at most 1" in cli.refusal("condense", tmp_path / "in", "--out", tmp_path / "x", "--fraction", 25)
    bare = store([marked("Nothing.")], tmp_path / "bare")
    assert "no sentence has an annotation" in cli.refusal("condense", bare, "--out", tmp_path / "x")


def test_spark_changes_nothing(cli, tmp_path, spark):
    documents = from_batch(Recipe(documents=40).batch())
    cli(
        "condense",
        store(documents, tmp_path / "in"),
        "--out",
        tmp_path / "out",
        "--fraction",
        0.5,
        "--master",
        "local[2]",
    )
    assert load(tmp_path / "out") == through(condense, *documents, fraction=0.5)
