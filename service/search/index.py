"""Which documents hold a word or phrase, and where."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from termweave.service.compute.arrays import (
    Ints,
    Mask,
    Matrix,
    blocks,
    flatten,
    index_in,
    offsets_of,
    owners,
    search_in,
    take_runs,
    tally,
)
from termweave.service.compute.parallel import in_threads
from termweave.service.search.lexicon import Lexicon
from termweave.service.text.spellings import fold, parts
from termweave.service.text.tokenise import tokenise
from termweave.service.text.tokens import Mark, Tokens

_REMEMBERED = 10_000


@dataclass(frozen=True)
class Found:
    """Matches of phrases, as ranges of token positions."""

    phrases: Ints
    starts: Ints
    ends: Ints
    words: Ints
    """How many words of its document come before each."""


@dataclass(frozen=True)
class Patterns:
    """Phrases as runs of symbols. A symbol is twice a key, plus one if a pause comes before it; negative if unknown."""

    symbols: Ints
    offsets: Ints

    def names(self, rows: Ints) -> pl.Series:
        """Return a string for each of some phrases that is equal for equal runs."""
        taken, offsets = take_runs(self.offsets, rows)
        symbols = pl.DataFrame({"row": owners(offsets), "symbol": self.symbols[taken]})
        joined = symbols.group_by("row").agg(pl.col("symbol").cast(pl.String).str.join(" "))
        return pl.repeat("", len(rows), eager=True).scatter(joined["row"], joined["symbol"])


@dataclass(frozen=True)
class Index:
    """The tokens of a corpus, seen as runs of keys."""

    tokens: Tokens
    lexicon: Lexicon
    form_keys: Ints
    form_offsets: Ints
    """With `form_keys`: the keys of each spelling. A URL has several, and a comma none."""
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
        return Patterns(np.concatenate([np.empty(0, int), *listed]), offsets_of(np.array(list(map(len, listed)), int)))

    @cached_property
    def _read_phrases(self) -> dict[str, Ints]:
        return {}

    def _read(self, phrases: list[str]) -> list[Ints]:
        tokens = tokenise(pl.Series(phrases, dtype=pl.String))
        words, offsets = flatten(parts(fold(tokens.spellings)))
        symbols, places = _symbols(tokens, np.arange(len(tokens.ids)), self.lexicon.keys_of(words), offsets)
        return np.split(symbols, np.searchsorted(places, tokens.offsets[1:-1]))

    def signatures(self, phrases: Sequence[str]) -> pl.Series:
        """Return a string for each phrase that is equal for phrases that match the same text."""
        patterns = self.patterns(phrases)
        return replace(patterns, symbols=patterns.symbols >> 1).names(np.arange(len(phrases))).rename("signature")

    def with_phrases(self, texts: Sequence[str]) -> "Index":
        """Return an index that has counted those of `texts` that are phrases."""
        patterns = self.patterns(texts)
        rows = np.flatnonzero(np.diff(patterns.offsets) > 1)
        named = pl.DataFrame({"name": patterns.names(rows), "row": rows}).unique("name", keep="first").sort("name")
        counts = self.count([texts[row] for row in named["row"]])
        return replace(self, phrases=named["name"], phrase_postings=_narrow(counts))

    def count(self, phrases: Sequence[str]) -> Matrix:
        """Return phrases by documents: how often each holds each."""
        patterns = self.patterns(phrases)
        lengths = np.diff(patterns.offsets)
        is_word = lengths == 1
        keys = np.full(len(phrases), -1)
        keys[is_word] = patterns.symbols[patterns.offsets[:-1][is_word]] >> 1
        longer = np.flatnonzero(lengths > 1)
        counted = np.full(len(phrases), -1)
        if len(longer):
            counted[longer] = search_in(patterns.names(longer), self.phrases)
        found = self._find(patterns, (lengths > 1) & (counted < 0))
        others = tally(found.phrases, self.tokens.document_of(found.starts), (len(phrases), self.documents))
        return _rows(self.postings, keys) + (_rows(self.phrase_postings, counted) + others)

    def locate(self, phrases: Sequence[str], documents: Ints | None = None, *, whole_tokens: bool = False) -> Found:
        """Find every match of `phrases`, in some sorted documents or all. `whole_tokens` ignores parts of URLs."""
        patterns = self.patterns(phrases)
        lengths = np.diff(patterns.offsets)
        found = self._find(patterns, lengths > 0, documents)
        if not whole_tokens:
            return found
        taken, offsets = take_runs(np.stack([found.starts, found.ends], axis=1).ravel(), 2 * np.arange(len(found.ends)))
        whole = (
            np.diff(offsets_of(np.diff(self.form_offsets)[self.tokens.ids[taken]])[offsets]) == lengths[found.phrases]
        )
        return Found(*(column[whole] for column in vars(found).values()))

    def _find(self, patterns: Patterns, asked: Mask, documents: Ints | None = None) -> Found:
        unknown = np.diff(offsets_of(patterns.symbols < 0)[patterns.offsets]) > 0
        phrases = np.flatnonzero(asked & ~unknown)
        if documents is None:
            documents = self._candidates(patterns, phrases)

        def read(span: tuple[int, int]) -> list[tuple[Ints, ...]]:
            positions, offsets = take_runs(self.tokens.offsets, documents[slice(*span)])
            symbols, places = _symbols(self.tokens, positions, self.form_keys, self.form_offsets)
            matches: list[tuple[Ints, ...]] = []
            first_words = np.searchsorted(places, offsets)
            for matched, starts, ends in _walk(patterns, phrases, symbols):
                following = np.searchsorted(first_words, starts, "right")
                inside = ends < first_words[following]
                columns = (
                    matched,
                    positions[places[starts]],
                    positions[places[ends]] + 1,
                    starts - first_words[following - 1],
                )
                matches.append(tuple(column[inside] for column in columns))
            return matches

        lengths = self.tokens.offsets[documents + 1] - self.tokens.offsets[documents]
        spans = blocks(offsets_of(lengths)) if len(phrases) else ()
        found = [(np.empty(0, np.int64),) * 4, *chain.from_iterable(in_threads(read, spans))]
        return Found(*(np.concatenate(column) for column in zip(*found, strict=True)))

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


def make_index(tokens: Tokens, words: pl.Series, lexicon: Lexicon) -> Index:
    """Index tokens. `words` gives each spelling's folded form."""
    pieces, form_offsets = flatten(parts(words))
    form_keys = lexicon.keys[index_in(pieces, lexicon.words)]
    keys = int(lexicon.keys.max(initial=0)) + 1

    def count(block: Tokens) -> Matrix:
        taken, offsets = take_runs(form_offsets, block.ids)
        return _narrow(tally(owners(offsets[block.offsets]), form_keys[taken], (len(block.offsets) - 1, keys)))

    postings = vstack(list(in_threads(count, tokens.blocks())), format="csr").T.tocsr()
    return Index(tokens, lexicon, form_keys, form_offsets, postings, pl.Series(dtype=pl.String), postings[:0])


