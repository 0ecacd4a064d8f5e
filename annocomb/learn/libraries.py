"""The learners that other libraries provide. Their weights are taken over into a `Chain`, which does the tagging.

Neither takes uncertain labels, so each sentence is shown with the labels of one of its versions, drawn at random,
and without the tokens that are unknown there.
"""

import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from annocomb.corpus.arrays import Floats, Ints, offsets_of, ranges
from annocomb.learn import chain as c
from annocomb.learn.chain import BEGIN, END, INSIDE, OUTSIDE, POSITIONS, SINGLE, TRANSITIONS, UNKNOWN, Chain
from annocomb.learn.features import Features
from annocomb.learn.lanes import padded
from annocomb.learn.targets import Layer

CRFSUITE_SETTINGS = {"algorithm": "lbfgs", "c1": 0.1, "c2": 0.1, "max_iterations": 100}
_MAXENT_SETTINGS = {"solver": "saga", "C": 1.0, "max_iter": 15, "tol": 0.0}
_UNSEEN = -30.0  # the score of a label that no training token has


class Examples(NamedTuple):
    matrix: Any  # a sparse matrix of tokens x features
    feature: Ints  # the number that each of its columns has in `Features`
    labels: Ints
    offsets: Ints  # of the sequences


def examples(features: Features, layer: Layer, sentences: Ints, seed: int) -> Examples:
    tokens, targets = features.tokens, layer.targets
    first, lengths = tokens.sentence_offsets[sentences], np.diff(tokens.sentence_offsets)[sentences]
    doc, draw = tokens.doc[first], np.random.default_rng(seed).random(len(sentences))
    version, last = targets.versions[doc], targets.versions[doc + 1] - 1
    while (onward := (draw >= targets.weight[version]) & (version < last)).any():
        draw -= onward * targets.weight[version]
        version = version + onward
    labels = targets.labels[ranges(targets.shift[version] + first, lengths)]
    known = labels != UNKNOWN
    opens = ~np.roll(known, 1)
    opens[offsets_of(lengths)[:-1]] = True
    offsets = np.append(np.flatnonzero(opens[known]), known.sum())
    return Examples(*feature_matrix(features, ranges(first, lengths)[known]), labels[known], offsets)


def feature_matrix(features: Features, rows: Ints) -> tuple[Any, Ints]:
    """These tokens' features, with columns in the order of their keys; and each column's number in `features`."""
    from scipy.sparse import csr_array

    own, bundles = features.own[rows], features.bundles[rows]
    sizes = np.diff(features.offsets)[bundles]
    shared = features.members[ranges(features.offsets[bundles].ravel(), sizes.ravel())]
    used = np.union1d(own[own > 0], shared)
    used = used[np.argsort(features.keys[used])]
    column = np.zeros(len(features.keys), np.int32)
    column[used] = np.arange(len(used))
    own_part, shared_part = (
        csr_array(
            (np.ones(len(found), np.float32), column[found], offsets_of(counts).astype(np.int32)),
            (len(rows), len(used)),
        )
        for found, counts in ((own[own > 0], (own > 0).sum(axis=1)), (shared, sizes.sum(axis=1)))
    )
    shared_part.sum_duplicates()
    matrix = own_part + shared_part
    matrix.sum_duplicates()
    return matrix, used


def sequences(matrix: Any, names: Ints, offsets: Ints) -> Iterator[list[list[str]]]:
    """Rows of features as CRFsuite takes them."""
    spelled = np.array([str(name) for name in names.tolist()], object)
    for first, stop in pairwise(offsets.tolist()):
        rows = matrix[first:stop]
        found = spelled[np.repeat(rows.indices, rows.data.astype(np.int64))].tolist()
        yield [found[a:b] for a, b in pairwise(offsets_of(rows.sum(axis=1).astype(np.int64)).tolist())]


