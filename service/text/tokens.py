"""Every token of a corpus, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termweave.service.arrays import Ints, Mask, factorise, offsets_of, spans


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


@dataclass(frozen=True)
class Tokens:
    """The tokens of documents, one document after another."""

    spellings: pl.Series
    ids: Ints
    """Each token's row in `spellings`."""
    marks: NDArray[np.uint8]
    offsets: Ints
    """Where each document starts, and where the last ends."""

    def marked(self, marks: int) -> Mask:
        """Tell which tokens have any of `marks`."""
        return (self.marks & np.uint8(marks)).astype(bool)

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
        positions = spans(offsets[places], lengths[places])
        ids[positions], marks[positions] = renumbered[first:][shard.ids], shard.marks
        first += len(shard.spellings)
    return Tokens(spellings, ids, marks, offsets)
