"""The streaming jobs on Spark at two sizes, ten times apart, on generated abstracts with three versions each.

A small corpus is also run in one process, with and without a document 100 times as long as the others.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from annocomb.corpus.generate import Recipe
from annocomb.corpus.schema import replace_columns
from benchmarks.timing import annocomb, show

SPARK = ("--master", "local[*]")
SEED = 81


def generate(documents, folder):
    annocomb("generate", "--documents", documents, "--versions", 3, "--seed", SEED, *SPARK, "--out", folder / "made")
    return folder / "made"


def add_long_document(corpus):
    batch = Recipe(documents=1, sentences=1000, versions=(3, 3), seed=SEED + 1).batch()
    pq.write_table(pa.table(replace_columns(batch, doc_id=pa.array(["long"]))), corpus / "long.parquet")


def run_jobs(made, model, engine=SPARK):
    folder = made.parent / "work"
    annocomb("export", made, "--format", "jsonl", *engine, "--out", folder / "export")
    jobs = {
        "import": ("import", folder / "export"),
        "agreement": ("agreement", folder / "import"),
        "union": ("combine", folder / "import", "--method", "union"),
        "consensus": ("combine", folder / "import", "--tagger-rounds", 0),
        "purify": ("purify", folder / "union"),
        "tag": ("tag", folder / "import", "--model", model),
    }
    runs = {}
    for name, arguments in jobs.items():
        runs[name] = annocomb(*arguments, *engine, "--out", folder / name)
        print(f"{name}: {runs[name].seconds:.1f} s", file=sys.stderr)
    stored = sum(file.stat().st_size for file in (folder / "import").iterdir())
    print(f"The corpus takes {stored / 2**20:,.0f} MB as Parquet.", flush=True)
    shutil.rmtree(folder)
    return runs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="on 2,000 and 20,000 documents")
    size = 2_000 if parser.parse_args().quick else 100_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        annocomb("generate", "--documents", 1000, "--out", folder / "training")
        annocomb("train", folder / "training", "--out", folder / "model")
        start_up = annocomb("stats", folder / "training", *SPARK).seconds
        annocomb("generate", "--documents", 2000, "--versions", 3, "--out", few := folder / "few" / "made")
        even = run_jobs(few, folder / "model", ())
        add_long_document(few)
        uneven = run_jobs(few, folder / "model", ())
        rows = [{"job": job, "without, s": even[job].seconds, "with, s": uneven[job].seconds} for job in even]
        show("2,000 documents, and a long one that adds 5% to their text", rows)
        small, large = (run_jobs(generate(n, folder / str(n)), folder / "model") for n in (size, 10 * size))
    rows = [
        {"job": job, "smaller, s": small[job].seconds}
        | {"larger, s": large[job].seconds, "growth": (large[job].seconds - start_up) / (small[job].seconds - start_up)}
        | {"driver, smaller, MB": round(small[job].driver_megabytes), "larger, MB": round(large[job].driver_megabytes)}
        | {"all processes, MB": round(large[job].megabytes)}
        for job in small
    ]
    show(f"{size:,} and {10 * size:,} documents; growth leaves out {start_up:.1f} s of start-up", rows)


if __name__ == "__main__":
    main()
