"""The studies' full protocols, two cores against one, and `curve` beside a loop over sklearn-crfsuite."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from annocomb.steps.context import Context
from annocomb.studies.curve import pool_of
from annocomb.studies.experiment import Experiment
from benchmarks.timing import ROOT, annocomb, corpora, process, show


def row(name, run):
    return {"study": name, "seconds": run.seconds, "MB": round(run.megabytes)}


def protocols(folder, quick):
    idp4, crowd = corpora() / "idp4", corpora() / "conll-crowd"
    shortened = ["--repeats", 2, "--batches", 2] if quick else []
    on_crowd = ["curve", crowd / "crowd.jsonl", "--test", crowd / "eval.jsonl", *shortened]
    studies = {
        "compare idp4, the paper's methods": (["compare", idp4, "--methods", "all" if quick else "paper"], 2),
        "curve idp4": (["curve", idp4, *shortened], 2),
        "curve conll-crowd": (on_crowd, 2),
        "curve idp4, one core": (["curve", idp4, *shortened], 1),
        "curve conll-crowd, one core": (on_crowd, 1),
    }
    for number, (name, (arguments, cores)) in enumerate(studies.items()):
        run = annocomb(*arguments, "--out", folder / f"study{number}", "--overwrite", cores=cores)
        print(run.stdout, flush=True)
        yield row(name, run)


def beside_crfsuite(corpus, folder, batches):
    """Both train on the very same sets: two repeats of both arms and of the size curve."""
    stored = folder / "corpus"
    annocomb("import", corpus, "--out", stored)
    options = ("--tasks", "entities", "--repeats", 2, "--batches", batches)
    ours = annocomb("curve", stored, *options, "--json", "--out", folder / "short")

    experiment = Experiment.load(Context(), str(stored), None)
    division = experiment.holding_out(0.25)
    training = experiment.training_versions(division.train)
    pool, versions = pool_of(experiment, training, "tokens"), np.flatnonzero(training)
    series = [(r, one) for r in range(2) for one in (*pool.draw(r, batches).arms.values(), pool.sizes(r))]
    sets = dict.fromkeys((r, *versions[rows].tolist()) for r, one in series for rows in one.sets)
    plan = {"test": np.flatnonzero(division.test).tolist(), "training": [key[1:] for key in sets]}
    (folder / "plan.json").write_text(json.dumps(plan))
    peer = process(sys.executable, ROOT / "benchmarks" / "crfsuite_loop.py", stored, folder / "plan.json")

    best = max(point["f1"] for point in json.loads(ours.stdout)["points"]), max(json.loads(peer.stdout))
    return [
        row(name, run) | {"trainings": len(sets), "times_faster": peer.seconds / run.seconds, "best_f1": f1}
        for name, run, f1 in zip(("annocomb curve", "sklearn-crfsuite loop"), (ours, peer), best, strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", choices=["protocols", "peer"])
    parser.add_argument("--batches", type=int, default=2, help="of the protocol that the peer runs too")
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the results")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if options.only != "peer":
            show("Whole studies", list(protocols(folder, options.quick)))
        if options.only != "protocols":
            corpus = corpora() / ("neurotrialner" if options.quick else "idp4")
            show("A shortened protocol", beside_crfsuite(corpus, folder, options.batches), ["best_f1"])


if __name__ == "__main__":
    main()
