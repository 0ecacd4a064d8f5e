"""Generated corpora through each format and back."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annocomb.corpus.document import Alternative, ConceptRelation, Document, Entity, Relation, Span, Token, Version
from annocomb.formats.reading.offsets import without_spaces
from annocomb.formats.reading.record import in_pieces
from annocomb.formats.writers import WRITERS
from tests.support import load, store

WORDS = ["p53", "😀", "e\u0301", "👩‍🔬", "基因", "=1+1", '"a,b"', "<&>", "(x)", "#", "|", "'", "\\n", "O"]
GAPS = [" ", "", "  ", "\r\n", "\n", "\t", "\u00a0"]
IDS = ["d1", "7", "../up", "a b", "=A1", "基因", ".hidden", "50%"]
_folders = itertools.count()


@st.composite
def versions(draw, annotator, words):
    entities = {}
    for _ in range(draw(st.integers(0, 4))):
        first, last = sorted(draw(st.lists(st.integers(0, len(words) - 1), min_size=2, max_size=2)))
        split = last - first > 1 and draw(st.booleans())
        pieces = (words[first], words[last]) if split else (Span(words[first].start, words[last].end),)
        entity = in_pieces(pieces, draw(st.sampled_from(["Gene", "Gène", "cell-line"])))
        entities[entity[:3]] = entity
    ends = st.integers(0, max(len(entities) - 1, 0))
    relations = draw(st.lists(st.tuples(ends, ends), max_size=2 * bool(entities), unique=True))
    return Version(annotator, tuple(entities.values()), tuple(Relation("Binds", *pair) for pair in relations))


@st.composite
def corpora(draw):
    documents = []
    for number, doc_id in enumerate(draw(st.lists(st.sampled_from(IDS), min_size=1, max_size=3, unique=True))):
        text, words = "", []
        for word in [*draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=6)), f"end{number}"]:
            words.append(Span(len(text), len(text) + len(word)))
            text += word + draw(st.sampled_from(GAPS))
        annotators = draw(st.sampled_from(["A", "B", "AB"])) if number else "AB"
        split = draw(st.sampled_from([None, "train", "test"]))
        documents.append(
            Document(doc_id, text, split, versions=tuple(draw(versions(each, words)) for each in annotators))
        )
    return documents


def essence(document, holds):
    """What must survive. Positions count the characters other than white space, which some formats change."""

    def place(entity):
        spans = entity.spans if "fragments" in holds else [entity[:2]]
        return entity.type, [[len(without_spaces(document.text[:edge])) for edge in span] for span in spans]

    return {
        version.annotator: (
            sorted(map(place, version.entities)),
            sorted(
                (place(version.entities[each.head]), place(version.entities[each.tail]))
                for each in version.relations
                if "relations" in holds
            ),
        )
        for version in document.versions
    }


def there_and_back(cli, folder, documents, format):
    folder = folder / str(next(_folders))
    report = cli.json("export", store(documents, folder / "before"), "--format", format, "--out", folder / "out")
    cli("import", folder / "out", "--out", folder / "after")
    assert {path.name for path in folder.iterdir() if not path.name.startswith(".")} == {"before", "out", "after"}
    return load(folder / "after"), report


@pytest.mark.parametrize("format", WRITERS)
@settings(max_examples=25)
@given(documents=corpora())
def test_what_a_format_holds_comes_back_and_the_rest_is_counted(cli, tmp_path_factory, format, documents):
    returned, report = there_and_back(cli, tmp_path_factory.getbasetemp(), documents, format)
    holds, lost = WRITERS[format].holds, report["lost"] | report["changed"]
    by_text = {without_spaces(each.text): each for each in returned}
    assert len(returned) == len(documents)
    left_out = 0
    for document in documents:
        again = by_text[without_spaces(document.text)]
        before, after = essence(document, holds), essence(again, holds)
        if format == "conll":
            assert after.keys() == before.keys()
            assert all(entity in before[name][0] for name in after for entity in after[name][0])
            left_out += sum(len(before[name][0]) - len(after[name][0]) for name in after)
        else:
            assert after == before
        assert again.text == document.text or any("Texts whose" in kind for kind in lost)
        assert again.split == document.split or "Splits" in lost
        assert again.doc_id == document.doc_id or any("ids" in kind.lower() for kind in lost)
    assert lost.get("Entities left out, as they overlap an earlier or longer one", 0) == left_out
    relations = sum(len(version.relations) for document in documents for version in document.versions)
    assert lost.get("Relations between mentions", 0) == (0 if "relations" in holds else relations)


EVERYTHING = [
    Document(
        "a",
        "CD4 and CD8 cells",
        "train",
        {"year": "2001"},
        (
            Version(
                "A",
                (
                    Entity(0, 17, "Cell", (Span(0, 3), Span(12, 17)), 0.5, {"sure": "no"}, ["CL:1"], ["x"]),
                    Entity(8, 11, "Gene"),
                ),
                (Relation("On", 1, 0, 0.25, {"sure": "yes"}, True, ["y"]),),
                types=["Cell", "Gene"],
                unknown=(Span(4, 7),),
                alternatives=(Alternative(0, 3, "Cell"),),
                concept_relations=(ConceptRelation("Is", "CL:1", "CL:2", {"novel": "No"}),),
            ),
            Version("B", status="rejected"),
            Version("C", status="unfinished"),
            Version("D", role="reference"),
        ),
        (Span(0, 17),),
        (Token(0, 3, "cd4", "NN", "B-NP"), Token(4, 7)),
    ),
    Document("b", "Nobody did this one"),
]


def test_jsonl_holds_everything(cli, tmp_path):
    returned, report = there_and_back(cli, tmp_path, EVERYTHING, "jsonl")
    assert (returned, report["lost"], report["changed"]) == (EVERYTHING, {}, {})


def _things(documents):
    """Each thing that a writer may claim to hold."""
    document = next(each for each in documents if each.text.startswith("CD4"))
    version = document.versions[0]
    entity = min(version.entities)
    return {
        "absent": len(documents),
        "status": [each.status for each in document.versions if each.status != "finished"],
        "role": document.versions[-1].role,
        "symmetric": [each.symmetric for each in version.relations],
        "concept_relations": version.concept_relations,
        "meta": document.meta,
        "tags": (document.tokens or [None])[0],
        **{name: getattr(entity, name) for name in ("fragments", "confidence", "attributes", "concepts")},
    }


@pytest.mark.parametrize("format", WRITERS)
def test_a_writer_holds_what_it_claims(cli, tmp_path, format):
    returned, _ = there_and_back(cli, tmp_path, EVERYTHING, format)
    before, after = _things(EVERYTHING), _things(returned)
    claimed = WRITERS[format].holds & before.keys()
    assert {thing: after[thing] for thing in claimed} == {thing: before[thing] for thing in claimed}
