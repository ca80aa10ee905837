"""How a term connects to the seeds."""

from collections.abc import Sequence

import numpy as np

from termweave.service.expansion.topic import Topic


def paths(topic: Topic, terms: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Return each term's strongest chain from a seed, through the anchors and the other `terms`.

    A link's strength is the Ochiai overlap of two terms' passages, shared / sqrt(a * b), and a chain's is the product
    of its links'. So every step can be checked by a search. A term that no chain reaches stands alone.
    """
    from scipy.sparse.csgraph import dijkstra

    seeds = topic.focus.seeds
    texts = list(dict.fromkeys([*seeds, *terms, *topic.ranking.anchors]))
    postings = topic.build.passage_counts(texts, ~topic.focus.excluded).sign()
    shared = (postings @ postings.T).astype(float)
    sizes = np.sqrt(np.maximum(shared.diagonal(), 1))
    rows, columns = shared.nonzero()
    shared.data = 1e-6 - np.log(np.minimum(shared.data / sizes[rows] / sizes[columns], 1))
    _, parents, _ = dijkstra(shared, indices=np.arange(len(seeds)), min_only=True, return_predecessors=True)

    def chain(at: int) -> tuple[str, ...]:
        return (*(chain(parents[at]) if parents[at] >= 0 else ()), texts[at])

    return {term: chain(texts.index(term)) for term in terms}
