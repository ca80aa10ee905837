"""Every token of a corpus, as columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termweave.service.compute.arrays import Ints, Mask, blocks, factorise, occurrences, offsets_of, spans


class Mark(IntEnum):
    """The bits of `Tokens.marks`."""

    GLUED = 1
    """No white space comes before the token."""
    LINE = 2
    """It starts a line."""
    PAUSE = 4
    """It starts a clause or a paragraph, so no phrase runs into it."""
    SENTENCE = 8
    """It starts a sentence."""
    NOISE = 16
    """It lies in encoded data."""
    REPEATED = 32
    """It lies in a passage that an earlier document holds."""
    STOPPED = 64
    """It is a stop word."""
    PARAGRAPH = 128
    """It comes after a blank line."""


@dataclass(frozen=True)
class Tokens:
    """The tokens of documents, one document after another."""

    spellings: pl.Series
    ids: Ints
    """Each token's row in `spellings`."""
    marks: NDArray[np.uint8]
    offsets: Ints
    """Where each document starts, and where the last ends."""
    first: int = 0
    start: int = 0
    """For a block, the places in the corpus of its first document and its first token."""

    def blocks(self) -> Iterator["Tokens"]:
        """Yield views of a few whole documents each."""
        for first, last in blocks(self.offsets):
            start, end = self.offsets[first], self.offsets[last]
            offsets = self.offsets[first : last + 1] - start
            yield Tokens(self.spellings, self.ids[start:end], self.marks[start:end], offsets, first, start)

    def part_of(self, mask: Mask) -> Mask:
        """Cut a mask over the corpus's tokens down to this block."""
        return mask[self.start : self.start + len(self.ids)]

    def counts(self, where: Mask | None = None) -> Ints:
        """Count each spelling, among all tokens or some."""
        pieces = (block.ids if where is None else block.ids[block.part_of(where)] for block in self.blocks())
        return occurrences(pieces, len(self.spellings))

    def within(self, documents: Mask) -> Mask:
        """Tell which tokens lie in any of `documents`."""
        return documents.repeat(np.diff(self.offsets))

    def marked(self, marks: int) -> Mask:
        """Tell which tokens have any of `marks`."""
        return (self.marks & np.uint8(marks)).astype(bool)

    def mark(self, where: Mask, mark: Mark) -> None:
        """Give some tokens a mark."""
        np.bitwise_or(self.marks, np.uint8(mark), out=self.marks, where=where)

    def text(self, starts: Ints, lengths: Ints, *, longest: int | None = None) -> pl.Series:
        """Write out runs of tokens, with one space for any white space. A token past `longest` characters is cut."""
        taken = spans(starts, lengths)
        words = pl.DataFrame(
            {
                "run": np.repeat(np.arange(len(starts)), lengths),
                "word": self.spellings.gather(self.ids[taken]),
                "glued": (self.marks[taken] & Mark.GLUED) > 0,
            }
        )
        word = pl.col("word")
        if longest:
            word = pl.when(word.str.len_chars() > longest).then(word.str.head(longest) + "…").otherwise(word)
        texts = words.group_by("run").agg(text=pl.when("glued").then(word).otherwise(" " + word).str.join(""))
        return pl.repeat("", len(starts), eager=True).scatter(texts["run"], texts["text"].str.strip_chars())

    def document_of(self, positions: Ints) -> Ints:
        """Return the document that holds each position."""
        return (np.searchsorted(self.offsets, positions, side="right") - 1).astype(np.int32)


def merge(shards: Sequence[Tokens], numbers: Sequence[Ints]) -> Tokens:
    """Join shards under one sorted vocabulary, putting each document at the place that `numbers` gives it."""
    spellings, renumbered = factorise(pl.concat(shard.spellings for shard in shards))
    lengths = np.zeros(sum(map(len, numbers)), np.int64)
    for shard, places in zip(shards, numbers, strict=True):
        lengths[places] = np.diff(shard.offsets)
    offsets = offsets_of(lengths)
    ids, marks = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.uint8)
    first = 0
    for shard, places in zip(shards, numbers, strict=True):
        for block in shard.blocks():
            held = places[block.first :][: len(block.offsets) - 1]
            positions = spans(offsets[held], lengths[held])
            ids[positions], marks[positions] = renumbered[first:][block.ids], block.marks
        first += len(shard.spellings)
    return Tokens(spellings, ids, marks, offsets)
