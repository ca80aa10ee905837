"""Group terms that belong together."""

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from termweave.service.arrays import Ints

STRONGEST = 15

ASSOCIATION = (pl.col("npmi") * pl.col("weight").log1p()).alias("association")
"""How firmly an edge ties its terms: npmi * ln(1 + weight). Weight alone favours common terms, and NPMI rare ones."""


def communities(edges: pl.DataFrame, terms: int) -> Ints:
    """Number each term's community, 0 being the largest. Seeded Louvain runs on the `backbone`."""
    from sknetwork.clustering import Louvain

    strong = backbone(edges, terms)
    if not strong.nnz:
        return np.arange(terms)
    labels: Ints = Louvain(random_state=0, return_probs=False, return_aggregate=False).fit_predict(strong)
    return labels


def backbone(edges: pl.DataFrame, terms: int) -> "csr_matrix[np.float64]":
    """Return the symmetric matrix of `ASSOCIATION`, on the edges that are among the 15 strongest of either end.

    Only edges with an NPMI above 0 count. Of equally strong edges the earlier rows are kept.
    """
    strong = edges.filter(pl.col("npmi") > 0).select("source", "target", ASSOCIATION)
    both = pl.concat([strong, strong.select(source="target", target="source", association="association")])
    kept = both.filter(pl.col("association").rank("ordinal", descending=True).over("source") <= STRONGEST)
    sources, targets, strengths = (column.to_numpy() for column in kept)
    chosen = csr_matrix((strengths, (sources, targets)), shape=(terms, terms), dtype=np.float64)
    return chosen.maximum(chosen.T)
