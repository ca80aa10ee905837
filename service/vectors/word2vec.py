"""Word2Vec, trained on the corpus alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from termweave.service.compute.arrays import Floats, Ints, distinct_counts

WINDOW = 8
TRAINING_WORDS = 2_000_000
"""By default, a corpus is read often enough to see about this many words, from once to 20 times."""
# Words commoner than both of these are subsampled.
_COMMON_COUNT, _COMMON_SHARE = 100, 1e-4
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


def train(ids: Ints, offsets: Ints, counts: Ints, *, dimensions: int, epochs: int) -> Vectors:
    """Train skip-gram with negative sampling on one thread and a fixed seed, which makes it repeatable.

    `counts` is how often each entry of the vocabulary is among `ids`.
    """
    from gensim.models import Word2Vec

    if not len(ids):
        return Vectors(*np.zeros((2, 0, dimensions), np.float32))
    long = np.flatnonzero(np.diff(offsets) > _PIECE)
    cuts, _ = distinct_counts(
        np.concatenate([offsets, *(np.arange(offsets[at], offsets[at + 1], _PIECE) for at in long)])
    )
    common = max(_COMMON_COUNT, _COMMON_SHARE * len(ids))
    seen = np.minimum(counts, np.sqrt(counts * common) + common).sum()  # What gensim's subsampling leaves.
    epochs = epochs or int(np.clip(round(TRAINING_WORDS / seen), 1, 20))
    model = Word2Vec(
        vector_size=dimensions,
        window=WINDOW,
        sg=1,
        min_count=0,
        workers=1,
        seed=1,
        sorted_vocab=0,
        alpha=0.06,
        negative=3,
        sample=common,
    )
    model.build_vocab_from_freq(dict(enumerate(counts.tolist())))
    with threadpool_limits(1):
        model.train(_Pieces(ids, cuts.tolist()), total_words=len(ids), epochs=epochs)
    return Vectors(model.wv.vectors, model.syn1neg)
