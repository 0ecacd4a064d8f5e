"""The streaming jobs on Spark at two sizes, ten times apart, on generated abstracts with three versions each.

The smaller corpus is then run again with one more document, 100 times as long as the others.
"""

import argparse
import shutil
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


def run_jobs(made, model):
    folder = made.parent / "work"
    annocomb("export", made, "--format", "jsonl", *SPARK, "--out", folder / "export")
    jobs = {
        "import": ("import", folder / "export"),
        "agreement": ("agreement", folder / "import"),
        "union": ("combine", folder / "import", "--method", "union"),
        "consensus": ("combine", folder / "import", "--tagger-rounds", 0),
        "purify": ("purify", folder / "union"),
        "tag": ("tag", folder / "import", "--model", model),
    }
    runs = {name: annocomb(*arguments, *SPARK, "--out", folder / name) for name, arguments in jobs.items()}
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
        smaller = generate(size, folder / "smaller")
        small = run_jobs(smaller, folder / "model")
        add_long_document(smaller)
        uneven = run_jobs(smaller, folder / "model")
        large = run_jobs(generate(10 * size, folder / "larger"), folder / "model")
    rows = [
        {"job": job, "smaller, s": small[job].seconds, "with a long one, s": uneven[job].seconds}
        | {"larger, s": large[job].seconds, "growth": (large[job].seconds - start_up) / (small[job].seconds - start_up)}
        | {"driver, smaller, MB": round(small[job].driver_megabytes), "larger, MB": round(large[job].driver_megabytes)}
        | {"all processes, MB": round(large[job].megabytes)}
        for job in small
    ]
    show(f"{size:,} and {10 * size:,} documents; growth leaves out {start_up:.1f} s of start-up", rows)


if __name__ == "__main__":
    main()
