import pyarrow as pa
import pytest

from annocomb.text.abbreviations import abbreviation_pairs


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw heat shock transcription factor (HSF) bind.", [("HSF", "heat shock transcription factor")]),
        ("The Gcn5-related N-acetyltransferase (GNAT) family", [("GNAT", "Gcn5-related N-acetyltransferase")]),
        ("Adding interleukin-2 (IL-2; 5 ng) helps", [("IL-2", "interleukin-2")]),
        ("İn TNF (tumour necrosis factor) assays", [("TNF", "tumour necrosis factor")]),
        ("It rose (p < 0.05) in rats (12) and in mice (XYZ).", []),
        ("They ate. Bats did (AB).", []),
        (" (AB)", []),
    ],
)
def test_pairs(text, expected):
    pairs = abbreviation_pairs(pa.array(["no brackets", text]))
    assert [(doc, text[a:b], text[c:d]) for doc, a, b, c, d in zip(*pairs, strict=True)] == [(1, *p) for p in expected]
