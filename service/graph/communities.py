"""Group terms that belong together."""

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from termweave.service.arrays import Ints

STRONGEST = 15


def communities(edges: pl.DataFrame, terms: int) -> Ints:
    """Number each term's community, 0 being the largest.

    Seeded Louvain runs on a backbone: each term's 15 strongest edges, by npmi * ln(1 + weight). Raw weights would
    pull every term towards the commonest ones.
    """
    from sknetwork.clustering import Louvain

    strong = edges.filter(pl.col("npmi") > 0).select(
        "source", "target", strength=pl.col("npmi") * pl.col("weight").log1p()
    )
    both = pl.concat([strong, strong.select(source="target", target="source", strength="strength")])
    kept = both.filter(pl.col("strength").rank("ordinal", descending=True).over("source") <= STRONGEST)
    if kept.is_empty():
        return np.arange(terms)
    sources, targets, strengths = (column.to_numpy() for column in kept)
    backbone = csr_matrix((strengths, (sources, targets)), shape=(terms, terms))
    labels: Ints = Louvain(random_state=0, return_probs=False, return_aggregate=False).fit_predict(
        backbone.maximum(backbone.T)
    )
    return labels
