"""A trained network as a classifier's head."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import torch

from termweave.service.classification import archive
from termweave.service.classification.cleaning import clean
from termweave.service.classification.neural.loop import arrays_of, batches, device, restore
from termweave.service.classification.neural.recurrent import AwdLstm, Lstm
from termweave.service.classification.task import Reading
from termweave.service.classification.texts import Texts
from termweave.service.compute.arrays import Floats
from termweave.service.vectors.encoder import Encoder


@dataclass
class NeuralHead:
    """A network, with the scale and bias that calibrate its logits."""

    network: Any
    scale: float = 1.0
    bias: float = 0.0
    losses: list[dict[str, Any]] = field(default_factory=list)
    kind: str = "neural"

    def read(self, texts: Texts) -> Reading:
        """See `Head`."""
        if self.network.settings["cleaning"] == "published":
            texts = clean(texts)
        logits = self.logits(self.network.encode(texts))
        return Reading(self.scale * logits + self.bias, texts.words.among(self.network.words))

    def logits(self, sequences: Sequence[list[int]]) -> Floats:
        """Return the network's own output."""
        logits = np.zeros((len(sequences), self.network.settings["classes"]), np.float32)
        self.network.eval()
        with torch.no_grad():
            for rows in batches(np.arange(len(sequences)), np.array([len(row) for row in sequences])):
                logits[rows] = self.network([sequences[row] for row in rows]).cpu().numpy()
        return logits

    def parts(self) -> dict[str, Any]:
        """See `Head`."""
        values = {"settings": self.network.settings, "scale": self.scale, "bias": self.bias, "losses": self.losses}
        return values | archive.nest("weights", arrays_of(self.network))

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any], encoder: Encoder | None) -> Self:
        """See `Head`."""
        settings = parts["settings"]
        if settings["method"] in ("lstm", "ulmfit"):
            network: Any = (Lstm if settings["method"] == "lstm" else AwdLstm)(settings)
        else:
            from termweave.service.classification.neural.transformer import Transformer

            network = Transformer(settings)
        restore(network, archive.under("weights", parts))
        return cls(network.to(device()), parts["scale"], parts["bias"], parts["losses"])
