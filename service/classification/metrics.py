"""The figures of an evaluation."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termweave.service.classification.labels import ABSTAINED, classes_of
from termweave.service.compute.arrays import Floats, Mask, flatten, index_in, singletons

TOP = 10
_BINS = 10


@dataclass(frozen=True)
class Evaluation:
    """Predictions beside the truth. An abstention counts as an error, except in `top_n` and where a name says so."""

    predictions: pl.DataFrame
    """The rows of `Classifier.predict`, with each document's `truth` (a list) and perhaps its `true_sublabel`."""
    training_seconds: float
    seen: int = 0
    """How many of the documents have the same words as a training example."""
    losses: list[dict[str, Any]] = field(default_factory=list)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The headline figures. Precision, recall and F1 are averaged over classes equally, unless named otherwise."""
        rows, right, classes = self.predictions, self._right, self.classes
        answered = rows["label"].is_not_null().to_numpy()
        hits, predicted, support = (int(classes[name].sum()) for name in ("correct", "predicted", "support"))
        figures = {
            "accuracy": right.mean(),
            **{name: classes[name].to_numpy().mean() for name in ("precision", "recall", "f1")},
            "weighted_f1": np.average(classes["f1"], weights=classes["support"]),
            "micro_f1": 2 * hits / (predicted + support),
            **{f"top_{n}": np.mean(self._ranks < n) for n in (1, 2, 4)},
            "abstained": 1 - answered.mean(),
            "answered_accuracy": right.sum() / max(answered.sum(), 1),
            "calibration_error": calibration_error(rows["score"].to_numpy(), self._ranks == 0),
        }
        if "true_sublabel" in rows.columns:
            figures["subclass_accuracy"] = rows["sublabel"].eq_missing(rows["true_sublabel"]).to_numpy().mean()
            figures["subclass_f1"] = self.subclasses["f1"].to_numpy().mean()
        rounded = {name: round(float(value), 4) for name, value in figures.items()}
        return {"documents": rows.height, **rounded, "seen": self.seen, "training_seconds": self.training_seconds}

    @cached_property
    def classes(self) -> pl.DataFrame:
        """Precision, recall and F1 of each class that is true or predicted of some document."""
        rows = self.predictions
        return by_class(
            rows["truth"], rows["labels"].fill_null([]) if "labels" in rows.columns else singletons(rows["label"])
        )

    @cached_property
    def subclasses(self) -> pl.DataFrame:
        """As `classes`, for subclasses; empty without them."""
        if "true_sublabel" not in self.predictions.columns:
            return self.classes.clear()
        return by_class(singletons(self.predictions["true_sublabel"]), singletons(self.predictions["sublabel"]))

    @cached_property
    def matrix(self) -> pl.DataFrame:
        """How many `documents` of each `true` class got each `predicted` one. Several labels count as the one found."""
        true = pl.when(pl.Series(self._right)).then("label").otherwise(pl.col("truth").list.first())
        pairs = self.predictions.select(true=true, predicted=pl.col("label").fill_null(ABSTAINED))
        counted = pairs.group_by("true", "predicted").agg(documents=pl.len())
        shares = counted.with_columns(share=(pl.col("documents") / pl.col("documents").sum().over("true")).round(4))
        return shares.sort("documents", "true", "predicted", descending=[True, False, False])

    @property
    def confusions(self) -> pl.DataFrame:
        """The most confused pairs first, with their `share` of the true class."""
        return self.matrix.filter(pl.col("true") != pl.col("predicted"), pl.col("predicted") != ABSTAINED)

    @property
    def top_n(self) -> pl.DataFrame:
        """How often a true class is among the first `n`."""
        counts = range(1, int(self.predictions["ranking"].list.len().fill_null(1).to_numpy().max()) + 1)
        return pl.DataFrame({"n": counts, "accuracy": [round(float(np.mean(self._ranks < n)), 4) for n in counts]})

    def plot(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Draw the confusion matrix, the top-n curve and any losses as PNG files, and return their paths."""
        from termweave.service.classification.plots import write_plots

        return write_plots(Path(folder).expanduser(), self.classes, self.matrix, self.top_n, self.losses)

    @cached_property
    def _right(self) -> Mask:
        found = pl.col("truth").list.contains(pl.col("label")).fill_null(False)
        return self.predictions.select(found).to_series().to_numpy()

    @cached_property
    def _ranks(self) -> Floats:
        """Where the first true class stands in each ranking, from 0."""
        ranked = self.predictions["ranking"].list.eval(pl.element().struct.field("label"))
        ranks = np.full(len(ranked), np.inf)
        for place in reversed(range(TOP)):
            found = self.predictions["truth"].list.contains(ranked.list.get(place, null_on_oob=True))
            ranks[found.fill_null(False).to_numpy()] = place
        return ranks


def by_class(truth: pl.Series, predicted: pl.Series) -> pl.DataFrame:
    """Compare two columns of lists of distinct labels. A ratio with nothing under it is 0."""
    classes = pl.Series(classes_of(pl.concat([truth, predicted])), dtype=pl.String)
    correct, support, guessed = (
        np.bincount(index_in(flatten(labels)[0], classes), minlength=len(classes))
        for labels in (truth.list.set_intersection(predicted), truth, predicted)
    )
    ratios = {
        "precision": correct / np.maximum(guessed, 1),
        "recall": correct / np.maximum(support, 1),
        "f1": 2 * correct / (guessed + support),
    }
    counts = {"support": support, "predicted": guessed, "correct": correct}
    return pl.DataFrame({"label": classes, **{name: ratio.round(4) for name, ratio in ratios.items()}, **counts})


def calibration_error(scores: Floats, right: Mask) -> float:
    """Return the mean gap between score and accuracy, over ten equal ranges of score weighted by their documents.

    >>> calibration_error(np.array([0.75, 0.75, 0.75, 0.75]), np.array([True, True, False, False]))
    0.25
    """
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(scores))
