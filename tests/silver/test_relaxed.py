import pytest

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.document import from_batch, to_batch
from annocomb.silver.relaxed import without_uninformative_words
from annocomb.text.tokens import tokenize
from tests.silver.marking import marked, shown


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "<human IL-7 protein>, <the acute leukemia> and <a p53 gene>",
            "human <IL-7> protein, the acute <leukemia> and a <p53> gene",
        ),
        ("<IL-2 receptor>, <TNF alpha>, <rat-1>, <G-protein>, <cyclin A> and <the gene>", None),
    ],
)
def test_only_uninformative_words_go(source, expected):
    batch = to_batch([marked(source)])
    relaxed = without_uninformative_words(tokenize(batch), Annotations.of(batch))
    assert shown(from_batch(relaxed.into(batch))[0]) == (expected or source)
