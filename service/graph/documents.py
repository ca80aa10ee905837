"""The document graph, over which relevance spreads: each document is joined to those most like it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array
from threadpoolctl import threadpool_limits

from termweave.service.arrays import Floats, Ints, Matrix
from termweave.service.graph.neighbours import nearest
from termweave.service.graph.vectors import unit

NEIGHBOURS = 16
LSA_DIMENSIONS = 100
GRAPH_DIMENSIONS = 64


@dataclass(frozen=True)
class DocumentGraph:
    """One node for each independent document."""

    holders: Matrix
    """Vocabulary by documents: 1 where `search` finds that entry in that document."""
    positions: Floats
    """A unit vector for each document, or zeros if it holds nothing of the vocabulary."""
    steps: Matrix
    """Documents by documents: the chance that a walk steps from one to the other."""


def weigh(counts: Matrix, shares: Floats) -> Matrix:
    """Turn vocabulary-by-documents counts into unit rows of documents: (1 + ln count) * ln((N + 1) / df) * share."""
    weights = counts.astype(np.float32)
    weights.data = 1 + np.log(weights.data)
    rarity = np.log((counts.shape[1] + 1) / np.maximum(np.diff(counts.indptr), 1))
    weights = (diags_array((rarity * shares).astype(np.float32)) @ weights).T.tocsr()
    return _scaled(weights, np.sqrt(weights.power(2).sum(axis=1)))


def by_words(weights: Matrix) -> Floats:
    """Place documents by latent semantic analysis."""
    return unit(_leading(weights, LSA_DIMENSIONS))


def by_term_graph(weights: Matrix, edges: pl.DataFrame) -> Floats:
    """Place documents by where their terms lie in the co-occurrence graph.

    A term's place is its row of the leading singular vectors of the degree-normalised graph, with edges weighing
    npmi * ln(1 + weight). Two documents are then near if their terms keep the same company, even if they share none.
    """
    strong = edges.filter(pl.col("npmi") > 0)
    strength = (strong["npmi"] * strong["weight"].log1p()).cast(pl.Float32).to_numpy()
    upper = csr_array((strength, (strong["source"].to_numpy(), strong["target"].to_numpy())), (weights.shape[1],) * 2)
    graph = upper + upper.T
    roots = np.sqrt(graph.sum(axis=1))
    # The first vector only repeats the degrees.
    terms = unit(_leading(_scaled(_scaled(graph, roots).T.tocsr(), roots), GRAPH_DIMENSIONS + 1)[:, 1:])
    documents = unit(weights @ (terms * (roots > 0)[:, None]))
    placed = documents.any(axis=1, keepdims=True)
    return unit((documents - documents.sum(axis=0) / max(placed.sum(), 1)) * placed).astype(np.float32)


def join(holders: Matrix, views: list[Floats]) -> DocumentGraph:
    """Join each document to its 16 nearest in all `views` together; in a small corpus, to fewer."""
    size = holders.shape[1]
    positions = unit(np.hstack(views)) * (np.bincount(holders.indices, minlength=size) > 0)[:, None]
    placed: Ints = np.flatnonzero(positions.any(axis=1))
    pairs = nearest(positions[placed], int(np.clip(len(placed) ** 0.5 / 6, 2, NEIGHBOURS)))
    sources, targets, cosines = (column.to_numpy() for column in pairs.filter(pl.col("similarity") > 0))
    ends = placed[sources].astype(np.int32), placed[targets].astype(np.int32)
    links = csr_array((cosines.astype(np.float32), ends), shape=(size, size))
    links = links + links.T
    return DocumentGraph(holders, positions.astype(np.float16), _scaled(links, links.sum(axis=1)))


def _leading(matrix: Matrix, count: int) -> Floats:
    from sklearn.utils.extmath import randomized_svd

    with threadpool_limits(1):
        left, values, _ = randomized_svd(matrix, min(count, *matrix.shape), n_iter=2, random_state=0)
    vectors: Floats = left * values
    return vectors


def _scaled(matrix: Matrix, divisors: Floats) -> Matrix:
    return csr_array(diags_array(1 / np.maximum(divisors, 1e-9), dtype=np.float32) @ matrix)