def fit_crfsuite(features: Features, layer: Layer, sentences: Ints, seed: int, start: Chain | None) -> Chain:
    from sklearn_crfsuite import CRF

    matrix, feature, labels, offsets = examples(features, layer, sentences, seed)
    # A chain stands between two outside labels. Labels and features are numbers, which no library can garble.
    edge, outside = [["edge"]], [str(OUTSIDE)]
    tokens = (edge + rows + edge for rows in sequences(matrix, np.arange(len(feature)), offsets))
    tags = (outside + list(map(str, labels[a:b])) + outside for a, b in pairwise(offsets))
    fitted = CRF(**CRFSUITE_SETTINGS, all_possible_transitions=True).fit(tokens, tags)

    count = 1 + POSITIONS * len(layer.types)
    weights, moves = np.zeros((len(feature), count), np.float32), np.zeros((count, count))
    for (name, label), weight in fitted.state_features_.items():
        if name != "edge":
            weights[int(name), int(label)] = weight
    for (before, after), weight in fitted.transition_features_.items():
        moves[int(before), int(after)] = weight
    moves[:, np.bincount(np.append(labels, OUTSIDE), minlength=count) == 0] = _UNSEEN
    return _chain(layer, features.keys[feature], weights, moves)


def fit_maxent(features: Features, layer: Layer, sentences: Ints, seed: int, start: Chain | None) -> Chain:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    matrix, feature, labels, _ = examples(features, layer, sentences, seed)
    count, seen = 1 + POSITIONS * len(layer.types), np.unique(labels)
    kept = np.flatnonzero(matrix.sum(axis=0) > 1)  # every feature costs a weight for every label
    weights, priors = np.zeros((len(kept), count), np.float32), np.full(count, _UNSEEN)
    priors[seen] = 0.0
    if len(seen) > 1 and len(kept):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the number of passes is fixed
            fitted = LogisticRegression(**_MAXENT_SETTINGS, random_state=seed).fit(matrix[:, kept], labels)
        scored = seen[-len(fitted.intercept_) :]  # with two labels, only the second has weights
        weights[:, scored], priors[scored] = fitted.coef_.T, fitted.intercept_
    return _chain(layer, features.keys[feature[kept]], weights, np.tile(priors, (count, 1)))


def _chain(layer: Layer, keys: np.ndarray, weights: Floats, moves: Floats) -> Chain:
    """From weights for all labels and for all pairs of labels. Only those between adjacent entities are rounded off."""
    kept, labels = np.flatnonzero(weights.any(axis=1)), weights.shape[1] - 1
    table = np.zeros((1 + len(kept), padded(POSITIONS + labels)), np.float32)
    table[1:, POSITIONS : POSITIONS + labels] = weights[kept, 1:] - weights[kept, :1]

    moves = moves - moves[OUTSIDE, OUTSIDE]
    b, i, e, s = (1 + POSITIONS * np.arange(len(layer.types)) + position for position in (BEGIN, INSIDE, END, SINGLE))
    leaving = moves[:, OUTSIDE]  # is paid on the way into the last label of an entity
    adjacent = (moves - leaving[:, None] - moves[OUTSIDE])[np.stack([e, s])][..., np.append(b, s)]
    transitions = np.zeros((len(layer.types), TRANSITIONS))
    transitions[:, c.O_B] = transitions[:, c.A_B] = moves[OUTSIDE, b]
    transitions[:, c.O_S] = transitions[:, c.A_S] = moves[OUTSIDE, s] + leaving[s]
    transitions[:, c.B_I], transitions[:, c.B_E] = moves[b, i], moves[b, e] + leaving[e]
    transitions[:, c.I_I], transitions[:, c.I_E] = moves[i, i], moves[i, e] + leaving[e]
    transitions[:, c.TO_A] = adjacent.mean(axis=(0, 2))
    return Chain(layer.types, np.append(np.uint64(0), keys[kept]), table, POSITIONS + np.arange(labels), transitions)
