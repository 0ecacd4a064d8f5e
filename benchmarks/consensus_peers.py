"""Aggregate a span JSONL file with crowd-kit or skweak, in the peer's own environment.

Prints the seconds that the aggregation alone took, or null if it was stopped at the limit.
"""

import contextlib
import json
import re
import signal
import sys
import time
from collections import defaultdict


def read(source):
    """By document: its text, its tokens' offsets, and each annotator's spans as token ranges."""
    documents = {}
    with open(source, encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            if row["id"] not in documents:
                tokens = [match.span() for match in re.finditer(r"\S+", row["text"])]
                documents[row["id"]] = row["text"], tokens, {}
            _, tokens, versions = documents[row["id"]]
            first, last = ({span[side]: index for index, span in enumerate(tokens)} for side in (0, 1))
            versions[row["user"]] = [(first[start], last[end] + 1, kind) for start, end, kind in row["label"]]
    return documents


def crowd_kit(documents):
    import pandas as pd
    from crowdkit.aggregation import DawidSkene

    tasks, workers, labels, places = [], [], [], []
    for doc_id, (_, tokens, versions) in documents.items():
        for annotator, spans in versions.items():
            tags = ["O"] * len(tokens)
            for first, stop, kind in spans:
                tags[first:stop] = [f"B-{kind}"] + [f"I-{kind}"] * (stop - first - 1)
            tasks += range(len(places), len(places) + len(tokens))
            workers += [annotator] * len(tokens)
            labels += tags
        places += [(doc_id, index) for index in range(len(tokens))]
    answers = pd.DataFrame({"task": tasks, "worker": workers, "label": labels})

    def aggregate():
        found, before = defaultdict(list), "O"
        tags = DawidSkene(n_iter=20, tol=-float("inf")).fit_predict(answers).sort_index()
        for (doc_id, index), tag in zip(places, tags, strict=True):
            if tag.startswith("I-") and index and before[2:] == tag[2:]:
                found[doc_id][-1][1] = index + 1
            elif tag != "O":
                found[doc_id].append([index, index + 1, tag[2:]])
            before = tag
        return found

    return aggregate


def skweak(documents):
    import spacy
    from skweak.generative import HMM
    from spacy.tokens import Doc, Span

    vocabulary, docs, kinds = spacy.blank("en").vocab, [], set()
    for text, tokens, versions in documents.values():
        docs.append(doc := Doc(vocabulary, [text[start:end] for start, end in tokens]))
        for annotator, spans in versions.items():
            doc.spans[annotator] = [Span(doc, *span) for span in spans]
            kinds.update(span[2] for span in spans)

    def aggregate():
        tagged = HMM("hmm", sorted(kinds)).fit_and_aggregate(docs)
        spans = ([(span.start, span.end, span.label_) for span in doc.spans["hmm"]] for doc in tagged)
        return dict(zip(documents, spans, strict=True))

    return aggregate


def give_up(*_):
    raise TimeoutError


def main(peer, source, target, limit):
    documents = read(source)
    aggregate = {"crowd-kit": crowd_kit, "skweak": skweak}[peer](documents)
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(int(limit))
    started = time.perf_counter()
    try:
        with contextlib.redirect_stdout(sys.stderr):
            found = aggregate()
    except TimeoutError:
        return None
    seconds = time.perf_counter() - started
    signal.alarm(0)
    with open(target, "w", encoding="utf-8") as file:
        for doc_id, (text, tokens, _) in documents.items():
            label = [[tokens[first][0], tokens[stop - 1][1], kind] for first, stop, kind in found[doc_id]]
            print(json.dumps({"id": doc_id, "user": peer, "text": text, "label": label}), file=file)
    return seconds


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
