"""Choose short queries that together match the relevant documents and few others.

A query is `a OR b OR c`, or `a AND (b OR c)`, or a shorter form of either.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from termweave.service.arrays import Floats, Ints, Mask, Matrix, take_runs, top

WORTHWHILE = -1.28
"""The log-odds above which a document is worth finding."""
_CANDIDATES = 800
_BEAM = 5
_STRICT_QUERIES = 10
_CORE = 0.83
_SHARPNESS = 3.0
_LEAST_GAIN = 0.15
_LEAST_STRICT_GAIN = 1.0
_LEAST_Z = 4.0
_DOUBT = 1.0
_PAIRING = 0.3
"""What an AND costs, so that a term stands alone where that is as good."""


@dataclass(frozen=True)
class Choice:
    """A query as entries of the vocabulary, and the documents that it matches."""

    required: tuple[int, ...]
    """Empty, or the one entry that every match holds."""
    alternatives: tuple[int, ...]
    documents: Ints


def cover(holders: Matrix, logits: Floats, *, known: Mask, affinity: Floats, count: int) -> list[Choice]:
    """Greedily pick up to `count` queries for the documents not yet `known`. Stop when none adds more than it costs.

    A query gains from each new document above a bar and loses from each below it. The bar starts in the core of the
    topic and sinks to `WORTHWHILE` over ten queries, so precise queries claim documents before broad ones can.
    `affinity` weighs each entry's gains, and is 0 for an entry that may not be used.
    """
    choices: list[Choice] = []
    fresh = ~known
    worth = logits[fresh & (logits > WORTHWHILE)]
    if not len(worth):
        return choices
    trust = _trust(holders, expit(logits).astype(np.float32), affinity > 0) * affinity
    promise = (holders @ (np.maximum(_values(logits, WORTHWHILE), 0) * fresh)) * trust**2
    candidates = top(np.where(promise > 0, promise, -np.inf), _CANDIDATES)
    search = _Search(holders, candidates, trust[candidates])
    bars = np.linspace(np.quantile(worth, _CORE), WORTHWHILE, _STRICT_QUERIES + 1).tolist()
    while len(choices) < count and len(search.entries):
        bar = bars.pop(0) if bars else WORTHWHILE
        gain, choice = search.best(_values(logits, bar) * fresh)
        if gain >= (_LEAST_STRICT_GAIN if bars else _LEAST_GAIN):
            choices.append(choice)
            fresh[choice.documents] = False
        elif not bars:
            break
    return choices


def _trust(holders: Matrix, chances: Floats, usable: Mask) -> Floats:
    """Rate each entry from 0 to 1 by how surely its documents are more relevant than chance would make them.

    Among thousands of rare words, some lie in a few relevant documents by luck. They would fit this corpus and mean
    nothing, so an entry needs a z-score of 4, or half the best one in a corpus too small for that.
    """
    spread, chance = np.maximum(np.diff(holders.indptr), 1), chances.mean()
    scores = (holders @ chances - chance * spread) / np.sqrt(spread * chance * (1 - chance)) * usable
    least = max(min(_LEAST_Z, scores.max() / 2), 1e-6)
    trust: Floats = np.where(scores >= least, scores / (np.abs(scores) + _DOUBT * least), 0)
    return trust


def _values(logits: Floats, bar: float) -> Floats:
    values: Floats = expit(_SHARPNESS * (logits - bar), dtype=np.float32) - np.float32(0.55)
    return values


class _Search:
    """Finds the query of some candidate entries whose documents have the highest total value, weighed by trust."""

    def __init__(self, holders: Matrix, entries: Ints, trust: Floats) -> None:
        self.entries, self._trust = entries, trust
        self._by_entry = holders[entries]
        self._by_document = self._by_entry.T.tocsr()

    def best(self, values: Floats) -> tuple[float, Choice]:
        totals = self._by_entry @ values
        options = [self._alternatives(values, totals, None)]
        upside = self._by_entry @ np.maximum(values, 0)
        for required in top(self._trust * upside * np.sqrt(upside / (2 * upside - totals + 1e-3)), _BEAM).tolist():
            totals = self._totals(values, self._holding(required))
            totals[required] = -np.inf
            options.append(self._alternatives(values, totals, required))
        return max(options, key=lambda option: option[0])

    def _alternatives(self, values: Floats, totals: Floats, required: int | None) -> tuple[float, Choice]:
        """Add the best alternative until the query has three terms, or another would add nothing."""
        chosen: list[int] = []
        trust = self._trust if required is None else np.minimum(self._trust, self._trust[required])
        gain, matched = 0.0 if required is None else -_PAIRING, np.empty(0, np.int32)
        for _ in range(3 if required is None else 2):
            remaining = (totals - self._totals(values, matched) if chosen else totals) * trust
            best = int(remaining.argmax())
            if chosen and remaining[best] < _LEAST_GAIN:
                break
            holding = self._holding(best)
            if required is not None:
                holding = np.intersect1d(holding, self._holding(required), assume_unique=True)
            gain, chosen, matched = gain + float(remaining[best]), [*chosen, best], np.union1d(matched, holding)
        first = () if required is None else (int(self.entries[required]),)
        return gain, Choice(first, tuple(self.entries[chosen].tolist()), matched)

    def _holding(self, candidate: int) -> Ints:
        return self._by_entry.indices[self._by_entry.indptr[candidate] : self._by_entry.indptr[candidate + 1]]

    def _totals(self, values: Floats, documents: Ints) -> Floats:
        documents = documents[values[documents] != 0]
        taken, offsets = take_runs(self._by_document.indptr, documents)
        return np.bincount(
            self._by_document.indices[taken], values[documents].repeat(np.diff(offsets)), len(self.entries)
        ).astype(float)
