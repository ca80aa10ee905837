"""Learn from the examples alone: the `linear` method, and `auto` where examples are many.

`linear` blends a linear SVM and complement naive Bayes, and `auto` adds kernel ridge regression. Each is weighted as
the held-out examples favour. The features are words, pairs of words and title words, and runs of characters in short
texts.
"""

import numpy as np

from termweave.service.classification.calibration import blend, held_out
from termweave.service.classification.features import Features, views_for
from termweave.service.classification.learners import complement_bayes, kernel_ridge, support_vectors
from termweave.service.classification.shallow import ShallowHead, Weights, centred, summed
from termweave.service.classification.task import Task
from termweave.service.compute.arrays import Floats, Ints

_USUAL_SHARES = (2.0, 0.5, 4.0)
_TILT = 0.15


def fit_blend(task: Task, *, kernel: bool) -> ShallowHead:
    """Blend an SVM, complement naive Bayes and, if asked, kernel ridge regression, as held-out examples favour."""
    task.progress("Counting features", 0, None)
    features, matrix = Features.fit(task.texts, views_for(task.texts), task.targets.shape[1])
    encoder = task.encoder if kernel else None
    centre, vectors = centred(encoder.encode(task.texts.full, task.progress)) if encoder else (None, None)
    # Ridge regression shrinks a small class the most. Higher targets for it give some of that back.
    sizes = task.targets.sum(axis=0)
    lifts = (sizes / sizes.mean()) ** (0.0 if task.several else -_TILT)

    def vectors_of(rows: Ints) -> Floats | None:
        return None if vectors is None else vectors[rows]

    def learn(rows: Ints) -> list[Weights]:
        part, targets = matrix[rows], task.targets[rows]
        members = [support_vectors(part, targets), complement_bayes(part, targets)]
        return [*members, kernel_ridge(part, vectors_of(rows), targets * lifts)] if kernel else members

    def score(learnt: Ints, tested: Ints) -> Floats:
        return np.array([member.score(matrix[tested], vectors_of(tested)) for member in learn(learnt)])

    task.progress("Calibrating", 0, None)
    shares, bias = blend(*held_out(task, score), _USUAL_SHARES[: 2 + kernel], several=task.several)
    task.progress("Training", 0, None)
    return ShallowHead(features, summed(learn(np.arange(len(task.texts))), shares, bias), encoder, centre)
