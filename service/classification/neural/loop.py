"""The training loop that the neural methods share: cycles of epochs, resumed from a checkpoint."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from termweave.loaders.progress import Progress
from termweave.service.classification import archive
from termweave.service.compute.arrays import Ints

BATCH = 32
_SORTED_BATCHES = 20

log = logging.getLogger("termweave")


@dataclass(frozen=True)
class Cycle:
    """Some epochs with some layers unfrozen."""

    name: str
    epochs: int
    rate: float
    layers: int | None = None
    """How many layers learn, counted from the output; None is all."""
    decay: float = 1.0
    """Each layer's rate is that of the one above, divided by this."""
    shaped: bool = True
    """Whether the rate rises and falls once over the cycle, or stays level."""
    language: bool = False
    """Whether it learns to predict the next word rather than the class."""


@dataclass(frozen=True)
class Objective:
    """What a cycle minimises."""

    loss: Callable[[Ints], Any]
    """The mean loss of a batch of rows."""
    lengths: Ints
    training: Ints
    validation: Ints


def device() -> Any:
    """Return a GPU if there is one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def half_precision(wanted: bool) -> AbstractContextManager[Any]:
    """Compute in bfloat16 if that is `wanted` and the hardware does it natively."""
    kind = device().type
    native = torch.cuda.is_bf16_supported(False) if kind == "cuda" else torch.cpu._is_avx512_bf16_supported()
    context: AbstractContextManager[Any] = torch.autocast(kind, torch.bfloat16, wanted and native and kind != "mps")
    return context


def pad(sequences: Sequence[Sequence[int]], filler: int) -> tuple[Any, Any]:
    """Return the sequences as one tensor, as wide as the longest, and the mask of their own tokens."""
    width = max(map(len, sequences))
    ids = torch.tensor([[*row, *[filler] * (width - len(row))] for row in sequences], device=device())
    lengths = torch.tensor([len(row) for row in sequences], device=device())
    return ids, torch.arange(width, device=device()) < lengths[:, None]


def batches(rows: Ints, lengths: Ints, random: np.random.Generator | None = None) -> list[Ints]:
    """Cut rows into batches of similar length, so that little is padding; shuffled, if `random` is given."""
    if random is not None:
        rows = random.permutation(rows)
    runs = np.arange(len(rows)) // (BATCH * _SORTED_BATCHES) if random is not None else np.zeros(len(rows))
    ordered = rows[np.lexsort((lengths[rows], runs))]
    cut = np.array_split(ordered, -(-len(rows) // BATCH)) if len(rows) else []
    return cut if random is None else [cut[at] for at in random.permutation(len(cut))]


def arrays_of(network: Any) -> dict[str, Any]:
    """Return a network's weights as NumPy arrays."""
    return {name: tensor.detach().cpu().numpy() for name, tensor in network.state_dict().items()}


def restore(network: Any, arrays: dict[str, Any]) -> None:
    """Undo `arrays_of`."""
    network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


class Trainer:
    """Runs cycles. Each epoch is seeded by its number, so a resumed run ends as an unbroken one does."""

    def __init__(self, network: Any, checkpoint: Path | None, fingerprint: str, progress: Progress) -> None:
        self._network, self._checkpoint, self._fingerprint, self._progress = network, checkpoint, fingerprint, progress
        self.losses: list[dict[str, Any]] = []
        self._saved: dict[str, Any] = {}
        self._epoch = 0
        if checkpoint:
            archive.check_target(checkpoint)
        if checkpoint and archive.is_model(checkpoint):
            saved = archive.read(checkpoint)
            if saved.get("fingerprint") == fingerprint:
                restore(network, archive.under("weights", saved))
                self.losses, self._saved = saved["losses"], archive.under("optimiser", saved)
                log.warning("Resuming from %s, after %d epoch(s).", checkpoint, len(self.losses))
            else:
                log.warning("%s is from other examples or options, so training starts afresh.", checkpoint)

    def run(self, cycle: Cycle, objective: Objective) -> None:
        """Train for the epochs of a cycle that the checkpoint does not hold already."""
        done = min(max(len(self.losses) - self._epoch, 0), cycle.epochs)
        self._epoch += done
        if done == cycle.epochs:
            return
        optimiser = self._optimiser(cycle)
        rates = [group["lr"] for group in optimiser.param_groups]
        if done:
            state: dict[int, dict[str, Any]] = {}
            for name, array in self._saved.items():
                number, part = name.split("/")
                state.setdefault(int(number), {})[part] = torch.tensor(array)
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        self._saved = {}
        for epoch in range(done, cycle.epochs):
            self._epoch += 1
            torch.manual_seed(self._epoch)
            shuffled = batches(objective.training, objective.lengths, np.random.default_rng(self._epoch))
            total, steps = 0.0, cycle.epochs * len(shuffled)
            self._network.train()
            for step, rows in enumerate(shuffled, epoch * len(shuffled)):
                self._progress(f"Training: {cycle.name}", step, steps)
                for group, rate in zip(optimiser.param_groups, rates, strict=True):
                    group["lr"] = rate * (one_cycle((step + 0.5) / steps) if cycle.shaped else 1)
                total += self._step(optimiser, objective.loss(rows)) * len(rows) / len(objective.training)
            validation = sum(self._validation(objective)) if len(objective.validation) else None
            self.losses.append({"cycle": cycle.name, "epoch": epoch + 1, "training": total, "validation": validation})
            self._save(optimiser)

    def _optimiser(self, cycle: Cycle) -> Any:
        self._network.requires_grad_(False)
        groups = []
        for depth, layer in enumerate(self._network.layers(cycle.language)[: cycle.layers]):
            groups.append(
                {"params": [weight.requires_grad_() for weight in layer], "lr": cycle.rate / cycle.decay**depth}
            )
        return torch.optim.Adam(groups, fused=True)

    def _step(self, optimiser: Any, loss: Any) -> float:
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_([weight for group in optimiser.param_groups for weight in group["params"]], 1.0)
        optimiser.step()
        return float(loss.detach())

    def _validation(self, objective: Objective) -> Iterator[float]:
        self._network.eval()
        for rows in batches(objective.validation, objective.lengths):
            with torch.no_grad():
                loss = float(objective.loss(rows))
            yield loss * len(rows) / len(objective.validation)

    def _save(self, optimiser: Any) -> None:
        if self._checkpoint:
            moments = {
                f"optimiser/{number}/{part}": tensor.cpu().numpy()
                for number, state in optimiser.state_dict()["state"].items()
                for part, tensor in state.items()
            }
            weights = archive.nest("weights", arrays_of(self._network))
            archive.write(
                self._checkpoint, {"fingerprint": self._fingerprint, "losses": self.losses} | weights | moments
            )


def one_cycle(done: float) -> float:
    """Return the share of the peak rate: a cosine rise from 1/25 over the first quarter, then a cosine fall to 0."""
    if done < 0.25:
        return float(0.04 + 0.96 * (1 - np.cos(np.pi * done / 0.25)) / 2)
    return float((1 + np.cos(np.pi * (done - 0.25) / 0.75)) / 2)
