"""Estimate how likely each document is to be on the seeds' topic, without labels.

1. Relevance walks out from the seeds' documents over the document graph.
2. Terms that lie in the relevant documents, and whose vectors are near the seeds', become anchors.
3. Relevance walks out from the anchors' documents as well, and step 2 is repeated. Each round keeps the first walk as
   part of the score, which ties the result to the seeds.

Arrays over documents are over the nodes of the document graph.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix, top
from termweave.service.compute.linear import matvec
from termweave.service.vectors.documents import DocumentGraph

_ANCHOR_STEPS = 3
_OPTIMISM = 0.3
"""The log-odds by which a score overstates the share of relevant documents on labelled corpora."""
_TINY = 1e-6


@dataclass(frozen=True)
class Recipe:
    """The constants of the method. docs/models.md says how they were chosen."""

    steps: int = 16
    """The first walk's length. Its second half is averaged."""
    fewest_steps: int = 6
    least_lift: float = 5.0
    """From `fewest_steps` on, the walk ends when the seed's documents have under this times the average density."""
    edge: float = 2.25
    """With `broad_lift`, see `_edge`."""
    broad_lift: float = 8.5
    rounds: int = 2
    anchors: int = 25
    """For each seed."""
    least_anchor: float = 0.43
    similarity_weight: float = 1.5
    shares: tuple[float, float, float] = (0.29, 0.14, 0.57)
    """Of the walk from the seeds, of holding anchors, and of the walk from the anchors."""


@dataclass(frozen=True)
class Relevance:
    """The log-odds that each document is relevant, and where they come from."""

    logits: Floats
    parts: dict[str, Floats]
    """Each signal's part of the score behind the log-odds."""
    anchors: Ints

    @property
    def probabilities(self) -> Floats:
        """The chance that each document is relevant."""
        chances: Floats = expit(self.logits)
        return chances


def estimate(graph: DocumentGraph, *, seeds: list[Floats], excluded: Mask, usable: Mask, near: Floats) -> Relevance:
    """Spread relevance from the seeds' documents, and away from the `excluded` ones.

    Each of `seeds` weighs that seed's documents. It walks by itself, so that a common seed does not drown a rare one.
    `usable` tells which entries of the vocabulary may be anchors, and `near` gives their `nearness` to the seeds.
    """
    recipe = Recipe()
    rival = _other_sense(graph.steps, seeds, excluded, recipe)
    seeded, (first, depth) = np.zeros(len(excluded), bool), np.zeros((2, len(excluded)), np.float32)
    for weights in (weights * (rival < 0.5) for weights in seeds):
        density, core = _density(graph.steps, weights, recipe)
        average = np.mean(weights > 0)
        first = np.maximum(first, _soft_step(density, _edge(core / average, recipe) * average, 2.5))
        seeded, depth = seeded | (weights > 0), np.maximum(depth, density / core)
    kept = np.where(rival > 0, _soft_step(depth, rival, 4), 1) * ~excluded
    first = score = first * kept

    similarity = np.exp(recipe.similarity_weight * (near - 0.7))
    spread, unseen = (matvec(graph.postings, nodes.astype(np.float32)) for nodes in (~excluded, ~excluded & ~seeded))
    reach = np.log1p(unseen) / (unseen + 1) ** 0.15  # Favours terms of some hundreds of documents over the rarest.
    parts = {"seed walk": first}
    anchors: Ints = np.empty(0, np.int64)
    for _ in range(recipe.rounds):
        chance = min(float(score.mean()), 0.9)
        fit = (
            np.maximum(matvec(graph.postings, score) - chance * spread, 0)
            / (1 - chance)
            / (spread + 1)
            * similarity
            * usable
        )
        weights = _soft_step(fit, recipe.least_anchor, 4)
        anchors = top(
            np.where((weights > 0.05) & (unseen > 0), weights * fit * reach, -np.inf), recipe.anchors * len(seeds)
        )
        held = np.maximum(1 - np.exp(-weights[anchors] @ graph.postings[anchors]), seeded) * kept
        signals = first, held, np.mean(_walk(graph.steps, held, _ANCHOR_STEPS), axis=0) * kept
        names = "seed walk", "anchor terms", "anchor walk"
        parts = {name: share * signal for name, share, signal in zip(names, recipe.shares, signals, strict=True)}
        score = np.sum(list(parts.values()), axis=0, dtype=np.float32)
    return Relevance(logit(score.clip(_TINY, 0.99)) - _OPTIMISM, parts, anchors)


def _edge(lift: float, recipe: Recipe) -> float:
    """Return the density at the topic's edge, given that at its core. Both are multiples of the average.

    A broad topic cannot have a high lift, so its edge lies further below its core.
    """
    return float(max(min(recipe.edge * lift**0.35, lift**2 / recipe.broad_lift), min(1, 0.8 * lift)))


def _other_sense(steps: Matrix, seeds: list[Floats], excluded: Mask, recipe: Recipe) -> Floats:
    """Return how deep each document lies among the excluded ones: 1 at their core.

    If over four fifths of a seed's other documents lie there too, the excluded term is part of the topic and no other
    sense of it. Then only its own documents are left out, and this is 0 everywhere.
    """
    if excluded.any():
        density, core = _density(steps, excluded.astype(np.float32), recipe)
        if all(np.mean(density[weights > 0] < 0.5 * core) >= 0.2 for weights in seeds):
            return density / core
    return np.zeros(len(excluded), np.float32)


def _density(steps: Matrix, weights: Floats, recipe: Recipe) -> tuple[Floats, float]:
    """Return the chance that a walk from each document ends at a source, and its median among the sources."""
    sources = weights > 0
    walked = _walk(steps, weights / weights[sources].mean(), recipe.steps)
    lifts = np.array([np.median(density[sources]) for density in walked]) / sources.mean()
    length = max(recipe.fewest_steps, int(np.sum(lifts >= recipe.least_lift)))
    density = np.mean(walked[length // 2 - 1 : length], axis=0)
    return density, max(float(np.median(density[sources])), float(sources.mean()))


def _walk(steps: Matrix, values: Floats, length: int) -> list[Floats]:
    walked = [values.astype(np.float32)]
    for _ in range(length):
        walked.append(matvec(steps, walked[-1]))
    return walked[1:]


def nearness(cosines: Floats, usable: Mask) -> Floats:
    """Rescale cosines so that the average entry has 0 and the tenth nearest 1."""
    if not len(cosines):
        return cosines
    nearest = top(np.where(usable, cosines, -np.inf), 10)
    tenth = cosines[nearest[-1]] if len(nearest) else 1
    scaled: Floats = np.clip((cosines - cosines.mean()) / max(tenth - cosines.mean(), _TINY), 0, 1.3)
    return scaled


def _soft_step(values: Floats, middle: Floats | float, slope: float) -> Floats:
    """Rise from 0 to 1 as `values` pass `middle`."""
    step: Floats = expit(slope * np.log(np.maximum(values, _TINY**2) / np.maximum(middle, _TINY)), dtype=np.float32)
    return step
