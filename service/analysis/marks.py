"""Mark in a document's own text the words that the index matched.

Marked text is a list of strings that join up to the text. Those at odd places are the matches.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, offsets_of
from termweave.service.search.finding import find
from termweave.service.search.index import Index
from termweave.service.search.nodes import Query, terms

Marked = list[str]

# Unicode's White_Space, at which the tokeniser cuts. Python counts four separators more.
_WHITE_SPACE = [code for code in range(0x3001) if chr(code).isspace() and not 0x1C <= code <= 0x1F]
_ONE_EXCERPT, _EACH_EXCERPT = 220, 120
"""Characters of a snippet's excerpt, where one term matches and where several do."""
_MOST_EXCERPTS = 3


@dataclass(frozen=True)
class Matches:
    """A text, and the characters at which each match starts and ends, in order."""

    text: str
    starts: Ints
    ends: Ints
    terms: Ints
    """Which of the query's terms each is a match of."""

    def between(self, first: int, end: int) -> "Matches":
        """Cut out a part of the text, with what it holds of the matches."""
        is_inside = (self.ends > first) & (self.starts < end)
        starts, ends = (places[is_inside].clip(first, end) - first for places in (self.starts, self.ends))
        return Matches(self.text[first:end], starts, ends, self.terms[is_inside])

    def marked(self) -> Marked:
        """Return the whole text. Matches that overlap are one mark.

        >>> Matches("a credit card", np.array([2, 9]), np.array([13, 13]), np.array([0, 1])).marked()
        ['a ', 'credit card', '']
        """
        size = len(self.text) + 1
        depth = np.cumsum(np.bincount(self.starts, minlength=size) - np.bincount(self.ends, minlength=size))
        cuts = np.flatnonzero(np.diff(depth > 0, prepend=False)).tolist()
        return [self.text[start:end] for start, end in pairwise([0, *cuts, len(self.text)])]

    def snippet(self) -> Marked:
        """Return a few excerpts that show the first match of each term, or else the text's opening."""
        pieces, shown_to = [""], 0
        for start, end in self._excerpts():
            opening, *rest = self.between(start, end).marked()
            pieces[-1] += (" … " if shown_to else "…") * (start > shown_to) + opening
            pieces += rest
            shown_to = end
        pieces[-1] += "…" * (shown_to < len(self.text))
        return pieces

    def _excerpts(self) -> Iterator[tuple[int, int]]:
        is_unshown = np.ones(len(self.starts), bool)
        if not is_unshown.any():
            yield self._whole_words(0, _ONE_EXCERPT, (0, 0))
        length = _EACH_EXCERPT if len(np.unique(self.terms)) > 1 else _ONE_EXCERPT
        end = 0
        for _ in range(_MOST_EXCERPTS):
            if not is_unshown.any():
                return
            at = int(is_unshown.argmax())
            match = int(self.starts[at]), int(self.ends[at])
            start = max(end, min(match[0] - length // 3, len(self.text) - length))
            start, end = self._whole_words(start, start + length, match)
            end = int(self.ends[self.starts < end].max(initial=end))  # No match is cut in two.
            yield start, end
            is_shown = (self.starts >= start) & (self.ends <= end)
            is_unshown &= (self.starts >= end) & ~np.isin(self.terms, self.terms[is_shown])

    def _whole_words(self, start: int, end: int, kept: tuple[int, int]) -> tuple[int, int]:
        """Move both ends in to a space, if there is one outside the part to be `kept`."""
        if start and (space := self.text.find(" ", start, kept[0])) >= 0:
            start = space + 1
        if end < len(self.text) and (space := self.text.rfind(" ", kept[1], end)) > start:
            end = space
        return start, min(max(end, kept[1]), len(self.text))


@dataclass(frozen=True)
class MatchedDocument:
    """A document's title and text, with their matches."""

    title: Matches
    text: Matches


def find_matches(index: Index, query: Query | None, rows: pl.DataFrame) -> Iterator[MatchedDocument]:
    """Find the terms that a query wants in each of `rows`, which give a `document` number, its `title` and `text`."""
    tokens = index.tokens
    starts, ends, numbers = _positions(index, query, np.unique(rows["document"].to_numpy()).astype(np.int64))
    for document, title, text in rows.select("document", pl.col("title", "text").fill_null("")).iter_rows():
        first, end = tokens.offsets[document : document + 2]
        whole = f"{title}\n{text}"
        token_starts, token_ends = _places(whole, tokens.spellings.gather(tokens.ids[first:end]))
        own = slice(*np.searchsorted(starts, [first, end]))
        matches = Matches(whole, token_starts[starts[own] - first], token_ends[ends[own] - 1 - first], numbers[own])
        yield MatchedDocument(matches.between(0, len(title)), matches.between(len(title) + 1, len(whole)))


def _positions(index: Index, query: Query | None, documents: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the first token and the end of each match, in order, and the number of its term."""
    wanted = list(dict.fromkeys(terms(query, positive=True))) if query is not None else []
    phrases = [term for term in wanted if isinstance(term, str)]
    pieces = [np.empty((3, 0), np.int64)]
    if phrases:
        found = index.locate(phrases, documents)
        pieces.append(np.stack([found.starts, found.ends, found.phrases]))
    for number, pattern in enumerate((term for term in wanted if not isinstance(term, str)), len(phrases)):
        found = find(index, pattern)
        pieces.append(np.stack([found.starts, found.ends, np.full(len(found.starts), number)]))
    columns = np.hstack(pieces)
    starts, ends, numbers = columns[:, np.argsort(columns[0], kind="stable")]
    return starts, ends, numbers


def _places(text: str, spellings: pl.Series) -> tuple[Ints, Ints]:
    """Return the characters at which a text's tokens start and end. Tokens are all of a text but its white space."""
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    visible = np.flatnonzero(~np.isin(codes, _WHITE_SPACE))
    bounds = offsets_of(spellings.str.len_chars().to_numpy())
    return visible[bounds[:-1]], visible[bounds[1:] - 1] + 1
