"""Group terms that belong together."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, csr_matrix, vstack

from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix, blocks, owners, tally
from termweave.service.compute.parallel import in_threads

STRONGEST = 15


def strength(weight: pl.Expr) -> pl.Expr:
    """How firmly an edge ties its terms. Weight alone would favour common terms, and NPMI rare ones."""
    return pl.col("npmi") * weight.log1p()


def associations(edges: pl.DataFrame, terms: int) -> Matrix:
    """Return the symmetric matrix of the `strength` of each edge with an NPMI above 0. `edges` is sorted."""
    firmness = strength(pl.col("weight")).cast(pl.Float32)
    strong = edges.lazy().filter(pl.col("npmi") > 0).select(pl.col("source", "target").cast(pl.Int32), firmness)
    sources, targets, values = (column.to_numpy() for column in strong.collect(engine="streaming"))
    rows = np.searchsorted(sources, np.arange(terms + 1, dtype=np.int32)).astype(np.int32)
    upper = csr_array((values, targets, rows), shape=(terms, terms))
    return csr_array(upper + upper.T)


def communities(associated: Matrix) -> Ints:
    """Number each term's community, 0 being the largest. Seeded Louvain runs on the `backbone`."""
    from sknetwork.clustering import Louvain

    if not associated.nnz:
        return np.arange(associated.shape[0])
    louvain = Louvain(random_state=0, return_probs=False, return_aggregate=False)
    labels: Ints = louvain.fit_predict(csr_matrix(backbone(associated), dtype=np.float64))
    return labels


def extended(associated: Matrix, community: Ints, is_new: Mask, first_free: int) -> Ints:
    """Put each new term in the community to whose old terms it is tied most. One with no such tie gets its own.

    >>> associated = csr_array([[0, 0, 1.0, 0], [0, 0, 2, 0], [1, 2, 0, 0], [0, 0, 0, 0]])
    >>> extended(associated, np.array([0, 1, 0, 0]), np.array([False, False, True, True]), 2).tolist()
    [0, 1, 1, 2]
    """
    old, new = np.flatnonzero(~is_new), np.flatnonzero(is_new)
    pulls = associated[new] @ tally(old, community[old], (len(community), first_free))
    is_alone = np.diff(pulls.indptr) == 0
    numbers = community.copy()
    numbers[new] = np.where(is_alone, first_free + np.cumsum(is_alone) - 1, pulls.argmax(axis=1) if len(new) else 0)
    return numbers


def ties(associated: Matrix, community: Ints) -> Floats:
    """Add up each term's associations inside its community."""
    sums = []
    for first, last in blocks(associated.indptr):
        rows = associated[first:last]
        terms = owners(rows.indptr)
        sums.append(np.bincount(terms, rows.data * (community[first + terms] == community[rows.indices]), last - first))
    return np.concatenate(sums).astype(float).round(6)


def backbone(associated: Matrix) -> Matrix:
    """Keep the edges that are among the 15 strongest of either end. Of equals, those to earlier terms are kept."""

    def strongest(span: tuple[int, int]) -> Matrix:
        rows = associated[slice(*span)]
        terms = owners(rows.indptr)
        # The bits of positive floats sort as their values do.
        order = np.argsort(terms.astype(np.int64) << 32 | ~rows.data.view(np.uint32), kind="stable")
        kept = order[np.arange(rows.nnz) - rows.indptr[terms] < STRONGEST]
        return csr_array((rows.data[kept], (terms[kept], rows.indices[kept])), shape=rows.shape)

    chosen = vstack(list(in_threads(strongest, blocks(associated.indptr))), format="csr")
    return csr_array(chosen.maximum(chosen.T))
