"""Train a classifier by any method."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.readers.options import ReadOptions
from termweave.service.classification import neural
from termweave.service.classification.blended import fit_blend
from termweave.service.classification.calibration import probabilities
from termweave.service.classification.classifier import Classifier, Level
from termweave.service.classification.documents import Source, read_documents
from termweave.service.classification.labels import LABELLED, examples_of, indicators, learnable, respell, subclasses
from termweave.service.classification.options import NEURAL, TrainOptions
from termweave.service.classification.propagation import MOST_DOCUMENTS, fit_propagation
from termweave.service.classification.splits import fingerprints, first_of_each, groups_of
from termweave.service.classification.task import Head, Task
from termweave.service.classification.texts import Texts
from termweave.service.classification.word2vec import WordVectors, fit_word2vec
from termweave.service.compute.arrays import Mask
from termweave.service.storage.settings import NO_ENCODER
from termweave.service.vectors.encoder import ENGLISH, Encoder

FEW_A_CLASS = 20
MOST_FEW = 3_000
MOST_ENCODED = 100_000
_LEAST_UNLABELLED = 100
_MOST_WORD2VEC_EXAMPLES = 50_000
_MOST_UNLABELLED_BYTES = 200_000_000
_READABLE_SHARE = 0.5
_READ_ALL_TEXT = ("cosine", "svm", "ulmfit")

log = logging.getLogger("termweave")


def train(
    documents: Source,
    options: TrainOptions | None = None,
    *,
    unlabelled: "Source | None" = None,
    reading: ReadOptions | None = None,
    encoder: Encoder | None = None,
    progress: Progress = silent,
) -> Classifier:
    """Learn the labels of `documents`. Rows without a label join the `unlabelled` text, which only some methods read.

    An `encoder` that was used before saves encoding the same texts again.
    """
    options = options or TrainOptions()
    if options.method in NEURAL:
        neural.require()
    table = read_documents(documents, reading)
    examples = _at_most(examples_of(table, options.leave_out), options)
    labellings = [examples["labels"], *([respell(subclasses(examples))] if examples["sublabel"].count() else [])]
    schemes = [learnable(labels) for labels in labellings]
    targets = [indicators(labels, classes) for labels, classes in zip(labellings, schemes, strict=True)]
    spare = table.filter(~LABELLED)
    if unlabelled is not None and wants_unlabelled(options, targets[0]):
        spare = pl.concat([spare, read_documents(unlabelled, reading and replace(reading, label_column=""))])
    started = time.perf_counter(), time.process_time()

    texts, pool = Texts(examples), _pool(spare, examples)
    if options.grow and not len(pool):
        raise InputError("--grow needs unlabelled text to grow from. Give it with --unlabelled FILE.")
    if not len(texts.words.ids):
        raise InputError("The examples hold no words to learn from. Check --text-column.")
    task = Task(texts, targets[0], groups_of(texts), pool, options, None, progress)
    approach = _approach(task)
    if approach in ("blend", "propagation"):
        task = replace(task, encoder=_encoder(task, encoder))
    fit = _fitter(approach, task)
    levels = [Level(schemes[0], _grown(task, fit))]
    if len(targets) > 1:
        parents = targets[0][targets[1].argmax(axis=0)].argmax(axis=1).tolist()
        checkpoint = options.checkpoint and options.checkpoint.with_name(f"{options.checkpoint.name}.subclasses")
        finer = replace(task, targets=targets[1], options=replace(options, checkpoint=checkpoint))
        levels.append(Level(schemes[1], _grown(finer, fit), parents))
    if options.method in NEURAL and options.checkpoint:
        for suffix in ("", ".subclasses"):
            options.checkpoint.with_name(options.checkpoint.name + suffix).unlink(missing_ok=True)
    sampled = min(len(pool), MOST_DOCUMENTS) if approach == "propagation" or options.grow else 0
    about = {
        "method": options.method,
        "approach": approach,
        "classes": len(schemes[0]),
        "examples": len(texts),
        "unlabelled": len(pool) if approach in _READ_ALL_TEXT else sampled,
        "left_out": list(options.leave_out),
        "several": task.several,
        "guessed": bool(examples["guessed"].any()),
        "training_seconds": round(time.perf_counter() - started[0], 2),
        "cpu_seconds": round(time.process_time() - started[1], 2),
    }
    return Classifier(levels, about, np.unique(fingerprints(texts.words)), task.encoder)


def wants_unlabelled(options: TrainOptions, targets: Mask) -> bool:
    """Tell whether a method would read unlabelled text, given these examples."""
    if options.grow or options.method in _READ_ALL_TEXT:
        return True
    few = np.median(targets.sum(axis=0)) <= FEW_A_CLASS and len(targets) <= MOST_FEW
    return options.method == "auto" and bool(few) and targets.sum() == len(targets)


def _approach(task: Task) -> str:
    if task.options.method != "auto":
        return task.options.method
    plenty = len(task.unlabelled) >= max(_LEAST_UNLABELLED, 2 * len(task.texts))
    if plenty and wants_unlabelled(replace(task.options, grow=0), task.targets):
        return "propagation"
    return "blend" if len(task.texts) <= MOST_ENCODED else "linear"


def _fitter(approach: str, task: Task) -> Callable[[Task], Head]:
    if approach in NEURAL:
        from termweave.service.classification.neural.methods import fit_neural

        return fit_neural
    if approach in ("cosine", "svm"):
        if not len(task.unlabelled) and len(task.texts) < 1_000:
            log.warning("Word2Vec has only the examples to learn from. Give it more text with --unlabelled FILE.")
        task.progress("Training word vectors", 0, None)
        return partial(fit_word2vec, space=WordVectors.train(task.texts + task.unlabelled))
    return fit_propagation if approach == "propagation" else partial(fit_blend, kernel=approach == "blend")


def _encoder(task: Task, opened: Encoder | None) -> Encoder | None:
    """Open the encoder that the options name. The default one is English, and is left out for other text."""
    name = task.options.encoder
    if name == NO_ENCODER:
        return None
    encoder = opened or Encoder(name or ENGLISH)
    if name is None:
        words = task.texts.words
        alphabetic = words.names.str.contains(r"^\D{3}|^[^\p{Latin}\d]").to_numpy()[words.ids]
        known = words.names.is_in(encoder.words.implode()).to_numpy()[words.ids]
        if known.sum() < _READABLE_SHARE * alphabetic.sum():
            log.warning("The English encoder knows few of these words, so it is left out. --encoder names another.")
            return None
    return encoder


def _grown(task: Task, fit: Callable[[Task], Head]) -> Head:
    """Fit; then, each round, add the unlabelled documents that each class is surest of, and fit again.

    A round may double a class. Only a document more likely in the class than not is added.
    """
    head, first = fit(task), task
    pool = first.unlabelled.head(MOST_DOCUMENTS)
    for done in range(task.options.grow):
        task.progress("Growing the examples", done, task.options.grow)
        reading = head.read(pool)
        chances = probabilities(reading.logits, several=first.several) * reading.known[:, None]
        ranks = np.argsort(np.argsort(-chances, axis=0, kind="stable"), axis=0)
        guesses = (chances > 0.5) & (ranks < first.targets.sum(axis=0) * (2.0 ** min(done + 1, 20) - 1))
        rows = np.flatnonzero(guesses.any(axis=1))
        task = replace(
            first,
            texts=first.texts + pool.take(rows),
            targets=np.vstack([first.targets, chances[rows] > 0.5]),
            groups=np.concatenate([first.groups, np.full(len(rows), -1)]),
            unlabelled=pool.take(np.flatnonzero(~guesses.any(axis=1))),
        )
        head = fit(task)
    return head


def _at_most(examples: pl.DataFrame, options: TrainOptions) -> pl.DataFrame:
    """Bound the memory of the few-example methods, which gain nothing from very many."""
    if options.method not in ("cosine", "svm") or examples.height <= _MOST_WORD2VEC_EXAMPLES:
        return examples
    classes = examples["labels"].list.first().rank("dense").to_numpy() - 1
    most = max(_MOST_WORD2VEC_EXAMPLES // (int(classes.max()) + 1), 1)
    log.warning("--method %s learns from at most %s examples a class; auto uses all.", options.method, f"{most:,}")
    return examples[first_of_each(classes, most)]


def _pool(spare: pl.DataFrame, examples: pl.DataFrame) -> Texts:
    """Return the unlabelled texts once each. They are in the order of their hashes, so any head is a fair sample."""
    distinct = spare.join(examples, on="hash", how="anti").unique("hash").sort("hash")
    sizes = pl.col("text").str.len_bytes().cast(pl.Int64).cum_sum()
    return Texts(distinct.filter(sizes <= _MOST_UNLABELLED_BYTES))
