"""PageRank and betweenness."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from termweave.service.compute.arrays import Floats, Ints, Matrix, scramble
from termweave.service.graph.communities import associations, backbone
from termweave.service.graph.cooccurrence import adjacency
from termweave.service.graph.options import StructureMethod

DAMPING = 0.85
# Each round shrinks the error by DAMPING or more, so this many leave under 1e-13 on any graph.
_ROUNDS = 200
EXACT_UP_TO = 2_000
_CELLS = 2_000_000


def importance(method: StructureMethod, edges: pl.DataFrame, terms: int) -> Floats:
    """Score terms on their co-occurrence `edges`: PageRank on the weights, betweenness on the unweighted backbone."""
    if not terms:
        return np.zeros(0)
    if method == "betweenness":
        return betweenness(backbone(associations(edges, terms)))
    upper = adjacency(edges, terms)
    return pagerank((upper + upper.T).tocsr())


def pagerank(weights: Matrix) -> Floats:
    """Return the PageRank of a symmetric matrix, as NetworkX defines it. The scores add up to 1.

    A walker follows an edge, chosen by weight, with chance 0.85. Otherwise, and from a term with no edge, it jumps to
    any term.

    >>> pagerank(csr_array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])).round(4).tolist()
    [0.2568, 0.4865, 0.2568]
    """
    strength = weights.sum(axis=1)
    share = np.divide(DAMPING, strength, out=np.zeros(len(strength)), where=strength > 0)
    scores = np.full(len(strength), 1 / len(strength))
    for _ in range(_ROUNDS):
        walked = weights @ (scores * share)
        previous, scores = scores, walked + (1 - walked.sum()) / len(scores)
        if np.abs(scores - previous).sum() < 1e-13:
            break
    return scores.round(12)


def betweenness(graph: Matrix, *, most_sources: int = EXACT_UP_TO) -> Floats:
    """Return the share of shortest paths through each term, averaged over the pairs of other terms (Brandes, 2001).

    Every edge of the symmetric matrix has length 1. Above `most_sources` terms it is estimated from the paths that
    start at that many, chosen by hash (Brandes and Pich, 2007).

    >>> betweenness(csr_array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])).tolist()
    [0.0, 1.0, 0.0]
    """
    size = graph.shape[0]
    if size < 3:
        return np.zeros(size)
    links = (graph > 0).astype(np.float64)
    sources = np.argsort(scramble(np.arange(size)))[:most_sources]
    total = np.zeros(size)
    for batch in np.array_split(sources, min(len(sources), len(sources) * size // _CELLS + 1)):
        total += _dependencies(links, batch)
    others = len(sources) - np.isin(np.arange(size), sources)
    scores: Floats = total / (others * (size - 2))
    return scores.round(12)


def _dependencies(links: Matrix, sources: Ints) -> Floats:
    """Run Brandes's two passes from many sources at once: a row for each term, and a column for each source."""
    paths = np.zeros((links.shape[0], len(sources)))
    paths[sources, np.arange(len(sources))] = 1
    levels = [np.flatnonzero(paths)]
    while len(levels[-1]):
        cells, counts = _step(links, levels[-1], paths.flat[levels[-1]], len(sources))
        fresh = paths.flat[cells] == 0
        paths.flat[cells[fresh]] = counts[fresh]
        levels.append(cells[fresh])
    dependency = np.zeros_like(paths)
    for level in range(len(levels) - 2, 1, -1):
        far, near = levels[level], levels[level - 1]
        cells, sums = _step(links, far, (1 + dependency.flat[far]) / paths.flat[far], len(sources))
        kept = np.isin(cells, near, kind="table")
        dependency.flat[cells[kept]] = sums[kept] * paths.flat[cells[kept]]
    total: Floats = dependency.sum(axis=1)
    return total


def _step(links: Matrix, cells: Ints, values: Floats, width: int) -> tuple[Ints, Floats]:
    """Pass `values` from `cells` of a terms-by-sources table along every edge. Return the cells reached, with sums."""
    held = csr_array((values, np.divmod(cells, width)), shape=(links.shape[0], width))
    if len(cells) * 20 < links.shape[0] * width:
        few = (links @ held).tocoo()
        return few.row * width + few.col, few.data
    many = (links @ held.toarray()).ravel()
    reached = np.flatnonzero(many)
    return reached, many[reached]
