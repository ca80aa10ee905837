"""What a user can say about how to train."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from termweave.loaders.errors import InputError
from termweave.service.storage.settings import require_at_least, require_choice

Method = Literal["auto", "linear", "cosine", "svm", "lstm", "ulmfit", "bert", "roberta"]
Cleaning = Literal["published", "none"]

NEURAL = ("lstm", "ulmfit", "bert", "roberta")
TRANSFORMERS = {"bert": "google-bert/bert-base-uncased", "roberta": "FacebookAI/roberta-base"}
"""The model that each of these methods starts from, unless `encoder` names another."""


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    """A method and its settings. With the documents, they decide the model."""

    method: Method = "auto"
    leave_out: tuple[str, ...] = ()
    """Classes to train without, such as "other"."""
    grow: int = 0
    """Rounds of adding confidently predicted unlabelled documents to the examples."""
    encoder: str | None = None
    """A Hugging Face name or a folder: of an ONNX sentence encoder for auto, or of any encoder for bert and roberta."""
    pretrained: Path | None = None
    """For ulmfit: a folder with a language model's weights and vocabulary."""
    cleaning: Cleaning = "published"
    """For the neural methods."""
    epochs: tuple[int, ...] = ()
    """For the neural methods: the epochs of each cycle, in place of the published ones. 0 skips a cycle."""
    checkpoint: Path | None = None
    """For the neural methods: a file that is written after each epoch, and resumed from."""

    def __post_init__(self) -> None:
        require_choice("method", self.method, get_args(Method))
        require_choice("cleaning", self.cleaning, get_args(Cleaning))
        require_at_least("grow", self.grow, 0)
        require_at_least("epochs", min(self.epochs, default=0), 0)
        if isinstance(self.leave_out, str):
            raise InputError("leave_out takes a list of classes, not one string.")
        for name, methods in (
            ("encoder", ("auto", "bert", "roberta")),
            ("pretrained", ("ulmfit",)),
            ("epochs", NEURAL),
            ("grow", ("auto", "linear", "cosine", "svm")),
        ):
            if getattr(self, name) and self.method not in methods:
                raise InputError(f"--{name} goes with --method {' or '.join(methods)}, not {self.method}.")
