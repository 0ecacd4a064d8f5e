import json

import cassis
import pytest

from tests.formats.views import authors, linked, marked

NER = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value"


def tsv(layers, *sentences):
    """A sentence is its text and its rows, with spaces for tabs."""
    body = "\n\n".join(
        "\n".join([f"#Text={text}", *(row.replace(" ", "\t") for row in rows)]) for text, *rows in sentences
    )
    return "\n".join(["#FORMAT=WebAnno TSV 3.3", *layers, "", "", body, ""])


SIMPLE = tsv([NER], ["p53 acts", "1-1 0-3 p53 * Gene", "1-2 4-8 acts _ _"])


def test_tsv_spans_stacks_parts_of_tokens_and_utf16(imported):
    content = tsv(
        ["#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue", NER],
        [
            "😀 p53 cells",
            "1-1 0-2 😀 SYM _ _",
            r"1-2 3-6 p53 NN *[1]|Q1[2] Cell\_line[1]|Gene[2]",
            r"1-3 7-12 cells NNS *[1] Cell\_line[1]",
        ],
        ["antiMDM2 x", "2-1 14-22 antiMDM2 JJ *[3] Gene[3]", "2-1.1 18-22 MDM2 _ *[3] Gene[3]", "2-2 23-24 x NN _ _"],
    )
    (document,) = imported({"d.tsv": content})
    assert document.text == "😀 p53 cells\n\nantiMDM2 x"
    assert marked(document) == [("Cell_line", "p53 cells"), ("Gene", "MDM2"), ("Gene", "p53")]
    assert [token.pos for token in document.tokens] == ["SYM", "NN", "NNS", "JJ", "NN"]
    assert [entity.concepts for entity in document.versions[0].entities] == [None, ["Q1"], None]


def test_tsv_relations_slots_and_chains(imported):
    layers = [
        "#T_SP=custom.Span|label|ROLE_custom.Span:args_custom.SpanArgsLink|custom.Span",
        "#T_CH=custom.Chain|referenceType|referenceRelation",
        "#T_RL=custom.Relation|label|BT_custom.Span",
    ]
    rows = [
        "1-1 0-1 a X[1] _ _ pr[1] same->1-1 _ _",
        "1-2 2-3 b X[1] _ _ _ _ _ _",
        "1-3 4-5 c Y agent 1-1[1] _ _ Binds 1-1[1_0]",
        "1-4 6-7 d _ _ _ pr[1] *->1-2 _ _",
    ]
    (document,) = imported({"d.tsv": tsv(layers, ["a b c d", *rows])})
    assert linked(document) == [("Binds", "a b", "c"), ("agent", "c", "a b"), ("same", "a", "d")]
    assert marked(imported({}, "--layers", "Span")[0]) == [("X", "a b"), ("Y", "c")]


def test_files_of_one_document_are_its_annotators(imported):
    assert authors(imported({"A.tsv": SIMPLE, "B.tsv": SIMPLE})) == {"export": ["A", "B"]}


@pytest.mark.parametrize("form", ["xmi", "json"])
def test_a_cas_that_cassis_wrote(imported, form):
    types = cassis.TypeSystem()
    span, link = types.create_type("webanno.custom.Span"), types.create_type("webanno.custom.Link")
    for owner, name, kind in (
        (span, "kind", "uima.cas.String"),
        (span, "Doubt", "uima.cas.Boolean"),
        (link, "label", "uima.cas.String"),
        (link, "Governor", span),
        (link, "Dependent", span),
    ):
        types.create_feature(owner, name, kind)
    cas = cassis.Cas(types, sofa_string="😀 p53 binds MDM2")
    head, tail = span(begin=2, end=5, kind="Gene", Doubt=True), span(begin=12, end=16, kind="Protein")
    cas.add_all([head, tail, link(begin=12, end=16, label="Binds", Governor=head, Dependent=tail)])
    (document,) = imported(
        {f"d.{form}": cas.to_xmi() if form == "xmi" else cas.to_json(), "TypeSystem.xml": types.to_xml()}
    )
    assert (marked(document), linked(document)) == ([("Gene", "p53"), ("Protein", "MDM2")], [("Binds", "p53", "MDM2")])
    assert document.versions[0].entities[0].attributes == {"Doubt": "true"}


def test_a_project_keeps_curation_and_unfinished_work_apart(imported):
    name = "blood test.txt"
    states = {"A": "FINISHED", "B": "IN_PROGRESS", "C": "IGNORE"}
    description = {
        "source_documents": [{"name": name, "state": "CURATION_FINISHED"}],
        "annotation_documents": [{"name": name, "user": user, "state": state} for user, state in states.items()],
    }
    files = {f"annotation/{name}/{user}.tsv": SIMPLE for user in [*states, "INITIAL_CAS"]}
    files |= {f"curation/{name}/CURATION_USER.tsv": SIMPLE, "exportedproject.json": json.dumps(description)}
    files |= {f"source/{name}": "p53 acts", "source/new.txt": "Not begun", "log/event.json": "[{}]"}
    done, new = imported(files)
    assert (done.doc_id, done.split, new.doc_id, new.versions) == (name, None, "new.txt", ())
    assert [(each.annotator, each.role, each.status) for each in done.versions] == [
        ("A", "annotator", "finished"),
        ("B", "annotator", "unfinished"),
        ("C", "annotator", "rejected"),
        ("curation", "reference", "finished"),
    ]


def test_a_project_without_a_readable_format_says_how_to_export_it(imported):
    assert "secondary format" in imported.refusal(
        {"exportedproject.json": "{}", "annotation_ser/d.txt/A.ser": b"\xac\xed", "source/d.txt": "a"}
    )
