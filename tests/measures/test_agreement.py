import re
from collections import Counter

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annocomb.corpus.document import Document, Entity, Relation, Span, Version, from_batch, to_batch
from annocomb.corpus.errors import InputError
from annocomb.corpus.generate import Recipe
from annocomb.measures import agreement, pairs
from annocomb.measures.agreement import findings_of
from annocomb.measures.agreement_summary import summary
from annocomb.measures.findings import Findings
from tests.measures import slow_and_sure
from tests.measures.slow_and_sure import TEXT, pairs_of, random_documents, tokens_of
from tests.support import in_parts

TOKENS = [found.span() for found in re.finditer(r"\w+|\S", TEXT)]


def measured(documents, match="exact", *, kappa=False, parts=1):
    findings = in_parts(documents, parts).reduce(lambda batch: findings_of(batch, match, kappa=kappa), Findings.merged)
    return summary(findings, match, seed=0)


def one_document(*versions, **settings):
    return measured([Document("d", "word " * 100, versions=versions)], **settings)


def counts(score):
    return [score["matched"], score["total"]]


def test_counts_are_those_of_sets():
    documents = random_documents(0, 150)
    found, every_pair = measured(documents), pairs_of(documents)
    for name, expected in slow_and_sure.agreement(every_pair).items():
        assert counts(found[name]) == expected
    assert 0 < found["combined"]["f1"] < found["relations"]["f1"] < 1
    for row in found["by_pair"]:
        own = [pair for pair in every_pair if [version.annotator for version in pair] == [row["first"], row["second"]]]
        assert (counts(row), row["documents"]) == (slow_and_sure.agreement(own)["entities"], len(own))
    for row in found["by_annotator"]:
        own = [pair for pair in every_pair if row["annotator"] in (version.annotator for version in pair)]
        assert counts(row) == slow_and_sure.agreement(own)["entities"]
    for row in found["by_type"]:
        own = [[Version("", [e for e in v.entities if e.type == row["type"]]) for v in pair] for pair in every_pair]
        assert counts(row) == slow_and_sure.agreement(own)["entities"]
    for row in found["worst_documents"]:
        own = pairs_of([document for document in documents if document.doc_id == row["doc_id"]])
        assert counts(row) == slow_and_sure.agreement(own)["entities"]


def test_token_matching_is_that_of_sets():
    documents = random_documents(1)
    sides = [[tokens_of(version, TOKENS) for version in pair] for pair in pairs_of(documents)]
    expected = [sum(len(a & b) for a, b in sides), sum(len(a) + len(b) for a, b in sides)]
    assert counts(measured(documents, "token")["entities"]) == expected


@pytest.mark.parametrize("match", ["exact", "overlap", "token"])
def test_nothing_depends_on_order_or_division(match, monkeypatch):
    def reversed_version(version):
        last = len(version.entities) - 1
        relations = [r._replace(head=last - r.head, tail=last - r.tail) for r in version.relations[::-1]]
        return version._replace(entities=version.entities[::-1], relations=relations)

    documents = random_documents(2, 120)
    expected = measured(documents, match, kappa=True)
    monkeypatch.setattr(pairs, "_ANNOTATIONS_AT_ONCE", 100)
    monkeypatch.setattr(agreement, "_PAIRS_AT_ONCE", 30)
    turned = [d._replace(versions=[reversed_version(v) for v in d.versions[::-1]]) for d in documents[::-1]]
    assert measured(turned, match, kappa=True, parts=5) == expected


def test_it_does_not_matter_who_is_first():
    documents = random_documents(3, 200, "AB")
    other = {"A": "B", "B": "A"}
    swapped = [d._replace(versions=[v._replace(annotator=other[v.annotator]) for v in d.versions]) for d in documents]
    ours, theirs = measured(documents, "overlap"), measured(swapped, "overlap")
    for key in ("entities", "relations", "combined", "disagreements", "relation_disagreements", "confusions"):
        assert ours[key] == theirs[key]