def _narrow(counts: Matrix) -> Matrix:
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


def _walk(patterns: Patterns, phrases: Ints, text: Ints) -> list[tuple[Ints, Ints, Ints]]:
    """Walk a trie of the phrases from every place in `text` at once; return (phrase, first, last) of the matches."""
    lengths = np.diff(patterns.offsets)
    size = 2 + max(text.max(initial=0), patterns.symbols.max(initial=0))
    heads = np.zeros(size, bool)
    heads[patterns.symbols[patterns.offsets[phrases]] | 1] = True
    starts = np.flatnonzero(heads[text | 1])
    nodes, at = np.zeros(len(phrases), np.int64), np.zeros(len(starts), np.int64)
    matches: list[tuple[Ints, Ints, Ints]] = []
    depth = 0
    while len(phrases) and len(starts):
        room = starts + depth < len(text)
        pause = int(depth == 0)  # What comes before a phrase does not matter.
        steps = nodes * size + (patterns.symbols[patterns.offsets[phrases] + depth] | pause)
        edges, nodes = np.unique(steps, return_inverse=True)
        steps = at[room] * size + (text[starts[room] + depth] | pause)
        at = np.minimum(np.searchsorted(edges, steps), len(edges) - 1)
        alive = edges[at] == steps
        starts, at = starts[room][alive], at[alive]
        ended = lengths[phrases] == depth + 1
        endings = tally(nodes[ended], phrases[ended], (len(edges), len(lengths)))
        taken, offsets = take_runs(endings.indptr, at)
        first = starts[owners(offsets)]
        matches.append((endings.indices[taken], first, first + depth))
        phrases, nodes, depth = phrases[~ended], nodes[~ended], depth + 1
    return matches
