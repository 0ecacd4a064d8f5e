"""Each writer and reader at a usual size and at ten times that, and readers beside the libraries for their formats.

Times are CPU seconds of the whole job within one process, so that start-up does not hide how they grow. A peer only
parses its files; `import` also checks every span, joins versions and writes Parquet.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from click.testing import CliRunner

from annocomb.cli.main import annocomb
from annocomb.corpus.document import from_batch
from annocomb.corpus.generate import Recipe
from annocomb.formats.writers import WRITERS
from annocomb.runtime.local import LocalDataset
from benchmarks.format_samples import SAMPLES
from benchmarks.timing import peer_python, process, show

# By format: the peer, what it sets up, and an expression for the number of entities that it finds at `path`.
PEERS = {
    "bioc": (
        "bioc",
        "from bioc import biocxml",
        "sum(len(p.annotations) for d in biocxml.load(open(path, 'rb')).documents for p in d.passages)",
    ),
    "pubtator": ("bioc", "from bioc import pubtator", "sum(len(d.annotations) for d in pubtator.load(open(path)))"),
    "brat": (
        "bioc",
        "from bioc import brat",
        "sum(len(brat.load(open(a.with_suffix('.txt')), open(a)).entities) for a in path.glob('*.ann'))",
    ),
    "uima": (
        "dkpro-cassis",
        "import cassis; types = cassis.load_dkpro_core_typesystem()",
        "sum(len(cassis.load_cas_from_xmi(x, types).select('NamedEntity')) for x in path.glob('*.xmi'))",
    ),
}


def job(*arguments):
    started = time.process_time()
    outcome = CliRunner().invoke(annocomb, [*map(str, arguments), "--json", "--overwrite"], catch_exceptions=False)
    if outcome.exit_code:
        sys.exit(outcome.output)
    return time.process_time() - started, json.loads(outcome.stdout)


def peer(format, path):
    _, setup, count = PEERS[format]
    script = (
        f"import pathlib, sys, time; {setup}; path = pathlib.Path(sys.argv[1]); started = time.process_time(); "
        f"found = {count}; print(time.process_time() - started, found)"
    )
    seconds, found = process(peer_python("formats", "bioc", "dkpro-cassis"), "-c", script, path).stdout.split()
    return float(seconds), int(found)


def measure(folder, count, formats, with_peers):
    """Seconds by job and format."""
    batches = list(Recipe(documents=count, qualities=(0.9,), versions=(1, 1)).batches())
    LocalDataset.of(*batches).write(str(folder / "stored"))
    documents = [document for batch in batches for document in from_batch(batch)]
    seconds = {}
    for format in formats:
        path = folder / format
        if format in WRITERS:
            seconds["export", format], _ = job("export", folder / "stored", "--format", format, "--out", path)
        else:
            path.mkdir()
            SAMPLES[format](documents, path)
        seconds["import", format], result = job("import", path, "--out", folder / "read")
        if result["documents"] != count:
            sys.exit(f"{format}: {result['documents']} documents came back, of {count}.")
        if with_peers and format in PEERS:
            seconds["peer", format], found = peer(format, path)
            if found != result["entities"]:
                sys.exit(f"{format}: the peer found {found} entities, and annocomb {result['entities']}.")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--documents", type=int, default=500, help="the usual size, in abstracts of ten sentences")
    parser.add_argument("--formats", nargs="+", default=[*WRITERS, *SAMPLES])
    options = parser.parse_args()
    usual = 50 if options.quick else options.documents
    runs = []
    # The first, tiny run loads every module.
    for count in (5, usual, 10 * usual):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(measure(Path(folder), count, options.formats, count > usual))
    _, small, large = runs
    rows = [
        {"job": job, "format": format, "usual": small[job, format], "ten_times": large[job, format]}
        | {
            "growth": large[job, format] / small[job, format],
            "documents_a_second": round(10 * usual / large[job, format]),
        }
        for job, format in sorted(small)
    ]
    show(f"CPU seconds for {usual:,} and {10 * usual:,} generated documents", rows)
    compared = [
        {
            "format": format,
            "peer": PEERS[format][0],
            "peer_parses": seconds,
            "annocomb_imports": large["import", format],
        }
        | {"times_faster": seconds / large["import", format]}
        for (job, format), seconds in large.items()
        if job == "peer"
    ]
    if compared:
        show(f"CPU seconds for {10 * usual:,} documents, beside each format's library", compared)


if __name__ == "__main__":
    main()
