"""Rank passages by their likeness to the seeds' passages, without labels.

1. Each view compares every passage with the mean of a seed's own (Rocchio 1971). The standardised scores are added.
   Word2Vec's view is of terms: those common in the seed's passages, each weighted by its nearness to the seed.
2. What stands out is smoothed over the graph of neighbours (Zhou et al., NIPS 2003).
3. Both steps run once more, with the likeliest other passages added to the mean. They are many only for a broad topic.
4. Where documents of several passages keep to one topic, a longer walk through them has a say in the order.
5. The result is divided by its value at the topic's edge, so that rare and common seeds have one scale.

Nothing is trained to tell the seeds' passages from the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from termweave.service.compute.arrays import Floats, Ints, Mask
from termweave.service.compute.linear import dots, matvec
from termweave.service.compute.weighting import bm25_saturation
from termweave.service.vectors.space import WORD2VEC, Space
from termweave.service.vectors.walk import Walk

NEIGHBOURS = "neighbours"

_NEARNESS = 0.9
"""A term's weight grows by e to this power for each standard deviation by which its meaning is nearer the seed's."""
_FLATTENING = 0.75
"""The power that keeps a few frequent terms from outweighing the rest."""
_FLOOR = 1.0
"""Scores under this many standard deviations fade to nothing before smoothing."""
_KNEE = 2.0
"""How sharply they fade."""
_DAMPING = 0.6
_STEPS = 6
"""A short walk with this damping stays inside a rare topic. A long one leaks into the nearest large cluster."""
_MANY_PASSAGES, _PEAKS = 500_000, 0.1
"""For a rare seed among more passages, only this share of them takes part in every step. See `smooth_peaks`."""
_TYPICAL_CORE = 6.0
"""A seed's core is the median score of its own passages. It is about this, and lower the broader the topic."""
_FEEDBACK = 3.0
"""With a typical core, passages that score above this join the mean. The bar goes with the cube of the core."""
_EDGE, _CORE_POWER, _TYPICAL_SHARE, _SHARE_POWER = 1.3, 1 / 2, 0.005, 1 / 3
"""See `_edge`. Fitted to the best cut-offs of about sixty labelled topics."""
_HIGHEST_EDGE = 0.45
"""The edge lies at no more than this share of the core, however rare the seed."""
_BEST_PASSAGE = 0.3
"""The share of a document's strength that comes from its best passage. The rest is the mean of all, by length."""
_FILLED = 0.3
"""See `fills_documents`. The share is about 0.6 for a topic of newsgroup posts, and 0.1 for one inside reports."""
_WALK, _WALK_WEIGHT = slice(6, 17), 0.6
"""See `_along_documents`: the steps at which the walk may end, and its greatest say in the order."""
_SEVERAL = (1.2, 1.8)
"""Its say grows from nothing to that between these typical numbers of passages in a document."""
_UNITY = (0.12, 0.2)
"""It also grows between these scores of the other passages in the seed's documents, as shares of the seed's own."""
_FAINT = 1e-3
"""A passage that the walk never reaches counts as having this share of the mean density."""
_OTHER_SENSE = 0.25
"""A seed has two senses if at least this share of its passages lie outside the topic of the excluded terms."""
_BM25_K1, _BM25_B = 3.0, 0.75
_TINY = 1e-6


@dataclass(frozen=True)
class Seed:
    """A word or phrase, or several that count as one."""

    counts: Floats
    """How often each passage holds it."""
    entries: Ints
    """Its forms in the vocabulary. There may be none."""


@dataclass(frozen=True)
class Relevance:
    """How strongly each passage belongs to the topic. A strength is positive, 1 at the medium edge, and no chance."""

    strengths: Floats
    parts: dict[str, Floats]
    """Each view's part of the strengths, and that of the `NEIGHBOURS`. They add up to the strengths."""
    nearness: Floats
    """How near each entry's meaning is to a seed's, in standard deviations."""
    term_weights: Floats
    """How much each entry marks the topic. The highest are the ones to show in a snippet."""


