"""The random walk between neighbouring passages."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from termweave.service.compute.arrays import Floats, Ints, Matrix
from termweave.service.compute.parallel import in_threads

NEIGHBOURS = 16
"""Each passage is linked to this many, or to fewer in a small corpus: see `neighbour_count`."""
_WORTH_A_THREAD = 500_000
"""Links."""


@dataclass(frozen=True)
class Walk:
    """The matrix D⁻¹ (L + Lᵀ) of the chances of a step: it follows links both ways, in proportion to their cosines."""

    links: Matrix
    """L, passages by passages: each one's cosines to its nearest, and none below 0."""
    degrees: Floats
    """D: the row sums of L + Lᵀ."""

    @classmethod
    def along(cls, cosines: Matrix) -> Self:
        """Make the walk from each passage's cosines to its nearest neighbours."""
        links = csr_array((np.maximum(cosines.data, 0), cosines.indices, cosines.indptr), cosines.shape)
        return cls(links, np.maximum(links.sum(axis=0) + links.sum(axis=1), np.finfo(np.float32).tiny))

    def among(self, passages: Ints) -> Self:
        """Keep some passages. A step to any other is lost."""
        return type(self)(self.links[passages][:, passages], self.degrees[passages])

    def __matmul__(self, values: Floats) -> Floats:
        """Return, for each passage, the mean of `values` one step away."""
        run = in_threads if self.links.nnz > _WORTH_A_THREAD else map
        forwards, backwards = run(lambda links: np.asarray(links @ values), (self.links, self.links.T))
        return np.asarray((forwards + backwards) / self.degrees)


def neighbour_count(passages: int) -> int:
    """Return how many neighbours to link. A small corpus has small topics, which 16 would reach out of."""
    return int(np.clip(passages**0.5 / 6, 2, NEIGHBOURS))
