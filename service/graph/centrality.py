"""Eigenvector centrality."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh
from threadpoolctl import threadpool_limits

_DENSE_UP_TO = 64
_TIE = 1e-9


def eigenvector_centrality(adjacency: "csr_array[np.float64]") -> NDArray[np.float64]:
    """Return the principal eigenvector of a symmetric, non-negative matrix: non-negative and of unit length.

    It is the limit of power iteration on `A + I` from equal scores, as in NetworkX. So on a disconnected graph only
    the components with the largest eigenvalue score, each in proportion to the sum of its own unit eigenvector.
    Without edges every score is 0. Scores are rounded to 12 places, so that symmetric terms tie exactly.

    >>> eigenvector_centrality(csr_array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])).round(4).tolist()
    [0.5, 0.7071, 0.5]
    """
    scores = np.zeros(adjacency.shape[0])
    if not adjacency.count_nonzero():
        return scores
    # On a symmetric matrix the strong components are the components, and finding them needs no transpose.
    count, component = connected_components(adjacency, connection="strong")
    members = np.argsort(component, kind="stable")
    starts = np.searchsorted(component[members], np.arange(count + 1))
    # A component's eigenvalue is at most its largest strength, so most need no solving.
    bounds = np.maximum.reduceat(adjacency.sum(axis=1)[members], starts[:-1])
    eigenvalues = np.zeros(len(scores))
    largest = 0.0
    with threadpool_limits(1):  # Sums split over threads round differently.
        for index in np.argsort(-bounds, kind="stable"):
            if bounds[index] < largest * (1 - _TIE):
                break
            nodes = members[starts[index] : starts[index + 1]]
            value, vector = _principal(adjacency[nodes][:, nodes])
            scores[nodes], eigenvalues[nodes] = vector * vector.sum(), value
            largest = max(largest, value)
        scores[eigenvalues < largest * (1 - _TIE)] = 0
        return (scores / np.linalg.norm(scores)).round(12)


def _principal(connected: "csr_array[np.float64]") -> tuple[float, NDArray[np.float64]]:
    size = connected.shape[0]
    if size <= _DENSE_UP_TO:
        values, vectors = np.linalg.eigh(connected.toarray())
    else:
        values, vectors = eigsh(connected.astype(np.float64, copy=False), k=1, which="LA", v0=np.ones(size))
    return float(values[-1]), np.abs(vectors[:, -1], dtype=np.float64)
