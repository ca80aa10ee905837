"""What every method is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from termweave.loaders.progress import Progress
from termweave.service.classification.options import TrainOptions
from termweave.service.classification.splits import deal
from termweave.service.classification.texts import Texts
from termweave.service.compute.arrays import Floats, Ints, Mask
from termweave.service.vectors.encoder import Encoder


@dataclass(frozen=True)
class Task:
    """Examples of one set of classes."""

    texts: Texts
    targets: Mask
    """Documents by classes."""
    groups: Ints
    """A number that related examples share, or -1 for one whose label is only a guess."""
    unlabelled: Texts
    options: TrainOptions
    encoder: Encoder | None
    progress: Progress

    @cached_property
    def folds(self) -> Ints:
        """With which others each example is held out, or -1 if it never is."""
        return np.where(self.groups < 0, -1, deal(self.groups, self.targets.argmax(axis=1)))

    @cached_property
    def several(self) -> bool:
        """Whether a document can be of several classes."""
        return bool((np.count_nonzero(self.targets, axis=1) > 1).any())


@dataclass(frozen=True)
class Reading:
    """What a head makes of some documents."""

    logits: Floats
    """Documents by classes, calibrated."""
    known: Mask
    """Which documents hold a word that the head knows."""
    terms: Callable[[Ints], list[list[str]]] | None = None
    """If the head can tell: a function from a class for each document to the terms that speak for it."""


class Head(Protocol):
    """A trained scorer of one set of classes."""

    kind: str
    losses: list[dict[str, Any]]
    """The `cycle`, `epoch`, `training` loss and `validation` loss of each epoch, if there were epochs."""

    def read(self, texts: Texts) -> Reading:
        """Score documents, each by itself."""

    def parts(self) -> dict[str, Any]:
        """Return all that was learnt, as arrays, tables and JSON values."""

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any], encoder: Encoder | None) -> Self:
        """Undo `parts`."""
