"""Every real corpus and sample, against counts that are published or made here without annocomb's readers."""

import gzip
import json
import re
import shutil
import zipfile

import cassis
import pytest

from annocomb.corpus.document import from_batch
from annocomb.formats.reading.options import Options
from annocomb.runtime.local import LocalEngine
from annocomb.steps.importing import read_sources
from tests.formats.views import covered, linked, marked


def read(path, **options):
    imported = read_sources(LocalEngine(), [str(path)], Options(**options))
    return from_batch(imported.corpus.collect().sort_by("doc_id")), imported.account


def totals(account):
    return [account.contents.totals()[name] for name in ("documents", "versions", "entities", "relations")]


def text_of(path):
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def rows_of(path):
    return [json.loads(line) for line in text_of(path).split("\n") if line]


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("idp4", [157, 324, 28_359, 9_283]),
        ("aimed", [224, 224, None, 991]),
        ("lct", [119, 238, None, None]),
        ("bc2gm", [20_000, 20_000, 18_265 + 6_331, 0]),
        ("conll-crowd/crowd.jsonl", [398, 1_964, None, 0]),
        ("silver-genes", [14_471, 14_471, 175_941, 0]),
    ],
)
def test_published_counts(corpora, name, published):
    found = totals(read_sources(LocalEngine(), [str(corpora / name)], Options()).account)
    assert [
        count if expected is not None else None for count, expected in zip(found, published, strict=True)
    ] == published


def counted(account, words):
    return sum(count for kind, count in account.log.counts.items() if words in kind)


def test_known_faults_are_repaired_and_counted(corpora):
    _, taggers = read(corpora / "four-taggers")
    assert (totals(taggers)[:2], counted(taggers, "moved"), counted(taggers, "normalised")) == (
        [500, 2_500],
        26,
        1_725 + 1,
    )
    assert [name for name, role in taggers.contents.authors() if role == "reference"] == ["goldstandard"]
    _, lct = read(corpora / "lct")
    assert (counted(lct, "aligned"), counted(lct, "moved"), lct.contents.splits()) == (7, 14, {})


def test_agreement_on_raw_exports(corpora, cli, tmp_path):
    def found(path):
        result = cli.json("agreement", path)
        return [(result[task]["matched"], result[task]["total"]) for task in ("entities", "relations", "combined")]

    assert found(corpora / "neurotrialner")[0] == (864, 2_519)
    for text in (corpora / "lct/a1").rglob("*.txt"):
        other = corpora / "lct/a2" / text.relative_to(corpora / "lct/a1")
        for path in (text, other) if text.read_bytes() == other.read_bytes() else ():
            folder = tmp_path / path.parts[-3]
            folder.mkdir(exist_ok=True)
            for suffix in (".txt", ".ann"):
                shutil.copy(path.with_suffix(suffix), folder)
    assert found(tmp_path) == [(4_745, 11_906), (3_354, 6_982), (3_354, 9_687)]


def test_bioreds_three_formats_give_the_same_corpus(corpora):
    first, *others = (read(path, annotator=("A",))[0] for path in sorted((corpora / "formats/biored").iterdir()))
    assert others == [first, first]
    assert sum(len(document.versions[0].concept_relations or ()) for document in first) == 1_162
    assert not any(document.versions[0].relations for document in first)


def mentions(documents):
    return {
        (each.type, covered(document, each))
        for document in documents
        for version in document.versions
        for each in version.entities
    }


def test_brat_samples(corpora):
    documents, _ = read(corpora / "formats/brat")
    lines = {
        (path.stem, *line.split("\t")[1:])
        for path in (corpora / "formats/brat").rglob("*.ann")
        for line in text_of(path).split("\n")
        if line[:1] == "T"
    }
    assert sum(len(document.versions[0].entities) for document in documents) == len(lines)
    squeezed = {(type, "".join(text.replace("…", "").split())) for type, text in mentions(documents)}
    assert squeezed == {(spans.split()[0], "".join(text.split())) for _, spans, text in lines}


def test_conll_sample(corpora):
    (path,) = (corpora / "formats/conll").glob("*.gz")
    documents, account = read(path)
    assert totals(account)[::2] == [len(text_of(path).strip().split("\n\n")), text_of(path).count("\tB-")]
    assert sum(len(document.tokens) for document in documents) == text_of(path).count("\t")


def test_pubtator_sample_sets_aside_only_spans_outside_their_text(corpora):
    path = corpora / "formats/pubtator/2016-02.sample.gz"
    imported = read_sources(LocalEngine(), [str(path)], Options(skip_bad=True))
    lines = text_of(path).split("\r\n")
    set_aside = {number for problems in imported.problems for number in problems.collect()["line"].to_pylist()}
    assert set_aside == {number for number, line in enumerate(lines, 1) if "\tNO ABSTRACT\t" in line}
    documents = from_batch(imported.corpus.collect())
    assert len(documents) == sum("|t|" in line for line in lines)
    stored = {(fields[0], fields[3], fields[4]) for line in lines if len(fields := line.split("\t")) > 1}
    found = {
        (document.doc_id, covered(document, each), each.type)
        for document in documents
        for each in document.versions[0].entities
    }
    assert len(found - stored) <= counted(imported.account, "the offsets hold") < 20
    assert len(stored - found) - len(set_aside) < 20


