"""Word2Vec, trained on the corpus alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from termweave.service.compute.arrays import Floats, Ints, Mask, blocks, distinct_counts, offsets_of, spans

WINDOW = 6
TRAINING_WORDS = 2_000_000
"""By default, a corpus is read often enough to see about this many words, from once to 20 times."""
MOST_WORDS, MOST_FOR_EACH_ENTRY = 4_000_000, 40
"""Common words are subsampled harder, until a pass sees no more than one of these."""
# Words commoner than both of these are subsampled.
_COMMON_COUNT, _COMMON_SHARE = 100, 1e-4
_PIECE = 5_000  # gensim silently drops what lies past 10,000 words of a sentence.
_AROUND = 2 * WINDOW
"""The words on either side of a new entry that an update reads. About half of them survive the subsampling."""


@dataclass(frozen=True)
class Vectors:
    """A skip-gram model: a row of each matrix for each entry of the vocabulary."""

    words: Floats
    contexts: Floats


@dataclass(frozen=True)
class Lesson:
    """Runs of entries to learn from. Each pass over it draws another subsample."""

    ids: Ints
    offsets: Ints
    counts: Ints
    """How often each entry of the vocabulary is in the whole corpus."""
    leniency: float = 1.0
    """Multiplies the count past which a word is subsampled."""


def train(lesson: Lesson, *, dimensions: int, epochs: int, known: tuple[Mask, Vectors] | None = None) -> Vectors:
    """Train skip-gram with negative sampling on one thread and a fixed seed, which makes it repeatable.

    `known` tells which entries have vectors already, and gives those. They stay as they are.
    """
    from gensim.models import Word2Vec

    counts = lesson.counts
    if not len(counts):
        return Vectors(*np.zeros((2, 0, dimensions), np.float32))
    chances = _chances(counts, lesson.leniency)
    epochs = epochs or int(np.clip(round(TRAINING_WORDS / (counts * chances).sum()), 1, 20))
    model = Word2Vec(
        vector_size=dimensions,
        window=WINDOW,
        sg=1,
        min_count=0,
        workers=1,
        seed=1,
        sorted_vocab=0,
        alpha=0.06,
        negative=2,
        sample=0,
    )
    model.build_vocab_from_freq(dict(enumerate(counts.tolist())))
    trained = Vectors(model.wv.vectors, model.syn1neg)
    if known:
        _restore(trained, *known)
        model.wv.vectors_lockf = (~known[0]).astype(np.float32)
    runs = _Subsamples(lesson.ids, _cuts(lesson.offsets), chances, np.random.default_rng(1))
    with threadpool_limits(1):
        model.train(runs, total_examples=len(runs.cuts) - 1, epochs=epochs)
    if known:
        _restore(trained, *known)  # gensim has no lock for the contexts.
    return trained


def around(lesson: Lesson, is_new: Mask) -> Lesson:
    """Keep the stretches of text around the uses of some entries."""
    uses = np.flatnonzero(is_new[lesson.ids])
    runs = np.searchsorted(lesson.offsets, uses, "right")
    ends = np.minimum(uses + _AROUND + 1, lesson.offsets[runs])
    starts = np.maximum(uses - _AROUND, lesson.offsets[runs - 1])
    overlaps = starts < np.append(0, ends[:-1])
    starts = np.where(overlaps, np.append(0, ends[:-1]), starts)
    offsets = offsets_of(ends - starts)[np.append(~overlaps, True)]
    return replace(lesson, ids=lesson.ids[spans(starts, ends - starts)], offsets=offsets)


@dataclass(frozen=True)
class _Subsamples:
    """Runs as lists of ids, to be read several times. Subsampling here spares gensim the words that it would drop."""

    ids: Ints
    cuts: Ints
    chances: Floats
    random: np.random.Generator

    def __iter__(self) -> Iterator[list[int]]:
        for first, last in blocks(self.cuts):
            cuts = self.cuts[first : last + 1]
            ids = self.ids[cuts[0] : cuts[-1]]
            is_kept = self.random.random(len(ids)) < self.chances[ids]
            kept = ids[is_kept].tolist()
            yield from (kept[start:end] for start, end in pairwise(offsets_of(is_kept)[cuts - cuts[0]].tolist()))


def _chances(counts: Ints, leniency: float) -> Floats:
    """Return the chance that a use of each entry is read: with t for `common`, √(t / count) + t / count."""
    common = leniency * max(_COMMON_COUNT, _COMMON_SHARE * counts.sum())
    most = max(MOST_WORDS, MOST_FOR_EACH_ENTRY * len(counts))
    while True:
        chances: Floats = np.minimum(np.sqrt(common / counts) + common / counts, 1)
        if (counts * chances).sum() <= most:
            return chances
        common *= 0.9


def _cuts(offsets: Ints) -> Ints:
    long = np.flatnonzero(np.diff(offsets) > _PIECE)
    inner = (np.arange(offsets[at], offsets[at + 1], _PIECE) for at in long)
    return distinct_counts(np.concatenate([offsets, *inner]))[0]


def _restore(trained: Vectors, is_known: Mask, known: Vectors) -> None:
    trained.words[is_known] = known.words
    trained.contexts[is_known] = known.contexts
