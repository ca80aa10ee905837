"""Choose the passages that the tagger sees."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, Mask, blocks, offsets_of, scramble, spans
from termweave.service.compute.parallel import in_threads
from termweave.service.text.spellings import LONGEST_TERM
from termweave.service.text.tagger import Passages
from termweave.service.text.tokens import Mark, Tokens

FEWEST_SAMPLES = 3
MOST_SAMPLES = 25
CONTEXT = 2
"""Tokens on each side of a sampled word."""
_SHARD_TOKENS = 20_000
_PASSAGE_TOKENS = 1_000


def sample(tokens: Tokens, word_of: Ints, usable: Mask, salts: Ints) -> Ints:
    """Return the sorted positions of a few `usable` tokens of each word: 3 of a rare one, up to 25 of a common one.

    `word_of` maps spellings to words. A token's lot is the hash of its document's salt and its place in that
    document, so the choice does not depend on the order of the documents, and new documents change little of it.
    """
    counts = np.bincount(word_of, tokens.counts(usable), minlength=1)
    quota = np.clip(np.sqrt(counts) // 2, FEWEST_SAMPLES, MOST_SAMPLES)
    # Only lots under a bound that passes several times the quota are worth sorting.
    bound = (3 * quota + 12) / np.maximum(counts, 1) * 2.0**64

    def draw(block: Tokens) -> pl.DataFrame:
        places = np.flatnonzero(block.part_of(usable))
        shifts = salts[block.first :][: len(block.offsets) - 1] - block.offsets[:-1]
        lots = scramble(places + shifts.repeat(np.diff(np.searchsorted(places, block.offsets))))
        words = word_of[block.ids[places]]
        kept = lots < bound[words]
        return pl.DataFrame(
            {
                "position": places[kept] + block.start,
                "word": words[kept],
                "lot": lots[kept],
                "quota": quota[words[kept]],
            }
        )

    drawn = pl.concat(in_threads(draw, tokens.blocks()))
    return drawn.filter(pl.col("lot").rank("ordinal").over("word") <= pl.col("quota"))["position"].to_numpy()


@dataclass(frozen=True)
class Contexts:
    """Tokens to tag, in the order of the text, each with the range of tokens that the tagger sees with it."""

    tokens: Tokens
    positions: Ints
    starts: Ints
    ends: Ints

    def select(self, rows: Ints) -> "Contexts":
        """Keep some sorted rows."""
        return Contexts(self.tokens, self.positions[rows], self.starts[rows], self.ends[rows])

    def keys(self) -> Ints:
        """Hash all that the tagger is told about each token, so that equal keys get equal tags."""
        hashes, keys = self.tokens.spellings.hash().to_numpy(), [np.empty(0, np.uint64)]
        for taken, spaces, offsets, wanted in self._passages(50 * _SHARD_TOKENS):
            places = (np.arange(len(taken)) - offsets[:-1].repeat(np.diff(offsets))).astype(np.uint64)
            sums = np.add.reduceat(scramble(hashes[self.tokens.ids[taken]] + 2 * places + spaces), offsets[:-1])
            keys.append(scramble(sums[np.searchsorted(offsets, wanted, "right") - 1] + places[wanted]))
        return np.concatenate(keys)

    def shards(self) -> Iterator[Passages]:
        """Yield the tagger's tasks."""
        spellings = self.tokens.spellings.str.slice(0, LONGEST_TERM)
        for taken, spaces, offsets, wanted in self._passages(_SHARD_TOKENS):
            yield Passages(spellings.gather(self.tokens.ids[taken]).to_list(), spaces.tolist(), offsets, wanted)

    def _passages(self, size: int) -> Iterator[tuple[Ints, Mask, Ints, Ints]]:
        """Yield about `size` positions at a time, which have a space after, where passages start, and the wanted."""
        new = (np.diff(self.starts, prepend=-1) != 0) | (np.diff(self.ends, prepend=-1) != 0)
        starts, lengths, passages = self.starts[new], (self.ends - self.starts)[new], np.cumsum(new) - 1
        offsets, marks = offsets_of(lengths), self.tokens.marks
        wanted = offsets[passages] + self.positions - self.starts
        for first, last in blocks(offsets, size):
            taken = spans(starts[first:last], lengths[first:last])
            spaces = (taken + 1 == len(marks)) | (marks[(taken + 1) % len(marks)] & Mark.GLUED == 0)
            low, high = np.searchsorted(passages, [first, last])
            yield taken, spaces, offsets[first : last + 1] - offsets[first], wanted[low:high] - offsets[first]


def around(tokens: Tokens, positions: Ints) -> Contexts:
    """Give each of the sorted `positions` its own few tokens of context."""
    documents = tokens.document_of(positions)
    starts = np.maximum(positions - CONTEXT, tokens.offsets[documents])
    return Contexts(tokens, positions, starts, np.minimum(positions + CONTEXT + 1, tokens.offsets[documents + 1]))


def throughout(tokens: Tokens, positions: Ints) -> Contexts:
    """Leave the sorted `positions` in the running text of their documents."""
    documents = tokens.document_of(positions)
    starts = positions - (positions - tokens.offsets[documents]) % _PASSAGE_TOKENS
    return Contexts(tokens, positions, starts, np.minimum(starts + _PASSAGE_TOKENS, tokens.offsets[documents + 1]))
