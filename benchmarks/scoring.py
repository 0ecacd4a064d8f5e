"""`score` beside seqeval and nervaluate, on the same entities, which must give the same counts."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.generate import Recipe
from annocomb.measures.scoring import score_entities
from annocomb.runtime.local import LocalDataset
from annocomb.text.tokens import tokenize
from benchmarks.timing import annocomb, peer_python, process, show, timed

# Each peer gets the input that suits it best, as JSON, and prints its seconds in the call itself and TP, FP and FN.
PEER = """
import json, sys, time
gold, predicted = json.load(open(sys.argv[1]))
{imports}
started = time.perf_counter()
{call}
print(json.dumps([time.perf_counter() - started, [int(tp), int(marked - tp), int(wanted - tp)]]))
"""
SEQEVAL = PEER.format(
    imports="from seqeval.metrics.sequence_labeling import precision_recall_fscore_support",
    call="precision, recall, _, wanted = precision_recall_fscore_support(gold, predicted, average='micro')\n"
    "tp = round(recall * wanted); marked = round(tp / precision)",
)
NERVALUATE = PEER.format(
    imports="from nervaluate import Evaluator",
    call="types = sorted({span['label'] for spans in gold + predicted for span in spans})\n"
    "strict = Evaluator(gold, predicted, types, loader='dict').evaluate()['overall']['strict']\n"
    "tp, marked, wanted = strict.correct, strict.actual, strict.possible",
)


def flat(annotations):
    """Without the entities that overlap the one before them, which tags cannot hold."""
    entities = annotations.entities
    order = np.lexsort((entities.start, entities.version))
    kept = np.ones(len(entities), bool)
    kept[order[1:]] = (entities.start[order[1:]] >= entities.end[order[:-1]]) | (np.diff(entities.version[order]) > 0)
    return annotations.select(entities=kept)


def as_tags_and_spans(annotations, tokens):
    entities = annotations.entities
    tags, spans = ["O"] * len(tokens), [[] for _ in range(annotations.documents)]
    firsts, stops = tokens.overlapping(entities.doc, entities.start, entities.end)
    columns = entities.doc.tolist(), firsts.tolist(), stops.tolist(), entities.type.strings().to_pylist()
    for doc, first, stop, kind in zip(*columns, strict=True):
        tags[first:stop] = [f"B-{kind}"] + [f"I-{kind}"] * (stop - first - 1)
        spans[doc].append({"label": kind, "start": first, "end": stop - 1})
    return [tags[start:stop] for start, stop in zip(tokens.doc_offsets, tokens.doc_offsets[1:], strict=False)], spans


def compared(documents, types, folder):
    batch = Recipe(documents, (0.85,), (1, 1), types=types, relations=False, reference=True, seed=7).batch()
    both, tokens = flat(Annotations.of(batch)), tokenize(batch)
    sides = {"gold": both.gold().into(batch), "predicted": both.working().into(batch)}
    for name, side in sides.items():
        LocalDataset.of(side).write(str(folder / name))
    call, counts = timed(
        lambda: score_entities(*map(Annotations.of, (sides["predicted"], sides["gold"]))).total().tolist()
    )
    whole = annocomb("score", folder / "predicted", "--gold", folder / "gold", "--json", cores=1)
    results = {"annocomb": (call, whole, [json.loads(whole.stdout)["entities"][key] for key in ("tp", "fp", "fn")])}

    python = peer_python("scorers", "seqeval", "nervaluate")
    inputs = zip(*(as_tags_and_spans(Annotations.of(side), tokens) for side in sides.values()), strict=True)
    for (name, program), data in zip({"seqeval": SEQEVAL, "nervaluate": NERVALUATE}.items(), inputs, strict=True):
        (folder / "peer.json").write_text(json.dumps(data))
        run = process(python, "-c", program, folder / "peer.json", cores=1)
        seconds, theirs = json.loads(run.stdout)
        results[name] = (seconds, run, theirs)
    for name, (seconds, run, theirs) in results.items():
        if theirs != counts:
            sys.exit(f"{name} counts {theirs}, and score_entities {counts}.")
        yield {
            "documents": documents,
            "types": types,
            "tool": name,
            "call_s": seconds,
            "call_ratio": seconds / call,
        } | {
            "process_s": run.seconds,
            "process_ratio": run.seconds / whole.seconds,
            "megabytes": round(run.megabytes),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    rows = []
    for documents, types in [(1_000, 3)] if parser.parse_args().quick else [(5_000, 3), (5_000, 50), (50_000, 3)]:
        with tempfile.TemporaryDirectory() as folder:
            rows += compared(documents, types, Path(folder))
    show("Exact-match scoring on one core; all tools gave the same TP, FP and FN", rows)


if __name__ == "__main__":
    main()
