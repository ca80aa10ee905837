"""The published few-example methods: a document is the mean of its words' Word2Vec vectors."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import polars as pl

from termweave.service.classification.calibration import blend, held_out
from termweave.service.classification.learners import support_vectors
from termweave.service.classification.shallow import Weights, strongest
from termweave.service.classification.task import Reading, Task
from termweave.service.classification.texts import Texts
from termweave.service.compute.arrays import Floats, Ints, Matrix, index_in, owners, tally
from termweave.service.compute.linear import unit
from termweave.service.vectors import word2vec
from termweave.service.vectors.encoder import Encoder

DIMENSIONS = 100
_LENIENCY = 2.6
"""These vectors were tuned with less subsampling than those of a build."""
_SCANT_WORDS = 20_000
_TRAINING_WORDS = 10_000_000
_SVM_COST = 10.0


@dataclass(frozen=True)
class WordVectors:
    """A vector for each word."""

    words: pl.Series
    vectors: Floats

    @classmethod
    def train(cls, texts: Texts) -> Self:
        """Train skip-gram on the words that occur twice or more, or on all words if the text is scant."""
        words = texts.words
        scant = len(words.ids) < _SCANT_WORDS
        common = np.bincount(words.ids, minlength=len(words.names)) >= (1 if scant else 2)
        kept = np.flatnonzero(common[words.ids])
        ids, offsets = (np.cumsum(common) - 1)[words.ids[kept]], np.searchsorted(kept, words.offsets)
        epochs = int(np.clip(round(_TRAINING_WORDS / len(ids)), 1, 200 if scant else 30))
        lesson = word2vec.Lesson(ids, offsets, np.bincount(ids), _LENIENCY)
        trained = word2vec.train(lesson, dimensions=DIMENSIONS, epochs=epochs)
        return cls(words.names.filter(common), trained.words)

    def counts(self, texts: Texts) -> Matrix:
        """Return documents by known words."""
        ids = index_in(texts.words.names, self.words)[texts.words.ids]
        counts = tally(owners(texts.words.offsets)[ids >= 0], ids[ids >= 0], (len(texts), len(self.words)))
        return counts.astype(np.float32)


@dataclass
class Word2VecHead:
    """A class's score is linear in the direction of the document's mean vector."""

    space: WordVectors
    weights: Floats
    bias: Floats
    kind: str = "word2vec"
    losses: list[dict[str, Any]] = field(default_factory=list)

    def read(self, texts: Texts) -> Reading:
        """See `Head`."""
        counts, vectors = self.space.counts(texts), self.space.vectors
        return Reading(
            unit(counts @ vectors) @ self.weights + self.bias,
            texts.words.among(self.space.words),
            lambda classes: strongest(counts, vectors @ self.weights, self.space.words, classes),
        )

    def parts(self) -> dict[str, Any]:
        """See `Head`."""
        words = self.space.words.to_frame("word")
        return {"words": words, "vectors": self.space.vectors, "weights": self.weights, "bias": self.bias}

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any], encoder: Encoder | None) -> Self:
        """See `Head`."""
        return cls(WordVectors(parts["words"]["word"], parts["vectors"]), parts["weights"], parts["bias"])


def fit_word2vec(task: Task, space: WordVectors) -> Word2VecHead:
    """Score by the cosine to the mean of each class's examples, or by a linear SVM on the same vectors."""
    counts = space.counts(task.texts)
    means = counts @ space.vectors / np.maximum(counts.sum(axis=1), 1)[:, None]
    directions, cosine = unit(means), task.options.method == "cosine"

    def learn(rows: Ints) -> Weights:
        if not cosine:
            return support_vectors(directions[rows], task.targets[rows], cost=_SVM_COST)
        centroids = unit(task.targets[rows].T.astype(np.float32) @ means[rows])
        return Weights(centroids.T, np.zeros(len(centroids), np.float32))

    def score(learnt: Ints, tested: Ints) -> Floats:
        weights = learn(learnt)
        return np.array([directions[tested] @ weights.lexical + weights.bias])

    weights = learn(np.arange(len(means)))
    own = directions @ weights.lexical + weights.bias
    middle, usual = float(own.mean()), 2 / (float(np.sqrt(own.var(axis=1).mean())) + 1e-6)
    scores, targets = held_out(task, score)
    shares, bias = blend(scores - middle, targets, [usual], several=task.several)
    # The ranking is the published method's own, even if the held-out examples put no trust in it.
    scale = max(float(shares[0]), usual / 100)
    return Word2VecHead(space, scale * weights.lexical, scale * (weights.bias - middle) + bias)