def labels_of(documents, annotators):
    """A row for each annotator and a column for each token: a number for the set of types, or NaN."""
    number, rows = {}, {name: [] for name in annotators}
    for document in documents:
        marks = {version.annotator: tokens_of(version, TOKENS) for version in document.versions}
        for name, row in rows.items():
            sets = [frozenset(kind for kind, token in marks.get(name, ()) if token == span) for span in TOKENS]
            row += [number.setdefault(types, len(number)) if name in marks else np.nan for types in sets]
    return np.array(list(rows.values()))


def test_kappa_and_alpha_are_those_of_other_libraries():
    documents = random_documents(4, 100)
    found, labels = measured(documents, kappa=True), labels_of(documents, "ABCD")
    assert found["krippendorff_alpha"] == pytest.approx(krippendorff.alpha(labels, level_of_measurement="nominal"))
    assert len(found["by_pair"]) == 6
    for row in found["by_pair"]:
        both = labels[["ABCD".index(row["first"]), "ABCD".index(row["second"])]]
        assert row["cohen_kappa"] == pytest.approx(cohen_kappa_score(*both[:, ~np.isnan(both).any(0)]))

    complete = [document for document in documents if len(document.versions) == 4]
    expected = fleiss_kappa(aggregate_raters(labels_of(complete, "ABCD").T)[0])
    assert measured(complete, kappa=True)["fleiss_kappa"] == pytest.approx(expected)


def test_kappa_is_undefined_when_nothing_is_marked():
    found = one_document(Version("A"), Version("B"), kappa=True)
    assert [found["fleiss_kappa"], found["krippendorff_alpha"], found["by_pair"][0]["cohen_kappa"]] == [None] * 3


def test_kinds_of_disagreement():
    agreed = [Entity(start, start + 4, "X") for start in (100, 105, 110, 115)]
    first = Version(
        "A",
        [*agreed, Entity(0, 4, "X"), Entity(10, 14, "X"), Entity(20, 24, "Z"), Entity(30, 34, "X")],
        [Relation("r", 0, 1), Relation("r", 1, 2), Relation("r", 2, 3), Relation("r", 0, 3), Relation("r", 0, 4)],
    )
    second = Version(
        "B",
        [*agreed, Entity(0, 9, "X"), Entity(10, 14, "Y"), Entity(20, 29, "Y"), Entity(40, 44, "X")],
        [Relation("r", 0, 1), Relation("r", 2, 1), Relation("s", 2, 3), Relation("r", 0, 4)],
    )
    found = one_document(first, second)
    assert found["disagreements"] == {"boundary": 1, "type": 1, "boundary and type": 1, "missed": 2}
    assert found["relation_disagreements"] == {"direction": 1, "type": 1, "missed": 1, "entity": 2}
    assert [tuple(row.values()) for row in found["confusions"]] == [("X", "Y", 1), ("Y", "Z", 1)]
    assert counts(found["relations"]) == [1, 7]
    assert counts(one_document(first, second, match="overlap")["relations"]) == [2, 9]


def test_a_version_has_no_say_on_types_it_lacks_or_where_it_is_unknown():
    full = Version("A", [Entity(0, 4, "X"), Entity(5, 9, "Y"), Entity(50, 54, "X")], [Relation("r", 0, 1)])
    partial = Version("B", [Entity(0, 4, "X")], types=["X"], unknown=[Span(45, 60)])
    found = one_document(full, partial, kappa=True)
    assert counts(found["entities"]) == counts(found["by_match"]["token"]) == [1, 2]
    assert found["combined"]["f1"] is None
    assert found["fleiss_kappa"] == found["by_pair"][0]["cohen_kappa"] == 1


