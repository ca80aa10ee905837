"""Linear algebra whose results do not depend on the number of cores."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from threadpoolctl import threadpool_limits

from termweave.service.compute.arrays import Floats, Matrix, blocks
from termweave.service.compute.parallel import in_threads

_WORTH_A_THREAD = 4_000_000
"""Entries of a sparse matrix."""


def unit(vectors: Floats) -> Floats:
    """Scale rows to length 1."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def unit_rows(matrix: Matrix) -> Matrix:
    """As `unit`, for a sparse matrix."""
    squares = [matrix[first:last].power(2).sum(axis=1) for first, last in blocks(matrix.indptr)]
    return divide_rows(matrix, np.sqrt(np.concatenate(squares)))


def divide_rows(matrix: Matrix, divisors: Floats) -> Matrix:
    """Divide each row by its divisor. A row of zeros may have a divisor of 0."""
    return csr_array(diags_array(1 / np.maximum(divisors, 1e-9), dtype=matrix.dtype) @ matrix)


def degree_normalised(graph: Matrix) -> Matrix:
    """Return D^-1/2 W D^-1/2 for a symmetric matrix W whose row sums are D."""
    roots = np.sqrt(graph.sum(axis=1))
    return divide_rows(divide_rows(graph, roots).T.tocsr(), roots)


def dots(vectors: Floats, other: Floats) -> Floats:
    """Return each row's product with one vector, on one thread: BLAS's would cost more, and round differently."""
    products: Floats = np.einsum("ij,j->i", vectors, other)
    return products


def matvec(matrix: Matrix, vector: Floats) -> Floats:
    """Return `matrix @ vector`, with the rows of a large matrix shared among the cores."""

    def rows(span: tuple[int, int]) -> Floats:
        # Slicing would copy the rows, which takes longer than multiplying them.
        part = csr_array((span[1] - span[0], matrix.shape[1]), dtype=matrix.dtype)
        part.data, part.indices, part.indptr = matrix.data, matrix.indices, matrix.indptr[span[0] : span[1] + 1]
        product: Floats = part @ vector
        return product

    return np.concatenate([vector[:0], *in_threads(rows, blocks(matrix.indptr, _WORTH_A_THREAD))])


def truncated_svd(matrix: Matrix, rank: int) -> tuple[Floats, Floats]:
    """Return the rows' coordinates along the leading singular vectors, and those axes (Halko et al., 2011)."""
    from sklearn.utils.extmath import randomized_svd

    if not min(matrix.shape):
        return np.zeros((matrix.shape[0], 1), np.float32), np.zeros((1, matrix.shape[1]), np.float32)
    with threadpool_limits(1):
        left, values, axes = randomized_svd(matrix, min(rank, *matrix.shape), n_iter=2, random_state=0)
    return left * values, axes
