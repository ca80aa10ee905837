"""Choose short queries that together match the relevant passages and few others.

A query is `a OR b OR c`, or `a AND (b OR c)`, or a shorter form of either, and its alternatives are near one another
in meaning. The choice is greedy, as for weighted set cover (Chvátal 1979).

Where a topic fills its documents, whole groups are covered, and stand for the passages in all that follows.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit, logit

from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix, top
from termweave.service.compute.linear import matvec
from termweave.service.corpus.units import Units
from termweave.service.vectors.space import Space

MOST_TERMS = 3
NEAR = 40
"""The n of `NEAR/n`: about the words of a paragraph."""
_CANDIDATES = 600
_BEAM = 5
"""How many entries are tried as the required term of each query."""
_LOSS = 0.4
"""What a passage far below the bar costs. One far above it gains 1 less this."""
_SHARPNESS = 1.5
"""How fast, for each unit of log-odds, a passage's value turns from that loss to that gain."""
_HEAD_START, _STRICT_QUERIES = 1.4, 10
"""The bar starts this much higher, in log-odds, and sinks over this many queries."""
_LEAST_GAIN = 0.3
"""What each term of a query must add: half of one passage that is surely relevant."""
_LEAST_PAIRED_GAIN = 1.5
"""The same under an AND. There are many more pairs than terms, so a pair fits a passage or two by luck."""
_PAIRING = 0.5
"""An AND keeps this share of its gain, so that a term stands alone unless pairing it is much better."""
_LEAST_Z = 3.0
_LEAST_NEARNESS = 0.0
"""An entry that is less near the seeds than the average one is left out."""
_AFFINITY, _NEAREST = 0.15, 4.0
"""A term's gain shrinks by e to this power for each standard deviation by which its nearness falls short of that."""
_RELATED = 0.02
"""Two entries may be alternatives if either is among this share of the vocabulary that is nearest to the other."""
_VOCABULARY_SAMPLE = 2_000
_STEM, _SHORTEST_STEM = 0.6, 4
"""A seed's stem is this share of its letters, and at least this many."""
_FAMILY_NEARNESS, _STEM_NEARNESS = 1.5, 2.5
"""How near a seed in meaning a word must be if it holds the seed, and if it only shares its stem."""
_FAMILY_BAR = -1.5
"""The passages of a word of the family must pass this bar on the whole."""
_SAMPLE_MATCHES, _SAMPLE_WORTH = 3_000_000, 5_000
"""A large corpus is sampled evenly, keeping this many matches of the candidates and this many passages over the bar."""
_APART = 0.2
"""`NEAR` replaces `AND` if over this share of the documents that match hold the terms only in separate passages."""


@dataclass(frozen=True)
class Choice:
    """A query, as entries of the vocabulary."""

    required: tuple[int, ...]
    """Empty, or the one entry that every match holds."""
    alternatives: tuple[int, ...]


