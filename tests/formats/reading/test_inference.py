"""Annotators, splits, references and the joining of documents."""

import pytest

from tests.formats.views import authors, brat, marked

OTHER = "p53 is a gene"


def row(text="p53 binds MDM2", **fields):
    return {"text": text, "label": [[0, 3, "Gene"]], **fields}


def project(pattern):
    """Two documents by two annotators."""
    stems = {
        pattern.format(who=who, doc=doc): text for who in "AB" for doc, text in (("d1", "p53 binds"), ("d2", OTHER))
    }
    return {name: content for stem, text in stems.items() for name, content in brat(stem, text).items()}


@pytest.mark.parametrize(
    "pattern",
    [
        "{who}/{doc}",
        "{who}/batch-{doc}/{doc}",
        "batch-{doc}/{who}/{doc}",
        "{who}/from-{who}/{doc}",
        "{doc}/{who}",
        "{doc}_{who}",
        "{who}.{doc}",
    ],
)
def test_the_annotator_is_the_level_at_which_documents_recur(imported, pattern):
    assert authors(imported(project(pattern))) == {"d1": ["A", "B"], "d2": ["A", "B"]}


def test_equal_texts_under_different_names_are_different_documents(imported):
    files = brat("A/d1") | brat("A/d2") | brat("B/d1") | brat("B/d2")
    assert authors(imported(files)) == {"d1": ["A", "B"], "d2": ["A", "B"]}
    assert authors(imported({}, sources=["A"])) == {"d1": ["A"], "d2": ["A"]}


def test_an_annotator_is_found_in_a_batch_that_nobody_shares(imported):
    files = brat("one/A/d1") | brat("one/B/d1") | brat("two/B/d2", OTHER) | brat("gold/d2", OTHER)
    assert authors(imported(files)) == {"d1": ["A", "B"], "d2": ["B", "gold"]}


def test_two_levels_of_recurrence_are_settled_by_a_layout(imported):
    files = brat("round1/A/d") | brat("round1/B/d") | brat("round2/A/d", annotations="") | brat("round2/B/d")
    assert "--layout" in imported.refusal(files)
    documents = imported(files, "--layout", "{annotator}/{annotator}/{doc}")
    assert authors(documents) == {"d": ["round1/A", "round1/B", "round2/A", "round2/B"]}


def test_annotator_option_names_one_annotator_or_one_for_each_source(imported):
    files = brat("x/d1") | brat("y/d2", OTHER) | brat("z/d1")
    assert authors(imported(files, "--annotator", "A", sources="xy")) == {"d1": ["A"], "d2": ["A"]}
    assert authors(imported(files, "--annotator", "A", "--annotator", "B", sources="xz")) == {"d1": ["A", "B"]}
    assert "--annotator" in imported.refusal(files, "--annotator", "A", sources="xz")


def test_a_field_names_people_unless_it_is_a_time_or_the_same_everywhere(imported):
    assert list(authors(imported({"one/x.jsonl": [row(user="A"), row(user="B")]}, sources=["one"])).values()) == [
        ["A", "B"]
    ]
    for value in ("admin", "2024-04-29_08-16-14"):
        files = {f"two/{name}.jsonl": [row(_annotator_id=value, answer="accept")] for name in "AB"}
        assert list(authors(imported(files, sources=["two"])).values()) == [["A", "B"]]


def test_overlapping_exports_of_one_project_count_each_version_once(imported):
    files = {
        "may.jsonl": [row(user="A"), row(user="B")],
        "june.jsonl": [row(user="A"), row(user="B"), row(OTHER, user="A")],
    }
    assert sorted(authors(imported(files)).values()) == [["A"], ["A", "B"]]
    assert "another version" in imported.refusal({"july.jsonl": [row(user="A", label=[])]})


def test_row_numbers_join_by_text_and_real_ids_do_not(imported):
    numbered = {"n/A.jsonl": [row(id=1), row(OTHER, id=2)], "n/B.jsonl": [row(OTHER, id=1), row(id=7)]}
    assert list(authors(imported(numbered, sources="n")).values()) == [["A", "B"]] * 2
    assert authors(imported({"i/A.jsonl": [row(id="x"), row(id="y")]}, sources="i")) == {"x": ["A"], "y": ["A"]}


def test_a_repeated_text_pairs_off_in_order_under_unique_ids(imported):
    unmarked = {"text": "p53 binds MDM2", "label": []}
    documents = imported({"A.jsonl": [row(), unmarked], "B.jsonl": [row(), unmarked, unmarked]})
    assert [[len(version.entities) for version in document.versions] for document in documents] == [[1, 1], [0, 0], [0]]
    assert len({document.doc_id for document in documents}) == 3


def test_an_export_without_ids_joins_one_that_has_them(imported):
    assert authors(imported(brat("A/d1") | {"B.conll": "p53 B-Gene\nbinds O\nMDM2 O\n"})) == {"d1": ["A", "B"]}


