"""Bayesian logistic regression."""

import numpy as np
from scipy.special import expit

from termweave.loaders.errors import TermweaveError
from termweave.service.compute.arrays import Floats, Mask


def laplace_fit(features: Floats, offsets: Floats, labels: Mask) -> Floats:
    """Return the likeliest weights w, given that log-odds are `offsets + features @ w` and w is standard normal.

    That is the centre of Laplace's approximation (Rasmussen and Williams, 2006, section 3.4). The objective is
    strictly convex, so Newton's method in a trust region finds its one minimum.
    """
    from scipy.optimize import minimize

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = offsets + features @ weights
        value = np.logaddexp(0, np.where(labels, -logits, logits)).sum() + weights @ weights / 2
        return float(value), features.T @ (expit(logits) - labels) + weights

    def curvature(weights: Floats, direction: Floats) -> Floats:
        chances = expit(offsets + features @ weights)
        product: Floats = features.T @ (chances * (1 - chances) * (features @ direction)) + direction
        return product

    fit = minimize(loss, np.zeros(features.shape[1]), jac=True, hessp=curvature, method="trust-ncg")
    if not fit.success:
        raise TermweaveError(f"The fit to the verdicts did not converge: {fit.message} Please report this.")
    return np.asarray(fit.x)
