"""The stored format: what others can open, and what annocomb accepts from them."""

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from annocomb.corpus.document import Document, Entity, Relation, Span, Version, from_batch, to_batch
from annocomb.corpus.errors import InputError
from annocomb.corpus.validation import validated
from tests.support import load, store

GENE, OTHER = Entity(0, 3, "Gene"), Entity(4, 7, "Gene")
SPLIT = Entity(0, 9, "Cell", (Span(0, 3), Span(8, 9)), 0.5, {"negated": "yes"})
DOCUMENTS = [
    Document(
        "a", "p53 ras 基", "train", {"k": "v"}, (Version("A", (GENE, SPLIT), (Relation("In", 0, 1),)), Version("B"))
    ),
    Document("b", ""),
]


def test_a_corpus_opens_as_it_is_in_other_tools(tmp_path, spark):
    folder = store(DOCUMENTS, tmp_path / "corpus")
    assert load(folder) == DOCUMENTS
    assert list(pd.read_parquet(folder).doc_id) == ["a", "b"]
    query = "select sum(len(v.entities)) from (select unnest(versions) v from read_parquet(?))"
    assert duckdb.execute(query, [f"{folder}/*.parquet"]).fetchone() == (2,)
    assert spark.read.parquet(str(folder)).selectExpr("versions[0].entities[1].type").first()[0] == "Cell"


def test_a_corpus_survives_a_users_own_spark_write(tmp_path, spark, cli):
    frame = spark.read.parquet(str(store(DOCUMENTS, tmp_path / "corpus")))
    frame.write.partitionBy("split").parquet(str(tmp_path / "theirs"))
    cli("import", tmp_path / "theirs", "--out", tmp_path / "again")
    assert load(tmp_path / "again") == DOCUMENTS


def test_rows_need_only_the_required_fields_in_any_order():
    entity = {"type": "Gene", "end": 3, "start": 0}
    batch = pa.RecordBatch.from_pylist(
        [{"versions": [{"entities": [entity], "annotator": "A"}], "text": "p53", "doc_id": "a"}]
    )
    assert from_batch(validated(batch)) == [Document("a", "p53", versions=(Version("A", (GENE,)),))]


def test_a_version_is_a_set():
    both_ways = [Relation("Binds", 0, 1, symmetric=True), Relation("Binds", 1, 2, symmetric=True)]
    batch = to_batch([Document("a", "p53 ras", versions=[Version("A", [GENE, OTHER, GENE], both_ways)])])
    (version,) = from_batch(validated(batch))[0].versions
    assert (version.entities, version.relations) == ((GENE, OTHER), (both_ways[0],))


@pytest.mark.parametrize(
    ("versions", "cause"),
    [
        ([Version("A", [Entity(2, 99, "Gene")])], "outside the text"),
        ([Version("A"), Version("A")], "two versions"),
        ([Version("A", [GENE], [Relation("Binds", 0, 1)])], "tail is no entity"),
        ([Version("A", [Entity(0, 7, "Gene", [Span(0, 3), Span(40, 70)])])], "fragments"),
        ([Version("A", [Entity(0, 7, "Gene", [Span(None, 3), Span(4, 7)])])], "fragments"),
        ([Version("A", role="boss")], "role"),
    ],
)
def test_broken_rows_are_refused_by_document(tmp_path, cli, versions, cause):
    message = cli.refusal("stats", store([Document("d7", "p53 ras", versions=versions)], tmp_path / "corpus"))
    assert "'d7'" in message
    assert cause in message


def test_a_later_format_is_refused():
    with pytest.raises(InputError, match="Upgrade"):
        validated(to_batch([Document("a", "", format_version=99)]))


def test_a_misspelt_annotator_is_refused_with_the_nearest(tmp_path, cli):
    pq.write_table(pa.table(to_batch(DOCUMENTS)), tmp_path / "corpus.parquet")
    assert "Did you mean 'B'" in cli.refusal("stats", tmp_path / "corpus.parquet", "--annotators", "A,b")
    assert "Did you mean 'Gene'" in cli("stats", tmp_path / "corpus.parquet", "--types", "gene").stderr


def test_a_repeated_id_is_refused_and_import_joins_its_rows(tmp_path, cli):
    folder = store([Document("a", "p53", versions=[Version("A", [GENE])])], tmp_path / "corpus")
    pq.write_table(pa.table(to_batch([Document("a", "p53", versions=[Version("B", [GENE])])])), folder / "more.parquet")
    assert "id 'a'" in cli.refusal("agreement", folder)
    cli("import", folder, "--out", tmp_path / "joined")
    assert cli.json("agreement", tmp_path / "joined")["entities"]["f1"] == 1


@pytest.mark.parametrize("splits", [(None, "test"), ("Train", "Validation"), ("pilot", "TEST")])
def test_held_out_documents_are_not_trained_on_however_splits_are_named(tmp_path, cli, splits):
    rows = [Document(str(n), "p53 ras", split, versions=[Version("A", [GENE])]) for n, split in enumerate(splits)]
    assert cli.json("train", store(rows, tmp_path / "corpus"), "--out", tmp_path / "model")["documents"] == 1


@pytest.mark.parametrize("job", ["combine", "review", "train", "condense", "compare", "curve"])
def test_a_corpus_without_documents_is_refused(tmp_path, cli, job):
    assert cli.refusal(job, store([], tmp_path / "corpus"), "--out", tmp_path / "out").startswith("Error: ")
