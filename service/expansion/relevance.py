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

from termweave.service.arrays import Floats, Ints, Mask, Matrix, top
from termweave.service.graph.documents import DocumentGraph

_ANCHOR_STEPS = 3
_OPTIMISM = 0.3
"""The log-odds by which a score overstates the share of relevant documents on labelled corpora."""
_TINY = 1e-6


@dataclass(frozen=True)
class Recipe:
    """The constants of the method. docs/expansion.md says how they were chosen."""

    steps: int = 16
    """The first walk's length. Its second half is averaged."""
    least_lift: float = 5.0
    """The walk ends early when the seeds' documents have less than this many times the average density."""
    edge: float = 2.25
    """The density at the topic's edge is this * average * (core / average) ** 0.35."""
    rounds: int = 2
    anchors: int = 25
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


def estimate(
    graph: DocumentGraph,
    *,
    seeds: Matrix,
    emphasis: Floats,
    excluded: Mask,
    usable: Mask,
    cosines: Floats,
    recipe: Recipe,
) -> Relevance:
    """Spread relevance from the seeds' documents, each by its `emphasis`, and away from the `excluded` ones.

    `seeds` has a row for each seed, with 1 for its documents. `usable` tells which entries of the vocabulary may be
    anchors, and `cosines` gives their similarity to the seeds.
    """
    seeded = (emphasis > 0) & ~excluded
    rival = _other_sense(graph.steps, seeds, excluded, recipe)
    seeded &= rival < 0.5
    density, core = _density(graph.steps, emphasis * seeded, recipe)
    edge = min(recipe.edge * core**0.35 * seeded.mean() ** 0.65, 0.8 * core)
    kept = np.where(rival > 0, _soft_step(density / core, rival, 4), 1) * ~excluded
    first = score = _soft_step(density, edge, 2.5) * kept

    similarity = np.exp(recipe.similarity_weight * (nearness(cosines, usable) - 0.7))
    spread, unseen = (graph.holders @ nodes.astype(np.float32) for nodes in (~excluded, ~excluded & ~seeded))
    reach = np.log1p(unseen) / (unseen + 1) ** 0.15  # Favours terms of some hundreds of documents over the rarest.
    parts = {"seed walk": first}
    anchors: Ints = np.empty(0, np.int64)
    for _ in range(recipe.rounds):
        chance = min(float(score.mean()), 0.9)
        fit = np.maximum(graph.holders @ score - chance * spread, 0) / (1 - chance) / (spread + 1) * similarity * usable
        weights = _soft_step(fit, recipe.least_anchor, 4)
        anchors = top(np.where((weights > 0.05) & (unseen > 0), weights * fit * reach, -np.inf), recipe.anchors)
        held = np.maximum(1 - np.exp(-weights[anchors] @ graph.holders[anchors]), seeded) * kept
        signals = first, held, np.mean(_walk(graph.steps, held, _ANCHOR_STEPS), axis=0) * kept
        names = "seed walk", "anchor terms", "anchor walk"
        parts = {name: share * signal for name, share, signal in zip(names, recipe.shares, signals, strict=True)}
        score = np.sum(list(parts.values()), axis=0, dtype=np.float32)
    return Relevance(logit(score.clip(_TINY, 0.99)) - _OPTIMISM, parts, anchors)


def _other_sense(steps: Matrix, seeds: Matrix, excluded: Mask, recipe: Recipe) -> Floats:
    """Return how deep each document lies among the excluded ones: 1 at their core.

    If over four fifths of a seed's other documents lie there too, the excluded term is part of the topic and no other
    sense of it. Then only its own documents are left out, and this is 0 everywhere.
    """
    if excluded.any():
        density, core = _density(steps, excluded.astype(np.float32), recipe)
        if (seeds @ (~excluded & (density < 0.5 * core)) >= 0.2 * (seeds @ ~excluded)).all():
            return density / core
    return np.zeros(len(excluded), np.float32)


def _density(steps: Matrix, weights: Floats, recipe: Recipe) -> tuple[Floats, float]:
    """Return the chance that a walk from each document ends at a source, and its median among the sources."""
    sources = weights > 0
    walked = _walk(steps, weights / weights[sources].mean(), recipe.steps)
    lifts = np.array([np.median(density[sources]) for density in walked]) / sources.mean()
    length = max(2, int(np.sum(lifts >= recipe.least_lift)))
    density = np.mean(walked[length // 2 - 1 : length], axis=0)
    return density, max(float(np.median(density[sources])), float(sources.mean()))


def _walk(steps: Matrix, values: Floats, length: int) -> list[Floats]:
    walked = [values.astype(np.float32)]
    for _ in range(length):
        walked.append(steps @ walked[-1])
    return walked[1:]


def nearness(cosines: Floats, usable: Mask) -> Floats:
    """Rescale cosines so that the average entry has 0 and the tenth nearest 1."""
    nearest = top(np.where(usable, cosines, -np.inf), 10)
    tenth = cosines[nearest[-1]] if len(nearest) else 1
    scaled: Floats = np.clip((cosines - cosines.mean()) / max(tenth - cosines.mean(), _TINY), 0, 1.3)
    return scaled


def _soft_step(values: Floats, middle: Floats | float, slope: float) -> Floats:
    """Rise from 0 to 1 as `values` pass `middle`."""
    step: Floats = expit(slope * np.log(np.maximum(values, _TINY**2) / np.maximum(middle, _TINY)), dtype=np.float32)
    return step
