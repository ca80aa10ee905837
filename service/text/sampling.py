"""Choose the passages that the tagger sees."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from termweave.service.arrays import Ints, Mask, blocks, offsets_of, owners, scramble, spans
from termweave.service.text.spellings import LONGEST_TERM
from termweave.service.text.tagger import Passages
from termweave.service.text.tokens import Mark, Tokens

FEWEST_SAMPLES = 3
MOST_SAMPLES = 25
CONTEXT = 2
"""Tokens on each side of a sampled word."""
_SHARD_TOKENS = 10_000
_PASSAGE_TOKENS = 1_000


def sample(tokens: Tokens, word_of: Ints, usable: Mask, salts: Ints) -> Ints:
    """Return the sorted positions of a few `usable` tokens of each word: 3 of a rare one, up to 25 of a common one.

    `word_of` maps spellings to words. A token's lot is the hash of its document's salt and its place in that
    document, so the choice does not depend on the order of the documents.
    """
    counts = np.bincount(word_of[tokens.ids[usable]], minlength=word_of.max(initial=0) + 1)
    quota = np.clip(np.sqrt(counts) // 2, FEWEST_SAMPLES, MOST_SAMPLES)
    # Only lots under a bound that passes several times the quota are worth sorting.
    bound = (3 * quota + 12) / np.maximum(counts, 1) * 2.0**64
    drawn = []
    for first, last in blocks(tokens.offsets):
        start = tokens.offsets[first]
        positions = np.flatnonzero(usable[start : tokens.offsets[last]]) + start
        documents, words = tokens.document_of(positions), word_of[tokens.ids[positions]]
        lots = scramble(salts[documents] + (positions - tokens.offsets[documents]))
        kept = lots < bound[words]
        columns = {"position": positions, "word": words, "lot": lots, "quota": quota[words]}
        drawn.append(pl.DataFrame({name: column[kept] for name, column in columns.items()}))
    chosen = pl.concat(drawn).filter(pl.col("lot").rank("ordinal").over("word") <= pl.col("quota"))
    return chosen["position"].to_numpy()


def around(tokens: Tokens, positions: Ints) -> Iterator[Passages]:
    """Yield shards that ask for the tags at sorted `positions`, each in its own few tokens of context."""
    documents = tokens.document_of(positions)
    starts = np.maximum(positions - CONTEXT, tokens.offsets[documents])
    ends = np.minimum(positions + CONTEXT + 1, tokens.offsets[documents + 1])
    return _shards(tokens, starts, ends - starts, positions, np.arange(len(positions)))


def throughout(tokens: Tokens, positions: Ints) -> Iterator[Passages]:
    """Yield shards that ask for the tags at sorted `positions`, in the running text of their documents."""
    pieces = offsets_of(-(-np.diff(tokens.offsets) // _PASSAGE_TOKENS))
    documents = owners(pieces)
    starts = tokens.offsets[documents] + (np.arange(len(documents)) - pieces[documents]) * _PASSAGE_TOKENS
    lengths = np.minimum(tokens.offsets[documents + 1] - starts, _PASSAGE_TOKENS)
    needed, passages = np.unique(np.searchsorted(starts, positions, side="right") - 1, return_inverse=True)
    return _shards(tokens, starts[needed], lengths[needed], positions, passages)


def _shards(tokens: Tokens, starts: Ints, lengths: Ints, positions: Ints, passages: Ints) -> Iterator[Passages]:
    offsets = offsets_of(lengths)
    wanted = offsets[passages] + positions - starts[passages]
    spellings = tokens.spellings.str.slice(0, LONGEST_TERM)
    for first, last in blocks(offsets, _SHARD_TOKENS):
        taken = spans(starts[first:last], lengths[first:last])
        following = tokens.marks[np.minimum(taken + 1, len(tokens.marks) - 1)]
        low, high = np.searchsorted(passages, [first, last])
        yield Passages(
            words=spellings.gather(tokens.ids[taken]).to_list(),
            spaces=((following & Mark.GLUED) == 0).tolist(),
            offsets=(offsets[first : last + 1] - offsets[first]).tolist(),
            wanted=wanted[low:high] - offsets[first],
        )
