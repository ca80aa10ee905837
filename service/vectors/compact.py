"""Unit vectors in a byte for each number, so that a view takes a quarter of the disk and memory."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from termweave.service.compute.arrays import Floats, Matrix
from termweave.service.compute.parallel import in_threads

_ROWS = 2_048
"""As floats, this many rows fit in a core's cache."""
_ROWS_FOR_A_THREAD = 64 * _ROWS


@dataclass(frozen=True)
class Compact:
    """Row i is `codes[i] * scales[i]`. In 128 dimensions, a cosine is then off by about 0.001.

    >>> Compact.of(np.array([[0.6, -0.8], [0, 0]]))[:].astype(float).round(2).tolist()
    [[0.6, -0.8], [0.0, 0.0]]
    """

    codes: NDArray[np.int8]
    scales: Floats

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        """Keep the direction of each row, at length 1. A row of zeros stays so."""
        codes, scales = np.empty(vectors.shape, np.int8), np.empty(len(vectors), np.float32)
        for rows in _slices(0, len(vectors), _ROWS):
            largest = np.abs(vectors[rows]).max(axis=1, keepdims=True)
            codes[rows] = whole = np.rint(vectors[rows] / np.maximum(largest, np.finfo(np.float32).tiny) * 127)
            scales[rows] = 1 / np.maximum(np.linalg.norm(whole, axis=1), 1)
        return cls(codes, scales)

    @property
    def shape(self) -> tuple[int, ...]:
        """The rows and the dimensions."""
        return self.codes.shape

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Floats:
        """Return some rows as floats."""
        return np.asarray(self.codes[rows] * self.scales[rows][..., None])

    def dots(self, vector: Floats) -> Floats:
        """Return each row's product with a vector. No result depends on the number of cores."""
        products, vector = np.empty(len(self.scales), np.float32), vector.astype(np.float32)

        def fill(share: slice) -> None:
            for rows in _slices(share.start, share.stop, _ROWS):
                products[rows] = np.vecdot(self.codes[rows].astype(np.float32), vector)

        for _ in in_threads(fill, _slices(0, len(products), _ROWS_FOR_A_THREAD)):
            pass
        return products * self.scales

    def sums(self, weights: Matrix) -> Floats:
        """Return `weights @ vectors`, reading only the rows that it needs."""
        columns = np.arange(weights.nnz)
        gathered = csr_array((weights.data, columns, weights.indptr), shape=(weights.shape[0], weights.nnz))
        return np.asarray(gathered @ self[weights.indices])


def _slices(start: int, stop: int, size: int) -> list[slice]:
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]
