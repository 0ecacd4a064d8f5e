"""`combine` beside crowd-kit's Dawid-Skene (20 iterations) and skweak's HMM, on one core, from the same JSONL file."""

import argparse
import json
import tempfile
from pathlib import Path

from annocomb.combine.corpus import Combiner
from annocomb.steps.context import Context
from benchmarks.timing import annocomb, corpora, peer_python, process, show, timed

PEERS = ("crowd-kit", "skweak")
PEER_LIMIT = 40  # seconds of aggregation, after which a peer is stopped and its time is a lower bound


def copied(source, copies, target):
    """The corpus several times over, under new document ids. Only the first copy has gold."""
    rows = [json.loads(line) for line in source.read_text().splitlines()]
    with target.open("w") as file:
        for copy in range(copies):
            file.writelines(
                json.dumps(row | {"id": row["id"] + "+" * bool(copy) + f"{copy or ''}"}) + "\n" for row in rows
            )
    return target


def f1(predictions):
    gold = corpora() / "conll-crowd" / "gold-half.jsonl"
    return json.loads(annocomb("score", predictions, "--gold", gold, "--json").stdout)["entities"]["f1"]


def beside_peers(folder, copies):
    source = copied(corpora() / "conll-crowd" / "crowd.jsonl", copies, folder / f"crowd{copies}.jsonl")
    loaded, rows = Context().open(str(source)).cached(), []
    loaded.collect()
    for name, rounds in (("annocomb, no tagger", 0), ("annocomb", 2)):
        out = folder / f"combined{copies}-{rounds}"
        run = annocomb("combine", source, "--tagger-rounds", rounds, "--out", out, cores=1)
        seconds = None if rounds else timed(lambda: Combiner(tagger_rounds=0).apply(loaded).collect())[0]
        rows.append((name, seconds, run, f1(out) if copies == 1 else None))
    for peer in PEERS:
        out, script = folder / f"{peer}{copies}.jsonl", Path(__file__).with_name("consensus_peers.py")
        run = process(peer_python(peer, peer), "-I", script, peer, source, out, PEER_LIMIT, cores=1)
        seconds = json.loads(run.stdout)
        rows.append(
            (
                peer if seconds else f"{peer}, stopped",
                seconds or PEER_LIMIT,
                run,
                f1(out) if seconds and copies == 1 else None,
            )
        )
    _, our_seconds, our_run, _ = rows[0]
    return [
        {"copies": copies, "tool": name, "aggregating": seconds, "ratio": seconds and seconds / our_seconds}
        | {"process": run.seconds, "process_ratio": run.seconds / our_run.seconds, "megabytes": round(run.megabytes)}
        | {"f1": score}
        for name, seconds, run, score in rows
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the corpus that is 30 times larger")
    sizes = [1] if parser.parse_args().quick else [1, 30]
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for copies in sizes for row in beside_peers(Path(folder), copies)]
    show("Combining conll-crowd: seconds, and their ratio to annocomb's without a tagger", rows, percent=["f1"])


if __name__ == "__main__":
    main()
