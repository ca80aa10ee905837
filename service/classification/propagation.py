"""Learn from a few examples and much unlabelled text: `auto` where examples are few.

Labels spread from the examples over a graph of nearest neighbours. A model is then fitted to the spread labels,
so that prediction needs neither the graph nor the unlabelled text.

Documents are placed by their sentence vectors, and by the leading singular vectors of the graph between documents and
their words. The examples say nothing of how common each class is, so scores on a skewed corpus are less calibrated.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve
from scipy.sparse import csr_array
from scipy.special import softmax

from termweave.service.classification.calibration import blend, held_out
from termweave.service.classification.features import READABLE, Features
from termweave.service.classification.learners import complement_bayes
from termweave.service.classification.shallow import ShallowHead, Weights, centred, likeness, summed
from termweave.service.classification.task import Task
from termweave.service.compute.arrays import Floats, Ints, Matrix, document_frequency
from termweave.service.compute.linear import degree_normalised, truncated_svd, unit
from termweave.service.vectors.neighbours import nearest

MOST_DOCUMENTS = 20_000
_TOPICS = 128
_TOPIC_SHARE = 0.25
_NEIGHBOURS = 15
_DAMPING = 0.8
_STEPS = 12
_SHARPNESS = 12
_ANCHOR = 10
_CHANCE_DIVERGENCE = 0.15
_LANDMARKS = 1_500


def fit_propagation(task: Task) -> ShallowHead:
    """Spread the labels, fit a model to them, and calibrate it by doing both again without some of the examples."""
    count, classes = task.targets.shape
    texts = task.texts + task.unlabelled.head(MOST_DOCUMENTS)
    task.progress("Counting features", 0, None)
    features, matrix = Features.fit(texts, READABLE, classes)
    centre, vectors = centred(task.encoder.encode(texts.full, task.progress)) if task.encoder else (None, None)
    task.progress("Spreading labels", 0, None)
    places = _topics(matrix[:, features.columns("words")])
    if vectors is not None:
        places = np.hstack([vectors * (1 - _TOPIC_SHARE) ** 0.5, places * _TOPIC_SHARE**0.5])
    graph, student = neighbour_graph(places), _Student(matrix, vectors)

    def spread_from(rows: Ints) -> Floats:
        return propagate(graph, places, rows, task.targets[rows].astype(np.float32))

    def score(learnt: Ints, tested: Ints) -> Floats:
        shares = spread_from(learnt)
        shares[tested] = 0  # They stand for new documents, which the model is not fitted to.
        return student.fit(shares).score(matrix[tested], None if vectors is None else vectors[tested])[None]

    scale, _ = blend(*held_out(task, score), [1.5], several=False)
    return ShallowHead(features, summed([student.fit(spread_from(np.arange(count)))], scale), task.encoder, centre)


def neighbour_graph(places: Floats) -> Matrix:
    """Join each row to its 15 nearest by the cubed cosine, both ways, and normalise as D^-1/2 W D^-1/2."""
    directed = nearest(places, _NEIGHBOURS, exact_up_to=len(places)).maximum(0).power(3)
    return degree_normalised(csr_array(directed + directed.T))


def propagate(graph: Matrix, places: Floats, rows: Ints, targets: Floats) -> Floats:
    """Return each document's share in each class, given the `targets` of some `rows` (Zhou et al. 2004).

    Every document starts from a guess by kernel regression on the examples, and an example from ten times its label.
    """
    kernel = np.exp(places @ places[rows].T - 1)
    duals = solve(kernel[rows] + 0.1 * np.eye(len(rows)), targets - 1 / targets.shape[1], assume_a="pos")
    guesses = softmax(_SHARPNESS * (kernel @ duals.astype(np.float32)), axis=1)

    def smooth(start: Floats) -> Floats:
        start = start.copy()
        start[rows] = _ANCHOR * targets
        scores = start
        for _ in range(_STEPS):
            scores = _DAMPING * (graph @ scores) + (1 - _DAMPING) * start
        return _shares(scores**2)

    evenness = _evenness(smooth(guesses))
    shares = _evened(smooth(_evened(guesses, evenness)), evenness)
    shares[rows] = targets
    return shares


def _evenness(shares: Floats) -> float:
    """Tell, from 0 to 1, how far the classes' differences in size are within what a few examples cause by chance.

    Making the sizes equal helps where they are, and ruins a corpus with one dominant class.
    """
    sizes = shares.mean(axis=0) + 1e-9
    divergence = float(sizes @ np.log(sizes * len(sizes))) / (1 - 1 / len(sizes))
    return float(np.clip(2 - divergence / _CHANCE_DIVERGENCE, 0, 1))


def _evened(shares: Floats, evenness: float) -> Floats:
    return _shares(shares / (shares.sum(axis=0) + 1e-6) ** evenness)


def _shares(scores: Floats) -> Floats:
    shares: Floats = scores / (scores.sum(axis=1, keepdims=True) + 1e-20)
    return shares


def _topics(matrix: Matrix) -> Floats:
    """Place documents by the leading singular vectors of the graph between documents and their words."""
    holding = document_frequency(matrix)
    telling = (holding > 1) & (holding <= len(matrix.indptr) / 2)
    matrix = matrix[:, np.flatnonzero(telling)] if telling.sum() > 1 else matrix
    places, _ = truncated_svd(matrix, _TOPICS)
    return centred(unit(places).astype(np.float32))[1]


class _Student:
    """Fits spread labels. What does not depend on them is computed once."""

    def __init__(self, matrix: Matrix, vectors: Floats | None) -> None:
        self._matrix, self._vectors = matrix, vectors
        if vectors is not None:
            self._landmarks = vectors[-_LANDMARKS:]
            self._likeness = likeness(vectors, self._landmarks)
            wide = self._likeness.astype(np.float64)
            self._factor = cho_factor(wide.T @ wide + wide[-_LANDMARKS:] + 1e-3 * np.eye(len(self._landmarks)))

    def fit(self, shares: Floats) -> Weights:
        """Add naive Bayes to ridge regression on the landmarks, or without vectors to the classes' centroids."""
        bayes = complement_bayes(self._matrix, shares / (shares.mean(axis=0) + 1e-6) / shares.shape[1])
        if self._vectors is None:
            centroids = self._matrix.T @ shares
            other = Weights(unit((centroids / (shares.sum(axis=0) + 1e-6)).T).T, bayes.bias)
        else:
            semantic = cho_solve(self._factor, (self._likeness.T @ shares).astype(np.float64)).astype(np.float32)
            other = Weights(np.zeros_like(bayes.lexical), bayes.bias, self._landmarks, semantic)
        spreads = [self._spread(member) for member in (other, bayes)]
        return summed([other, bayes], np.array([1.0, 0.5]) / spreads)

    def _spread(self, member: Weights) -> float:
        scores = member.score(self._matrix[-2_000:], None if self._vectors is None else self._vectors[-2_000:])
        return float(np.sqrt(scores.var(axis=1).mean())) + 1e-9
