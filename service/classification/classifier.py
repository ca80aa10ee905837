"""A trained classifier, whatever its method: predicting, saving and loading."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.readers.options import ReadOptions
from termweave.service.classification import archive, neural
from termweave.service.classification.calibration import probabilities
from termweave.service.classification.documents import Source, read_documents
from termweave.service.classification.shallow import ShallowHead
from termweave.service.classification.task import Head
from termweave.service.classification.texts import Texts
from termweave.service.classification.word2vec import Word2VecHead
from termweave.service.compute.arrays import Floats, Ints, blocks, offsets_of
from termweave.service.compute.workers import Workers
from termweave.service.storage.settings import require_at_least
from termweave.service.vectors.encoder import Encoder, checked

_CHARACTERS_AT_ONCE = 2_000_000
_LEAST_COST = 500
_WORTH_A_POOL = 16


@dataclass(frozen=True)
class Level:
    """The main classes, or the subclasses."""

    classes: list[str]
    head: Head
    parents: list[int] | None = None
    """For each subclass, the number of its main class."""


@dataclass(frozen=True)
class Classifier:
    """Made by `train` or `Classifier.load`."""

    levels: list[Level]
    about: dict[str, Any]
    """How it was trained: the method, the approach taken, counts, seconds, and whether labels come `several` a row."""
    seen: NDArray[np.uint64]
    """A fingerprint of each example, so that an evaluation can tell when it is testing on them."""
    encoder: Encoder | None = None

    @property
    def classes(self) -> list[str]:
        """The main classes, sorted."""
        return self.levels[0].classes

    @property
    def losses(self) -> list[dict[str, Any]]:
        """The training and validation loss of each epoch of a neural method, for the main classes."""
        return self.levels[0].head.losses

    def predict(
        self,
        documents: Source,
        *,
        top: int = 1,
        min_score: float | None = None,
        explain: bool = True,
        reading: ReadOptions | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> pl.DataFrame:
        """Return a row for each record: its `id`, `label`, `score`, the `terms` behind it, and its `hash`.

        The label is null, and `abstained` says why, if no word is known or the score is under `min_score`: by default
        a tenth of the way from chance to certainty. A model with subclasses adds `sublabel` and `subscore`, and one
        with several labels a document adds `labels`. A `top` other than 1 adds the `ranking` of so many classes.
        The scores are null if the examples were found by seed words, since no verdict supports them.
        `workers` and `scheduler` say where it runs, as for a `Workspace`.
        """
        require_at_least("top", top, 0)
        if min_score is None:
            min_score = 0.1 if self.about["several"] else 0.1 + 0.9 / len(self.classes)
        if not 0 <= min_score <= 1:
            raise InputError(f"--min-score is a probability, from 0 to 1; not {min_score}.")
        where, rows, done = Workers(workers, scheduler), [], 0
        table = read_documents(documents, reading, blanks=True, workers=where)
        slices = _slices(table)
        uses_every_core = self.encoder is not None or self.levels[0].head.kind == "neural"
        with where.open(small=uses_every_core or len(slices) < _WORTH_A_POOL) as pool:
            for part in pool.map(partial(self._predict, top, min_score, explain), slices):
                rows.append(part)
                if len(part) < len(table):
                    progress("Predicting", done := done + len(part), len(table))
        return _without_scores(pl.concat(rows)) if self.about.get("guessed") else pl.concat(rows)

    def _predict(self, top: int, min_score: float, explain: bool, documents: pl.DataFrame) -> pl.DataFrame:
        texts, names = Texts(documents), pl.Series(self.classes)
        reading = self.levels[0].head.read(texts)
        chances = probabilities(reading.logits.astype(np.float64), several=self.about["several"])
        order = np.argsort(-reading.logits, axis=1, kind="stable")
        best, scores = order[:, 0], chances.max(axis=1).round(4)
        columns = {"id": documents["id"], "label": names.gather(best), "score": pl.Series(scores)}
        if self.about["several"]:
            counts = pl.lit(pl.Series(np.maximum((chances >= max(0.5, min_score)).sum(axis=1), 1)))
            columns["labels"] = _lists(names.gather(order.ravel()), order.shape).list.head(counts)
        if len(self.levels) > 1:
            subclass, share = self._subclass(texts, best)
            columns["sublabel"] = pl.Series(self.levels[1].classes).gather(subclass)
            columns["subscore"] = pl.Series((scores * share).round(4))
        if top != 1:
            first = order[:, : top or None]
            ranked = {"label": names.gather(first.ravel()), "score": np.take_along_axis(chances, first, 1).ravel()}
            columns["ranking"] = _lists(
                pl.DataFrame(ranked).with_columns(pl.col("score").round(4)).to_struct(), first.shape
            )
        if explain and reading.terms:
            columns["terms"] = pl.Series(reading.terms(best), dtype=pl.List(pl.String))
        known, sure = pl.lit(pl.Series(reading.known)), pl.lit(pl.Series(reading.known & (scores >= min_score)))
        return pl.DataFrame(columns).with_columns(
            pl.when(sure).then(pl.col("^(label|labels|sublabel|subscore)$")).name.keep(),
            pl.when(known).then(pl.col("^(ranking|terms)$")).name.keep(),
            score=pl.when(known).then("score").otherwise(0.0),
            abstained=pl.when(~known).then(pl.lit("no known word")).when(~sure).then(pl.lit("unsure")),
            hash=documents["hash"],
        )

    def _subclass(self, texts: Texts, main: Ints) -> tuple[Ints, Floats]:
        """Choose among the subclasses of each document's main class, so that the two never disagree."""
        level = self.levels[1]
        logits = np.where(np.array(level.parents) == main[:, None], level.head.read(texts).logits, -np.inf)
        return logits.argmax(axis=1), probabilities(logits.astype(np.float64), several=False).max(axis=1)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file. An earlier model there is replaced; anything else is refused."""
        parts: dict[str, Any] = {
            "about": self.about,
            "encoder": self.encoder and {"name": self.encoder.name, "sha256": self.encoder.checksum},
            "levels": [
                {"kind": level.head.kind, "classes": level.classes, "parents": level.parents} for level in self.levels
            ],
            "seen": self.seen,
        }
        for number, level in enumerate(self.levels):
            parts |= archive.nest(str(number), level.head.parts())
        archive.write(Path(path).expanduser(), parts)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, encoder: str | None = None) -> Self:
        """Read a saved model. `encoder` is where its sentence encoder now lies, if it has moved."""
        file = Path(path).expanduser()
        parts = archive.read(file)
        try:
            opened = _open_encoder(parts["encoder"], encoder)
            levels = []
            for number, level in enumerate(parts["levels"]):
                head = _head_type(level["kind"]).from_parts(archive.under(str(number), parts), opened)
                levels.append(Level(level["classes"], head, level["parents"]))
            return cls(levels, parts["about"], parts["seen"], opened)
        except (KeyError, TypeError) as error:
            raise archive.damaged(file) from error


def _without_scores(rows: pl.DataFrame) -> pl.DataFrame:
    unknown = pl.lit(None, pl.Float64)
    ranking = pl.col("^ranking$").list.eval(pl.element().struct.with_fields(score=unknown))
    return rows.with_columns(ranking, *(unknown.alias(name) for name in ("score", "subscore") if name in rows.columns))


def _open_encoder(saved: dict[str, str] | None, name: str | None) -> Encoder | None:
    return None if saved is None else checked(name or saved["name"], saved["sha256"], trained_with=saved["name"])


def _head_type(kind: str) -> type[Head]:
    if kind == "neural":
        neural.require()
        from termweave.service.classification.neural.head import NeuralHead

        return NeuralHead
    kinds: dict[str, type[Head]] = {"shallow": ShallowHead, "word2vec": Word2VecHead}
    return kinds[kind]


def _slices(documents: pl.DataFrame) -> list[pl.DataFrame]:
    """Cut a table into slices of bounded cost."""
    costs = np.maximum(documents["text"].str.len_bytes().to_numpy(), _LEAST_COST)
    return [documents[start:end] for start, end in blocks(offsets_of(costs), _CHARACTERS_AT_ONCE)]


def _lists(values: pl.Series, shape: tuple[int, ...]) -> pl.Series:
    return values.reshape(shape).arr.to_list()