def estimate(space: Space, seeds: Sequence[Seed], *, excluded: Seed | None = None) -> Relevance:
    """Score each seed by itself, so that a common one does not drown a rare one, and give each passage its best.

    Accepted terms are passed together as one more seed. The documents of the `excluded` terms say nothing about a seed.
    If those terms mark another sense of it, their topic is left out too. Some seed must occur outside their documents.
    """
    allowed = np.ones(len(space.units.lengths), bool)
    rival = np.zeros(len(space.units.lengths), np.float32)
    if excluded and excluded.counts.any():
        allowed = ~space.units.groups_with(excluded.counts > 0)[space.units.group_of_passage]
        rival = _of_seed(space, excluded, np.ones_like(allowed)).strengths
    remaining = [seed for seed in seeds if seed.counts[allowed].any()]
    each = [_apart_from(space, seed, rival, allowed) for seed in remaining]
    winners = np.argmax([one.strengths for one in each], axis=0)
    passages = np.arange(len(winners))
    parts = {name: np.array([one.parts[name] for one in each])[winners, passages] for name in each[0].parts}
    return Relevance(
        strengths=np.max([one.strengths for one in each], axis=0),
        parts=parts,
        nearness=np.max([one.nearness for one in each], axis=0),
        term_weights=np.max([one.term_weights for one in each], axis=0),
    )


def group_strengths(space: Space, strengths: Floats) -> Floats:
    """Return each group's strength: partly that of its best passage, and partly the mean of all."""
    best = np.maximum.reduceat(strengths, space.units.group_offsets[:-1])
    mean = space.units.averaging @ strengths
    return np.asarray(_BEST_PASSAGE * best + (1 - _BEST_PASSAGE) * mean)


def fills_documents(space: Space, strengths: Floats, seeded: Mask) -> bool:
    """Tell whether the topic takes up whole documents, as in mail, or only parts, as in speeches and threads.

    It does if much of the other text in the seeds' documents is on the topic too.
    """
    siblings = space.units.groups_with(seeded)[space.units.group_of_passage] & ~seeded
    on_topic = space.units.lengths[siblings & (strengths > 1)].sum()
    return bool(on_topic >= _FILLED * space.units.lengths[siblings].sum())


def _apart_from(space: Space, seed: Seed, rival: Floats, allowed: Mask) -> Relevance:
    """Score a seed. If it has a sense outside the `rival` topic, score that sense alone."""
    outside = allowed & (group_strengths(space, rival)[space.units.group_of_passage] < 1)
    held = allowed & (seed.counts > 0)
    if not rival.any() or outside[held].mean() < _OTHER_SENSE:
        return _of_seed(space, seed, allowed)
    own = _of_seed(space, seed, outside)
    kept = 1 / (1 + (rival / own.strengths) ** 2)
    parts: dict[str, Floats] = {name: part * kept for name, part in own.parts.items()}
    return Relevance(np.maximum(own.strengths * kept, _TINY**2), parts, own.nearness, own.term_weights)


def _of_seed(space: Space, seed: Seed, allowed: Mask) -> Relevance:
    emphasis = emphasis_of(seed.counts, space.units.lengths) * allowed
    own = emphasis > 0
    cosines = [dots(vectors, _direction(space, seed, emphasis, vectors)) for vectors in space.meanings.values()]
    nearness = np.mean([_standardised(one) for one in cosines], axis=0)
    nearness[seed.entries] = -np.inf
    is_needle = len(own) > _MANY_PASSAGES and own.mean() < _TYPICAL_SHARE

    def score(sources: Floats) -> tuple[Floats, dict[str, Floats], Floats]:
        term_weights = _excess(space, sources) ** _FLATTENING * np.exp(_NEARNESS * nearness)
        likeness = _likeness(space, sources, term_weights)
        total = _standardised(np.sum(list(likeness.values()), axis=0))
        salient = np.logaddexp(0, _KNEE * (total - _FLOOR)) + _TINY
        smoothed = (smooth_peaks if is_needle else smooth)(space.steps, salient)
        return smoothed, _parts(likeness, (1 - _DAMPING) * salient, smoothed), term_weights

    first, _, _ = score(emphasis)
    likely = allowed & ~own & (first > _FEEDBACK * _core(first, emphasis) ** 3)
    sources = emphasis * (first[own].sum() / emphasis.sum()) + first * likely
    scores, parts, term_weights = score(sources)
    edge = _edge(_core(scores, emphasis), float(own.mean()))
    strengths = _along_documents(space, scores, own) / edge
    return Relevance(
        strengths, {name: part * strengths / scores for name, part in parts.items()}, nearness, term_weights
    )


