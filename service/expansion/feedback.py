"""Learn from the analyst's verdicts on documents, by Bayesian logistic regression around the ranking.

A group's log-odds are  a + b ln(strength) + c [holds a seed] + w · x,  where x is the mean of its passages' vectors in
every view and of their term weights. The coefficients have independent normal priors. Verdicts move a and b, which set
the topic's width, and w, which corrects the ranking near them. Only judged documents are observations, and each verdict
is one, even if it contradicts another. The log-posterior is strictly concave, so the fit has one optimum, and one more
verdict moves it little.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix, top
from termweave.service.compute.linear import dots
from termweave.service.expansion.relevance import group_strengths
from termweave.service.vectors.space import Space

_TREND_MEANS = np.array([-1.3, 2.2, 0.8], np.float32)
_TREND_SPREADS = np.array([1.5, 0.6, 1.0], np.float32)
"""The priors of a, b and c, near what labelled topics show."""
_VIEW_SPREAD, _TERM_SPREAD = 4.0, 5.0
"""How far, in log-odds, the ranking may be off for a region of a view, and for a set of terms."""
_WEAKEST = 0.02
"""Below this strength the ranking says nothing more."""
_REJECTED_SHARE = 0.1
"""See `review_scores`."""
_CERTAIN = 8.0
"""The log-odds of a judged document."""
_TOLERANCE = 1e-3
"""The fit ends when a Newton step promises less than this gain in the log-posterior."""
_STEP_TOLERANCE = 0.03
"""The relative residual to which each step is solved."""
_MOST_STEPS = 100
_ASK = -0.7
"""Questions are asked at these log-odds, near the medium bar, where a verdict is most likely to change a query."""
_HANDOVER = 5
"""See `handover`."""


@dataclass(frozen=True)
class Verdicts:
    """Judged groups. One whose near-duplicates were judged too is here several times."""

    groups: Ints
    accepted: Mask


@dataclass(frozen=True)
class Design:
    """Rows of features, each scaled by its prior's spread so that all coefficients have a standard normal prior."""

    dense: Floats
    terms: Matrix

    def matvec(self, coefficients: Floats) -> Floats:
        """Return X β."""
        split = self.dense.shape[1]
        return np.asarray(self.dense @ coefficients[:split] + self.terms @ coefficients[split:])

    def rmatvec(self, values: Floats) -> Floats:
        """Return Xᵀ v."""
        return np.concatenate([values @ self.dense, self.terms.T @ values])

    def solve(self, curvature: Floats, vector: Floats, tolerance: float) -> Floats:
        """Return H⁻¹ v by conjugate gradients, where H = I + Xᵀ diag(curvature) X is the posterior's precision."""
        hessian = LinearOperator(
            (len(vector), len(vector)),
            matvec=lambda along: along + self.rmatvec(curvature * self.matvec(along)),
            dtype=np.float32,
        )
        solution, unconverged = cg(hessian, vector, rtol=tolerance)
        if unconverged:
            raise ArithmeticError(f"Conjugate gradients did not converge in {unconverged} iterations.")
        return np.asarray(solution, np.float32)


