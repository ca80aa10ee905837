"""Place passages by the corpus alone: by their words, and by where their terms lie in the term graph."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from termweave.service.compute.arrays import Floats, Matrix, offsets_of
from termweave.service.compute.linear import degree_normalised, truncated_svd, unit
from termweave.service.compute.parallel import in_threads
from termweave.service.compute.weighting import idf, tfidf

LSA_DIMENSIONS = 100
LSA_PASSAGES = 200_000
"""LSA learns its axes from about this many passages at most."""
GRAPH_DIMENSIONS = 64
_FAINTEST_AXIS = 1e-4
_ROWS = 20_000


@dataclass(frozen=True)
class View:
    """A way to place passages: each lies at the weighted sum of its entries' vectors."""

    vectors: Floats
    centred: bool = False
    """Whether the direction that all passages share is taken out."""


def weigh(counts: Matrix, shares: Floats) -> Matrix:
    """Turn vocabulary-by-passages counts into unit rows of passages: (1 + ln count) * ln((N + 1) / df) * share."""
    idfs = idf(np.diff(counts.indptr), counts.shape[1], smooth=False) * shares
    return tfidf(counts.T.tocsr(), idfs.astype(np.float32), sublinear=True)


def by_words(weights: Matrix) -> View:
    """Place passages by latent semantic analysis."""
    _, axes = truncated_svd(_even_sample(weights), LSA_DIMENSIONS)
    return View(np.ascontiguousarray(axes.T))


def extended_by_words(weights: Matrix, axes: Floats) -> View:
    """Fold in the entries whose `axes` are zeros: v = wᵀ (W V) Σ⁻², as in Deerwester et al. (1990)."""
    is_missing = np.count_nonzero(axes, axis=1) == 0
    holding = weights[np.flatnonzero(weights @ is_missing.astype(np.float32))]
    sample = _even_sample(weights)
    squares = np.square(sample @ axes).mean(axis=0) * weights.shape[0]
    # An axis that the passages hardly use would blow up the rounding errors.
    squares = np.maximum(squares, _FAINTEST_AXIS * squares.max() + np.finfo(np.float32).tiny)
    axes[is_missing] = holding[:, is_missing].T @ (holding @ axes) / squares
    return View(axes)


def by_term_graph(associations: Matrix) -> View:
    """Place passages by where their terms lie in the graph of `associations`, over the whole vocabulary.

    A term's place is its row of the leading singular vectors of the degree-normalised graph. Two passages are then
    near if their terms keep the same company, even if they share none.
    """
    places, _ = truncated_svd(degree_normalised(associations), GRAPH_DIMENSIONS + 1)
    is_linked = np.diff(associations.indptr) > 0
    # The first vector only repeats the degrees.
    return View(np.ascontiguousarray(unit(places[:, 1:]) * is_linked[:, None]), centred=True)


def extended_by_term_graph(associations: Matrix, places: Floats) -> View:
    """Put the terms whose `places` are zeros at the weighted mean of their associates."""
    missing = np.flatnonzero(~places.any(axis=1))
    places[missing] = unit(associations[missing] @ places)
    return View(places, centred=True)


def place(weights: Matrix, views: list[View]) -> Floats:
    """Return each passage's unit vector in all `views` together."""
    columns = offsets_of(np.array([view.vectors.shape[1] for view in views]))
    positions = np.empty((weights.shape[0], columns[-1]), np.float32)
    pieces = [slice(start, start + _ROWS) for start in range(0, len(positions), _ROWS)]
    for view, part in zip(views, np.hsplit(positions, columns[1:-1]), strict=True):
        for rows, places in zip(pieces, in_threads(partial(_sums, weights, view), pieces), strict=True):
            part[rows] = places
        if view.centred:
            placed = np.any(part, axis=1)[:, None]
            mean = part.sum(axis=0) / max(placed.sum(), 1)
            for rows in pieces:
                part[rows] = unit((part[rows] - mean) * placed[rows])
    holds = np.diff(weights.indptr)[:, None] > 0
    for rows in pieces:
        positions[rows] = unit(positions[rows]) * holds[rows]
    return positions


def _sums(weights: Matrix, view: View, rows: slice) -> Floats:
    return unit(weights[rows] @ view.vectors)


def _even_sample(weights: Matrix) -> Matrix:
    return weights[:: -(-weights.shape[0] // LSA_PASSAGES)]
