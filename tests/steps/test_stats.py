from annocomb.corpus.document import Document, Entity, Relation, Span, Version, from_batch
from annocomb.corpus.generate import Recipe
from tests.support import in_parts, store

TOTALS = ("documents", "versions", "entities", "relations")


def test_idp4(cli, corpora):
    result = cli.json("stats", corpora / "idp4")
    assert [result[name] for name in TOTALS] == [157, 324, 28_359, 9_283]
    assert {row["versions"]: row["documents"] for row in result["by_versions"]} == {1: 40, 2: 88, 3: 10, 4: 17, 5: 2}


def test_absent_empty_rejected_and_reference_versions(cli, tmp_path):
    entities = [Entity(0, 1, "X"), Entity(2, 7, "Y", [Span(2, 3), Span(6, 7)])]
    marked = Version("A", entities, [Relation("r", 0, 1)])
    documents = [
        Document(
            "1", "a b c d", "test", versions=[marked, Version("B"), Version("gold", entities[:1], role="reference")]
        ),
        Document("2", "a b c d", "train", versions=[marked._replace(status="rejected")]),
        Document("3", "é"),
    ]
    result = cli.json("stats", store(documents, tmp_path / "corpus"), "--out", tmp_path / "out")
    assert [result[name] for name in (*TOTALS, "unfinished", "discontinuous")] == [3, 3, 3, 1, 1, 1]
    assert [tuple(row.values()) for row in result["by_split"]] == [
        ("train", 1, 7, 0, 0, 0),
        ("test", 1, 7, 3, 3, 1),
        (None, 1, 1, 0, 0, 0),
    ]
    assert {row["split"]: row["versions"] for row in result["by_versions"]} == {"test": 2, "train": 0, None: 0}
    assert result["by_type"] == [{"type": "X", "count": 2}, {"type": "Y", "count": 1}]


def test_no_documents(cli, tmp_path):
    result = cli.json("stats", store([], tmp_path / "corpus"))
    assert [result[name] for name in TOTALS] == [0, 0, 0, 0]


def test_the_same_on_spark(cli, spark, tmp_path):
    documents = from_batch(Recipe(40).batch())
    in_parts(documents, 3).write(str(tmp_path / "parts"))
    expected = cli.json("stats", store(documents, tmp_path / "whole"))
    assert cli.json("stats", tmp_path / "parts", "--master", "local[2]") == expected
