"""Correct the estimate of relevance with the analyst's verdicts on documents."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from termweave.service.compute.arrays import Floats, Ints, Mask, top
from termweave.service.expansion.relevance import Relevance
from termweave.service.vectors.documents import DocumentGraph

# How far, in log-odds, the estimate may be off: everywhere, in its slope, in a region of documents, and for a term.
_SHIFT, _SLOPE, _REGION, _TERM = 1.0, 0.3, 2.5, 2.0
_TERMS = 150
_POOL = 20_000
_CERTAIN = 8.0
MOST_VERDICTS = 2_000


@dataclass(frozen=True)
class Verdicts:
    """Judged nodes of the document graph, oldest first."""

    nodes: Ints
    accepted: Mask


def correct(graph: DocumentGraph, relevance: Relevance, verdicts: Verdicts, usable: Mask) -> Floats:
    """Return new log-odds, by Gaussian-process classification whose prior mean is the estimate.

    A verdict moves the documents that are near it or share its topical terms, and it moves the topic's edge. The fit
    is Laplace's approximation, on the latest 2,000 verdicts and for the 20,000 likeliest documents.
    """
    judged, accepted = verdicts.nodes[-MOST_VERDICTS:], verdicts.accepted[-MOST_VERDICTS:]
    pool = np.union1d(top(relevance.logits, _POOL), judged)
    rows = np.searchsorted(pool, judged)
    spread = np.diff(graph.holders.indptr)
    fit = graph.holders @ relevance.probabilities / (spread + 3)
    terms = graph.holders[top(np.where(usable & (fit > 0.05), fit * np.sqrt(spread), -np.inf), _TERMS)][
        :, pool
    ].T.toarray()
    terms /= np.maximum(terms.sum(axis=1, keepdims=True), 1) ** 0.25
    prior = relevance.logits[pool]
    linear = np.column_stack([np.full(len(pool), _SHIFT), _SLOPE * prior.clip(-5, 5), _TERM * terms]).astype(np.float32)
    positions = graph.positions[pool].astype(np.float32)
    kernel = linear @ linear[rows].T + _REGION**2 * np.maximum(positions @ positions[rows].T, 0) ** 3

    among, shifts = kernel[rows].astype(float), np.zeros(len(rows))
    for _ in range(12):
        chances = expit(prior[rows].clip(-6, 6) + shifts)
        curvature = np.maximum(chances * (1 - chances), 1e-3)
        weights = np.linalg.solve(among + np.diag(1 / curvature), shifts + (accepted - chances) / curvature)
        shifts += 0.6 * (among @ weights - shifts)  # Full Newton steps overshoot on surprising verdicts.
    logits = relevance.logits.copy()
    logits[pool] += kernel @ weights
    logits[verdicts.nodes] = np.where(verdicts.accepted, _CERTAIN, -_CERTAIN)
    return logits
