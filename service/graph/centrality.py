"""Eigenvector centrality."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh
from threadpoolctl import threadpool_limits

from termweave.service.compute.arrays import Matrix

_DENSE_UP_TO = 64
_TIE = 1e-9


def eigenvector_centrality(weights: Matrix) -> NDArray[np.float64]:
    """Return the principal eigenvector, non-negative and of unit length, of a graph whose edges are each given one way.

    It is the limit of power iteration on `A + I` from equal scores, as in NetworkX. So on a disconnected graph only
    the components with the largest eigenvalue score, each in proportion to the sum of its own unit eigenvector.
    Without edges every score is 0. Scores are rounded to 12 places, so that symmetric terms tie exactly.

    >>> eigenvector_centrality(csr_array([[0, 1, 0], [0, 0, 1], [0, 0, 0]])).round(4).tolist()
    [0.5, 0.7071, 0.5]
    """
    scores = np.zeros(weights.shape[0])
    if not weights.count_nonzero():
        return scores
    weights = csr_array((weights.data.astype(np.float64, copy=False), weights.indices, weights.indptr), weights.shape)
    count, component = connected_components(weights, directed=False)
    members = np.argsort(component, kind="stable")
    starts = np.searchsorted(component[members], np.arange(count + 1))
    # A component's eigenvalue is at most its largest strength, so most need no solving.
    bounds = np.maximum.reduceat((weights.sum(axis=0) + weights.sum(axis=1))[members], starts[:-1])
    eigenvalues, places = np.zeros(len(scores)), np.zeros(len(scores), weights.indices.dtype)
    largest = 0.0
    with threadpool_limits(1):  # Sums split over threads round differently.
        for index in np.argsort(-bounds, kind="stable"):
            if bounds[index] < largest * (1 - _TIE):
                break
            nodes = members[starts[index] : starts[index + 1]]
            rows, places[nodes] = weights[nodes], np.arange(len(nodes))
            value, vector = _principal(csr_array((rows.data, places[rows.indices], rows.indptr), (len(nodes),) * 2))
            scores[nodes], eigenvalues[nodes] = vector * vector.sum(), value
            largest = max(largest, value)
        scores[eigenvalues < largest * (1 - _TIE)] = 0
        scores /= np.linalg.norm(scores)
    return scores.round(12)


def _principal(connected: Matrix) -> tuple[float, NDArray[np.float64]]:
    size = connected.shape[0]
    if size <= _DENSE_UP_TO:
        values, vectors = np.linalg.eigh((connected + connected.T).toarray())
    else:
        both_ways = LinearOperator(connected.shape, lambda x: connected @ x + connected.T @ x, dtype=np.float64)
        values, vectors = eigsh(both_ways, k=1, which="LA", v0=np.ones(size))
    return float(values[-1]), np.abs(vectors[:, -1], dtype=np.float64)
