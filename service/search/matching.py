"""Run a query: which documents match, how well, and the words around the match."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.compute.arrays import Floats, Ints, Mask
from termweave.service.compute.weighting import bm25_saturation
from termweave.service.search.finding import find, no_word
from termweave.service.search.index import Found, Index
from termweave.service.search.nodes import Exact, Field, Near, Operation, Query, Sloppy, Term, TermsNear, terms
from termweave.service.search.query import either, write
from termweave.service.text.written import written

_K1, _B = 1.2, 0.75
"""Lucene's constants for BM25."""
_BEFORE, _SNIPPET = 10, 30
_LONGEST_TOKEN = 60
_DOCUMENT_SHIFT = 32


class Matcher:
    """Answers queries, having looked up all their words and phrases in one pass.

    `within` confines it to a part of each document, and gives the positions at which the parts start and end.
    """

    def __init__(self, index: Index, queries: Sequence[Query], within: tuple[Ints, Ints] | None = None) -> None:
        wanted = dict.fromkeys(term for query in queries for term in terms(query))
        texts = sorted(term for term in wanted if isinstance(term, str))
        worded = [*texts, *(term.text for term in wanted if isinstance(term, Exact))]
        for text, length in zip(worded, np.diff(index.patterns(worded).offsets), strict=True):
            if not length:
                raise no_word(text)
        self._index, self._within = index, within
        self._rows = {text: row for row, text in enumerate(texts)}
        self._counts = index.count(texts)
        self._found = {term: find(index, term) for term in wanted if not isinstance(term, str)}

    def matches(self, query: Query) -> Mask:
        """Tell which documents match."""
        if isinstance(query, Operation):
            return combine(query, self.matches)
        if isinstance(query, Field):
            raise InputError(f"Only `search` takes a field, such as {query.name}:. Quote it if it is a word.")
        found = np.zeros(self._index.documents, bool)
        if isinstance(query, Near | TermsNear):
            found[self._near(query) >> _DOCUMENT_SHIFT] = True
        elif isinstance(query, Sloppy):
            found[self._sloppy(query) >> _DOCUMENT_SHIFT] = True
        else:
            found[self._posting(query)[0]] = True
        return found

    def scores(self, query: Query) -> Floats:
        """Return each document's BM25 for the terms that a match holds. All that a wildcard finds count as one."""
        lengths = np.diff(self._index.tokens.offsets)
        relative_lengths = lengths / max(lengths.mean(), 1)
        scores = np.zeros(len(lengths))
        for term in sorted(set(terms(query, positive=True)), key=str):
            documents, counts = self._posting(term)
            rarity = np.log1p((len(lengths) - len(documents) + 0.5) / (len(documents) + 0.5))
            scores[documents] += rarity * (_K1 + 1) * bm25_saturation(counts, relative_lengths[documents], k1=_K1, b=_B)
        return scores

    def phrases_in(self, query: Query, documents: Ints) -> list[str]:
        """Return words and phrases that stand for the query's wanted terms in some documents, for `snippets`."""
        tokens, wanted = self._index.tokens, []
        for term in terms(query, positive=True):
            if isinstance(term, str | Exact):
                wanted.append(term if isinstance(term, str) else term.text)
            else:
                found = self._locate([term], documents)[0]
                wanted += written(tokens, found.starts, found.ends).unique().sort().to_list()
        return wanted

    def _near(self, query: Near | TermsNear) -> Ints:
        candidates = np.flatnonzero(self.matches(either(query.left)) & self.matches(either(query.right)))
        starts, ends = self._extents(query.left, candidates)
        other_starts, other_ends = map(np.sort, self._extents(query.right, candidates))
        is_near = _any_within(other_starts, ends, query.gap) | _any_within(other_ends, starts - query.gap, query.gap)
        return starts[is_near]

    def _sloppy(self, query: Sloppy) -> Ints:
        """Lucene's rule: less their places in the phrase, the words' places in the text lie within `slop`."""
        words = [term for term in terms(query) if isinstance(term, str)]
        if not words:
            raise no_word(write(query))
        candidates = np.flatnonzero(self.matches(Operation("AND", tuple(words))))
        places = [np.sort(self._extents([word], candidates)[0]) for word in words]
        shifts = self._index.patterns(words).offsets[:-1]
        lowest = np.concatenate([starts - shift for starts, shift in zip(places, shifts, strict=True)])
        fits = np.ones(len(lowest), bool)
        taken: dict[str, Ints] = {}  # A word that the phrase repeats needs a further place each time.
        for signature, starts, shift in zip(self._index.signatures(words), places, shifts, strict=True):
            free = np.maximum(lowest + shift, taken.get(signature, lowest - 1) + 1)
            chosen = np.append(starts, np.iinfo(np.int64).max - 1)[np.searchsorted(starts, free)]
            fits &= chosen <= lowest + shift + query.slop
            taken[signature] = np.where(fits, chosen, lowest)
        last_words: Ints = chosen[fits]
        return last_words

    def _extents(self, wanted: Sequence[Term], documents: Ints) -> tuple[Ints, Ints]:
        """Return where each match starts and ends, in words, on a scale that keeps the documents far apart."""
        pieces, document_of = self._locate(wanted, documents), self._index.tokens.document_of
        starts = np.concatenate(
            [(document_of(found.starts).astype(np.int64) << _DOCUMENT_SHIFT) + found.words for found in pieces]
        )
        return starts, starts + np.concatenate([found.lengths for found in pieces])

    def _locate(self, wanted: Sequence[Term], documents: Ints | None = None) -> list[Found]:
        texts = [term for term in wanted if isinstance(term, str)]
        pieces = [self._found[term] for term in wanted if not isinstance(term, str)]
        if texts:
            pieces.append(self._index.locate(texts, documents))
        return [found.select(self._is_inside(found, documents)) for found in pieces]

    def _is_inside(self, found: Found, documents: Ints | None) -> Mask:
        holders = self._index.tokens.document_of(found.starts)
        is_inside = np.ones(len(holders), bool) if documents is None else np.isin(holders, documents)
        if self._within:
            firsts, ends = self._within
            is_inside &= (found.starts >= firsts[holders]) & (found.ends <= ends[holders])
        return is_inside

    def _posting(self, term: Term) -> tuple[Ints, Ints]:
        if self._within or not isinstance(term, str):
            return np.unique(self._index.tokens.document_of(self._locate([term])[0].starts), return_counts=True)
        row = self._rows[term]
        span = slice(*self._counts.indptr[row : row + 2])
        return self._counts.indices[span], self._counts.data[span]


def combine(query: Operation, matches: Callable[[Query], Mask]) -> Mask:
    """Apply an operator to what its operands match."""
    found: Mask = reduce(np.logical_or if query.operator == "OR" else np.logical_and, map(matches, query.operands))
    return ~found if query.operator == "NOT" else found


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
