import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from annocomb.corpus.document import Document, Span, Token, to_batch
from annocomb.text.tokens import tokenize


def batch_of(*texts):
    return to_batch(Document(str(number), text) for number, text in enumerate(texts))


def words(tokens):
    return tokens.words.take(tokens.word).to_pylist()


def sentences(text):
    _, start, end = tokenize(batch_of(text)).sentence_spans()
    return [text[a:b] for a, b in zip(start, end, strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IL-2R (p53).", "IL - 2 R ( p 53 ) ."),
        ("Ge\u0300ne TNF-α 😀x", "Ge\u0300ne TNF - α 😀 x"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("p53基因", "p 53 基 因"),
        ("\ufeffa\u00a0b", "a b"),
    ],
)
def test_tokens_in_any_script(text, expected):
    assert words(tokenize(batch_of(text))) == expected.split()


@given(st.lists(st.text("aBé1 \n.(\u0301β€😀", max_size=12), max_size=5))
def test_tokens_equal_those_of_a_regular_expression(texts):
    tokens = tokenize(batch_of("sliced off", *texts).slice(1))
    pattern = regex.compile(r"\p{L}[\p{L}\p{M}]*|\d[\d\p{M}]*|[^\s\p{M}]\p{M}*|\p{M}")
    expected = [(doc, *found.span(), found[0]) for doc, text in enumerate(texts) for found in pattern.finditer(text)]
    assert list(zip(tokens.doc, tokens.start, tokens.end, words(tokens), strict=True)) == expected
    assert len(set(zip(tokens.sentence, tokens.doc, strict=True))) == len(tokens.sentence_offsets) - 1


@pytest.mark.parametrize(
    "expected",
    [
        ["It binds E. coli at 0.5 mM (Fig. 2).", "p53 does not."],
        ["J. Smith et al. gave vitamin D.", "The dose was low."],
        ['He said "No!"', "Nobody left."],
        ["A wrapped\r\nline."],
        ["基因。", "蛋白质。"],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_lines_and_paragraphs_are_sentences():
    assert sentences("A title\nIts text\n\nmore text") == ["A title", "Its text", "more text"]


def test_given_tokens_and_sentences_hold_beside_raw_documents():
    given_tokens = [Token(0, 4, pos="NN"), Token(5, 10, "bind", "VBZ"), Token(10, 11), Token(12, 14, pos="PRP")]
    document = Document("a", "IL-2 binds. It", tokens=given_tokens, sentences=[Span(0, 4), Span(5, 14)])
    batch = to_batch([document, Document("b", "IL-2")])
    tokens = tokenize(batch)
    assert words(tokens) == ["IL-2", "binds", ".", "It", "IL", "-", "2"]
    assert tokens.sentence.tolist() == [0, 1, 1, 1, 2, 2, 2]
    assert set(tokens.tags) == {"lemma", "pos"}
    parts = tokenize(batch, split_given=True)
    assert parts.tags["pos"].to_pylist() == ["NN", "NN", "NN", "VBZ", None, "PRP", None, None, None]


def test_spans_find_their_tokens():
    tokens = tokenize(batch_of("ab cd", "", "ef  gh"))
    first, stop = tokens.overlapping(np.array([0, 2, 2]), np.array([1, 2, 4]), np.array([4, 4, 6]))
    assert (first.tolist(), stop.tolist()) == ([0, 3, 3], [2, 3, 4])
    assert tokens.doc_offsets.tolist() == [0, 2, 2, 4]
