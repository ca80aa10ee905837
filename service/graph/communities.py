"""Group terms that belong together, and name the groups."""

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from termweave.service.arrays import Ints, Mask

STRONGEST = 15
NAME_TERMS = 3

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


def describe(terms: pl.DataFrame, allowed: Mask, *, shown: int = 10) -> pl.DataFrame:
    """List the communities of the `allowed` terms, largest first, each named by its three terms of highest TF-IDF."""
    ranked = terms.filter(allowed).sort("tfidf", "text", descending=[True, False])
    described = ranked.group_by("community").agg(
        name=pl.col("text").head(NAME_TERMS).str.join(", "), size=pl.len(), terms=pl.col("text").head(shown)
    )
    return described.sort("size", "community", descending=[True, False])


def named(terms: pl.DataFrame, allowed: Mask) -> pl.DataFrame:
    """Add each term's `community_name`. It is null where the whole community is excluded."""
    names = describe(terms, allowed).select("community", community_name="name")
    return terms.join(names, on="community", how="left", maintain_order="left")
