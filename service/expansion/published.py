"""The four combined models of Kim and Kim (PLoS One 21(5): e0344470, 2026).

Each ranks pairs (i, j) of terms. C is centrality in the focus, and X the terms with the highest C. Scores are arrays
over all terms, with -inf for a term outside the focus.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from termweave.service.compute.arrays import Floats, Ints, top
from termweave.service.expansion.options import ModelOptions
from termweave.service.expansion.similarity import Similarities


@dataclass(frozen=True)
class Pairs:
    """Scored pairs of terms."""

    left: Ints
    right: Ints
    parts: dict[str, Floats]
    """What each score is the sum of."""
    path: Callable[[int], list[int]]
    """The terms that lead to the right-hand term of a pair, ending with it."""

    @property
    def scores(self) -> Floats:
        """Each pair's score."""
        total: Floats = np.sum(list(self.parts.values()), axis=0)
        return total


def with_tfidf(centrality: Floats, tfidf: Floats, *, centres: int, tfidf_terms: int) -> Pairs:
    """Models 1 and 2: j is among the top `tfidf_terms` (0 for all) and not in X.

    The score is min-max(C)(i) + min-max(TF-IDF)(j), each scaled over all the terms of the focus.
    """
    central, weighty = top(centrality, centres), top(tfidf, tfidf_terms)
    left, right = _product(central, weighty[~np.isin(weighty, central)])
    parts = {"centrality": _min_max(centrality)[left], "tfidf": _min_max(tfidf)[right]}
    return Pairs(left, right, parts, lambda at: [left[at], right[at]])


def with_neighbours(centrality: Floats, similarities: Similarities, options: ModelOptions) -> Pairs:
    """Model 3: j is in the pooled neighbours of X, and not in X. The score is C(i) + S(i, j)."""
    central = top(centrality, options.centres)
    source: dict[int, int] = {}
    for centre in central.tolist():
        for term in similarities.neighbours(centre, options.neighbours):
            source.setdefault(term, centre)
    left, right = _product(central, np.setdiff1d(np.array(list(source), int), central))
    parts = {"centrality": centrality[left], "similarity": similarities.between(left, right)}
    return Pairs(left, right, parts, lambda at: [source[right[at]], right[at]])


def recursive(centrality: Floats, similarities: Similarities, options: ModelOptions) -> Pairs:
    """Model 4: j is reached from i by neighbours, then their neighbours, `depth` times.

    The score is C(i) + max(S(i, j), S(j, i)), plus C(j) if j is in X. Two terms of X that reach each other make
    one pair.
    """
    central = top(centrality, options.centres)
    paths: dict[frozenset[int], list[int]] = {}
    for centre in central.tolist():
        reached, frontier = {centre: [centre]}, [centre]
        while frontier and len(reached[frontier[0]]) <= options.depth:
            parents, frontier = frontier, []
            for parent in parents:
                for term in similarities.neighbours(parent, options.neighbours):
                    if term not in reached:
                        reached[term] = [*reached[parent], term]
                        frontier.append(term)
                        paths.setdefault(frozenset((centre, term)), reached[term])
    found = list(paths.values())
    left, right = (np.array([path[end] for path in found], int) for end in (0, -1))
    similarity = np.maximum(similarities.between(left, right), similarities.between(right, left))
    parts = {
        "centrality": centrality[left] + np.where(np.isin(right, central), centrality[right], 0),
        "similarity": similarity,
    }
    return Pairs(left, right, parts, found.__getitem__)


def _product(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    return np.repeat(left, len(right)), np.tile(right, len(left))


def _min_max(scores: Floats) -> Floats:
    present = scores[scores > -np.inf]
    if not len(present) or present.min() == present.max():
        return np.zeros(len(scores))
    scaled: Floats = (scores - present.min()) / (present.max() - present.min())
    return scaled
