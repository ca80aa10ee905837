"""How a term connects to the seeds."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import polars as pl
from scipy.sparse import vstack

from termweave.service.compute.arrays import Matrix, index_in
from termweave.service.expansion.topic import Topic


def paths(topic: Topic, terms: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Return each term's strongest chain from a seed, through the anchors and the other `terms`.

    A link's strength is the Ochiai overlap of two terms' passages, shared / sqrt(a * b), and a chain's is the product
    of its links'. So every step can be checked by a search. A term that no chain reaches stands alone.
    """
    from scipy.sparse.csgraph import dijkstra

    seeds = topic.focus.seeds
    texts = list(dict.fromkeys([*seeds, *terms, *topic.ranking.anchors]))
    postings = _postings(topic, texts)
    shared = (postings @ postings.T).astype(float)
    sizes = np.sqrt(np.maximum(shared.diagonal(), 1))
    rows, columns = shared.nonzero()
    shared.data = 1e-6 - np.log(np.minimum(shared.data / sizes[rows] / sizes[columns], 1))
    _, parents, _ = dijkstra(shared, indices=np.arange(len(seeds)), min_only=True, return_predecessors=True)

    def chain(at: int) -> tuple[str, ...]:
        return (*(chain(parents[at]) if parents[at] >= 0 else ()), texts[at])

    return {term: chain(texts.index(term)) for term in terms}


def _postings(topic: Topic, texts: list[str]) -> Matrix:
    """Return texts by passages: 1 where one is, outside the excluded documents. The build has those of its entries."""
    build, excluded = topic.build, topic.focus.excluded
    entries = np.full(len(texts), -1) if excluded.any() else index_in(pl.Series(texts), build.vocabulary)
    searched = build.passage_counts(list(compress(texts, entries < 0)), ~excluded).sign()
    stacked: Matrix = vstack([searched, build.space.postings[entries[entries >= 0]]], format="csr")
    return stacked[np.argsort(np.argsort(entries >= 0, kind="stable"))]
