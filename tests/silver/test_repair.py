import numpy as np
import pyarrow.parquet as pq
import pytest

from annocomb.corpus.arrays import Names
from annocomb.corpus.document import Document, Relation, Span, from_batch, to_batch
from annocomb.measures.spans import Spans
from annocomb.silver.boundaries import complete_names, head_words
from annocomb.silver.condensation import condense
from annocomb.silver.draft import Draft
from annocomb.silver.repair import repaired
from annocomb.silver.suspects import consistency
from tests.silver.generated import complete, patchy, places
from tests.silver.marking import marked, related, shown, through
from tests.support import load, store


def result_of(draft):
    return from_batch(draft.finished().drop_columns(["changes"]))[0]


@pytest.fixture(scope="module")
def truth():
    return complete(200)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<caspase>-3 and <PKC> beta II rose", "<caspase-3> and <PKC beta II> rose"),
        ("M-<Ras> binds the <VEGF> receptor 2", "<M-Ras> binds the <VEGF receptor 2>"),
        ("<insulin> 2.5 mg, <EGF> 10%, <Jun> N-terminal, <Akt> 24h", None),
        ("<p53>-mediated and anti-<p53> and <EGF> receptor-like", None),
        ("We saw <Ras>. A second one", None),
        ("<Ras>-<Other:1> and <Other:vitamin> D", None),
    ],
)
def test_completing_names(source, expected):
    draft = Draft(to_batch([marked(source)]))
    complete_names(draft, ["Gene"], ["receptor"])
    assert shown(result_of(draft)) == (expected or source)


def test_head_words_close_longer_mentions():
    draft = Draft(to_batch([marked("<insulin receptor> and <leptin> and <cyclin D>")]))
    assert head_words(draft, ["Gene"]) == ["receptor"]


def test_doubts_are_joined_and_spare_mentions_and_earlier_ranges():
    document = marked("aa bb cc <dd> ee")
    draft = Draft(to_batch([document._replace(versions=[document.versions[0]._replace(unknown=[Span(12, 14)])])]))
    spans = Spans(np.zeros(4, int), np.array([3, 0, 0, 6]), np.array([8, 5, 2, 11]))
    draft.doubt(spans, Names(np.zeros(4, int), ("Gene",)))
    assert result_of(draft).versions[0].unknown == (Span(12, 14), Span(0, 8))


@pytest.mark.parametrize("share", [1, 0.5, 0.3])
def test_consistency_recovers_the_share_that_was_kept(truth, share):
    assert consistency(Draft(to_batch(patchy(truth, share)))) == pytest.approx(share, abs=0.08)


def test_missed_mentions_come_back(truth):
    silver = patchy(truth, 0.5)
    found, right = places(through(repaired, *silver)), places(truth)
    assert len(places(silver)) / len(right) < 0.55
    assert len(found & right) / len(right) > 0.75
    assert len(found & right) / len(found) > 0.85


def test_a_string_in_the_wrong_company_goes():
    random = np.random.default_rng(0)
    names = ["".join(letters) for letters in random.choice(list("BCDFGHKLMNPQRSTVXZ"), (800, 5))]
    as_gene, as_other = "Mutant cells express {} transcripts.", "Elderly patients underwent {} surgery."
    sources = [as_gene.format(f"<{name}>") for name in names[:400]] + [as_other.format(name) for name in names[400:]]
    documents = [marked(source, f"d{number}") for number, source in enumerate(sources)]
    wrong = [marked(as_other.format("<CABG>"), f"wrong{number}") for number in range(20)]
    assert places(through(repaired, *documents, *wrong)) == places(documents)


def test_references_relations_and_uncovered_types_stay(truth):
    silver = patchy(truth, 0.5)
    reference = silver[0].versions[0]._replace(annotator="R", role="reference")
    blind = silver[0].versions[0]._replace(annotator="blind", entities=(), types=["Drug"])
    silver[0] = silver[0]._replace(versions=[*silver[0].versions, reference, blind])
    linked = marked("<Abc1> binds <Xyz2>.", "z", [Relation("binds", 0, 1)])
    result = {document.doc_id: document for document in through(repaired, *silver, linked, Document("empty", ""))}
    assert result[silver[0].doc_id].versions[1:] == (reference, blind)
    assert related(result["z"]) == [("Abc1", "Xyz2")]


@pytest.mark.parametrize("documents", [[Document("a", "")], [marked("Nothing.")], [marked("<p53> alone.")]])
def test_too_little_to_learn_from_is_no_crash(documents):
    assert places(filter(lambda d: d.versions, through(repaired, *documents))) == places(
        d for d in documents if d.versions
    )


def test_the_job_lists_its_repairs_and_spark_changes_nothing(cli, tmp_path, truth, spark):
    silver = patchy(truth, 0.5)
    store(silver, tmp_path / "in")
    result = cli.json("purify", tmp_path / "in", "--repair", "--out", tmp_path / "out", "--master", "local[2]")
    documents = load(tmp_path / "out")
    assert documents == through(repaired, *silver, parts=3)
    assert (result["before"], result["after"]) == (len(places(silver)), len(places(documents)))
    changes = pq.read_table(tmp_path / "out/_changes").to_pylist()
    unknown = {(d.doc_id, *span) for d in documents for span in d.versions[0].unknown or ()}
    assert unknown
    assert {(row["doc_id"], row["start"], row["end"]) for row in changes if row["rule"] == "unknown"} == unknown


def test_smart_condensing_keeps_true_negatives_and_drops_missed_sentences(truth):
    def sentences(documents):
        return {(d.doc_id, d.text[start:end]) for d in documents for start, end in d.sentences}

    silver = patchy(truth, 0.85)
    with_mentions, annotated = sentences(through(condense, *truth)), sentences(through(condense, *silver))
    everything = sentences(through(condense, *(d._replace(versions=marked(f"<{d.text}>").versions) for d in truth)))
    kept = sentences(through(condense, *silver, smart=True))
    missed, negatives = with_mentions - annotated, everything - with_mentions
    assert annotated <= kept
    assert len(kept & missed) / len(missed) < 0.05 < 0.25 < len(kept & negatives) / len(negatives)
