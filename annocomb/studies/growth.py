"""What measured curves say: the gain for an amount added, and the gain to expect from a budget.

Every figure is a weighted sum of a curve's points, so `significance.estimate` covers repeats and test documents.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annocomb.corpus.arrays import Floats
from annocomb.measures.significance import Estimate, estimate

# A forecast goes at most this many times the measured range beyond its end.
REACH = 2
_SHARES = np.linspace(0, 1, 21)
_FEWEST_TO_FIT = 3


@dataclass(frozen=True)
class Curve:
    amounts: Floats  # by repeat and point
    f1: Floats  # pseudo-values by repeat, point and test document
    start: float = 1  # the amount that was there before any was added

    @property
    def end(self) -> float:
        return float(self.amounts[:, -1].mean())

    def levels(self) -> list[Estimate]:
        found = map(estimate, self.f1.swapaxes(0, 1))
        return [level._replace(low=max(level.low, 0.0), high=min(level.high, 1.0)) for level in found]

    def gains(self) -> list[Estimate]:
        """At each point, the gain since the first."""
        return [estimate(point - self.f1[:, 0]) for point in self.f1.swapaxes(0, 1)]

    def slope(self) -> Floats:
        """The gain for one unit added, by repeat and test document: a least-squares line from the first point."""
        return _slope(self.amounts, self.f1 - self.f1[:, :1])

    def further_gain(self, amount: float) -> Floats:
        """The fitted gain from going on for this amount past the curve's end, by repeat and test document."""
        x = self._progress(self.amounts)
        return _slope(x - x.mean(axis=1, keepdims=True), self.f1) * np.diff(
            self._progress(self.end + np.array([0, amount]))
        )

    def forecast_error(self) -> float | None:
        """The mean absolute error of the later half of the points, when fitted on the earlier half alone."""
        x, y = self._progress(self.amounts).mean(axis=0), self.f1.mean(axis=(0, 2))
        known = (len(x) + 1) // 2
        if known < _FEWEST_TO_FIT:
            return None
        return float(np.abs(np.polyval(np.polyfit(x[:known], y[:known], 1), x[known:]) - y[known:]).mean())

    def _progress(self, amounts: Floats) -> Floats:
        """F1 is taken to be linear in this: what is left to gain falls with the square root of the total amount."""
        return 1 - (1 + amounts / self.start) ** -0.5


def _slope(x: Floats, y: Floats) -> Floats:
    return np.einsum("rp,rpd->rd", x / (x**2).sum(axis=1, keepdims=True), y)


class Plan(NamedTuple):
    share_new: float  # of the budget
    new: float  # the amounts bought
    again: float
    gain: Floats  # by repeat and test document


def largest_budget(new: Curve, cost_new: float) -> float:
    return REACH * new.end * cost_new


def plans(new: Curve, again: Curve, cost_new: float, cost_again: float, budget: float) -> list[Plan]:
    """Divisions of the budget that stay within reach of the data, from the most repetition to none."""
    least_new = max(0.0, 1 - largest_budget(again, cost_again) / budget)
    shares = [least_new, *_SHARES[least_new < _SHARES]]
    bought = [(float(share), share * budget / cost_new, (1 - share) * budget / cost_again) for share in shares]
    return [Plan(share, n, a, new.further_gain(n) + again.further_gain(a)) for share, n, a in bought]
