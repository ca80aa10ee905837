"""Exact one-sided bounds from a stratified random sample, drawn without replacement.

A stratum's count of relevant documents is tested against the hypergeometric distribution. Strata are sampled
independently, so Fisher's rule combines their p-values: -2 Σ ln p is at most chi-squared with two degrees of freedom
for each. A bound is the most extreme total that this test does not reject.
No normal approximation is made, so a bound holds at its level for any corpus, however rare the topic.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from termweave.service.compute.arrays import Ints

LEVEL = 0.95
_STEPS = 64
"""Fisher's sum is shared among the strata in this many steps, each rounded in the cautious direction."""


@dataclass(frozen=True)
class Stratum:
    """An unjudged document of the sample counts against each bound, so skipping the hard ones cannot flatter it."""

    size: int
    sampled: int
    relevant: int
    unjudged: int = 0

    @property
    def estimate(self) -> float:
        """The unbiased estimate of how many of all its documents are relevant."""
        return self.size * self.relevant / self.sampled if self.sampled else 0.0

    def inverted(self) -> "Stratum":
        """Count the irrelevant documents instead."""
        return replace(self, relevant=self.sampled - self.relevant - self.unjudged)


def most(strata: Sequence[Stratum]) -> int:
    """Return the upper bound on the relevant documents of all `strata`.

    >>> most([Stratum(size=1000, sampled=100, relevant=0)]), most([Stratum(size=40, sampled=40, relevant=3)])
    (28, 3)
    """
    return int(_most(strata, _budgets(strata))[-1])


def least(strata: Sequence[Stratum]) -> int:
    """Return the lower bound."""
    return int(_least(strata, _budgets(strata))[-1])


def least_recall(found: Sequence[Stratum], rest: Sequence[Stratum]) -> float:
    """Return the lower bound on the share of all relevant documents that lie in `found`."""
    budgets = _budgets([*found, *rest])
    hits, misses = _least(found, budgets), _most(rest, budgets)[::-1]
    return float(np.min(np.where(misses > 0, hits / np.maximum(hits + misses, 1), 1.0)))


def _budgets(strata: Sequence[Stratum]) -> np.typing.NDArray[np.float64]:
    """Return, for each number of steps that a stratum is given, the most of Fisher's sum that it may then use."""
    from scipy.stats import chi2

    uncertain = sum(stratum.sampled < stratum.size for stratum in strata)
    limit = chi2.ppf(LEVEL, 2 * max(uncertain, 1))
    return np.minimum(np.arange(1, _STEPS + 2) / _STEPS, 1.0) * limit


def _least(strata: Sequence[Stratum], budgets: np.typing.NDArray[np.float64]) -> Ints:
    return sum(stratum.size for stratum in strata) - _most([stratum.inverted() for stratum in strata], budgets)


def _most(strata: Sequence[Stratum], budgets: np.typing.NDArray[np.float64]) -> Ints:
    """Return, for each number of steps, the highest total that any way of sharing them among the strata allows."""

    def joined(first: Ints, second: Ints) -> Ints:
        return np.array([np.max(first[: steps + 1] + second[steps::-1]) for steps in range(len(first))])

    return reduce(joined, (_most_in(stratum, budgets) for stratum in strata), np.zeros(len(budgets), int))


def _most_in(stratum: Stratum, budgets: np.typing.NDArray[np.float64]) -> Ints:
    """Return, by bisection, the highest count whose p-value stays within each budget."""
    from scipy.stats import hypergeom

    seen = stratum.relevant + stratum.unjudged
    low = np.full(len(budgets), seen)
    high = np.full(len(budgets), seen + stratum.size - stratum.sampled)
    while np.any(low < high):
        middle = (low + high + 1) // 2
        # That is P(at most `seen` relevant ones are drawn), by the tail that SciPy computes quickly.
        chance = hypergeom.sf(stratum.sampled - seen - 1, stratum.size, stratum.size - middle, stratum.sampled)
        is_possible = chance >= np.exp(-budgets / 2)
        low, high = np.where(is_possible, middle, low), np.where(is_possible, high, np.maximum(middle - 1, low))
    return low
