"""The gradient of the training loss for one stretch of tokens.

The loss is the weighted mean, over the document's versions, of the negative log probability of all label
sequences that the version allows. Labels that versions rule out get a head start, the margin (softmax-margin).
"""

from typing import NamedTuple

from annocomb.corpus.arrays import Floats, Ints
from annocomb.learn import chain
from annocomb.learn.chain import BEGIN, END, INSIDE, OUTSIDE, POSITIONS, UNKNOWN, Lattice, backward, forward
from annocomb.learn.jit import inner
from annocomb.learn.targets import Targets


class Gradient(NamedTuple):
    labels: Floats  # by the score of each label of each token, in the rows of a `Lattice`
    transitions: Floats  # added to, not overwritten
    allowed: Floats  # working space


@inner
def _allows(targets: Targets, version: int, given: int, label: int) -> bool:
    if given == OUTSIDE and label != OUTSIDE:
        return not targets.covers[version, (label - 1) // POSITIONS]
    return (given == UNKNOWN) | (given == label)


@inner
def differentiate(
    targets: Targets, doc: int, first: int, length: int, lags: Floats, moves: Floats, lattice: Lattice, into: Gradient
) -> None:
    """`lattice.emit` holds the tokens' scores; `lags` is exp(-margin * weight) for each version."""
    emit, labels = lattice.emit, lattice.emit.shape[1]
    for row in range(1, length + 1):
        for label in range(labels):
            into.labels[row, label] = 0.0
    for version in range(targets.versions[doc], targets.versions[doc + 1]):
        _hold_back(targets, version, first, length, lags[version], emit)
    for version in range(targets.versions[doc], targets.versions[doc + 1]):
        base, weight = targets.shift[version] + first - 1, targets.weight[version]
        one_path = targets.complete[version]
        for row in range(1, length + 1):
            one_path &= targets.labels[base + row] != UNKNOWN
        if one_path:
            _subtract_path(targets.labels, base, length, weight, into)
            continue
        for row in range(1, length + 1):
            given = targets.labels[base + row]
            for label in range(labels):
                into.allowed[row, label] = emit[row, label] * _allows(targets, version, given, label)
        _add_expected(length, into.allowed, moves, -weight, lattice, into)
    _add_expected(length, emit, moves, 1.0, lattice, into)


@inner
def _hold_back(targets: Targets, version: int, first: int, length: int, lag: float, emit: Floats) -> None:
    """Lower the scores of the labels that a version allows, which is to give all others a head start."""
    for row in range(1, length + 1):
        given = targets.labels[targets.shift[version] + first + row - 1]
        if given == OUTSIDE and not targets.complete[version]:
            for label in range(emit.shape[1]):
                emit[row, label] *= lag if _allows(targets, version, given, label) else 1.0
        elif given != UNKNOWN:
            emit[row, given] *= lag


@inner
def _add_expected(length: int, emit: Floats, moves: Floats, weight: float, lattice: Lattice, into: Gradient) -> None:
    backward(length, emit, moves, weight / forward(length, emit, moves, lattice), lattice, into.transitions)
    for row in range(1, length + 1):
        for label in range(emit.shape[1]):
            into.labels[row, label] += lattice.alpha[row, label] * lattice.beta[row, label]


@inner
def _subtract_path(labels: Ints, base: int, length: int, weight: float, into: Gradient) -> None:
    last = OUTSIDE
    for row in range(1, length + 1):
        label = labels[base + row]
        into.labels[row, label] -= weight
        if label != OUTSIDE:
            position = (label - 1) % POSITIONS
            if INSIDE <= position <= END:
                move = (chain.B_I if (last - 1) % POSITIONS == BEGIN else chain.I_I) + (position == END)
            else:
                move = (chain.O_B if last == OUTSIDE else chain.A_B) + (position != BEGIN)
                if last != OUTSIDE:
                    into.transitions[(last - 1) // POSITIONS, chain.TO_A] -= weight
            into.transitions[(label - 1) // POSITIONS, move] -= weight
        last = label
