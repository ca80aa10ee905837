"""Documents as the classifiers see them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, Mask, Matrix, factorise, flatten, owners, take_runs, tally
from termweave.service.text.spellings import LONGEST_TERM, fold, parts
from termweave.service.text.tokenise import tokenise
from termweave.service.text.tokens import Mark, Tokens


@dataclass(frozen=True)
class Words:
    """Documents as runs of the folded words that `search` sees."""

    names: pl.Series
    ids: Ints
    offsets: Ints

    @classmethod
    def of(cls, tokens: Tokens) -> Self:
        """Drop the punctuation, encoded data and overlong strings from tokens."""
        short = parts(fold(tokens.spellings)).list.filter(pl.element().str.len_chars() <= LONGEST_TERM)
        pieces, piece_offsets = flatten(short)
        names, piece_ids = factorise(pieces)
        kept = np.flatnonzero(~tokens.marked(Mark.NOISE))
        taken, offsets = take_runs(piece_offsets, tokens.ids[kept])
        return cls(names, piece_ids[taken], offsets[np.searchsorted(kept, tokens.offsets)])

    def counts(self) -> Matrix:
        """Return documents by `names`."""
        return tally(owners(self.offsets), self.ids, (len(self.offsets) - 1, len(self.names)))

    def among(self, *vocabularies: pl.Series) -> Mask:
        """Tell which documents hold a word, other than a number, of one of the vocabularies."""
        known = self.names.is_in(pl.concat(vocabularies).implode()) & self.names.str.contains(r"\P{N}")
        found = owners(self.offsets)[known.to_numpy()[self.ids]]
        return np.bincount(found, minlength=len(self.offsets) - 1) > 0


class Texts:
    """Titles and texts, tokenised once however many steps need it."""

    def __init__(self, documents: pl.DataFrame) -> None:
        self.frame = documents.select("title", "text")

    def __len__(self) -> int:
        return self.frame.height

    def __add__(self, other: "Texts") -> "Texts":
        return Texts(pl.concat([self.frame, other.frame])) if len(other) else self

    def take(self, rows: Ints) -> "Texts":
        """Keep some documents."""
        return Texts(self.frame[rows])

    def head(self, most: int) -> "Texts":
        """Keep the first documents."""
        return Texts(self.frame.head(most))

    @cached_property
    def full(self) -> pl.Series:
        """Each title and text, joined."""
        joined = pl.concat_str("title", "text", separator="\n\n", ignore_nulls=True).str.strip_chars()
        return self.frame.select(joined).to_series()

    @cached_property
    def tokens(self) -> Tokens:
        """The tokens of `full`."""
        return tokenise(self.full)

    @cached_property
    def words(self) -> Words:
        """The words of `full`."""
        return Words.of(self.tokens)

    @cached_property
    def title_words(self) -> Words:
        """The words of the titles alone."""
        return Words.of(tokenise(self.frame["title"].fill_null("")))
