"""The model that every method but the neural ones ends in: weights on features, and on likeness to landmarks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import polars as pl

from termweave.service.classification.features import READABLE, Features
from termweave.service.classification.task import Reading
from termweave.service.classification.texts import Texts
from termweave.service.compute.arrays import Floats, Ints, Matrix, owners
from termweave.service.compute.linear import unit
from termweave.service.text.languages import function_words
from termweave.service.vectors.encoder import Encoder

TERMS = 5
_LEAST_SHARE = 0.1
_LANDMARKS_AT_ONCE = 4_096


def likeness(vectors: Floats, landmarks: Floats) -> Floats:
    """Return the Gaussian kernel exp(-|a - b|²) between vectors of length 1."""
    kernel: Floats = vectors @ landmarks.T
    kernel -= 1
    kernel *= 2
    return np.exp(kernel, out=kernel)


@dataclass(frozen=True)
class Weights:
    """A class's score is `features @ lexical + likeness(vector, landmarks) @ semantic + bias`."""

    lexical: Floats
    bias: Floats
    landmarks: Floats | None = None
    semantic: Floats | None = None

    def score(self, matrix: Matrix, vectors: Floats | None) -> Floats:
        """Return documents by classes."""
        scores: Floats = matrix @ self.lexical + self.bias
        if vectors is not None and self.landmarks is not None and self.semantic is not None:
            for start in range(0, len(self.landmarks), _LANDMARKS_AT_ONCE):
                part = slice(start, start + _LANDMARKS_AT_ONCE)
                scores += likeness(vectors, self.landmarks[part]) @ self.semantic[part]
        return scores


def summed(members: Sequence[Weights], shares: Floats, bias: float = 0.0) -> Weights:
    """Return one set of weights that scores as the members do together."""
    pairs = list(zip(members, shares.astype(np.float32), strict=True))
    landmarks = [member.landmarks for member in members if member.landmarks is not None]
    semantic = [share * member.semantic for member, share in pairs if member.semantic is not None]
    return Weights(
        np.asarray(sum(share * member.lexical for member, share in pairs), np.float32),
        np.asarray(sum(share * member.bias for member, share in pairs) + bias, np.float32),
        np.concatenate(landmarks) if landmarks else None,
        np.concatenate(semantic) if semantic else None,
    )


def centred(vectors: Floats) -> tuple[Floats, Floats]:
    """Return the mean, and the vectors around it at length 1. What all of a corpus shares tells no classes apart."""
    centre = vectors.mean(axis=0)
    return centre, unit(vectors - centre)


def strongest(matrix: Matrix, weights: Floats, names: pl.Series, classes: Ints) -> list[list[str]]:
    """Name the features that add most to each document's score for its class, over the mean of all classes."""
    rows, columns = owners(matrix.indptr), matrix.indices
    lifts = matrix.data * (weights[columns, classes[rows]] - weights.mean(axis=1)[columns])
    table = pl.DataFrame({"row": rows, "term": names.gather(columns), "lift": lifts}).drop_nulls()
    # "in bash" counts for "bash". Function words alone are named only where they are the strongest reason.
    content = pl.col("term").str.split(" ").list.filter(~pl.element().is_in(function_words("en"))).list.join(" ")
    table = table.with_columns(content=content).with_columns(
        term=pl.when(content="").then("term").otherwise("content"), empty=pl.col("content") == ""
    )
    totals = table.group_by("row", "term", "empty").agg(pl.col("lift").sum().round(5))
    floor = pl.col("lift").max().over("row") * pl.when("empty").then(1).otherwise(_LEAST_SHARE)
    telling = totals.filter(pl.col("lift") > 0, pl.col("lift") >= floor)
    best = telling.sort("lift", "term", descending=[True, False]).group_by("row").agg(pl.col("term").head(TERMS))
    found = dict(best.iter_rows())
    return [found.get(row, []) for row in range(matrix.shape[0])]


@dataclass
class ShallowHead:
    """Features and their weights, with the encoder and the centre of its vectors if there are landmarks."""

    features: Features
    weights: Weights
    encoder: Encoder | None = None
    centre: Floats | None = None
    kind: str = "shallow"
    losses: list[dict[str, Any]] = field(default_factory=list)

    def read(self, texts: Texts) -> Reading:
        """See `Head`."""
        matrix, vectors, known = self.features.transform(texts), None, [self.features.words]
        if self.encoder and self.centre is not None:
            vectors = unit(self.encoder.encode(texts.full) - self.centre)
            known.append(self.encoder.words)
        names = self.features.table.select(pl.when(pl.col("view").is_in(READABLE)).then("name")).to_series()
        return Reading(
            self.weights.score(matrix, vectors),
            texts.words.among(*known),
            lambda classes: strongest(matrix, self.weights.lexical, names, classes),
        )

    def parts(self) -> dict[str, Any]:
        """See `Head`."""
        return {"features": self.features.table, "centre": self.centre, **vars(self.weights)}

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any], encoder: Encoder | None) -> Self:
        """See `Head`."""
        weights = Weights(parts["lexical"], parts["bias"], parts["landmarks"], parts["semantic"])
        return cls(Features(parts["features"]), weights, encoder, parts["centre"])
