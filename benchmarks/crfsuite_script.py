"""The peer of `train` and `tag`: the script that a careful user of sklearn-crfsuite would write.

    python crfsuite_script.py train CORPUS MODEL ALGORITHM ITERATIONS
    python crfsuite_script.py tag CORPUS MODEL OUT

It computes a word's features once, and imports nothing from annocomb.
"""

import re
import sys
from functools import cache

import pyarrow as pa
import pyarrow.parquet as pq
from sklearn_crfsuite import CRF

TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")


@cache
def shapes(word):
    full = re.sub(r"\d", "0", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", word)))
    return full, re.sub(r"(.)\1+", r"\1", full)


@cache
def of_word(word):
    lower = word.lower()
    features = [f"w={word}", f"l={lower}", *(f"shape{n}={shape}" for n, shape in enumerate(shapes(word)))]
    features += [f"p={lower[:size]}" for size in (2, 3, 4)] + [f"s={lower[-size:]}" for size in (2, 3, 4)]
    return features + [f"g={word[at : at + 3]}" for at in range(len(word) - 2)]


@cache
def of_neighbour(word, distance):
    return [f"{distance}l={word.lower()}", f"{distance}shape={shapes(word)[1]}", f"{distance}s={word[-3:]}"]


def features(words):
    padded = ["<", "<", *words, ">", ">"]
    return [
        [
            *of_word(word),
            *of_neighbour(padded[at], -2),
            *of_neighbour(padded[at + 1], -1),
            *of_neighbour(padded[at + 3], 1),
            *of_neighbour(padded[at + 4], 2),
            f"before={padded[at + 1]} {word}",
            f"after={word} {padded[at + 3]}",
        ]
        for at, word in enumerate(words)
    ]


def labels(tokens, entities):
    tags = ["O"] * len(tokens)
    for entity in entities:
        inside = [at for at, token in enumerate(tokens) if entity["start"] <= token.start() < entity["end"]]
        for at in inside:
            tags[at] = ("B-" if at == inside[0] else "I-") + entity["type"]
    return tags


def train(corpus, model, algorithm, iterations):
    rows = pq.read_table(corpus, columns=["text", "versions"]).to_pylist()
    sentences = [list(TOKEN.finditer(row["text"])) for row in rows]
    CRF(algorithm=algorithm, max_iterations=int(iterations), model_filename=model).fit(
        (features([token[0] for token in tokens]) for tokens in sentences),
        (labels(tokens, row["versions"][0]["entities"]) for tokens, row in zip(sentences, rows, strict=True)),
    )


def entities_of(tokens, tags):
    entities = []
    for token, label in zip(tokens, tags, strict=True):
        if label[0] == "I" and entities:
            entities[-1]["end"] = token.end()
        elif label != "O":
            entities.append({"start": token.start(), "end": token.end(), "type": label[2:]})
    return entities


def tag(corpus, model, out):
    table, tagger, found = pq.read_table(corpus, columns=["doc_id", "text"]), CRF(model_filename=model), []
    for text in table["text"].to_pylist():
        tokens = list(TOKEN.finditer(text))
        found.append(entities_of(tokens, tagger.predict_single(features([token[0] for token in tokens]))))
    pq.write_table(table.append_column("entities", pa.array(found)), out)


if __name__ == "__main__":
    {"train": train, "tag": tag}[sys.argv[1]](*sys.argv[2:])