class Features:
    """All that the fit needs of a ranking. It does not depend on the verdicts, so keep it between them."""

    def __init__(self, space: Space, strengths: Floats, seeded: Mask) -> None:
        """`seeded` tells which passages hold a seed or an accepted term."""
        self.space = space
        self.pooling = space.units.pooling((space.units.lengths + 1) * (strengths + _WEAKEST))
        """A verdict on a long document is mostly about its strong passages."""
        self.passage_trend = _trend(strengths, seeded)
        self.group_trend = _trend(group_strengths(space, strengths), space.units.groups_with(seeded))

    def design(self, groups: Ints) -> Design:
        """Return the features of some groups."""
        pooling = self.pooling[groups]
        views = [_VIEW_SPREAD * (pooling @ vectors) for vectors in self.space.views.values()]
        dense = np.hstack([self.group_trend[groups] * _TREND_SPREADS, *views], dtype=np.float32)
        return Design(dense, _TERM_SPREAD * pooling @ self.space.weights)

    def predict(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Return the log-odds of every passage, and of every group."""
        sizes = [len(_TREND_MEANS), *(vectors.shape[1] for vectors in self.space.views.values())]
        of_trend, *of_views, of_terms = np.split(coefficients, np.cumsum(sizes))
        correction = self.space.weights @ (_TERM_SPREAD * of_terms)
        for vectors, of_view in zip(self.space.views.values(), of_views, strict=True):
            correction += dots(vectors, _VIEW_SPREAD * of_view)
        trend = _TREND_MEANS + _TREND_SPREADS * of_trend
        return self.passage_trend @ trend + correction, self.group_trend @ trend + self.pooling @ correction


@dataclass(frozen=True)
class Posterior:
    """The log-odds after the verdicts. With none they only order and cut: they are no figure to show."""

    passage_logits: Floats
    group_logits: Floats
    features: Features
    verdicts: Verdicts
    coefficients: Floats
    judged: Design
    curvature: Floats
    """p (1 - p) for each verdict. With `judged` it gives Laplace's approximation of the posterior."""


def fit(features: Features, verdicts: Verdicts, *, start: Floats | None = None) -> Posterior:
    """Fit to every verdict. `start` may be the coefficients of an earlier fit to the same features, to save time."""
    judged = features.design(verdicts.groups)
    offsets = features.group_trend[verdicts.groups] @ _TREND_MEANS
    coefficients = _posterior_mode(judged, offsets, verdicts.accepted, np.ones_like(offsets), start)
    chances = expit(offsets + judged.matvec(coefficients))
    passage_logits, group_logits = features.predict(coefficients)

    # Verdicts calibrate documents, and a passage cannot be likelier than its document.
    excess = np.maximum(passage_logits - group_logits[features.space.units.group_of_passage], 0)
    passage_logits -= excess * handover(len(verdicts.groups))

    # A judged group is as its verdicts say, unless they are split evenly. An accepted one may have irrelevant passages.
    votes = np.bincount(verdicts.groups, np.where(verdicts.accepted, 1, -1), len(group_logits))
    group_logits[votes > 0] = _CERTAIN
    group_logits[votes < 0] = -_CERTAIN
    passage_logits[features.space.units.best_passages(passage_logits)[votes > 0]] = _CERTAIN
    passage_logits[(votes < 0)[features.space.units.group_of_passage]] = -_CERTAIN
    return Posterior(passage_logits, group_logits, features, verdicts, coefficients, judged, chances * (1 - chances))


def review_scores(features: Features, verdicts: Verdicts) -> tuple[Floats, Floats]:
    """Return each passage's and each group's score for the order of review. They are no log-odds.

    Documents rejected in review are near misses, and at full weight they would bury the relevant ones that are like
    them. So together they weigh a fixed share of the accepted ones.
    """
    accepted = int(verdicts.accepted.sum())
    rejected = len(verdicts.accepted) - accepted
    rejection = min(1.0, _REJECTED_SHARE * max(accepted, 1) / max(rejected, 1))
    weights = np.where(verdicts.accepted, 1, rejection).astype(np.float32)
    offsets = features.group_trend[verdicts.groups] @ _TREND_MEANS
    coefficients = _posterior_mode(features.design(verdicts.groups), offsets, verdicts.accepted, weights, None)
    return features.predict(coefficients)


def prior_logit(strength: float) -> float:
    """Return the log-odds, before any verdict, of a passage of this strength that holds no seed."""
    return float(_trend(np.array([strength]), np.array([False]))[0] @ _TREND_MEANS)


def handover(verdicts: int) -> float:
    """Return how far the verdicts have taken over from the rules that stand in for them: from 0 towards 1.

    >>> handover(0), handover(5)
    (0.0, 0.5)
    """
    return verdicts / (verdicts + _HANDOVER)


def most_doubtful(posterior: Posterior, eligible: Mask, count: int) -> Ints:
    """Return the unjudged `eligible` groups nearest to the topic's edge: uncertainty sampling (Lewis and Gale 1994)."""
    doubt = np.where(eligible, -np.abs(posterior.group_logits - _ASK), -np.inf)
    doubt[posterior.verdicts.groups] = -np.inf
    return top(doubt, count)


def _trend(strengths: Floats, seeded: Mask) -> Floats:
    return np.column_stack([np.ones_like(strengths), np.log(strengths + _WEAKEST), seeded]).astype(np.float32)


def _posterior_mode(design: Design, offsets: Floats, accepted: Mask, weights: Floats, start: Floats | None) -> Floats:
    """Minimise |β|²/2 + Σ weight ln(1 + exp(∓(offset + x · β))) by Newton's method with backtracking.

    See Boyd and Vandenberghe, Convex Optimization (2004), section 9.5. Raises if it does not converge.
    """
    signs = np.where(accepted, 1.0, -1.0)

    def loss(coefficients: Floats) -> float:
        misfit = np.logaddexp(0, -signs * (offsets + design.matvec(coefficients)))
        return float(weights @ misfit + np.square(coefficients, dtype=np.float64).sum() / 2)

    size = design.dense.shape[1] + design.terms.shape[1]
    coefficients = np.zeros(size, np.float32) if start is None else start
    for _ in range(_MOST_STEPS):
        chances = expit(offsets + design.matvec(coefficients))
        ascent = design.rmatvec(weights * (accepted - chances)) - coefficients
        step = design.solve(weights * chances * (1 - chances), ascent, _STEP_TOLERANCE)
        promised = float(ascent @ step) / 2
        if promised < _TOLERANCE:
            return coefficients
        before = loss(coefficients)
        length = 1.0
        while loss(coefficients + length * step) > before - length * promised / 2:
            length /= 2
        coefficients = coefficients + length * step
    raise ArithmeticError(f"The fit to the verdicts did not converge in {_MOST_STEPS} steps.")
