"""`purify` and `condense` at two sizes and, with --study, the time and memory of the paper's rows."""

import argparse
import json
import tempfile
from pathlib import Path

import pyarrow.compute as pc

from annocomb.corpus.schema import replace_columns
from annocomb.runtime.local import LocalDataset
from annocomb.steps.context import Context
from benchmarks.timing import annocomb, corpora, show


def store_copies(batches, copies, folder):
    renamed = [
        replace_columns(batch, doc_id=pc.binary_join_element_wise(batch["doc_id"], str(copy), "-"))
        for copy in range(copies)
        for batch in batches
    ]
    LocalDataset.of(*renamed).write(str(folder))
    return folder


def cleaning(batches, folder, copies):
    """Start-up is taken from a run on one document."""
    start_up, rows = {}, []
    for size in (0, 1, copies):
        source = store_copies(batches if size else [batches[0].slice(0, 1)], max(size, 1), folder / f"silver-{size}")
        for job in ("purify", "condense"):
            measured = annocomb(job, source, "--out", folder / f"{job}-{size}", "--json", cores=2)
            source, result = folder / f"{job}-{size}", json.loads(measured.stdout)
            start_up.setdefault(job, measured.seconds)
            mentions = result["before"] if job == "purify" else result["entities"]["before"]
            row = {"job": job, "copies": size, "mentions": mentions, "seconds": measured.seconds}
            rows.append(row | {"less start-up": measured.seconds - start_up[job], "MB": round(measured.megabytes)})
    show(
        "Cleaning silver-genes, on two cores",
        sorted((row for row in rows if row["copies"]), key=lambda row: row["job"]),
    )


def study(silver, folder):
    gold, rows = ("--gold", corpora() / "bc2gm/train", "--test", corpora() / "bc2gm/test"), []
    for number, (name, options) in enumerate({"the paper's": ("--rows", "paper"), "the default": ()}.items()):
        measured = annocomb("silver", silver, *gold, *options, "--out", folder / f"study-{number}", cores=2)
        rows.append({"rows": name, "seconds": measured.seconds, "MB": round(measured.megabytes)})
    show("The silver study, on two cores", rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run, on 300 documents")
    parser.add_argument("--study", action="store_true", help="time the study instead, which takes some minutes")
    options = parser.parse_args()
    batches = Context().open(str(corpora() / "silver-genes")).collect().to_batches()
    batches = [batches[0].slice(0, 300)] if options.quick else batches
    with tempfile.TemporaryDirectory() as name:
        if options.study:
            study(store_copies(batches, 1, Path(name) / "silver"), Path(name))
        else:
            cleaning(batches, Path(name), 2 if options.quick else 10)


if __name__ == "__main__":
    main()
