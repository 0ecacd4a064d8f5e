import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annocomb.formats.reading.offsets import Unit, alignment, to_code_points
from tests.formats.views import brat, linked, marked

TEXT = "The protein p53 binds MDM2 in all tumour cells that were studied"


@pytest.mark.parametrize("offsets", ["5 9", "4 8"])
def test_crlf_may_count_as_two_characters_or_as_one(imported, offsets):
    (document,) = imported(brat("d", "p53\r\nMDM2", f"T1\tGene {offsets}\tMDM2\n"))
    assert marked(document) == [("Gene", "MDM2")]


def test_windows_line_ends_give_the_clean_corpus_however_far_the_offsets_drift(imported):
    text, annotations = "line\n" * 40 + "MDM2", "T1\tGene 200 204\tMDM2\n"
    clean = imported(brat("d", text, annotations))
    assert imported(brat("d", text.replace("\n", "\r\n"), annotations.replace("\n", "\r\n"))) == clean


def test_the_first_line_after_a_byte_order_mark_is_read(imported):
    (document,) = imported(brat("d", annotations="\ufeffT1\tGene 0 3\tp53\n"))
    assert marked(document) == [("Gene", "p53")]


@pytest.mark.parametrize("offsets", ["0 3", "1 4"])
def test_a_texts_byte_order_mark_may_be_counted_or_not(imported, offsets):
    (document,) = imported(brat("d", "\ufeffp53", f"T1\tGene {offsets}\tp53\n"))
    assert (document.text, marked(document)) == ("p53", [("Gene", "p53")])


@pytest.mark.parametrize(
    "row",
    [
        {"text": "😀 p53", "label": [[3, 6, "Gene"]]},
        {"text": "😀 p53 binds", "label": [[3, 6, "Gene"]]},
        {"text": "😀 p53 binds", "label": [[2, 5, "Gene"]]},
        {"text": "😀 p53", "label": [{"start": 3, "end": 6, "text": "p53", "labels": ["Gene"]}]},
    ],
)
def test_utf16_offsets_become_code_points(imported, row):
    (document,) = imported({"rows.jsonl": [row]})
    assert document.versions[0].entities[0][:2] == (2, 5)


@pytest.mark.parametrize(
    ("mention", "counted"),
    [
        ("P53", "case or white space"),
        ("p 53", "case or white space"),
        ("TP53", "normalised"),
        ("antigen", "normalised"),
    ],
)
def test_offsets_hold_against_another_form_of_the_mention(imported, mention, counted):
    (document,) = imported(brat("d", TEXT, f"T1\tGene 12 15\t{mention}\n"))
    assert marked(document) == [("Gene", "p53")]
    assert imported.count(counted) == 1


@pytest.mark.parametrize(
    ("text", "line", "covered"),
    [
        ("iodide defect (ID)", "15 17\tiodide defect", "ID"),
        ("of patients seen", "3 11\tpatient", "patients"),
        ("a tumor-suppressor gene", "7 18\tsuppressor", "-suppressor"),
    ],
)
def test_a_normalised_name_that_also_stands_nearby_moves_nothing(imported, text, line, covered):
    assert marked(imported(brat("d", text, f"T1\tX {line}\n"))[0]) == [("X", covered)]


@pytest.mark.parametrize("offsets", ["20 24", "25 29", "22 25"])
def test_a_span_moves_to_its_mention_nearby(imported, offsets):
    (document,) = imported(brat("d", TEXT, f"T1\tGene {offsets}\tMDM2\n"))
    assert document.versions[0].entities[0][:2] == (22, 26)
    assert imported.count("moved") == 1


def test_a_mention_that_stands_twice_nearby_needs_the_shift_of_another(imported):
    text, line = "the p53 and p53 of MDM2", "T1\tGene 9 12\tp53\n"
    assert "d.ann:1" in imported.refusal(brat("d", text, line))
    (document,) = imported(brat("d", text, line + "T2\tGene 16 20\tMDM2\n"))
    assert [entity.start for entity in document.versions[0].entities] == [12, 19]


def test_trimmed_spans_match_the_same_span_without_the_space(imported, cli):
    rows = [
        {"id": "d", "user": user, "text": TEXT, "label": [[*span, "Gene"]]}
        for user, span in zip("ABC", [(11, 15), (12, 16), (12, 15)], strict=True)
    ]
    imported({"rows.jsonl": rows})
    assert imported.count("trimmed") == 2
    assert cli.json("agreement", imported.out)["entities"]["f1"] == 1


def test_an_entity_may_cover_the_whole_text(imported):
    assert marked(imported({"a.jsonl": [{"text": TEXT, "label": [[0, len(TEXT), "All"]]}]})[0]) == [("All", TEXT)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T2\tGene 300 304\tMDM2", "outside the text"),
        ("T2\tGene 99999999999 99999999999999\tMDM2", "outside the text"),
        ("T2\tGene 26 22\tMDM2", "reversed"),
        ("T2\tGene 50 54\tMDM2", "the stored mention is 'MDM2'"),
        ("T2\tGene x 26\tMDM2", "not a whole number"),
        ("T1\tGene 22 26\tMDM2", "used for two"),
        ("R2\tBinds Arg1:T1 Arg2:T9", "T9"),
        ("nonsense", "brat line"),
    ],
)
def test_a_broken_line_stops_the_import_or_is_set_aside(imported, line, cause):
    files = brat("d", TEXT, f"T1\tGene 12 15\tp53\n{line}\nT3\tCell 34 46\ttumour cells\nR1\tIn Arg1:T1 Arg2:T3\n")
    message = imported.refusal(files)
    assert "d.ann:2" in message
    assert cause in message
    assert not imported.out.exists()
    (document,) = imported(files, "--skip-bad")
    assert linked(document) == [("In", "p53", "tumour cells")]
    (problem,) = pq.read_table(next((imported.out / "_set_aside").iterdir())).to_pylist()
    assert (problem["line"], cause in problem["cause"]) == (2, True)


def test_annotations_of_another_text_are_no_version_at_all(imported):
    files = brat("d", TEXT, "T1\tDrug 0 7\taspirin\nT2\tDrug 20 29\tibuprofen\n")
    assert "another text" in imported.refusal(files)
    assert imported(files, "--skip-bad")[0].versions == ()


texts = st.text("ab é😀\n\t\u00a0", min_size=1, max_size=20)


@given(texts, st.data())
def test_conversions_agree_with_encoding_the_text(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    for unit, encoding, width in ((Unit.UTF16, "utf-16-le", 2), (Unit.BYTES, "utf-8", 1)):
        counted = [len(text[:edge].encode(encoding)) // width for edge in (start, end)]
        assert to_code_points(unit, text)(*counted) == (start, end)
    if text[start:end] == text[start:end].strip():
        other = "  ".join(text.split())
        first, last = alignment(text, other)(start, end)
        assert other[first:last] == "  ".join(text[start:end].split())