def _along_documents(space: Space, scores: Floats, own: Mask) -> Floats:
    """Deal out the same scores in another order, where documents have several passages and keep to one topic.

    There a long walk from the seed's passages, which also steps within documents, follows threads and authors.
    """
    units = space.units
    siblings = units.groups_with(own)[units.group_of_passage] & ~own
    if not units.lengths[siblings].any():
        return scores
    unity = np.average(scores[siblings], weights=units.lengths[siblings]) / scores[own].mean()
    weight = _WALK_WEIGHT * np.interp(unity, _UNITY, [0, 1]) * np.interp(units.typical_size, _SEVERAL, [0, 1])
    if not weight:
        return scores
    visits: list[Floats] = [own.astype(np.float32)]
    for _ in range(_WALK.stop):
        visits.append((space.steps @ visits[-1] + (units.averaging @ visits[-1])[units.group_of_passage]) / 2)
    density = np.sum(visits[_WALK], axis=0)
    blend = weight * np.log(density + _FAINT * density.mean()) + (1 - weight) * np.log(scores)
    dealt = np.empty_like(scores)
    dealt[np.argsort(blend, kind="stable")] = np.sort(scores)
    return dealt


def emphasis_of(counts: Floats, lengths: Ints) -> Floats:
    """Rise from 0 towards 1 with a word's count, and faster in a passage shorter than the median."""
    relative = lengths / max(np.median(lengths), 1)
    return bm25_saturation(counts, relative, k1=_BM25_K1, b=_BM25_B).astype(np.float32)


def smooth(steps: Walk, values: Floats, *, damping: float = _DAMPING, rounds: int = _STEPS) -> Floats:
    """Return x after some rounds of x = (1 - damping) values + damping steps x."""
    smoothed = values
    for _ in range(rounds):
        smoothed = (1 - damping) * values + damping * (steps @ smoothed)
    return smoothed


def smooth_peaks(steps: Walk, values: Floats) -> Floats:
    """As `smooth`, at a quarter of its cost, for values that are low and level outside some peaks.

    All rounds but the last are run only among the highest values, with the rest held at their mean.
    """
    is_high = values > np.quantile(values, 1 - _PEAKS)
    high, level = np.flatnonzero(is_high), values[~is_high].mean()
    above_level = smooth(steps.among(high), values[high] - level, rounds=_STEPS - 1)
    nearly = (1 - _DAMPING) * values + _DAMPING * level
    nearly[high] = above_level + level
    return np.asarray((1 - _DAMPING) * values + _DAMPING * (steps @ nearly))


def _excess(space: Space, sources: Floats) -> Floats:
    """Return by how much each entry's mean weight in the `sources` passes that in the corpus."""
    rows = np.flatnonzero(sources)
    mean = sources[rows] @ space.weights[rows] / sources.sum()
    return np.asarray(np.maximum(mean - space.mean_weights, 0), np.float32)


def _direction(space: Space, seed: Seed, emphasis: Floats, vectors: Floats) -> Floats:
    """Return the seed's vector or, if it has none, that of the words of its passages."""
    own: Floats = vectors[seed.entries].sum(axis=0)
    return own if own.any() else dots(vectors.T, _excess(space, emphasis))


def _likeness(space: Space, sources: Floats, term_weights: Floats) -> dict[str, Floats]:
    """Return each view's standardised likeness of every passage to the `sources`."""
    rows = np.flatnonzero(sources)
    likeness = {WORD2VEC: _standardised(matvec(space.weights, term_weights))}
    for name, vectors in space.views.items():
        likeness[name] = _standardised(vectors.dots(dots(vectors[rows].T, sources[rows])))
    return likeness


def _parts(likeness: dict[str, Floats], own: Floats, smoothed: Floats) -> dict[str, Floats]:
    """Share a passage's `own` part of its score among the views that favour it."""
    favour = {name: np.maximum(scores, _TINY) for name, scores in likeness.items()}
    total = np.sum(list(favour.values()), axis=0)
    return {name: own * one / total for name, one in favour.items()} | {NEIGHBOURS: smoothed - own}


def _core(scores: Floats, emphasis: Floats) -> float:
    """Return the weighted median score of a seed's own passages, as a multiple of the typical one."""
    own = emphasis > 0
    median = np.quantile(scores[own], 0.5, weights=emphasis[own], method="inverted_cdf")
    return float(median) / _TYPICAL_CORE


def _edge(core: float, share: float) -> float:
    """Return the score at the medium edge. It is lower for a seed with a lower core, or a commoner one."""
    edge: float = _EDGE * core**_CORE_POWER * (_TYPICAL_SHARE / share) ** _SHARE_POWER
    return min(edge, _HIGHEST_EDGE * core * _TYPICAL_CORE)


def _standardised(values: Floats) -> Floats:
    if not len(values):
        return values
    return np.asarray((values - values.mean()) / max(values.std(), _TINY**2), np.float32)
