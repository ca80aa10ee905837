"""Which documents hold a word or phrase, and where."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, partial, reduce
from itertools import chain

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from termweave.service.compute.arrays import (
    Ints,
    Mask,
    Matrix,
    blocks,
    flatten,
    offsets_of,
    owners,
    search_in,
    take_runs,
    tally,
)
from termweave.service.compute.parallel import in_threads
from termweave.service.search.lexicon import Lexicon
from termweave.service.search.patterns import Patterns, walk
from termweave.service.text.addresses import other_spellings
from termweave.service.text.folding import search_words
from termweave.service.text.identifiers import (
    Identifier,
    holds,
    identifiers_in,
    may_hold_identifier,
    refang,
    tokenise_addresses,
)
from termweave.service.text.spellings import fold
from termweave.service.text.tokens import Mark, Tokens
from termweave.service.text.written import written

_REMEMBERED = 10_000
_AROUND = 2
"""Tokens on either side of a match that tell whether an identifier is whole."""


@dataclass(frozen=True)
class Found:
    """Matches of phrases, as ranges of token positions."""

    phrases: Ints
    starts: Ints
    ends: Ints
    words: Ints
    """How many words of its document come before each."""
    lengths: Ints
    """How many words each takes up."""

    def select(self, rows: Mask) -> "Found":
        """Keep some matches."""
        return Found(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True)
class Index:
    """The tokens of a corpus, seen as runs of keys."""

    tokens: Tokens
    lexicon: Lexicon
    form_words: Ints
    form_keys: Ints
    form_offsets: Ints
    """With those two: the lexicon's words in each spelling, and their keys. A URL has several, and a comma none."""
    broken: Ints
    """Three rows, for the words that a line's end may have broken: the two halves' positions, and the whole word."""
    postings: Matrix
    """Keys by documents: how often each holds each."""
    phrases: pl.Series
    phrase_postings: Matrix
    """The same for the vocabulary's `phrases`, by their sorted `Patterns.names`. Any other is found in the tokens."""

    @cached_property
    def documents(self) -> int:
        """How many there are."""
        return len(self.tokens.offsets) - 1

    def patterns(self, phrases: Sequence[str]) -> Patterns:
        """Read phrases the way that the documents were read."""
        known = self._read_phrases  # One request asks for the same few phrases many times.
        runs = {phrase: run for phrase in phrases if (run := known.get(phrase)) is not None}
        if new := [phrase for phrase in phrases if phrase not in runs]:
            runs |= zip(new, self._read(new), strict=True)
            if len(known) > _REMEMBERED:
                known.clear()
            known.update(runs)
        listed = [runs[phrase] for phrase in phrases]
        symbols = np.concatenate([np.empty(0, int), *listed])
        return Patterns(symbols, offsets_of(np.array(list(map(len, listed)), int)), _identifiers(phrases))

    @cached_property
    def _read_phrases(self) -> dict[str, Ints]:
        return {}

    def _read(self, phrases: list[str]) -> list[Ints]:
        tokens = tokenise_addresses(pl.Series(phrases, dtype=pl.String))
        words, offsets = flatten(search_words(fold(tokens.spellings)))
        keys = self.lexicon.keys_of(words, tokens.spellings.gather(owners(offsets)))
        symbols, places = _symbols(tokens, np.arange(len(tokens.ids)), keys, offsets)
        return np.split(symbols, np.searchsorted(places, tokens.offsets[1:-1]))

    def signatures(self, phrases: Sequence[str]) -> pl.Series:
        """Return a string for each phrase that is equal for phrases that match the same text."""
        patterns = self.patterns(phrases)
        return replace(patterns, symbols=patterns.symbols >> 1).names(np.arange(len(phrases))).rename("signature")

    def with_phrases(self, texts: Sequence[str]) -> "Index":
        """Return an index that has counted those of `texts` that are phrases or identifiers."""
        patterns = self.patterns(texts)
        rows = np.flatnonzero(~patterns.is_plain_word)
        named = pl.DataFrame({"name": patterns.names(rows), "row": rows}).unique("name", keep="first").sort("name")
        counts = self._count([texts[row] for row in named["row"]])
        return replace(self, phrases=named["name"], phrase_postings=narrow(counts))

    def count(self, phrases: Sequence[str]) -> Matrix:
        """Return phrases by documents: how often each holds each."""
        spellings, rows = _with_other_spellings(phrases)
        counts = self._count(spellings)
        if len(spellings) == len(phrases):
            return counts
        return tally(rows, np.arange(len(rows)), (len(phrases), len(rows))) @ counts

    def _count(self, phrases: Sequence[str]) -> Matrix:
        patterns = self.patterns(phrases)
        lengths = np.diff(patterns.offsets)
        is_word = patterns.is_plain_word
        is_longer = (lengths > 0) & ~is_word
        keys = np.full(len(phrases), -1)
        keys[is_word] = patterns.symbols[patterns.offsets[:-1][is_word]] >> 1
        longer = np.flatnonzero(is_longer)
        counted = np.full(len(phrases), -1)
        if len(longer):
            counted[longer] = search_in(patterns.names(longer), self.phrases)
        found = self._find(patterns, is_longer & (counted < 0))
        others = tally(found.phrases, self.tokens.document_of(found.starts), (len(phrases), self.documents))
        return _rows(self.postings, keys) + (_rows(self.phrase_postings, counted) + others)

    def locate(self, phrases: Sequence[str], documents: Ints | None = None, *, whole_tokens: bool = False) -> Found:
        """Find every match of `phrases`, in some sorted documents or all. `whole_tokens` ignores parts of URLs."""
        spellings, rows = _with_other_spellings(phrases)
        found = self._locate(spellings, documents, whole_tokens=whole_tokens)
        return replace(found, phrases=rows[found.phrases])

    def _locate(self, phrases: Sequence[str], documents: Ints | None, *, whole_tokens: bool) -> Found:
        patterns = self.patterns(phrases)
        lengths = np.diff(patterns.offsets)
        found = self._find(patterns, lengths > 0, documents)
        if not whole_tokens:
            return found
        taken, offsets = take_runs(np.stack([found.starts, found.ends], axis=1).ravel(), 2 * np.arange(len(found.ends)))
        words = np.diff(offsets_of(np.diff(self.form_offsets)[self.tokens.ids[taken]])[offsets])
        return found.select(words == lengths[found.phrases])

    def _find(self, patterns: Patterns, asked: Mask, documents: Ints | None = None) -> Found:
        unknown = np.diff(offsets_of(patterns.symbols < 0)[patterns.offsets]) > 0
        phrases = np.flatnonzero(asked & ~unknown)
        if not len(phrases):
            return _joined([])
        if documents is None:
            documents = self._candidates(patterns, phrases)
        heads, _, whole = self.broken
        heads = heads[np.isin(self.lexicon.keys[whole], patterns.symbols >> 1)]
        with_broken = np.intersect1d(documents, self.tokens.document_of(heads)) if len(heads) else heads
        pieces = chain(
            self._scan(documents, partial(self._as_written, patterns, phrases)),
            self._scan(with_broken, partial(self._mended, patterns, phrases)),
        )
        found = _joined(pieces)
        return found.select(self._hold_identifiers(patterns, found)) if patterns.identifiers else found

    def locate_words(self, words: Mask, documents: Ints | None = None) -> Found:
        """Find every use of some of the lexicon's words, as written and not by lemma."""
        if documents is None:
            documents = np.unique(self.postings[np.unique(self.lexicon.keys[words])].indices)

        def read(positions: Ints, offsets: Ints) -> list[Found]:
            taken, word_offsets = take_runs(self.form_offsets, self.tokens.ids[positions])
            first_words, places = word_offsets[offsets], owners(word_offsets)
            heads, tails, whole = self._broken_among(positions)
            single = np.flatnonzero(words[self.form_words[taken]])
            starts = np.concatenate([single, word_offsets[heads[words[whole]]]])
            ends = np.concatenate([single, word_offsets[tails[words[whole]]]])
            return [_found(np.zeros_like(starts), starts, ends, positions[places], first_words)]

        return _joined(self._scan(documents, read))

    def _scan(self, documents: Ints, read: Callable[[Ints, Ints], list[Found]]) -> Iterator[Found]:
        """Give `read` the positions of the tokens of a few documents at a time, and where each starts among them."""
        lengths = self.tokens.offsets[documents + 1] - self.tokens.offsets[documents]
        spans = blocks(offsets_of(lengths)) if len(documents) else ()
        pieces = in_threads(lambda span: read(*take_runs(self.tokens.offsets, documents[slice(*span)])), spans)
        return chain.from_iterable(pieces)

    def _as_written(self, patterns: Patterns, phrases: Ints, positions: Ints, offsets: Ints) -> list[Found]:
        symbols, places = _symbols(self.tokens, positions, self.form_keys, self.form_offsets)
        first_words, token_of = np.searchsorted(places, offsets), positions[places]
        return [_found(*match, token_of, first_words) for match in walk(patterns, phrases, symbols)]

    def _mended(self, patterns: Patterns, phrases: Ints, positions: Ints, offsets: Ints) -> list[Found]:
        """Find the matches that need a broken word to be read as one."""
        symbols, places = _symbols(self.tokens, positions, self.form_keys, self.form_offsets)
        first_words, token_of = np.searchsorted(places, offsets), positions[places]
        heads, tails, whole = self._broken_among(positions)
        heads, tails = np.searchsorted(places, heads), np.searchsorted(places, tails)
        symbols[heads] = 2 * self.lexicon.keys[whole] + (symbols[heads] & 1)
        kept = np.delete(np.arange(len(symbols)), tails)
        is_head = np.isin(kept, heads)
        found = []
        for matched, starts, ends in walk(patterns, phrases, symbols[kept]):
            firsts, lasts = kept[starts], kept[ends] + is_head[ends]
            is_new = lasts - firsts > ends - starts
            found.append(_found(matched[is_new], firsts[is_new], lasts[is_new], token_of, first_words))
        return found

    def _broken_among(self, positions: Ints) -> tuple[Ints, Ints, Ints]:
        """Return the places of the heads and tails among the sorted `positions`, and the words that they make."""
        heads, tails, whole = self.broken[:, np.isin(self.broken[0], positions, kind="table")]
        return np.searchsorted(positions, heads), np.searchsorted(positions, tails), whole

    def _hold_identifiers(self, patterns: Patterns, found: Found) -> Mask:
        """Tell which matches have their phrase's identifiers in their text, and not just the same words."""
        is_right = ~patterns.is_exact[found.phrases]
        doubtful = found.select(~is_right)
        texts = refang(fold(written(self.tokens, doubtful.starts, doubtful.ends, around=_AROUND)))
        check = cache(lambda phrase, text: all(holds(text, identifier) for identifier in patterns.identifiers[phrase]))
        is_right[~is_right] = list(map(check, doubtful.phrases.tolist(), texts))
        return is_right

    def _candidates(self, patterns: Patterns, phrases: Ints) -> Ints:
        """Return the documents worth reading: for a few phrases, those that hold all the words of one."""
        if len(phrases) > 100:
            return np.arange(self.documents)
        holding = np.zeros(self.documents, bool)
        indptr, indices = self.postings.indptr, self.postings.indices
        for phrase in phrases:
            keys = patterns.symbols[patterns.offsets[phrase] : patterns.offsets[phrase + 1]] >> 1
            lists = (indices[indptr[key] : indptr[key + 1]] for key in np.unique(keys))
            holding[reduce(lambda a, b: a[np.isin(a, b, kind="table")], sorted(lists, key=len))] = True
        return np.flatnonzero(holding)


