"""Find text that documents share: reposts, quoted replies, signatures and the footers of a site."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from termweave.service.arrays import Ints, Mask, owners, scramble, spans, tally
from termweave.service.text.tokens import Mark, Tokens

RUN_WORDS = 12
NEAR_DUPLICATE = 0.8
_BASE = np.uint64(0x100000001B3)


@dataclass(frozen=True)
class Repeats:
    """What in a corpus is no independent evidence."""

    tokens: Mask
    """Which tokens lie in a repeated passage."""
    originals: Ints
    """For each document, the first of its group of near-duplicates: itself, for most."""


def find_repeats(tokens: Tokens, word_of: Ints, order: Ints) -> Repeats:
    """Find the words that an earlier document already holds. `order` gives each document's rank in time.

    `word_of` maps each spelling to a word, or to -1 for what is ignored (punctuation, quote marks, addresses).
    A passage repeats if it is any run of 12 words, or a whole line: one of six words or more that two documents
    hold, one of three to five that five hold, or a shorter one that a twentieth of them (at least ten) hold.
    Two documents are near-duplicates if such passages make up 80% of the longer one.
    """
    present = (word_of >= 0)[tokens.ids]
    positions = np.flatnonzero(present)
    offsets = np.searchsorted(positions, tokens.offsets)
    hashes = scramble(word_of)[tokens.ids[positions]]
    ranks = order.astype(np.int32)[owners(offsets)]
    lines = np.cumsum(tokens.marked(Mark.LINE), dtype=np.int32)[positions]
    del positions

    earliest = ranks.copy()
    _cover_runs(earliest, hashes, ranks)
    _cover_lines(earliest, hashes, ranks, lines, len(order))
    repeated = earliest < ranks
    mask = np.zeros(len(tokens.ids), bool)
    mask[present] = repeated
    return Repeats(mask, _originals(ranks[repeated], earliest[repeated], np.diff(offsets), order))


def _cover_runs(earliest: Ints, hashes: NDArray[np.uint64], ranks: Ints) -> None:
    count = len(hashes) - RUN_WORDS + 1
    if count <= 0:
        return
    runs = np.zeros(count, np.uint64)
    for step in range(RUN_WORDS):
        runs *= _BASE
        runs += hashes[step : step + count]
    # Sorting one slice of the hash space at a time bounds the memory.
    slices = 1 + count // 4_000_000
    slice_of = np.where(ranks[:count] == ranks[-count:], (runs % np.uint64(slices)).astype(np.int16), np.int16(-1))
    for number in range(slices):
        starts = np.flatnonzero(slice_of == number)
        first, _ = _first_holders(runs[starts], ranks[starts])
        late = first < ranks[starts]
        starts, first = starts[late], first[late]
        for step in range(RUN_WORDS):
            earliest[starts + step] = np.minimum(earliest[starts + step], first)


def _cover_lines(earliest: Ints, hashes: NDArray[np.uint64], ranks: Ints, lines: Ints, documents: int) -> None:
    starts = np.flatnonzero(np.diff(lines, prepend=-1))
    if not len(starts):
        return
    lengths = np.diff(starts, append=len(lines))
    # Hashing each word with the one before it on the line makes the sum depend on their order.
    pairs = np.roll(hashes, 1)
    pairs[starts] = 1
    pairs |= np.uint64(1)
    pairs *= hashes
    pairs ^= hashes >> np.uint64(17)
    first, holders = _first_holders(np.add.reduceat(pairs, starts), ranks[starts], count=True)
    needed = np.select([lengths >= 6, lengths >= 3], [2, 5], max(10, documents // 20))
    late = (holders >= needed) & (first < ranks[starts])
    covered = spans(starts[late], lengths[late])
    earliest[covered] = np.minimum(earliest[covered], np.repeat(first[late], lengths[late]))


def _first_holders(keys: NDArray[np.uint64], ranks: Ints, *, count: bool = False) -> tuple[Ints, Ints]:
    """For each key, return the lowest rank that holds an equal one and, if asked, how many ranks do."""
    first, holders = ranks.copy(), np.ones(len(keys) if count else 0, np.int32)
    if not len(keys):
        return first, holders
    order = np.lexsort((ranks, keys)) if count else np.argsort(keys)
    keys, ranks = keys[order], ranks[order]
    new_key = np.concatenate([[True], keys[1:] != keys[:-1]])
    starts = np.flatnonzero(new_key)
    sizes = np.diff(starts, append=len(keys))
    first[order] = np.repeat(np.minimum.reduceat(ranks, starts), sizes)
    if count:
        new_holder = new_key | (np.diff(ranks, prepend=-1) != 0)
        holders[order] = np.repeat(np.add.reduceat(new_holder, starts, dtype=np.int32), sizes)
    return first, holders


def _originals(ranks: Ints, earliest: Ints, lengths: Ints, order: Ints) -> Ints:
    by_rank = np.argsort(order)
    shared = tally(by_rank[ranks], by_rank[earliest], (len(order), len(order)))
    copies, sources = owners(shared.indptr), shared.indices
    near = shared.data >= NEAR_DUPLICATE * np.maximum(lengths[copies], lengths[sources])
    originals = np.arange(len(order), dtype=np.int32)
    originals[copies[near]] = sources[near]
    while (originals != originals[originals]).any():
        originals = originals[originals]
    return originals
