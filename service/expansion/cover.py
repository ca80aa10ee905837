"""Choose short queries that together match the relevant documents and few others.

A query is `a OR b OR c`, or `a AND (b OR c)`, or a shorter form of either.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from termweave.service.arrays import Floats, Ints, Mask, Matrix, top

WORTHWHILE = -1.15
"""The log-odds above which a document is worth finding."""
_CANDIDATES = 800
_BEAM = 5
_STRICT_QUERIES = 10
_CORE = 0.75
_SHARPNESS = 3.0
_LEAST_GAIN = 0.25


@dataclass(frozen=True)
class Choice:
    """A query as entries of the vocabulary, and the documents that it matches."""

    required: tuple[int, ...]
    """Empty, or the one entry that every match holds."""
    alternatives: tuple[int, ...]
    documents: Ints


def cover(holders: Matrix, logits: Floats, *, known: Mask, usable: Mask, count: int) -> list[Choice]:
    """Greedily pick up to `count` queries for the documents not yet `known`. Stop when none adds more than it costs.

    A query gains from each new document above a bar and loses from each below it. The bar starts in the core of the
    topic and sinks to `WORTHWHILE` over ten queries, so precise queries claim documents before broad ones can.
    """
    choices: list[Choice] = []
    fresh = ~known
    worth = logits[fresh & (logits > WORTHWHILE)]
    if not len(worth):
        return choices
    chances = expit(logits).astype(np.float32)
    lift = holders @ chances / np.maximum(np.diff(holders.indptr), 1) - chances.mean()
    promise = (holders @ (np.maximum(_values(logits, WORTHWHILE), 0) * fresh)) * np.maximum(lift, 1e-3)
    search = _Search(holders, top(np.where(usable & (promise > 0), promise, -np.inf), _CANDIDATES))
    bars = np.linspace(np.quantile(worth, _CORE), WORTHWHILE, _STRICT_QUERIES + 1).tolist()
    while len(choices) < count and len(search.entries):
        bar = bars.pop(0) if bars else WORTHWHILE
        gain, choice = search.best(_values(logits, bar) * fresh)
        if gain >= _LEAST_GAIN:
            choices.append(choice)
            fresh[choice.documents] = False
        elif not bars:
            break
    return choices


def _values(logits: Floats, bar: float) -> Floats:
    values: Floats = expit(_SHARPNESS * (logits - bar), dtype=np.float32) - np.float32(0.55)
    return values


class _Search:
    """Finds the query of some candidate entries whose documents have the highest total value."""

    def __init__(self, holders: Matrix, entries: Ints) -> None:
        self.entries = entries
        self._by_entry = holders[entries]
        self._by_document = self._by_entry.T.tocsr()

    def best(self, values: Floats) -> tuple[float, Choice]:
        totals = self._by_entry @ values
        options = [self._alternatives(values, totals, None)]
        upside = self._by_entry @ np.maximum(values, 0)
        for required in top(upside * np.sqrt(upside / (2 * upside - totals + 1e-3)), _BEAM).tolist():
            totals = self._totals(values, self._holding(required))
            totals[required] = -np.inf
            options.append(self._alternatives(values, totals, required))
        return max(options, key=lambda option: option[0])

    def _alternatives(self, values: Floats, totals: Floats, required: int | None) -> tuple[float, Choice]:
        """Add the best alternative until the query has three terms, or another would add nothing."""
        chosen: list[int] = []
        gain, matched = 0.0, np.empty(0, np.int32)
        for _ in range(3 if required is None else 2):
            remaining = totals - self._totals(values, matched) if chosen else totals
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
        totals: Floats = values[documents] @ self._by_document[documents]
        return totals
