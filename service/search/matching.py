"""Run a query: which documents match, how well, and the words around the match."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.compute.arrays import Floats, Ints, Mask
from termweave.service.compute.weighting import bm25_saturation
from termweave.service.search.index import Index
from termweave.service.search.query import Near, Query, either, phrases

_K1, _B = 1.2, 0.75
"""Lucene's constants for BM25."""
_BEFORE, _SNIPPET = 10, 30
_LONGEST_TOKEN = 60
_DOCUMENT_SHIFT = 32


class Matcher:
    """Answers queries, having looked up all their words and phrases in one pass."""

    def __init__(self, index: Index, queries: Sequence[Query]) -> None:
        texts = sorted({phrase for query in queries for phrase in phrases(query)})
        for text, length in zip(texts, np.diff(index.patterns(texts).offsets), strict=True):
            if not length:
                raise InputError(f"{text!r} holds no word to search for. Search matches letters, digits and emoji.")
        self._index = index
        self._rows = {text: row for row, text in enumerate(texts)}
        self._counts = index.count(texts)

    def matches(self, query: Query) -> Mask:
        """Tell which documents match."""
        if isinstance(query, str):
            found = np.zeros(self._index.documents, bool)
            found[self._posting(query)[0]] = True
            return found
        if isinstance(query, Near):
            return self._near(query)
        found = self.matches(query.operands[0])
        for operand in query.operands[1:]:
            found = found | self.matches(operand) if query.operator == "OR" else found & self.matches(operand)
        return ~found if query.operator == "NOT" else found

    def scores(self, query: Query) -> Floats:
        """Return each document's BM25 for the words that a match holds."""
        lengths = np.diff(self._index.tokens.offsets)
        relative_lengths = lengths / max(lengths.mean(), 1)
        scores = np.zeros(len(lengths))
        for phrase in sorted(set(phrases(query, positive=True))):
            documents, counts = self._posting(phrase)
            rarity = np.log1p((len(lengths) - len(documents) + 0.5) / (len(documents) + 0.5))
            scores[documents] += rarity * (_K1 + 1) * bm25_saturation(counts, relative_lengths[documents], k1=_K1, b=_B)
        return scores

    def _near(self, query: Near) -> Mask:
        candidates = np.flatnonzero(self.matches(either(query.left)) & self.matches(either(query.right)))
        starts, ends = self._extents(query.left, candidates)
        other_starts, other_ends = map(np.sort, self._extents(query.right, candidates))
        is_near = _any_within(other_starts, ends, query.gap) | _any_within(other_ends, starts - query.gap, query.gap)
        found = np.zeros(self._index.documents, bool)
        found[starts[is_near] >> _DOCUMENT_SHIFT] = True
        return found

    def _extents(self, texts: Sequence[str], documents: Ints) -> tuple[Ints, Ints]:
        """Return where each match starts and ends, in words, on a scale that keeps the documents far apart."""
        found = self._index.locate(texts, documents)
        starts = (self._index.tokens.document_of(found.starts).astype(np.int64) << _DOCUMENT_SHIFT) + found.words
        return starts, starts + np.diff(self._index.patterns(texts).offsets)[found.phrases]

    def _posting(self, phrase: str) -> tuple[Ints, Ints]:
        row = self._rows[phrase]
        span = slice(*self._counts.indptr[row : row + 2])
        return self._counts.indices[span], self._counts.data[span]


def _any_within(places: Ints, lowest: Ints, width: int) -> Mask:
    """Tell, for each of `lowest`, whether any of the sorted `places` is at most `width` above it."""
    return np.searchsorted(places, lowest + width, "right") > np.searchsorted(places, lowest)


def snippets(
    index: Index, wanted: Sequence[str], documents: Ints, within: tuple[Ints, Ints] | None = None
) -> pl.Series:
    """Return, for each of `documents`, the words around its first match of any `wanted` phrase, or its opening.

    `within` gives the first token and the end of the part of each document to show.
    """
    tokens = index.tokens
    opening, close = tokens.offsets[documents], tokens.offsets[documents + 1]
    first, end = within or (opening, close)
    hits = np.sort(np.append(index.locate(wanted, np.unique(documents)).starts, len(tokens.ids)))
    hit = hits[np.searchsorted(hits, first)]
    start = np.where(hit < end, np.maximum(first, np.minimum(hit - _BEFORE, end - _SNIPPET)), first)
    lengths = np.minimum(end - start, _SNIPPET)
    before, after = (pl.Series(np.where(is_cut, "…", "")) for is_cut in (start > opening, start + lengths < close))
    return (before + tokens.text(start, lengths, longest=_LONGEST_TOKEN) + after).rename("snippet")
