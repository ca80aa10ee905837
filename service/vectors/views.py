"""Place passages and vocabulary entries in the spaces where likeness is measured.

The corpus's own view joins latent semantic analysis with the term graph. The encoder's view comes from a pretrained
network, which reads the vocabulary and a bounded sample of the passages; a linear map places the others.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from termweave.service.compute.arrays import Floats, Ints, Matrix
from termweave.service.compute.linear import unit

DIMENSIONS = 128
"""Of each view. More made no ranking better."""
BUDGET = 850_000
"""The tokens of passages that a six-layer encoder reads in a build: under a minute of one core."""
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


@dataclass(frozen=True)
class EncoderMap:
    """Takes encodings, and the weights of passages that were not encoded, into the encoder's view."""

    passage_mean: Floats
    entry_mean: Floats
    axes: Floats
    meanings: Floats
    """Each entry's unit vector, or zeros if it was not encoded."""
    scale: Floats
    corrections: Floats
    """B = `scale` * `meanings` + `corrections`: see `fit_encoder_map`."""

    def with_entries(self, entries: Ints, vectors: Floats) -> Self:
        """Add the encodings of some entries."""
        meanings = self.meanings.copy()
        meanings[entries] = unit((vectors - self.entry_mean) @ self.axes)
        return replace(self, meanings=meanings)

    def view(self, weights: Matrix, passages: Ints, vectors: Floats) -> Floats:
        """Return a unit vector for each row of `weights`, given the encodings of some."""
        view = unit(weights @ (self.scale * self.meanings + self.corrections))
        view[passages] = unit((vectors - self.passage_mean) @ self.axes)
        return view


def fit_encoder_map(
    weights: Matrix, *, passages: Ints, passage_vectors: Floats, entries: Ints, entry_vectors: Floats
) -> EncoderMap:
    """Learn the encoder's view from the encodings of some passages and some entries.

    `weights` is passages by entries, with unit rows. A passage that was not encoded lies at `weights @ B`, where B
    minimises |Y - W B|² + λ |B - B₀|² over the encoded passages Y and their weights W. B₀ is the entries' own
    encodings, scaled to fit Y, so a word too rare for the sample still means what the encoder says. This follows the
    à la carte embeddings of Khodak et al. (ACL 2018).
    """
    mean, axes = principal_axes(passage_vectors)
    zeros = np.zeros((weights.shape[1], axes.shape[1]), np.float32)
    plain = EncoderMap(mean, entry_vectors.mean(axis=0), axes, zeros, np.ones(1, np.float32), zeros.astype(np.float16))
    plain = plain.with_entries(entries, entry_vectors)
    if len(passages) == weights.shape[0]:
        return plain
    known, sampled = unit((passage_vectors - mean) @ axes), weights[passages]
    summed = sampled @ plain.meanings
    scale = np.sum(summed * known) / max(np.sum(summed**2), np.finfo(np.float32).tiny)
    corrections = ridge(sampled, known - scale * summed, _RIDGE)
    return replace(plain, scale=np.full(1, scale, np.float32), corrections=corrections.astype(np.float16))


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