def _refanged(phrases: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield the rows of the phrases that may hold an identifier, with their lower-case, refanged texts."""
    rows = [row for row, phrase in enumerate(phrases) if may_hold_identifier(phrase)]
    texts = refang(fold(pl.Series([phrases[row] for row in rows], dtype=pl.String))) if rows else ()
    return zip(rows, texts, strict=True)


def _identifiers(phrases: Sequence[str]) -> dict[int, list[Identifier]]:
    return {row: found for row, text in _refanged(phrases) if (found := identifiers_in(text))}


def _with_other_spellings(phrases: Sequence[str]) -> tuple[list[str], Ints]:
    """Return the phrases and then the other spellings of those that are addresses, and the phrase of each."""
    others = [(row, other) for row, text in _refanged(phrases) for other in other_spellings(text)]
    rows = np.array([*range(len(phrases)), *(row for row, _ in others)], int)
    return [*phrases, *(other for _, other in others)], rows


def narrow(counts: Matrix) -> Matrix:
    """Keep counts in as few bytes as they need."""
    data = counts.data.astype(np.min_scalar_type(counts.data.max(initial=0)))
    return csr_array((data, counts.indices.copy(), counts.indptr), counts.shape)


def _rows(counts: Matrix, rows: Ints) -> Matrix:
    """Take rows, and an empty one for each that is negative."""
    taken = counts[rows[rows >= 0]]
    return csr_array((taken.data, taken.indices, taken.indptr[offsets_of(rows >= 0)]), (len(rows), counts.shape[1]))


def _symbols(tokens: Tokens, positions: Ints, form_keys: Ints, form_offsets: Ints) -> tuple[Ints, Ints]:
    """Return the symbols of the tokens at `positions`, and for each its token's place among them."""
    taken, offsets = take_runs(form_offsets, tokens.ids[positions])
    places = owners(offsets)
    pauses = np.cumsum((tokens.marks[positions] & Mark.PAUSE) > 0, dtype=np.int32)[places]
    return 2 * form_keys[taken].astype(np.int64) + (np.diff(pauses, prepend=0) > 0), places


def _found(phrases: Ints, starts: Ints, ends: Ints, token_of: Ints, first_words: Ints) -> Found:
    """Describe matches by their first and last words, leaving out those that run into the next document."""
    following = np.searchsorted(first_words, starts, "right")
    found = Found(phrases, token_of[starts], token_of[ends] + 1, starts - first_words[following - 1], ends - starts + 1)
    return found.select(ends < first_words[following])


def _joined(pieces: Iterable[Found]) -> Found:
    columns = [(np.empty(0, np.int64),) * len(fields(Found)), *(vars(piece).values() for piece in pieces)]
    return Found(*map(np.concatenate, zip(*columns, strict=True)))
