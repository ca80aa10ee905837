"""Choose short queries that together match the relevant documents and few others.

A query is `a OR b OR c`, or `a AND (b OR c)`, or a shorter form of either.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix, top
from termweave.service.compute.linear import matvec

WORTHWHILE = -1.28
"""The log-odds above which a document is worth finding."""
_CANDIDATES = 800
_BEAM = 5
_STRICT_QUERIES = 10
# Queries are chosen on an even sample of a large corpus. It keeps at least this many matches of the candidates, and
# this many documents that are worth finding.
_SAMPLE_MATCHES, _SAMPLE_WORTH = 3_000_000, 5_000
_CORE = 0.83
_SHARPNESS = 3.0
_LEAST_GAIN = 0.15
_LEAST_STRICT_GAIN = 1.0
_LEAST_Z = 4.0
_DOUBT = 1.0
_PAIRING = 0.3
"""What an AND costs, so that a term stands alone where that is as good."""

_Option = tuple[float, list[int], list[int]]
"""A query's gain, and its required and alternative candidates."""


@dataclass(frozen=True)
class Choice:
    """A query as entries of the vocabulary, and the documents that it matches."""

    required: tuple[int, ...]
    """Empty, or the one entry that every match holds."""
    alternatives: tuple[int, ...]
    documents: Ints


def cover(postings: Matrix, logits: Floats, *, known: Mask, affinity: Floats, count: int) -> list[Choice]:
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
    trust = _trust(postings, expit(logits).astype(np.float32), affinity > 0) * affinity
    promise = (matvec(postings, np.maximum(_values(logits, WORTHWHILE), 0) * fresh)) * trust**2
    candidates = top(np.where(promise > 0, promise, -np.inf), _CANDIDATES)
    by_entry = postings[candidates]
    sample = slice(None, None, max(1, min(by_entry.nnz // _SAMPLE_MATCHES, len(worth) // _SAMPLE_WORTH)))
    search = _Search(by_entry[:, sample] if sample.step > 1 else by_entry, trust[candidates])
    bars = np.linspace(np.quantile(worth, _CORE), WORTHWHILE, _STRICT_QUERIES + 1).tolist()
    while len(choices) < count and len(candidates):
        bar = bars.pop(0) if bars else WORTHWHILE
        gain, required, alternatives = search.best(_values(logits[sample], bar) * fresh[sample])
        if gain >= (_LEAST_STRICT_GAIN if bars else _LEAST_GAIN):
            documents = _matching(by_entry, required, alternatives)
            entries = [tuple(candidates[rows].tolist()) for rows in (required, alternatives)]
            choices.append(Choice(entries[0], entries[1], documents))
            fresh[documents] = False
        elif not bars:
            break
    return choices


def _trust(postings: Matrix, chances: Floats, usable: Mask) -> Floats:
    """Rate each entry from 0 to 1 by how surely its documents are more relevant than chance would make them.

    Among thousands of rare words, some lie in a few relevant documents by luck. They would fit this corpus and mean
    nothing, so an entry needs a z-score of 4, or half the best one in a corpus too small for that.
    """
    spread, chance = np.maximum(np.diff(postings.indptr), 1), chances.mean()
    scores = (matvec(postings, chances) - chance * spread) / np.sqrt(spread * chance * (1 - chance)) * usable
    least = max(min(_LEAST_Z, scores.max(initial=0) / 2), 1e-6)
    trust: Floats = np.where(scores >= least, scores / (np.abs(scores) + _DOUBT * least), 0)
    return trust


def _values(logits: Floats, bar: float) -> Floats:
    values: Floats = expit(_SHARPNESS * (logits - bar), dtype=np.float32) - np.float32(0.55)
    return values


def _matching(by_entry: Matrix, required: list[int], alternatives: list[int]) -> Ints:
    def holding(rows: list[int]) -> Mask:
        held = np.zeros(by_entry.shape[1], bool)
        for row in rows:
            held[by_entry.indices[by_entry.indptr[row] : by_entry.indptr[row + 1]]] = True
        return held

    return np.flatnonzero(holding(alternatives) & holding(required) if required else holding(alternatives))


class _Search:
    """Finds the query of some candidate entries whose documents have the highest total value, weighed by trust."""

    def __init__(self, by_entry: Matrix, trust: Floats) -> None:
        self._by_entry, self._by_document, self._trust = by_entry, by_entry.T.tocsr(), trust

    def best(self, values: Floats) -> _Option:
        totals = matvec(self._by_entry, values)
        options = [self._alternatives(values, totals, [])]
        upside = self._totals(values, np.flatnonzero(values > 0)).astype(np.float32)
        for required in top(self._trust * upside * np.sqrt(upside / (2 * upside - totals + 1e-3)), _BEAM).tolist():
            totals = self._totals(values, _matching(self._by_entry, [], [required]))
            totals[required] = -np.inf
            options.append(self._alternatives(values, totals, [required]))
        return max(options, key=lambda option: option[0])

    def _alternatives(self, values: Floats, totals: Floats, required: list[int]) -> _Option:
        """Add the best alternative until the query has three terms, or another would add nothing."""
        chosen: list[int] = []
        gain, trust = -_PAIRING * len(required), np.minimum(self._trust, self._trust[required].min(initial=np.inf))
        for _ in range(3 - len(required)):
            matched = self._totals(values, _matching(self._by_entry, required, chosen)) if chosen else 0
            remaining = (totals - matched) * trust
            best = int(remaining.argmax())
            if chosen and remaining[best] < _LEAST_GAIN:
                break
            gain, chosen = gain + float(remaining[best]), [*chosen, best]
        return gain, required, chosen

    def _totals(self, values: Floats, documents: Ints) -> Floats:
        documents = documents[values[documents] != 0]
        totals: Floats = self._by_document[documents].T @ values[documents].astype(float)
        return totals
