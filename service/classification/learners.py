"""Three ways to learn weights. They err on different documents, which is why a blend beats each."""

import warnings

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from termweave.service.classification.shallow import Weights, likeness, summed
from termweave.service.compute.arrays import Floats, Mask, Matrix, document_frequency

_SMOOTHING = 0.05
_RIDGE = 0.3
_SEMANTIC = 1.25
_MOST_ROWS = 12_000
_ROWS = 512
_DENSE_COLUMNS = 1_500


def support_vectors(matrix: Matrix | Floats, targets: Mask, *, cost: float = 1.0) -> Weights:
    """Fit a linear SVM for each class against the rest."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    wide = matrix.astype(np.float64)
    lexical = np.zeros((targets.shape[1], matrix.shape[1]), np.float32)
    bias = np.where(targets.all(axis=0), 1, -1).astype(np.float32)
    for column in np.flatnonzero(targets.any(axis=0) & ~targets.all(axis=0)):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LinearSVC(C=cost, dual=True, tol=0.05, random_state=0).fit(wide, targets[:, column])
        lexical[column], bias[column] = model.coef_[0], model.intercept_[0]
    return Weights(np.ascontiguousarray(lexical.T), bias)


def complement_bayes(matrix: Matrix, targets: Mask | Floats) -> Weights:
    """Weigh a feature by how rare it is outside a class (Rennie et al. 2003), centred over the classes."""
    inside = matrix.T @ targets.astype(np.float32)
    outside = np.maximum(inside.sum(axis=1, keepdims=True) - inside, 0) + np.float32(_SMOOTHING)
    weights = -np.log(outside / outside.sum(axis=0))
    return Weights(weights - weights.mean(axis=1, keepdims=True), np.zeros(targets.shape[1], np.float32))


def kernel_ridge(matrix: Matrix, vectors: Floats | None, targets: Floats) -> Weights:
    """Regress the targets on the sum of two kernels: the cosine of the features, and the likeness of the vectors.

    The solution is exact up to 12,000 examples. More are dealt into parts whose solutions are averaged, so that
    memory is bounded and time grows in proportion.
    """
    count = -(-len(targets) // _MOST_ROWS)
    parts = [slice(start, None, count) for start in range(count)]
    members = [_solve(matrix[part], None if vectors is None else vectors[part], targets[part]) for part in parts]
    return summed(members, np.full(count, 1 / count))


def _solve(matrix: Matrix, vectors: Floats | None, targets: Floats) -> Weights:
    size = len(targets)
    # The few features that most documents hold make most of the products, which dense arithmetic does far faster.
    order = np.argsort(-document_frequency(matrix), kind="stable")
    common, rare = matrix[:, order[:_DENSE_COLUMNS]].toarray(), matrix[:, order[_DENSE_COLUMNS:]]
    transposed = rare.T.tocsr()
    kernel = np.zeros((size, size), np.float32)
    for start in range(0, size, _ROWS):
        rows, end = slice(start, start + _ROWS), start + _ROWS
        kernel[rows, :end] = common[rows] @ common[:end].T + (rare[rows] @ transposed).toarray()[:, :end]
        if vectors is not None:
            kernel[rows, :end] += _SEMANTIC * likeness(vectors[rows], vectors[:end])
    kernel[np.diag_indices(size)] += _RIDGE
    factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
    duals = np.asarray(cho_solve(factor, targets.astype(np.float32), check_finite=False), np.float32)
    bias = np.zeros(targets.shape[1], np.float32)
    return Weights(matrix.T @ duals, bias, vectors, None if vectors is None else _SEMANTIC * duals)
