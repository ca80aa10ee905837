"""S(i, j) of the published models."""

import numpy as np
from scipy.special import logsumexp

from termweave.service.compute.arrays import Floats, Ints, Mask, top
from termweave.service.compute.linear import dots, unit
from termweave.service.expansion.options import Similarity
from termweave.service.vectors.word2vec import Vectors

_NOISE_POWER = 0.75
_ROWS = 256


class Similarities:
    """The cosine of two terms' vectors, or the skip-gram probability of term j around term i.

    Negative sampling learns word(i) . context(j) = ln(P(j | i) / noise(j)) + a constant, where noise(j) goes as
    frequency(j) ** 0.75. So P(j | i) is the softmax, over the vocabulary, of that product plus ln noise(j).
    """

    def __init__(self, vectors: Vectors, frequencies: Ints, allowed: Mask, kind: Similarity) -> None:
        self._cosine = kind == "cosine"
        self._left, self._right = (unit(vectors.words),) * 2 if self._cosine else (vectors.words, vectors.contexts)
        self._noise = _NOISE_POWER * np.log(frequencies)
        self._allowed = allowed
        self._neighbours: dict[int, list[int]] = {}

    def between(self, left: Ints, right: Ints) -> Floats:
        """Return S(left[n], right[n]) for each n."""
        products: Floats = np.einsum("ij,ij->i", self._left[left], self._right[right], dtype=np.float64)
        if self._cosine:
            return products
        rows, row_of = np.unique(left, return_inverse=True)
        totals = np.zeros(len(rows))
        for at in range(0, len(rows), _ROWS):
            totals[at : at + _ROWS] = logsumexp(self._left[rows[at : at + _ROWS]] @ self._right.T + self._noise, axis=1)
        probabilities: Floats = np.exp(products + self._noise[right] - totals[row_of])
        return probabilities

    def neighbours(self, term: int, count: int) -> list[int]:
        """Return the `count` other terms with the highest S(term, j)."""
        if term not in self._neighbours:
            terms = len(self._allowed)
            scores = dots(self._right[:terms], self._left[term]) + (0 if self._cosine else self._noise[:terms])
            scores = np.where(self._allowed, scores, -np.inf)
            scores[term] = -np.inf
            self._neighbours[term] = top(scores, count).tolist()
        return self._neighbours[term]