def cover(
    postings: Matrix,
    logits: Floats,
    bar: float,
    *,
    meanings: Sequence[Floats],
    known: Mask,
    usable: Mask,
    family: Mask,
    nearness: Floats,
    count: int,
    earlier: Sequence[Choice] = (),
) -> list[Choice]:
    """Pick up to `count` queries for the passages not yet `known`, and stop when none adds more than it costs.

    A query gains from a new passage whose `logits` are above the `bar`, and loses from one below. The seeds' `family`
    comes first, at any bar. Then the bar starts high and sinks, so that precise queries claim passages first.
    The queries of an `earlier` run stay while they still gain, so that new documents do not reshuffle equivalent terms.
    """
    choices = _family_query(postings, logits, known=known, family=family & usable)
    margins = logits - bar
    fresh = ~known
    for choice in choices:
        fresh &= ~matches(postings, choice)
    for choice in earlier:
        found = matches(postings, choice)
        allowed = usable[[*choice.required, *choice.alternatives]].all()
        if allowed and len(choices) < count and _values(margins[found & fresh]).sum() >= _LEAST_GAIN:
            choices.append(choice)
            fresh &= ~found

    trust = _trust(postings, margins, usable, nearness)
    promise = matvec(postings, np.maximum(_values(margins), 0) * fresh) * trust**2
    candidates = top(np.where(promise > 0, promise, -np.inf), _CANDIDATES)
    if not len(candidates):
        return choices

    postings = postings[candidates]
    worthwhile = int(np.count_nonzero(fresh & (margins > 0)))
    stride = min(postings.nnz // _SAMPLE_MATCHES, worthwhile // _SAMPLE_WORTH)
    if stride > 1:
        postings, margins, fresh = postings[:, ::stride], margins[::stride], fresh[::stride]
    search = _Search(postings, trust[candidates], _related(meanings, candidates, usable))
    raises = np.linspace(_HEAD_START, 0, _STRICT_QUERIES, endpoint=False).tolist()
    while len(choices) < count:
        raised = raises.pop(0) if raises else 0
        best = search.best(_values(margins - raised) * fresh)
        if best.alternatives:
            fresh &= ~matches(postings, best)
            required, alternatives = candidates[list(best.required)], candidates[list(best.alternatives)]
            choices.append(Choice(tuple(required.tolist()), tuple(alternatives.tolist())))
        elif not raised:
            break
    return choices


def family_of(seeds: Sequence[str], vocabulary: pl.Series, nearness: Floats) -> Mask:
    """Tell which entries are single words that hold a folded seed or start with its stem, and are near it in meaning.

    >>> words = pl.Series(["keylog", "keylogging", "keyboard", "antikeylogger"])
    >>> family_of(["keylogger"], words, np.full(4, 3.0)).tolist()
    [True, True, False, True]
    """
    stems = [seed[: max(_SHORTEST_STEM, math.ceil(_STEM * len(seed)))] for seed in seeds if " " not in seed]
    holds_seed = vocabulary.str.contains_any(pl.lit(list(seeds), pl.List(pl.String))).to_numpy()
    family = holds_seed & (nearness >= _FAMILY_NEARNESS)
    for stem in stems:
        family |= vocabulary.str.starts_with(stem).to_numpy() & (nearness >= _STEM_NEARNESS)
    return np.asarray(family & ~vocabulary.str.contains(" ", literal=True).to_numpy())


def _family_query(postings: Matrix, logits: Floats, *, known: Mask, family: Mask) -> list[Choice]:
    """Return the query, if there is one, of the words of the seeds' family that are used as they are."""
    entries = np.flatnonzero(family)
    gains = postings[entries] @ (_values(logits - _FAMILY_BAR) * ~known)
    best = entries[top(np.where(gains > 0, gains, -np.inf), MOST_TERMS)]
    return [Choice((), tuple(best.tolist()))] if len(best) else []


def matches(postings: Matrix, choice: Choice) -> Mask:
    """Tell which passages match a query."""
    found = _holding(postings, choice.alternatives)
    return found & _holding(postings, choice.required) if choice.required else found


def needs_near(space: Space, choice: Choice) -> bool:
    """Tell whether a query chosen on passages needs `NEAR`, because `AND` would join terms from unrelated ones."""
    required, alternatives = (_holding(space.postings, side) for side in (choice.required, choice.alternatives))
    return lie_apart(space.units, required, alternatives)


def lie_apart(units: Units, passages: Mask, others: Mask) -> bool:
    """Tell whether many of the documents with one of `passages` and one of `others` have no passage that is both."""
    anywhere = units.groups_with(passages) & units.groups_with(others)
    together = units.groups_with(passages & others)
    return bool(together.sum() < (1 - _APART) * anywhere.sum())


def _holding(postings: Matrix, entries: Sequence[int]) -> Mask:
    held = np.zeros(postings.shape[1], bool)
    for entry in entries:
        held[_passages(postings, entry)] = True
    return held


def _passages(postings: Matrix, entry: int) -> Ints:
    return postings.indices[postings.indptr[entry] : postings.indptr[entry + 1]]


def _values(margins: Floats) -> Floats:
    """Return what finding each passage is worth: 0 at the bar."""
    return np.asarray(expit(_SHARPNESS * margins + float(logit(_LOSS))) - _LOSS, np.float32)


def _trust(postings: Matrix, margins: Floats, usable: Mask, nearness: Floats) -> Floats:
    """Rate each entry from 0 to 1 by its meaning, and by how surely its passages are better than chance would be.

    Among thousands of rare words, some lie in a few relevant passages by luck. They would fit this corpus and mean
    nothing, so an entry needs a z-score of `_LEAST_Z`, or half the best one in a corpus too small for that.
    """
    worth = _values(margins) + _LOSS
    mean = float(np.clip(worth.mean(), 1e-6, 1 - 1e-6))
    frequency = np.maximum(np.diff(postings.indptr), 1)
    z = (matvec(postings, worth) - mean * frequency) / np.sqrt(frequency * mean * (1 - mean)) * usable
    least = max(min(_LEAST_Z, z.max(initial=0) / 2), 1e-6)
    sureness = np.where((z >= least) & (nearness >= _LEAST_NEARNESS), z / (np.abs(z) + least), 0)
    return np.asarray(sureness * np.exp(_AFFINITY * (np.clip(nearness, 0, _NEAREST) - _NEAREST)))


def _related(meanings: Sequence[Floats], candidates: Ints, usable: Mask) -> Mask:
    """Return candidates by candidates: which pairs are near in meaning."""
    sample = np.flatnonzero(usable)[:: 1 + np.count_nonzero(usable) // _VOCABULARY_SAMPLE]
    vectors = np.hstack([view[candidates] for view in meanings])
    others = np.hstack([view[sample] for view in meanings])
    least = np.quantile(vectors @ others.T, 1 - _RELATED, axis=1, method="lower")
    return np.asarray(vectors @ vectors.T >= np.minimum.outer(least, least))


class _Search:
    """Finds the query, among some candidate entries, whose passages have the highest total value, weighed by trust."""

    def __init__(self, postings: Matrix, trust: Floats, related: Mask) -> None:
        self._postings = postings
        self._by_passage = postings.T.tocsr()
        self._trust = trust
        self._related = related

    def best(self, values: Floats) -> Choice:
        """Return the best query. It has no alternatives if no term gains enough."""
        totals = self._postings @ values
        options = [self._grow(values, totals, ())]
        # A term is worth narrowing by AND if it has many good passages, and they are not lost among bad ones.
        gains = self._totals(values, np.flatnonzero(values > 0))
        purity = gains / np.maximum(2 * gains - totals, _LEAST_GAIN)
        for entry in top(self._trust * gains * np.sqrt(purity), _BEAM).tolist():
            within = self._totals(values, _passages(self._postings, entry))
            gain, choice = self._grow(values * _holding(self._postings, [entry]), within, (entry,))
            options.append((_PAIRING * gain, choice))
        return max(options, key=lambda option: option[0])[1]

    def _grow(self, values: Floats, totals: Floats, required: tuple[int, ...]) -> tuple[float, Choice]:
        """Add the best related alternative until the query is full, or none adds enough."""
        trust = np.minimum(self._trust, self._trust[list(required)].min(initial=1))
        eligible = np.ones(len(trust), bool)
        eligible[list(required)] = False
        values = values.copy()
        least = _LEAST_PAIRED_GAIN if required else _LEAST_GAIN
        gain = 0.0
        chosen: list[int] = []
        for _ in range(MOST_TERMS - len(required)):
            gains = np.where(eligible & (totals >= least), totals * trust, 0)
            entry = int(gains.argmax())
            if not gains[entry]:
                break
            gain += float(gains[entry])
            chosen.append(entry)
            eligible &= self._related[entry]
            passages = _passages(self._postings, entry)
            totals = totals - self._totals(values, passages)
            values[passages] = 0
        return gain, Choice(required, tuple(chosen))

    def _totals(self, values: Floats, passages: Ints) -> Floats:
        """Return each candidate's total value among some passages."""
        passages = passages[values[passages] != 0]
        return np.asarray(values[passages] @ self._by_passage[passages])
