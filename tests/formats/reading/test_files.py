"""Archives, globs, large files and limits."""

import gzip
import io
import zipfile

import pytest

from annocomb.formats import parts
from annocomb.formats.reading import limits
from tests.formats.views import authors, brat

PROJECT = brat("A/d") | brat("B/d")


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_zip_gzip_and_globs_read_like_folders(imported):
    clean = imported({f"plain/{name}": content for name, content in PROJECT.items()}, sources=["plain"])
    litter = {"__MACOSX/A/._d.ann": "\0", "A/.stats_cache": "\0", "README.txt": "About", "guide.pdf": "%PDF"}
    assert imported({"all.zip": zipped(PROJECT | litter)}, sources=["all.zip"]) == clean
    assert (
        imported({f"gz/{name}.gz": gzip.compress(text.encode()) for name, text in PROJECT.items()}, sources=["gz"])
        == clean
    )
    assert imported({f"each/{who}.zip": zipped(brat("d")) for who in "AB"}, sources=["each"]) == clean
    assert imported({}, sources=["plain/*/*.ann"]) == clean
    assert "no file matches" in imported.refusal({}, sources=["plain/*.xml"])


def test_an_archive_entry_never_becomes_a_path(imported, tmp_path):
    assert authors(imported({"x.zip": zipped(brat("../../escaped"))})) == {"escaped": ["export"]}
    assert not list(tmp_path.parent.rglob("escaped.*"))


def test_a_data_file_in_no_known_format_is_not_passed_over(imported):
    assert "odd.xml" in imported.refusal(PROJECT | {"odd.xml": "<unknown/>"})
    assert "no documents found" in imported.refusal({"empty/notes.pdf": "%PDF"}, sources=["empty"])


def test_format_option_picks_among_a_folders_files(imported):
    files = brat("d") | {"other.jsonl": [{"id": "x", "text": "p53", "label": []}]}
    assert list(authors(imported(files, "--format", "jsonl"))) == ["x"]
    assert authors(imported(files, "--format", "text")) == {"d": []}
    assert "Did you mean 'brat'" in imported.refusal({}, "--format", "bratt")


def test_another_encoding_is_refused_with_its_line(imported):
    assert "x.jsonl:2: the file is not UTF-8" in imported.refusal({"x.jsonl": b'{"text": "a"}\n{"text": "G\xe8ne"}\n'})


@pytest.mark.parametrize(
    ("name", "pack"), [("x.jsonl.gz", gzip.compress), ("x.zip", lambda content: zipped({"x.jsonl": content}))]
)
def test_an_archive_that_expands_too_far_is_refused(imported, monkeypatch, name, pack):
    monkeypatch.setattr(limits, "_FREE_EXPANSION_BYTES", 10_000)
    assert "200 times its size" in imported.refusal({name: pack(b'{"text": "' + b"a" * 2_000_000 + b'"}')})


def test_archives_nest_only_so_deep(imported):
    content = zipped(PROJECT)
    for _ in range(limits.ARCHIVE_DEPTH):
        content = zipped({"inner.zip": content})
    assert "archives within each other" in imported.refusal({"x.zip": content})


@pytest.mark.parametrize(("limit", "words"), [("DOCUMENT_CHARACTERS", "characters"), ("DOCUMENT_SPANS", "spans")])
def test_a_document_past_a_limit_is_refused(imported, monkeypatch, limit, words):
    monkeypatch.setattr(limits, limit, 1)
    message = imported.refusal({"x.jsonl": [{"text": "a b", "label": [[0, 1, "X"], [2, 3, "X"]]}]})
    assert f"x.jsonl:1: more than 1 {words} in one document" in message


@pytest.mark.parametrize("declaration", ['"p53"', 'SYSTEM "secret.dat"'])
def test_xml_entities_are_neither_expanded_nor_fetched(imported, declaration):
    body = (
        "<collection><document><id>1</id><passage><offset>0</offset><text>&x;</text></passage></document></collection>"
    )
    message = imported.refusal(
        {"x.xml": f"<!DOCTYPE collection [<!ENTITY x {declaration}>]>{body}", "secret.dat": "hidden"}
    )
    assert "declares XML entities" in message
    assert "not well-formed" in imported.refusal(
        {"x.xml": f'<!DOCTYPE collection SYSTEM "x.dtd">{body}', "x.dtd": '<!ENTITY x "p53">'}
    )


RECORDS = {
    "x.jsonl": '{{"id": "d{n}", "text": "p53 {n}", "label": [[0, {end}, "Gene"]]}}\n',
    "x.pubtator": "d{n}|t|p53\nd{n}|a|{n}\nd{n}\t0\t{end}\tp53\tGene\t-\n\n",
    "sentences.conll": "p53 B-Gene\n{n} O{extra}\n\n",
    "documents.conll": "-DOCSTART- O\n\np53 B-Gene\n\n{n} O{extra}\n\n",
}


@pytest.mark.parametrize("name", RECORDS)
def test_a_divided_file_gives_the_same_documents_and_line_numbers(imported, monkeypatch, name):
    def content(broken):
        return "".join(
            RECORDS[name].format(n=n, end=99 if n == broken else 3, extra=" x y" * (n == broken)) for n in range(300)
        )

    whole, message = imported({name: content(None)}), imported.refusal({name: content(290)})
    monkeypatch.setattr(parts, "TASK_BYTES", 500)
    assert len(parts.plan([str(imported.root)], parts.Options(), parts.Log(), False)) > 5
    assert imported.refusal({name: content(290)}) == message
    assert imported({name: content(None)}) == whole
    assert len(whole) == 300
