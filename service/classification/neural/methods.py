"""The four published models and their schedules.

Each trains by Adam on batches of 32. Where the published description gives no figure, these are our choices: the
LSTM's rate; ULMFiT's rates but that of its last layer, and the epochs of its last two layers; and RoBERTa's last cycle.
"""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from termweave.loaders.errors import InputError
from termweave.service.classification.calibration import blend
from termweave.service.classification.cleaning import clean
from termweave.service.classification.neural.head import NeuralHead
from termweave.service.classification.neural.loop import Cycle, Objective, Trainer, device
from termweave.service.classification.neural.pretrained import from_pretrained
from termweave.service.classification.neural.recurrent import AwdLstm, Lstm, choose_words
from termweave.service.classification.options import TRANSFORMERS, TrainOptions
from termweave.service.classification.task import Task
from termweave.service.classification.texts import Texts
from termweave.service.compute.arrays import Ints

_BERT = (Cycle("last two layers", 5, 2e-4, layers=2), Cycle("last three layers", 3, 2e-5, layers=3))
SCHEDULES = {
    "lstm": (Cycle("all layers", 5, 1e-3, shaped=False),),
    "ulmfit": (
        Cycle("language model pretraining", 5, 5e-3, language=True),
        Cycle("language model fine-tuning", 2, 2e-3, decay=2.6, language=True),
        Cycle("last layer", 2, 0.1, layers=1),
        Cycle("last two layers", 2, 1e-2, layers=2, decay=2.6),
        Cycle("all layers", 5, 5e-3, decay=2.6),
    ),
    "bert": _BERT,
    "roberta": (*_BERT, Cycle("all layers", 2, 1e-5)),
}
_SIZES = [200, 400, 400, 200]
_MOST_VALIDATION = 400


def schedule(options: TrainOptions) -> list[Cycle]:
    """Return the cycles of a method, with the user's epochs. Pretrained weights stand for ULMFiT's first."""
    cycles = list(SCHEDULES[options.method][1 if options.pretrained else 0 :])
    if not options.epochs:
        return cycles
    if len(options.epochs) != len(cycles):
        published = ", ".join(f"{cycle.epochs} ({cycle.name})" for cycle in cycles)
        raise InputError(f"--epochs takes a number for each cycle of {options.method}. They are: {published}.")
    return [replace(cycle, epochs=epochs) for cycle, epochs in zip(cycles, options.epochs, strict=True)]


def fit_neural(task: Task) -> NeuralHead:
    """Train on all but a few hundred examples, which give the validation loss and the calibration."""
    options, cycles, count = task.options, schedule(task.options), len(task.texts)
    texts = task.texts + task.unlabelled if options.method == "ulmfit" else task.texts
    if options.cleaning == "published":
        task.progress("Cleaning", 0, None)
        texts = clean(texts)
    torch.manual_seed(0)
    network = _network(options, texts, task.targets.shape[1]).to(device())
    sequences = network.encode(texts)
    if options.method == "ulmfit" and not options.pretrained:
        network.start_from_frequencies(sequences)
    lengths, validation = np.array([len(row) for row in sequences]), _validation(task)
    targets = torch.tensor(task.targets, dtype=torch.float32, device=device())
    functions = torch.nn.functional
    criterion = functions.binary_cross_entropy_with_logits if task.several else functions.cross_entropy

    def class_loss(rows: Ints) -> Any:
        return criterion(network([sequences[row] for row in rows]), targets[rows])

    def word_loss(rows: Ints) -> Any:
        return network.next_word_loss([sequences[row] for row in rows])

    decisive = (
        cycles,
        sequences,
        task.targets.nonzero()[1].tolist(),
        network.settings,
        options.encoder,
        options.pretrained,
    )
    trainer = Trainer(network, options.checkpoint, hashlib.sha256(repr(decisive).encode()).hexdigest(), task.progress)
    for cycle in cycles:
        rows = np.setdiff1d(np.arange(len(texts) if cycle.language else count), validation)
        # Batch normalisation needs batches that are fair samples, which those of one length are not.
        order = np.zeros_like(lengths) if options.method == "ulmfit" and not cycle.language else lengths
        trainer.run(cycle, Objective(word_loss if cycle.language else class_loss, order, rows, validation))
    head = NeuralHead(network, losses=trainer.losses)
    logits = head.logits([sequences[row] for row in validation])
    scales, bias = blend(logits[None], task.targets[validation], [1.0], several=task.several)
    return replace(head, scale=max(float(scales[0]), 0.01), bias=bias)


def _network(options: TrainOptions, texts: Texts, classes: int) -> Any:
    settings = {
        "method": options.method,
        "cleaning": options.cleaning,
        "classes": classes,
        "words": choose_words(texts),
    }
    if options.method == "lstm":
        return Lstm(settings)
    if options.method == "ulmfit":
        return (
            from_pretrained(options.pretrained, settings)
            if options.pretrained
            else AwdLstm(settings | {"sizes": _SIZES})
        )
    from termweave.service.classification.neural.transformer import Transformer

    return Transformer.pretrained(options.encoder or TRANSFORMERS[options.method], settings)


def _validation(task: Task) -> Ints:
    """Choose whole groups of one fold, up to 400 examples, but never a class's only ones."""
    rows = np.flatnonzero(task.folds == 0)
    groups = task.groups[rows]
    _, first, sizes = np.unique(groups, return_index=True, return_counts=True)
    order = np.argsort(first)
    rows = rows[np.isin(groups, groups[first[order]][np.cumsum(sizes[order]) <= _MOST_VALIDATION])]
    missing = task.targets.sum(axis=0) == task.targets[rows].sum(axis=0)
    return rows[~task.targets[rows][:, missing].any(axis=1)]