def test_attributes_are_compared_on_matched_entities():
    def version(name, *fields):
        return Version(name, [Entity(5 * place, 5 * place + 4, "X", **given) for place, given in enumerate(fields)])

    yes, no = {"attributes": {"negated": "yes"}}, {"attributes": {"negated": "no"}}
    first = version("A", yes, yes, yes, {}, {"concepts": ["1", "2"]}, {"concepts": ["1", "2"]}, yes)
    second = version("B", yes, no, {}, yes, {"concepts": ["2", "1"]}, {"concepts": ["1"]})
    found = {
        row["attribute"]: [row["either"], row["both"], row["agreed"]]
        for row in one_document(first, second)["attributes"]
    }
    assert found == {"negated": [4, 2, 1], "(concept ids)": [2, 2, 1]}


def test_references_and_unfinished_versions_take_no_part():
    ours, other = [Entity(0, 4, "X")], [Entity(5, 9, "X")]
    aside = Version("gold", other, role="reference"), Version("C", other, status="rejected")
    found = one_document(Version("A", ours), Version("B", ours), *aside)
    assert counts(found["entities"]) == [1, 2]
    assert found["left_out"] == {"references": 1, "unfinished": 1}


def test_examples_point_at_the_annotated_words():
    documents = from_batch(Recipe(80, versions=(2, 3)).batch())
    examples = measured(documents)["examples"]
    by_id = {document.doc_id: document for document in documents}
    assert len(examples) == 50
    assert max(Counter(example["doc_id"] for example in examples).values()) <= 3
    for example in examples:
        document, offset, length = by_id[example["doc_id"]], example["offset"], len(example["text"])
        assert example["text"] == document.text[offset : offset + length]
        marked = {v.annotator: {entity[:3] for entity in v.entities} for v in document.versions}
        shown = [(version["annotator"], entity) for version in example["versions"] for entity in version["entities"]]
        assert not all(entity["agreed"] for _, entity in shown)
        for name, entity in shown:
            if entity["start"] > 0 and entity["end"] < length:
                span = (entity["start"] + offset, entity["end"] + offset, entity["type"])
                assert span in marked[name]
                assert entity["agreed"] == all(span in own for own in marked.values())


def test_the_interval_covers_the_true_agreement():
    def entities(documents, seed):
        batch = Recipe(documents, (0.9, 0.7), (2, 2), sentences=3, relations=False, seed=seed).batch()
        return summary(findings_of(batch, "exact"), "exact", 0)["entities"]

    truth, samples = entities(6000, 1000)["f1"], [entities(50, seed) for seed in range(40)]
    assert sum(sample["low"] <= truth <= sample["high"] for sample in samples) >= 35
    width = np.mean([sample["high"] - sample["low"] for sample in samples])
    assert width == pytest.approx(2 * 1.96 * np.std([sample["f1"] for sample in samples]), rel=0.3)


def test_copies_are_noticed_and_good_annotators_are_not():
    documents = from_batch(Recipe(60, (0.97, 0.97), (2, 2)).batch())
    assert measured(documents)["by_pair"][0]["identical"] >= 3
    assert measured(documents)["copied"] == []

    documents = from_batch(Recipe(60, (0.8, 0.8), (2, 2)).batch())
    copies = [d._replace(versions=[d.versions[0], d.versions[0]._replace(annotator="ann2")]) for d in documents[:10]]
    assert [pair["first"] for pair in measured(copies + documents[10:])["copied"]] == ["ann1"]


def test_a_version_that_stops_early_is_noticed():
    entities = [Entity(start, start + 4, "X") for start in range(0, 500, 20)]
    found = one_document(Version("A", entities), Version("B", entities[:8]), Version("C", entities[::2]))
    assert found["abandoned"] == {"count": 1, "first": [{"doc_id": "d", "annotator": "B"}]}


def test_inputs_past_the_limits_are_refused():
    with pytest.raises(InputError, match="2,001 versions"):
        one_document(*(Version(f"w{number}") for number in range(2_001)))
    heap = [Entity(start, end, "X") for start in range(100) for end in range(400, 500)]
    with pytest.raises(InputError, match="Too many entities overlap"):
        one_document(Version("A", heap[::2]), Version("B", heap[1::2]))


def test_no_documents():
    findings = findings_of(to_batch([]), "token", kappa=True)
    assert summary(findings, "token", 0)["entities"]["f1"] is None
