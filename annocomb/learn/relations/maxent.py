"""Logistic regression on hashed features."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annocomb.corpus.arrays import Floats, Ints, Mask, first_of_each, group_ids
from annocomb.corpus.hashing import Hashes, derive_seed, mix, to_uniform

if TYPE_CHECKING:
    from scipy.sparse import csr_array

COLUMN_BITS = 22
# A document's weight, in integers so that sums do not depend on their order. All of 1 to 16 divide it.
DOCUMENT_WEIGHT = 720_720
_ODD = np.uint64(0xD1B54A32D192ED03)


class Block(NamedTuple):
    """The values of one feature template."""

    row: Ints
    column: Ints
    value: Floats | float


def block(name: str, row: Ints, salt: Hashes, *parts: NDArray[Any], value: Floats | float = 1.0) -> Block:
    """A feature for each distinct combination of the salt and the parts, which are integers or flags."""
    joint = salt
    for part in parts:
        joint = joint * _ODD + part.astype(np.uint64, copy=False)
    return Block(row, (mix(joint, derive_seed(name)) >> np.uint64(64 - COLUMN_BITS)).astype(np.int32), value)


def sigmoid(logit: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logit / 2)


@dataclass(frozen=True)
class Weights:
    column: Ints
    weight: Floats

    def logits(self, blocks: Iterable[Block], rows: int) -> Floats:
        dense = np.zeros(2**COLUMN_BITS, np.float32)
        dense[self.column] = self.weight
        logits = np.zeros(rows)
        for row, column, value in blocks:
            logits += np.bincount(row, dense[column] * value, rows)
        return logits


class Problem:
    """Labelled rows, to be fitted on more than once."""

    def __init__(self, blocks: Iterable[Block], labels: Mask, weights: Ints, freedom: float, seed: int) -> None:
        from scipy.sparse import coo_array

        self._settings = {"C": freedom, "random_state": derive_seed(seed, "maxent")}
        blocks = list(blocks)
        row = np.concatenate([part.row for part in blocks], dtype=np.int32)
        hashed = np.concatenate([part.column for part in blocks])
        value = np.concatenate([np.broadcast_to(part.value, len(part.row)) for part in blocks], dtype=np.float32)
        used = np.zeros(2**COLUMN_BITS, bool)
        used[hashed] = True
        self._column = np.flatnonzero(used).astype(np.int32)
        place = np.empty(2**COLUMN_BITS, np.int32)
        place[self._column] = np.arange(len(self._column))
        # Two blank rows, one of each label, change no weight and let any choice of rows be fitted.
        self._matrix: csr_array = coo_array((value, (row, place[hashed])), (len(labels) + 2, len(self._column))).tocsr()
        self._labels, self._weights = np.append(labels, [False, True]), np.append(weights, [1, 1])
        projection = self._matrix @ to_uniform(mix(self._column.astype(np.uint64), 0))
        self._same = group_ids(np.unique(projection, return_inverse=True)[1], self._labels.astype(np.int64))

    def fit(self, rows: Mask | None = None) -> Weights:
        """Equal rows become one with their weights added, so neither copies nor order change the result."""
        from sklearn.linear_model import LogisticRegression

        weights = self._weights if rows is None else self._weights * np.append(rows, [True, True])
        total = np.bincount(self._same, weights)
        chosen = first_of_each(self._same)[total > 0]
        # The dual solver needs only a few passes over the rows; a tighter tolerance gains no accuracy.
        model = LogisticRegression(solver="liblinear", dual=True, tol=1.0, fit_intercept=False, **self._settings)
        model.fit(self._matrix[chosen], self._labels[chosen], total[total > 0] / DOCUMENT_WEIGHT)
        return Weights(self._column, model.coef_[0].astype(np.float32))

    def logits(self, weights: Weights) -> Floats:
        """Of all rows, by weights that were fitted here."""
        return (self._matrix @ weights.weight)[:-2].astype(np.float64)