def test_a_sentence_that_recurs_by_chance_makes_no_annotators(imported):
    def part(name):
        return [row(f"p53 in sentence {number} of {name}") for number in range(200)] + [row("p53")]

    documents = imported({"one.jsonl": part("one"), "two.jsonl": part("two")})
    assert {version.annotator for document in documents for version in document.versions} == {"export"}
    assert len(documents) == 402


def test_shards_are_no_annotators(imported):
    documents = imported({f"train-0000{number}-of-00002.jsonl": [row()] for number in range(2)})
    assert list(authors(documents).values()) == [["export"]] * 2


def test_copies_that_differ_in_line_wraps_are_aligned(imported):
    files = brat("A/d", "the tumour cells", "T1\tCell 4 16\ttumour cells\n")
    files |= brat("B/d", "the  tumour\n   cells", "T1\tCell 5 11;15 20\ttumour cells\n")
    (document,) = imported(files)
    assert document.versions[0].entities == document.versions[1].entities
    assert imported.count("aligned") == 1


def test_other_differences_between_copies_are_named(imported):
    files = brat("A/d") | brat("B/d", "p53 binds MDM4")
    message = imported.refusal(files)
    assert all(words in message for words in ("A/d.ann", "B/d.ann", "'MDM2'", "'MDM4'", "--join text"))
    assert len(imported(files, "--join", "text")) == 2


def test_one_id_for_two_texts_is_refused_also_when_joining_by_text(imported):
    assert "'x'" in imported.refusal({"A.jsonl": [row(id="x"), row(OTHER, id="x"), row("p53")]})


def test_absent_and_empty_versions_stay_distinct(imported):
    files = brat("A/d1", annotations="") | brat("B/d1", annotations="") | brat("A/d2", OTHER) | {"B/d2.txt": OTHER}
    assert authors(imported(files)) == {"d1": ["A", "B"], "d2": ["A"]}


def test_annotations_alone_take_their_text_by_id(imported):
    files = {
        "texts/d.txt": "p53 binds",
        "A/d.ann": "T1\tGene 0 3\tp53\n",
        "B.tsv": "doc_id\tstart\tend\ttype\nd\t4\t9\tVerb\n",
    }
    (document,) = imported(files)
    assert [marked(document, 0), marked(document, 1)] == [[("Gene", "p53")], [("Verb", "binds")]]
    assert "no file has the text" in imported.refusal({}, sources=["B.tsv"])


@pytest.mark.parametrize(
    ("path", "split"),
    [
        ("train/x.jsonl", "train"),
        ("x/dev.jsonl", "dev"),
        ("dev-test.jsonl", "devtest"),
        ("corpus_test.jsonl", "test"),
        ("validation-00000-of-00001.jsonl", "dev"),
        ("contest.jsonl", None),
        ("training/x.jsonl", None),
        ("train_test.jsonl", None),
    ],
)
def test_splits_come_from_names(imported, path, split):
    assert imported({path: [row()]})[0].split == split
    assert imported({}, "--split", "other")[0].split == "other"
    assert imported({}, "--split", "none")[0].split is None


def test_training_is_a_split_beside_a_test_split(imported):
    assert [each.split for each in imported(brat("training/d1") | brat("test/d2", OTHER))] == ["train", "test"]


def test_splits_are_never_annotators_and_keep_their_documents_apart(imported):
    documents = imported(brat("train/1") | brat("test/1", OTHER))
    assert [(each.doc_id, each.split) for each in documents] == [("1", "test"), ("train/1", "train")]
    assert authors(documents) == {"1": ["export"], "train/1": ["export"]}


def test_a_text_in_two_splits_is_counted(imported):
    documents = imported({f"{who}_{split}.jsonl": [row()] for who in "AB" for split in ("train", "test")})
    assert list(authors(documents).values()) == [["A", "B"]] * 2
    assert imported.count("another split") == 1


def roles(document):
    return {version.annotator: version.role for version in document.versions}


def test_references_come_from_names_and_the_option_overrides_them(imported):
    files = brat("gold-project/A/d") | brat("gold-project/Goldberg/d") | brat("gold-project/gold_standard/d")
    assert roles(imported(files)[0]) == {"A": "annotator", "Goldberg": "annotator", "gold_standard": "reference"}
    assert roles(imported({}, "--reference", "A")[0]) == {
        "A": "reference",
        "Goldberg": "annotator",
        "gold_standard": "annotator",
    }
    assert set(roles(imported({}, "--reference", "none")[0]).values()) == {"annotator"}
    assert "Goldberg" in imported.refusal({}, "--reference", "Goldburg")


def test_a_reference_file_stays_one_whoever_made_it(imported):
    files = {"A.jsonl": [row(user=1)], "B.jsonl": [row(user=2)], "adjudicated.jsonl": [row(user=3)]}
    assert roles(imported(files)[0]) == {"1": "annotator", "2": "annotator", "3": "reference"}
    files["adjudicated.jsonl"] = [row(user=1)]
    assert roles(imported(files)[0]) == {"1": "annotator", "2": "annotator", "adjudicated": "reference"}
