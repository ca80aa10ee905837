"""Array types, and the few operations on ragged and categorical columns that replace loops over tokens."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = csr_array[Any, Any]

BLOCK = 500_000
"""Long passes take about this many elements at a time, which bounds their memory. No result depends on it."""


def offsets_of(lengths: Ints | Mask) -> Ints:
    """Return where each run starts, and where the last ends.

    >>> offsets_of(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(offsets: Ints) -> Ints:
    """Return the run that each element is in.

    >>> owners(np.array([0, 2, 2, 5])).tolist()
    [0, 0, 2, 2, 2]
    """
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def spans(starts: Ints, lengths: Ints) -> Ints:
    """Return the ranges that start at `starts`, one after another.

    >>> spans(np.array([7, 3]), np.array([2, 3])).tolist()
    [7, 8, 3, 4, 5]
    """
    offsets = offsets_of(lengths)
    indices = np.repeat(starts - offsets[:-1], lengths)
    indices += np.arange(offsets[-1])
    return indices


def take_runs(offsets: Ints, runs: Ints) -> tuple[Ints, Ints]:
    """Return the indices of the elements of `runs`, and the offsets of those runs among them."""
    starts = offsets[runs]
    lengths = offsets[runs + 1] - starts
    return spans(starts, lengths), offsets_of(lengths)


def blocks(offsets: Ints, size: int | None = None) -> Iterator[tuple[int, int]]:
    """Yield ranges of whole runs that hold about `size` elements each: by default, a `BLOCK`. There is always one."""
    marks = np.arange(0, offsets[-1], size or BLOCK).astype(offsets.dtype)  # Or `offsets` would be converted.
    cuts = np.unique([0, *np.searchsorted(offsets, marks), len(offsets) - 1]).tolist()
    yield from pairwise(cuts) if cuts[1:] else [(0, 0)]


def factorise(values: pl.Series) -> tuple[pl.Series, Ints]:
    """Return the sorted distinct strings, and the index of each value among them."""
    distinct = values.unique().sort()
    return distinct, index_in(values, distinct)


def index_in(values: pl.Series, distinct: pl.Series) -> Ints:
    """Return the index of each string in `distinct`, or -1."""
    codes = values.cast(pl.Enum(distinct), strict=False).to_physical()
    return codes.cast(pl.Int32).fill_null(-1).to_numpy(writable=True)


def search_in(values: pl.Series, ordered: pl.Series) -> Ints:
    """As `index_in`, for a few strings among many that are sorted."""
    if ordered.is_empty():
        return np.full(len(values), -1)
    at = ordered.search_sorted(values).clip(upper_bound=len(ordered) - 1)
    return np.where((ordered.gather(at) == values).to_numpy(), at.cast(pl.Int64).to_numpy(), -1)


def flatten(lists: pl.Series) -> tuple[pl.Series, Ints]:
    """Return the elements of a list column, and its offsets."""
    return lists.explode(empty_as_null=False, keep_nulls=False), offsets_of(lists.list.len().fill_null(0).to_numpy())


def singletons(values: pl.Series) -> pl.Series:
    """Put each value in a list of its own, which is empty for a null."""
    return values.reshape((-1, 1)).arr.to_list().list.drop_nulls()


def tally(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    """Count each (row, column) pair."""
    places = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return coo_array((np.ones(len(rows), np.int32), places), shape=shape).tocsr()


def occurrences(pieces: Iterable[Ints], size: int) -> Ints:
    """Count each id below `size`. Unlike `np.bincount`, this makes no 64-bit copy."""
    counts = np.zeros(size, np.int64)
    for ids in pieces:
        np.add.at(counts, ids, 1)
    return counts


def distinct_counts(keys: Ints) -> tuple[Ints, Ints]:
    """Return the distinct keys and their counts. `keys` is sorted in place."""
    keys.sort()
    starts = np.flatnonzero(np.concatenate([[len(keys) > 0], keys[1:] != keys[:-1]]))
    return keys[starts], np.diff(starts, append=len(keys))


def held_by(pieces: Iterable[tuple[Ints, Ints]], size: int, least: int) -> Mask:
    """Tell which ids below `size` have at least `least` distinct holders. Each piece gives holders and their ids.

    >>> held_by([(np.array([7, 7, 7]), np.array([0, 0, 1])), (np.array([7, 8]), np.array([0, 1]))], 2, 2).tolist()
    [False, True]
    """
    enough = np.zeros(size, bool)
    pending: list[Ints] = [np.empty(0, np.int64)]

    def settle() -> None:
        pairs, _ = distinct_counts(np.concatenate(pending))
        ids, holders = distinct_counts(pairs >> 32)
        enough[ids[holders >= least]] = True
        pending[:] = [pairs[~enough[pairs >> 32]]]

    for holders, ids in pieces:
        undecided = ~enough[ids]
        pending.append(ids[undecided].astype(np.int64) << 32 | holders[undecided])
        if sum(map(len, pending)) > 2 * len(pending[0]):
            settle()
    settle()
    return enough


class KeySet:
    """Sorted, distinct keys, for look-ups of which most fail. A table of bits turns those away before the search."""

    def __init__(self, keys: Ints) -> None:
        self.keys, self._bits = keys, len(keys).bit_length() + 3
        self._likely = np.zeros(1 << self._bits, bool)
        self._likely[self._slots(keys)] = True

    def find(self, keys: Ints) -> tuple[Ints, Ints]:
        """Return which rows of `keys` are in the set, and their places in it."""
        rows = np.flatnonzero(self._likely[self._slots(keys)])
        places = np.searchsorted(self.keys, keys[rows]).clip(max=len(self.keys) - 1)
        found = self.keys[places] == keys[rows]
        return rows[found], places[found].astype(np.int32)

    def _slots(self, keys: Ints) -> Ints:
        return (keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - self._bits)).view(np.int64)


def document_frequency(counts: Matrix) -> Ints:
    """Return how many rows hold each column."""
    return occurrences([counts.indices], counts.shape[1])


def top(scores: Floats, count: int) -> Ints:
    """Return the indices of the `count` highest scores (all, if 0) that are not -inf. Ties go to the lower index."""
    floor = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    kept = np.flatnonzero((scores >= floor) & (scores > -np.inf))
    return kept[np.argsort(-scores[kept], kind="stable")][: count or None]


def scramble(values: Ints) -> NDArray[np.uint64]:
    """Hash integers with the SplitMix64 finaliser, which is the same in every process and version."""
    bits = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    bits ^= bits >> np.uint64(31)
    return bits


def hash_numbers(hashes: pl.Series) -> Ints:
    """Return the first 60 bits of each hexadecimal hash, which fit a signed 64-bit integer."""
    return hashes.str.head(15).str.to_integer(base=16).to_numpy()
