"""What the default model reads of a build."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from termweave.service.compute.arrays import Floats, Matrix
from termweave.service.corpus.units import Units
from termweave.service.vectors.compact import Compact
from termweave.service.vectors.walk import Walk

GRAPH, WORD2VEC, ENCODER = "term graph", "word2vec", "encoder"


@dataclass(frozen=True)
class Space:
    """The passages and the vocabulary's entries, in every view."""

    units: Units
    postings: Matrix
    """Entries by passages: 1 where search finds that entry in that passage."""
    weights: Matrix
    """Passages by entries: TF-IDF, in unit rows."""
    views: dict[str, Compact]
    """Each passage's unit vector under `GRAPH` and, if there is one, `ENCODER`."""
    meanings: dict[str, Floats]
    """Each entry's centred unit vector under `WORD2VEC` and, if there is one, `ENCODER`."""
    steps: Walk
    """Passages by passages: the chance that a walk steps from one to the other."""

    @cached_property
    def group_postings(self) -> Matrix:
        """Entries by groups: 1 where any passage of that group holds that entry."""
        groups = self.units.group_of_passage[self.postings.indices]
        shape = self.postings.shape[0], len(self.units.independent)
        postings = csr_array((np.ones(len(groups), np.float32), groups, self.postings.indptr.copy()), shape=shape)
        postings.sum_duplicates()
        postings.data[:] = 1
        return postings

    @cached_property
    def mean_weights(self) -> Floats:
        """The average row of `weights`."""
        return np.asarray(self.weights.mean(axis=0), np.float32)
