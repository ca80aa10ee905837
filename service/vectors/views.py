"""Place passages and vocabulary entries in the spaces where likeness is measured, and link neighbours.

The corpus's own view joins latent semantic analysis with the term graph. The encoder's view comes from a pretrained
network, which reads the vocabulary and a bounded sample of the passages; a linear map places the others.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from termweave.service.compute.arrays import Floats, Ints, Matrix
from termweave.service.compute.linear import unit

DIMENSIONS = 128
"""Of each view. More made no ranking better."""
NEIGHBOURS = 16
"""Each passage is linked to this many, or to fewer in a small corpus: see `neighbour_count`."""
BUDGET = 1_250_000
"""The tokens of passages that a six-layer encoder reads in a build: about a minute of one core."""
_OVERHEAD = 12
"""Running the encoder once costs as much as this many tokens."""
ENCODED_ENTRIES = 20_000
"""The encoder reads this many of the commonest usable entries."""
ENCODED_TOKENS = 64
"""The encoder reads this much of the opening of a passage."""
_WHITENING = 0.25
"""Each axis is divided by its variance to this power: halfway to whitening, so that rare topics' axes count too."""
_FAINTEST_AXIS = 1e-3
"""No axis is stretched more than one with this share of the largest variance."""
_AXES_SAMPLE = 50_000
_RIDGE = 1.0
"""How many passages' worth of evidence holds an entry to its own encoding."""
_TOLERANCE = 0.01
"""The ridge fit ends when its residual has shrunk to this share."""
_MOST_ITERATIONS = 500


def encoded_passages(hashes: Ints, lengths: Ints, budget: int = BUDGET) -> Ints:
    """Return the sorted passages of the lowest hashes that fit the budget: a sample that new passages hardly change.

    >>> encoded_passages(np.array([9, 2, 7, 4]), np.array([8, 8, 8, 500]), budget=100).tolist()
    [1, 3]
    """
    order = np.argsort(hashes, kind="stable")
    costs = np.minimum(lengths[order], ENCODED_TOKENS) + _OVERHEAD
    return np.sort(order[np.cumsum(costs) <= budget])


def principal_axes(vectors: Floats) -> tuple[Floats, Floats]:
    """Return the mean of `vectors`, and their leading principal axes as columns, partly whitened."""
    sample = vectors[:: 1 + len(vectors) // _AXES_SAMPLE].astype(np.float64)
    mean = sample.mean(axis=0)
    centred = sample - mean
    variances, axes = np.linalg.eigh(centred.T @ centred)
    floor = max(_FAINTEST_AXIS * variances[-1], np.finfo(np.float32).tiny)
    scaled = axes * (np.maximum(variances, floor) / floor) ** -_WHITENING
    return mean.astype(np.float32), scaled[:, ::-1][:, :DIMENSIONS].astype(np.float32)


def corpus_view(positions: Floats) -> Floats:
    """Turn the passages' positions by words and by the term graph into a view. A row of zeros stays so."""
    mean, axes = principal_axes(positions)
    placed = positions.any(axis=1, keepdims=True)
    return unit((positions @ axes - mean @ axes) * placed)


def encoder_view(
    weights: Matrix, *, passages: Ints, passage_vectors: Floats, entries: Ints, entry_vectors: Floats
) -> tuple[Floats, Floats]:
    """Return a unit vector for every passage and every entry, given the encodings of some of each.

    `weights` is passages by entries, with unit rows. A passage that was not encoded lies at `weights @ B`, where B
    minimises |Y - W B|² + λ |B - B₀|² over the encoded passages Y and their weights W. B₀ is the entries' own
    encodings, scaled to fit Y, so a word too rare for the sample still means what the encoder says. This follows the
    à la carte embeddings of Khodak et al. (ACL 2018). An entry that was not encoded is a row of zeros.
    """
    mean, axes = principal_axes(passage_vectors)
    known = unit((passage_vectors - mean) @ axes)
    meanings = np.zeros((weights.shape[1], axes.shape[1]), np.float32)
    meanings[entries] = unit((entry_vectors - entry_vectors.mean(axis=0)) @ axes)
    if len(passages) == weights.shape[0]:
        return known, meanings
    sampled = weights[passages]
    summed = sampled @ meanings
    scale = np.sum(summed * known) / max(np.sum(summed**2), np.finfo(np.float32).tiny)
    mapping = scale * meanings + ridge(sampled, known - scale * summed, _RIDGE)
    view = unit(weights @ mapping)
    view[passages] = known
    return view, meanings


def ridge(inputs: Matrix, targets: Floats, penalty: float) -> Floats:
    """Solve (XᵀX + penalty I) B = XᵀY for all columns at once, by conjugate gradients (Hestenes and Stiefel 1952)."""
    transposed = inputs.T.tocsr()
    residual = transposed @ targets
    solution = np.zeros_like(residual)
    direction = residual.copy()
    error = np.vdot(residual, residual)
    enough = _TOLERANCE**2 * error
    for _ in range(_MOST_ITERATIONS):
        if error <= enough:
            return np.asarray(solution)
        image = transposed @ (inputs @ direction) + penalty * direction
        step = error / np.vdot(direction, image)
        solution += step * direction
        residual -= step * image
        previous, error = error, np.vdot(residual, residual)
        direction = residual + error / previous * direction
    raise ArithmeticError(f"The ridge fit did not converge in {_MOST_ITERATIONS} iterations.")


def joined(positions: Floats, encoded: Floats | None) -> Floats:
    """Return the unit vectors among which neighbours are found: the positions, not whitened, and the encoder's view."""
    return positions if encoded is None else unit(np.hstack([positions, encoded]))


def neighbour_count(passages: int) -> int:
    """Return how many neighbours to link. A small corpus has small topics, which 16 would reach out of."""
    return int(np.clip(passages**0.5 / 6, 2, NEIGHBOURS))


def transitions(cosines: Matrix) -> Matrix:
    """Turn each passage's cosines to its nearest neighbours into the chances of a step of a random walk."""
    links = cosines.maximum(0)
    links = links + links.T
    degrees = np.maximum(links.sum(axis=1), np.finfo(np.float32).tiny)
    return csr_array(diags_array(1 / degrees) @ links, dtype=np.float32)
