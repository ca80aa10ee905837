"""Turn scores into probabilities, by how they fared on examples that were held out."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit, log_expit, log_softmax, softmax

from termweave.service.classification.task import Task
from termweave.service.compute.arrays import Floats, Ints, Mask

ENOUGH = 1_000
_MOST = 10_000


def probabilities(logits: Floats, *, several: bool) -> Floats:
    """Return each class's own probability if a document can have `several`, or else shares that add up to 1."""
    return expit(logits) if several else softmax(logits, axis=1)


def held_out(task: Task, score: Callable[[Ints, Ints], Floats]) -> tuple[Floats, Mask]:
    """Collect `score(learnt rows, tested rows)`, members by documents by classes, with the tested rows' targets.

    Folds are taken until 1,000 examples are tested. An example is tested only if its classes are still learnt.
    """
    scores, tested = [], [np.zeros(0, np.int64)]
    for fold in np.unique(task.folds[task.folds >= 0]):
        learnt, rows = np.flatnonzero(task.folds != fold), np.flatnonzero(task.folds == fold)[:_MOST]
        present = task.targets[learnt].any(axis=0)
        rows = rows[~task.targets[rows][:, ~present].any(axis=1)]
        if len(rows) and present.sum() > 1:
            scores.append(score(learnt, rows))
            tested.append(rows)
        if sum(map(len, tested)) >= ENOUGH:
            break
    return np.concatenate(scores, axis=1) if scores else np.zeros(0), task.targets[np.concatenate(tested)]


def blend(scores: Floats, targets: Mask, usual: Sequence[float], *, several: bool) -> tuple[Floats, float]:
    """Return a weight for each member, and a bias, under which the summed scores give the least log loss.

    Weights are not negative, and have a Gaussian prior around the `usual` ones, as wide as they are large. That
    decides them when few examples, or none, were held out.
    """
    from scipy.optimize import minimize

    centre = np.array([*usual, 0.0])
    if not len(targets):
        return centre[:-1], 0.0
    width = np.array([*usual, 10.0])
    scores = scores.astype(np.float64)

    def loss(steps: Floats) -> tuple[float, Floats]:
        weights = centre + steps * width
        logits = np.einsum("m,mdc->dc", weights[:-1], scores) + weights[-1]
        logs = log_expit(np.where(targets, logits, -logits)) if several else log_softmax(logits, axis=1)[targets]
        errors = probabilities(logits, several=several) - targets
        slope = np.append(np.einsum("dc,mdc->m", errors, scores), errors.sum())
        return (steps @ steps / 2 - logs.sum()) / len(targets), (steps + slope * width) / len(targets)

    bounds = [(-1.0, np.inf)] * len(usual) + [(-np.inf, np.inf)]
    best = centre + minimize(loss, np.zeros(len(centre)), jac=True, method="L-BFGS-B", bounds=bounds).x * width
    return best[:-1], float(best[-1])
