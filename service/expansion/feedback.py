"""Learn from the analyst's verdicts on documents, by Bayesian logistic regression around the ranking.

A group's log-odds are  a + b ln(strength) + c [holds a seed] + w · x,  where x is the mean of its passages' vectors in
every view and of their term weights. The coefficients have independent normal priors. Verdicts move a and b, which set
the topic's width, and w, which corrects the ranking near them. Only judged documents are observations, and each verdict
is one, even if it contradicts another. The log-posterior is strictly concave, so the fit has one optimum, and one more
verdict moves it little.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import vstack
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix, top
from termweave.service.compute.linear import matvec
from termweave.service.expansion.relevance import group_strengths
from termweave.service.vectors.space import Space


@dataclass(frozen=True)
class Prior:
    """What is believed of the coefficients before any verdict."""

    trend_means: tuple[float, float, float]
    trend_spreads: tuple[float, float, float]
    """Of a, b and c."""
    view_spread: float
    """How far, in log-odds, the ranking may be off for a region of a view."""
    term_spread: float
    """The same for a set of terms."""
    rejected_share: float = math.inf
    """Together, the rejected documents weigh at most this share of the accepted ones."""


CALIBRATED = Prior((-1.3, 2.2, 0.8), (1.5, 0.6, 1.0), view_spread=4.0, term_spread=5.0)
"""Near what labelled topics show."""
_WEAKEST = 0.02
"""Below this strength the ranking says nothing more."""
_CERTAIN = 8.0
"""The log-odds of a judged document."""
_TOLERANCE = 1e-3
"""The fit ends when a Newton step promises less than this gain in the log-posterior."""
_STEP_TOLERANCE = 0.03
"""The relative residual to which each step is solved."""
_MOST_STEPS = 100
_ASK = -0.7
"""Questions are asked at these log-odds, near the medium bar, where a verdict is most likely to change a query."""
_CHECKPOINT = 50
"""A fit starts from that to the first whole multiple of this many verdicts, which is kept. So one more verdict is
quick, and the result still depends on the verdicts alone."""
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

    def stacked(self, other: "Design") -> "Design":
        """Return these rows and then the other's."""
        return Design(np.vstack([self.dense, other.dense]), vstack([self.terms, other.terms], format="csr"))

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

    def __init__(self, space: Space, strengths: Floats, seeded: Mask, prior: Prior = CALIBRATED) -> None:
        """`seeded` tells which passages hold a seed or an accepted term."""
        self.space, self.prior = space, prior
        self.means, self.spreads = np.array([prior.trend_means, prior.trend_spreads], np.float32)
        self.pooling = space.units.pooling((space.units.lengths + 1) * (strengths + _WEAKEST))
        """A verdict on a long document is mostly about its strong passages."""
        self.passage_trend = _trend(strengths, seeded)
        self.group_trend = _trend(group_strengths(space, strengths), space.units.groups_with(seeded))
        self._checkpoint: tuple[object, Design, Floats] | None = None

    def design(self, groups: Ints) -> Design:
        """Return the features of some groups."""
        pooling = self.pooling[groups]
        views = [self.prior.view_spread * vectors.sums(pooling) for vectors in self.space.views.values()]
        dense = np.hstack([self.group_trend[groups] * self.spreads, *views], dtype=np.float32)
        return Design(dense, self.prior.term_spread * pooling @ self.space.weights)

    def mode(self, verdicts: Verdicts) -> tuple[Design, Floats]:
        """Return the features of the judged groups, and the likeliest coefficients."""
        count = len(verdicts.groups) // _CHECKPOINT * _CHECKPOINT
        first = Verdicts(verdicts.groups[:count], verdicts.accepted[:count])
        key, kept = (first.groups.tobytes(), first.accepted.tobytes()), self._checkpoint
        if kept is None or kept[0] != key:
            design = self.design(first.groups)
            nothing = np.zeros(design.dense.shape[1] + design.terms.shape[1], np.float32)
            self._checkpoint = kept = key, design, self._mode(design, first, nothing)
        _, design, start = kept
        design = design.stacked(self.design(verdicts.groups[count:]))
        return design, self._mode(design, verdicts, start)

    def _mode(self, design: Design, verdicts: Verdicts, start: Floats) -> Floats:
        accepted = int(verdicts.accepted.sum())
        rejected = len(verdicts.accepted) - accepted
        rejection = min(1.0, self.prior.rejected_share * max(accepted, 1) / max(rejected, 1))
        weights = np.where(verdicts.accepted, 1, rejection).astype(np.float32)
        offsets = self.group_trend[verdicts.groups] @ self.means
        return _posterior_mode(design, offsets, verdicts.accepted, weights, start)

    def predict(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Return the log-odds of every passage, and of every group."""
        if not coefficients.any():  # As before the first verdict.
            return self.passage_trend @ self.means, self.group_trend @ self.means
        sizes = [len(self.means), *(vectors.shape[1] for vectors in self.space.views.values())]
        of_trend, *of_views, of_terms = np.split(coefficients, np.cumsum(sizes))
        correction = matvec(self.space.weights, self.prior.term_spread * of_terms)
        for vectors, of_view in zip(self.space.views.values(), of_views, strict=True):
            correction += vectors.dots(self.prior.view_spread * of_view)
        trend = self.means + self.spreads * of_trend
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


def fit(features: Features, verdicts: Verdicts) -> Posterior:
    """Fit to every verdict."""
    judged, coefficients = features.mode(verdicts)
    offsets = features.group_trend[verdicts.groups] @ features.means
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


def prior_logit(strength: float) -> float:
    """Return the log-odds, before any verdict, of a passage of this strength that holds no seed."""
    return float(_trend(np.array([strength]), np.array([False]))[0] @ CALIBRATED.trend_means)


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


def _posterior_mode(design: Design, offsets: Floats, accepted: Mask, weights: Floats, start: Floats) -> Floats:
    """Minimise |β|²/2 + Σ weight ln(1 + exp(∓(offset + x · β))) by Newton's method with backtracking.

    See Boyd and Vandenberghe, Convex Optimization (2004), section 9.5. Raises if it does not converge.
    """
    signs = np.where(accepted, 1.0, -1.0)

    def loss(coefficients: Floats) -> float:
        misfit = np.logaddexp(0, -signs * (offsets + design.matvec(coefficients)))
        return float(weights @ misfit + np.square(coefficients, dtype=np.float64).sum() / 2)

    coefficients = start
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
