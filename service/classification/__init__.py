"""Sort documents into classes, from a few examples, from many, or from seed words. Start with `train`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from termweave.service.classification.options import TrainOptions

if TYPE_CHECKING:
    from termweave.service.classification.classifier import Classifier
    from termweave.service.classification.documents import read_documents
    from termweave.service.classification.evaluation import cross_validate, evaluate
    from termweave.service.classification.mapping import map_labels
    from termweave.service.classification.metrics import Evaluation
    from termweave.service.classification.training import train
    from termweave.service.classification.workspaces import annotate, label_from_judgements, label_from_seeds
    from termweave.service.vectors.encoder import Encoder

__all__ = [
    "Classifier",
    "Encoder",
    "Evaluation",
    "TrainOptions",
    "annotate",
    "cross_validate",
    "evaluate",
    "label_from_judgements",
    "label_from_seeds",
    "map_labels",
    "read_documents",
    "train",
]
_MODULES = {
    "Classifier": "classifier",
    "Encoder": "classifier",
    "Evaluation": "metrics",
    "annotate": "workspaces",
    "cross_validate": "evaluation",
    "evaluate": "evaluation",
    "label_from_judgements": "workspaces",
    "label_from_seeds": "workspaces",
    "map_labels": "mapping",
    "read_documents": "documents",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `termweave --help` does not wait for Polars and SciPy.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
