"""Find text that documents share: reposts, quoted replies, signatures and the footers of a site.

Three passes go over blocks of documents: which passages occur twice, who held each first, and what that covers.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from termweave.service.compute.arrays import Ints, KeySet, Mask, distinct_counts, owners, scramble, spans
from termweave.service.compute.parallel import in_threads
from termweave.service.text.tokens import Mark, Tokens

RUN_WORDS = 12
NEAR_DUPLICATE = 0.8
_BASE = 0x100000001B3


@dataclass(frozen=True)
class Repeats:
    """What in a corpus is no independent evidence."""

    tokens: Mask
    """Which tokens lie in a repeated passage."""
    originals: Ints
    """For each document, the first of its group of near-duplicates: itself, for most."""


@dataclass(frozen=True)
class _Shared:
    """The passages of a block that occur more than once in the corpus."""

    block: Tokens
    word_counts: Ints
    """Of each of the block's documents."""
    numbers: Ints
    """Equal passages have equal numbers."""
    starts: Ints
    lengths: Ints
    documents: Ints


def find_repeats(tokens: Tokens, word_of: Ints, order: Ints) -> Repeats:
    """Find the words that an earlier document already holds. `order` gives each document's rank in time.

    `word_of` maps each spelling to a word, or to -1 for what is ignored (punctuation, quote marks, addresses).
    A passage repeats if it is any run of 12 words, or a whole line: one of six words or more that two documents
    hold, one of three to five that five hold, or a shorter one that a twentieth of them (at least ten) hold.
    Two documents are near-duplicates if such passages make up 80% of the longer one.
    """
    counted, hashes = word_of >= 0, scramble(word_of)
    twice = _twice(tokens, counted, hashes)
    blocks = list(in_threads(partial(_shared, counted, hashes, twice), tokens.blocks()))
    first, holders = np.full(len(twice.keys), len(order), np.int32), np.zeros(len(twice.keys), np.int32)
    order = order.astype(np.int32)
    for shared in blocks:
        np.minimum.at(first, shared.numbers, order[shared.documents])
        held, _ = distinct_counts(shared.numbers.astype(np.int64) << 32 | shared.documents)
        np.add.at(holders, held >> 32, np.int32(1))
    word_counts, by_rank = np.concatenate([shared.word_counts for shared in blocks]), np.argsort(order)
    originals = np.arange(len(order), dtype=np.int32)

    def cover(shared: _Shared) -> Mask:
        needed = np.select([shared.lengths >= 6, shared.lengths >= 3], [2, 5], max(10, len(order) // 20))
        late = (holders[shared.numbers] >= needed) & (first[shared.numbers] < order[shared.documents])
        documents = shared.block.first + np.arange(len(shared.word_counts)).repeat(shared.word_counts)
        earliest, lengths = order[documents], shared.lengths[late]
        np.minimum.at(earliest, spans(shared.starts[late], lengths), first[shared.numbers[late]].repeat(lengths))
        repeated = earliest < order[documents]
        pairs, words = distinct_counts(documents[repeated] << 32 | by_rank[earliest[repeated]])
        copies, sources = pairs >> 32, pairs & 0xFFFFFFFF
        near = words >= NEAR_DUPLICATE * np.maximum(word_counts[copies], word_counts[sources])
        originals[copies[near]] = sources[near]
        mask = np.zeros(len(shared.block.ids), bool)
        mask[counted[shared.block.ids]] = repeated
        return mask

    mask = np.concatenate(list(in_threads(cover, blocks)))
    while (originals != originals[originals]).any():
        originals = originals[originals]
    return Repeats(mask, originals)


def _twice(tokens: Tokens, counted: Mask, hashes: NDArray[np.uint64]) -> KeySet:
    keys, end = np.empty(len(tokens.ids) + np.count_nonzero(tokens.marked(Mark.LINE)), np.uint64), 0
    for found in in_threads(lambda block: _passages(counted, hashes, block)[0], tokens.blocks()):
        keys[end : (end := end + len(found))] = found
    keys = keys[:end]
    keys.sort()
    again = keys[1:] == keys[:-1]
    again[1:] &= ~again[:-1]
    return KeySet(keys[1:][again])


def _shared(counted: Mask, hashes: NDArray[np.uint64], twice: KeySet, block: Tokens) -> _Shared:
    keys, starts, lengths, offsets = _passages(counted, hashes, block)
    rows, numbers = twice.find(keys)
    documents = block.first + owners(offsets)[starts[rows]]
    return _Shared(block, np.diff(offsets), numbers, starts[rows].astype(np.int32), lengths[rows], documents)


def _passages(counted: Mask, hashes: NDArray[np.uint64], block: Tokens) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the key, first word and length of every run and line, and where each document's words start."""
    positions = np.flatnonzero(counted[block.ids])
    words, offsets = hashes[block.ids[positions]], np.searchsorted(positions, block.offsets)
    documents = owners(offsets)
    runs = np.flatnonzero(documents[: 1 - RUN_WORDS] == documents[RUN_WORDS - 1 :])
    lines = np.flatnonzero(np.diff(np.cumsum(block.marked(Mark.LINE), dtype=np.int32)[positions], prepend=-1))
    # Hashing each word with the one before it on the line makes the sum depend on their order.
    pairs = np.roll(words, 1)
    pairs[lines] = 1
    pairs |= np.uint64(1)
    pairs *= words
    pairs ^= words >> np.uint64(17)
    return (
        np.concatenate([_rolling(words, RUN_WORDS)[runs], np.add.reduceat(pairs, lines)]),
        np.concatenate([runs, lines]),
        np.concatenate([np.full(len(runs), RUN_WORDS), np.diff(lines, append=len(words))], dtype=np.int32),
        offsets,
    )


def _rolling(hashes: NDArray[np.uint64], length: int) -> NDArray[np.uint64]:
    """Return the polynomial hash of each run of `length`, by doubling."""
    if length == 1:
        return hashes
    right = 1 if length % 2 else length // 2
    left = _rolling(hashes, length - right)
    tail = (hashes if length % 2 else left)[length - right :]
    joined = left[: len(tail)] * np.uint64(pow(_BASE, right, 2**64))
    joined += tail
    return joined
