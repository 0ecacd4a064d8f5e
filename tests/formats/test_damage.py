"""Whatever happens to a file, the import succeeds or refuses it with a message."""

import gzip
import io
import random
import re
import zipfile

import openpyxl
import pytest

from annocomb.corpus.errors import InputError
from annocomb.formats.reading.options import Options
from annocomb.formats.writers import WRITERS
from annocomb.runtime.local import LocalEngine
from annocomb.steps.importing import read_sources
from tests.formats.test_standoff import BIOCREATIVE
from tests.formats.test_webanno import SIMPLE
from tests.formats.writing.test_round_trips import EVERYTHING
from tests.support import store

XMI = (
    '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:c="http:///custom.ecore">'
    '<c:Span xmi:id="2" sofa="1" begin="0" end="3" label="Gene"/><cas:Sofa xmi:id="1" sofaString="p53"/></xmi:XMI>'
)
ATTEMPTS = 30
REPLACEMENTS = [
    b"",
    b"-1",
    b"null",
    b"[]",
    b"{}",
    b'""',
    b"1.5",
    b"99999999999999999999",
    b"true",
    b"\xff",
    b"\x00",
    b'"\\ud800"',
    b"\n",
]


def archive():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("annotation/d.txt/A.tsv", SIMPLE)
        packed.writestr("exportedproject.json", '{"source_documents": []}')
    return buffer.getvalue()


def workbook():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in (["text", "start", "end"], ["p53 acts", 0, 3]):
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


OTHERS = {
    "biocreative": lambda: BIOCREATIVE,
    "webanno": lambda: {"d.tsv": SIMPLE},
    "uima": lambda: {"d.xmi": XMI},
    "iexml": lambda: {"d.xml": '<s id="1"><e id="a:b:c:G:1"><w id="1">p53</w></e> acts</s>'},
    "tokens": lambda: {"d.jsonl": [{"tokens": ["p53", "acts"], "tags": ["B-G", "O"], "pos": ["N", "V"]}]},
    "gzip": lambda: {"d.tsv.gz": gzip.compress(SIMPLE.encode(), mtime=0)},
    "zip": lambda: {"d.zip": archive()},
    "xlsx": lambda: {"d.xlsx": workbook()},
}


def damaged(content, dice):
    """Cut short, with a stretch lost or doubled, or with one word or value replaced."""
    start = dice.randrange(len(content))
    end = start + dice.randint(1, 12)
    word = dice.choice(list(re.finditer(rb'"[^"]*"|\[[^\[\]]*\]|\{[^{}]*\}|\w+', content)))
    replaced = content[: word.start()] + dice.choice(REPLACEMENTS) + content[word.end() :]
    return dice.choice(
        [
            content[:start],
            content[:start] + content[end:],
            content[:end] + content[start:],
            replaced,
            replaced,
            replaced,
        ]
    )


@pytest.mark.parametrize("format", [*WRITERS, *OTHERS, "corpus"])
def test_a_damaged_file_never_gives_a_traceback(imported, cli, tmp_path, format):
    if format in OTHERS:
        imported.write(OTHERS[format]())
    elif format == "corpus":
        store(EVERYTHING, imported.root)
    else:
        cli(
            "export",
            store(EVERYTHING, tmp_path / "clean"),
            "--format",
            format,
            "--out",
            imported.root / f"x{WRITERS[format].suffix}",
        )
    files = sorted(path for path in imported.root.rglob("[!._]*") if path.is_file() and path.stat().st_size)
    dice, refused = random.Random(format), 0
    for attempt in range(ATTEMPTS):
        path = dice.choice(files)
        clean = path.read_bytes()
        path.write_bytes(damaged(clean, dice))
        try:
            read_sources(LocalEngine(), [str(imported.root)], Options(skip_bad=attempt % 3 == 0)).corpus.collect()
        except InputError:
            refused += 1
        path.write_bytes(clean)
    assert refused
