"""Estimate the relevant share of a set of documents from the verdicts, with a credible interval.

The log-odds of the set's unjudged documents may all be off by one shift, which is normal. Its variance is a share of
what the fit leaves uncertain about the set's mean log-odds (Laplace's approximation), plus a part that no verdict
removes. Given the shift, documents are relevant independently. Judged documents count as judged.

The constants are set so that the intervals hold on labelled topics. They rest on the model, unlike an audit's bounds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtri

from termweave.service.compute.arrays import Floats, Ints
from termweave.service.expansion.feedback import Posterior

LEVEL = 0.9
FEWEST_VERDICTS = 10
"""With fewer, an estimate would only repeat the prior."""
WIDEST = 0.38
"""A share whose interval is wider than this is not supported by the verdicts."""
_TEMPERING = 0.2
"""The share of the fit's variance that counts. Its priors are wider than topics are, so that it learns fast."""
_UNSEEN = 0.5
"""The spread, in log-odds, of the part of the shift that no verdict removes."""
_QUERY_LIFT = 0.3
"""A chosen query's terms mark the topic, so its hits are this much likelier, in log-odds, than their scores say."""
_STRAYS, _STRAYS_SPREAD = 0.002, 1.6
"""The median share of documents that are relevant though nothing in them says so, and the spread of its logarithm."""
_TOLERANCE = 0.01
_MOST_GROUPS = 2_000
"""The variance of a larger set's shift is taken from an even sample of this many."""
_POINTS = 41
_NORMAL = ndtri((np.arange(_POINTS) + 0.5) / _POINTS)
"""Equally likely values of a standard normal variable, over which the integrals are taken."""


@dataclass(frozen=True)
class Estimate:
    """A posterior mean, and the interval that holds the true share with a chance of `LEVEL`."""

    mean: float
    low: float
    high: float


def query_precision(posterior: Posterior, groups: Ints, hits: Ints) -> Estimate | None:
    """Estimate the relevant share of a query's hits, or of its new ones, given their `groups` and the `hits` in each.

    Returns None if the verdicts do not support a figure.
    """
    return _estimate(posterior, groups, hits, _QUERY_LIFT)


def relevant_share(posterior: Posterior, groups: Ints, hits: Ints) -> Estimate | None:
    """Likewise for any other occurrences, such as an author's. Times their number, it is an expected count."""
    return _estimate(posterior, groups, hits, 0.0)


def _estimate(posterior: Posterior, groups: Ints, hits: Ints, lift: float) -> Estimate | None:
    if len(posterior.verdicts.groups) < FEWEST_VERDICTS or not len(groups):
        return None
    is_judged = np.isin(groups, posterior.verdicts.groups)
    accepted = hits[is_judged & (posterior.group_logits[groups] > 0)].sum()
    unjudged, weights = groups[~is_judged], hits[~is_judged].astype(float)

    shifts = lift + _NORMAL * _shift_spread(posterior, unjudged)
    strays = _STRAYS * np.exp(_STRAYS_SPREAD * _NORMAL)
    logits = posterior.group_logits[unjudged]
    expected, scatter = np.array(
        [_count(logits + shift, weights, floor) for shift, floor in zip(shifts, strays, strict=True)]
    ).T
    counts = np.round(expected[:, None] + scatter[:, None] * _NORMAL).clip(0, weights.sum())

    mean = expected.mean()
    low, high = np.quantile(counts, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    shares = (accepted + np.array([mean, min(low, mean), max(high, mean)])) / hits.sum()
    estimate = Estimate(*shares.tolist())
    return estimate if estimate.high - estimate.low <= WIDEST else None


def _count(logits: Floats, hits: Floats, floor: float) -> tuple[float, float]:
    """Return the mean and standard deviation of the number of relevant hits."""
    chances = np.maximum(expit(logits), floor)
    return float(hits @ chances), float(np.sqrt(hits**2 @ (chances * (1 - chances))))


def _shift_spread(posterior: Posterior, unjudged: Ints) -> float:
    """Return the standard deviation of the shift."""
    if not len(unjudged):
        return 0.0
    sample = unjudged[:: 1 + len(unjudged) // _MOST_GROUPS]
    chances = expit(posterior.group_logits[sample].astype(np.float64))
    sensitivity = chances * (1 - chances) + np.finfo(np.float32).tiny
    mean_features = posterior.features.design(sample).rmatvec((sensitivity / sensitivity.sum()).astype(np.float32))
    of_fit = mean_features @ posterior.judged.solve(posterior.curvature, mean_features, _TOLERANCE)
    return float(np.sqrt(_TEMPERING * of_fit + _UNSEEN**2))
