"""Word2Vec, trained on the corpus alone."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from termweave.service.arrays import Floats, Ints, top

WINDOW = 5
NEIGHBOURS = 10
TRAINING_WORDS = 4_000_000
"""By default, a corpus is read often enough to see about this many words, from once to 30 times."""
_MOST_TARGETS = 50_000
_ROWS = 256
_PIECE = 5_000  # gensim silently drops what lies past 10,000 words of a sentence.


@dataclass(frozen=True)
class Vectors:
    """A skip-gram model: a row of each matrix for each entry of the vocabulary."""

    words: Floats
    contexts: Floats


@dataclass(frozen=True)
class _Pieces:
    """Documents as lists of ids, to be read several times."""

    ids: Ints
    cuts: list[int]

    def __iter__(self) -> Iterator[list[int]]:
        return (self.ids[start:end].tolist() for start, end in pairwise(self.cuts))


def train(ids: Ints, offsets: Ints, size: int, *, dimensions: int, epochs: int) -> Vectors:
    """Train skip-gram with negative sampling on one thread and a fixed seed, which makes it repeatable."""
    from gensim.models import Word2Vec

    long = np.flatnonzero(np.diff(offsets) > _PIECE)
    cuts = np.unique(np.concatenate([offsets, *(np.arange(offsets[at], offsets[at + 1], _PIECE) for at in long)]))
    epochs = epochs or int(np.clip(round(TRAINING_WORDS / len(ids)), 1, 30))
    model = Word2Vec(
        vector_size=dimensions, window=WINDOW, sg=1, min_count=0, workers=1, seed=1, sorted_vocab=0, alpha=0.05
    )
    model.build_vocab_from_freq(dict(enumerate(np.bincount(ids, minlength=size).tolist())))
    with threadpool_limits(1):
        model.train(_Pieces(ids, cuts.tolist()), total_words=len(ids), epochs=epochs)
    return Vectors(model.wv.vectors, model.syn1neg)


def unit(vectors: Floats) -> Floats:
    """Scale rows to length 1."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def nearest(vectors: Floats, frequencies: Ints) -> pl.DataFrame:
    """Return each row's ten nearest others by cosine, as `source`, `target` and `similarity`.

    Targets are among the 50,000 most frequent rows, which keeps the cost linear in a vocabulary of any size.
    """
    units = unit(vectors)
    targets = np.sort(top(frequencies.astype(float), _MOST_TARGETS))
    count = min(NEIGHBOURS, len(targets) - 1)
    candidates = units[targets].T

    def block(start: int) -> pl.DataFrame:
        cosines = units[start : start + _ROWS] @ candidates
        own = targets[slice(*np.searchsorted(targets, [start, start + _ROWS]))]
        cosines[own - start, np.searchsorted(targets, own)] = -np.inf
        best = np.argpartition(cosines, -count)[:, len(targets) - count :]
        sources = np.repeat(np.arange(start, start + len(best)), count)
        similarity = np.take_along_axis(cosines, best, axis=1).ravel().astype(float).round(6)
        return pl.DataFrame({"source": sources, "target": targets[best.ravel()], "similarity": similarity})

    with threadpool_limits(1), ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        return pl.concat(threads.map(block, range(0, len(units), _ROWS))).sort("source", "target")
