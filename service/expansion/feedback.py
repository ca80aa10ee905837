"""Correct the estimate of relevance with the analyst's verdicts on documents."""

import numpy as np

from termweave.service.compute.arrays import Floats, Ints, Mask, top
from termweave.service.expansion.laplace import laplace_fit
from termweave.service.expansion.relevance import Relevance
from termweave.service.vectors.documents import DocumentGraph

# How far, in log-odds, the estimate may be off: everywhere, in its slope, in a region of documents, and for a term.
_SHIFT, _SLOPE, _REGION, _TERM = 1.0, 0.3, 2.5, 2.0
_TERMS = 150
_POOL = 20_000
_LANDMARKS = 1_000
"""The regions are those around this many of the judged documents at most."""
CERTAIN = 8.0


def correct(graph: DocumentGraph, relevance: Relevance, judged: Ints, accepted: Mask, usable: Mask) -> Floats:
    """Return new log-odds, by Gaussian-process classification whose prior mean is the estimate.

    A verdict moves the documents that are near it or share its topical terms, and it moves the topic's edge. The fit
    is Laplace's approximation, on every verdict and for the 20,000 likeliest documents.
    """
    pool = np.union1d(top(relevance.logits, _POOL), judged)
    rows = np.searchsorted(pool, judged)
    spread = np.diff(graph.postings.indptr)
    fit = graph.postings @ relevance.probabilities / (spread + 3)
    terms = graph.postings[top(np.where(usable & (fit > 0.05), fit * np.sqrt(spread), -np.inf), _TERMS)][
        :, pool
    ].T.toarray()
    terms /= np.maximum(terms.sum(axis=1, keepdims=True), 1) ** 0.25
    prior = relevance.logits[pool]
    linear = np.column_stack([np.full(len(pool), _SHIFT), _SLOPE * prior.clip(-5, 5), _TERM * terms]).astype(np.float32)
    positions = graph.positions[pool].astype(np.float32)
    landmarks = np.unique(rows)[:: 1 + len(rows) // _LANDMARKS]
    regions = _REGION**2 * np.maximum(positions @ positions[landmarks].T, 0) ** 3
    # Nystrom's features, whose products are the kernel. They are exact while every judged document is a landmark.
    values, vectors = np.linalg.eigh(regions[landmarks].astype(float))
    whitening = vectors[:, values > 1e-4] / np.sqrt(values[values > 1e-4])
    weights = laplace_fit(np.hstack([linear[rows], regions[rows] @ whitening]), prior[rows].clip(-6, 6), accepted)
    on_linear, on_regions = np.split(weights, [linear.shape[1]])
    logits = relevance.logits.copy()
    logits[pool] += linear @ on_linear + regions @ (whitening @ on_regions)
    logits[judged] = 0  # Verdicts that contradict each other leave a node at even odds.
    np.add.at(logits, judged, np.where(accepted, CERTAIN, -CERTAIN))
    return logits