@pytest.mark.parametrize("name", ["bioc-lib/everything.xml", "teamtat"])
def test_bioc_xml_samples(corpora, name):
    path = corpora / "formats/bioc" / name
    files = [path] if path.is_file() else list(path.glob("*.xml"))
    places = {
        (file, *each)
        for file in files
        for each in re.findall(r'<location offset="(\d+)" length="(\d+)"', text_of(file))
    }
    documents, _ = read(path)
    assert len(
        {(document.doc_id, each[:2]) for document in documents for each in document.versions[0].entities}
    ) == len(places)


def test_bioc_json_samples(corpora):
    folder = corpora / "formats/bioc"
    assert read(folder / "bioc-lib/everything.json")[0] == read(folder / "bioc-lib/everything.xml")[0]
    source = json.loads(text_of(folder / "pubtator3.biocjson.gz"))["PubTator3"]
    documents, account = read(folder / "pubtator3.biocjson.gz")
    assert totals(account) == [len(source)] * 2 + [
        sum(len(passage["annotations"]) for each in source for passage in each["passages"]),
        0,
    ]
    assert sum(len(each.versions[0].concept_relations or ()) for each in documents) == sum(
        len(each["relations"]) for each in source
    )


def test_doccano_samples(corpora):
    rows = [row for path in (corpora / "formats/doccano/novels").glob("*.jsonl") for row in rows_of(path)]
    versions = sum(len({span["user"] for span in row["annotations"]}) for row in rows)
    assert totals(read(corpora / "formats/doccano/novels")[1]) == [
        len(rows),
        versions,
        sum(len(row["annotations"]) for row in rows),
        0,
    ]
    assert totals(read(corpora / "formats/doccano/official")[1]) == [4, 4, 8, 3]


@pytest.mark.parametrize("name", ["biographynet/testing_ls_full.json", "relations/train.json"])
def test_label_studio_samples(corpora, name):
    tasks = json.loads(text_of(corpora / "formats/label-studio" / name))
    results = [result for task in tasks for annotation in task["annotations"] for result in annotation["result"]]
    regions = [result["value"] for result in results if result["type"] == "labels"]
    documents, account = read(corpora / "formats/label-studio" / name)
    dropped = counted(account, "Relations dropped")
    assert totals(account) == [
        len(tasks),
        len(tasks),
        sum(bool(each["text"].strip()) for each in regions),
        sum(len(each["labels"]) or 1 for each in results if each["type"] == "relation") - dropped,
    ]
    assert mentions(documents) == {
        (each["labels"][0], each["text"].strip()) for each in regions if each["text"].strip()
    }


def test_json_min_sample(corpora):
    path = corpora / "formats/label-studio/biographynet/testing_ls.json"
    assert mentions(read(path)[0]) == {
        (each["labels"][0], each["text"]) for row in json.loads(text_of(path)) for each in row["label"]
    }


def test_prodigy_sample(corpora):
    rows = rows_of(corpora / "formats/prodigy/rel_component/annotations.jsonl")
    spans = sum(len({(span["start"], span["end"]) for span in row["spans"]}) for row in rows)
    links = sum(len({(link["head"], link["child"], link["label"]) for link in row["relations"]}) for row in rows)
    assert totals(read(corpora / "formats/prodigy")[1]) == [len(rows), len(rows), spans, links]


def test_webanno_samples(corpora):
    folder = corpora / "formats/webanno-tsv"
    entities = relations = 0
    for path in (folder / "odeuropa").rglob("*.tsv"):
        rows = [line.split("\t") for line in text_of(path).split("\n") if line[:1].isdigit()]
        labels = [label for row in rows if row[3] != "_" for label in row[3].split("|")]
        entities += len({label for label in labels if "[" in label}) + sum("[" not in label for label in labels)
        relations += sum(len(row[5].split("|")) for row in rows if row[5] != "_")
    assert totals(read(folder / "odeuropa")[1]) == [3, 3, entities, relations]
    expected = {
        ("per-mentioned", "Bernhard"),
        ("LIT", "Bernhardischen Suidas"),
        ("ANNO", "annotation-begin\nannotation-end"),
    }
    assert expected <= mentions(read(folder / "neuged")[0])


def test_cas_samples_agree_with_cassis(corpora):
    folder = corpora / "formats/uima-cas/cassis"
    types = cassis.load_typesystem(folder / "typesystems/webanno_types.xml")
    cas = cassis.load_cas_from_xmi(folder / "xmi/cas_with_smileys.xmi", types)
    (document,), _ = read(folder / "xmi")
    assert [each[:3] for each in document.versions[0].entities] == [
        (each.begin, each.end, each.value) for each in cas.select("NamedEntity")
    ]
    assert [each[:2] for each in document.tokens] == [(each.begin, each.end) for each in cas.select("Token")]
    pairs, _ = read(folder / "json")
    assert [(marked(each, 0), linked(each, 0)) for each in pairs] == [
        (marked(each, 1), linked(each, 1)) for each in pairs
    ]


def test_inception_project(corpora):
    path = corpora / "formats/uima-cas/inception-project.zip"
    tags = {}
    with zipfile.ZipFile(path) as project:
        for name in (name for name in project.namelist() if name.endswith(".zip")):
            inner = zipfile.ZipFile(project.open(name))
            (member,) = (each for each in inner.namelist() if each.endswith(".xmi"))
            tags[name.split("/")[1], member[:-4].replace("CURATION_USER", "curation")] = inner.read(member).count(
                b"<pos:POS "
            )
    versions = {
        (document.doc_id, version.annotator): version for document in read(path)[0] for version in document.versions
    }
    assert {key: len(version.entities) for key, version in versions.items()} == tags
    assert {key[1]: version.role for key, version in versions.items() if version.status == "unfinished"} == {
        "user4": "annotator",
        "curation": "reference",
    }
