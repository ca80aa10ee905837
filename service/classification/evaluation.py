"""Test a classifier on labelled documents, or a method by cross-validation."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.readers.options import ReadOptions
from termweave.service.classification.classifier import Classifier
from termweave.service.classification.documents import Source, read_documents
from termweave.service.classification.labels import (
    LABELLED,
    classes_of,
    examples_of,
    listed,
    respell,
    subclasses,
    without,
)
from termweave.service.classification.metrics import TOP, Evaluation
from termweave.service.classification.options import TrainOptions
from termweave.service.classification.splits import FOLDS, deal, fingerprints, groups_of
from termweave.service.classification.texts import Texts
from termweave.service.classification.training import train
from termweave.service.storage.settings import require_at_least
from termweave.service.vectors.encoder import ENGLISH, Encoder

_ROWS = 20_000

log = logging.getLogger("termweave")


def evaluate(
    classifier: Classifier,
    documents: Source,
    *,
    min_score: float | None = None,
    reading: ReadOptions | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Predict the labelled documents and compare. A class that was left out of training is left out here too."""
    table = read_documents(documents, reading)
    table = without(
        table.with_columns(labels=respell(table["labels"], classifier.classes)), classifier.about["left_out"]
    )
    if table.is_empty():
        raise InputError("No document has a label to compare with. Name the column with --label-column.")
    if unknown := sorted(set(classes_of(table["labels"])) - set(classifier.classes)):
        log.warning("The model has no class %s, so those documents count as errors. See --mapping.", listed(unknown))
    evaluation = _test(classifier, table, min_score, progress)
    if evaluation.seen:
        log.warning(
            "%s of the %s documents have the same words as a training example, which flatters the figures.",
            f"{evaluation.seen:,}",
            f"{table.height:,}",
        )
    return evaluation


def cross_validate(
    documents: Source,
    options: TrainOptions | None = None,
    *,
    folds: int = FOLDS,
    unlabelled: "Source | None" = None,
    min_score: float | None = None,
    reading: ReadOptions | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Train without each fold in turn and test on it. Near-duplicates and the posts of a thread share a fold."""
    require_at_least("folds", folds, 2)
    options, table = options or TrainOptions(), read_documents(documents, reading)
    examples, spare = examples_of(table, options.leave_out), table.filter(~LABELLED)
    extra = None if unlabelled is None else read_documents(unlabelled, reading and replace(reading, label_column=""))
    dealt = deal(groups_of(Texts(examples)), examples["labels"].list.first().rank("dense").to_numpy(), folds)
    if dealt.max() + 1 < folds:
        raise InputError(f"{folds} folds need as many unrelated examples, and there are {dealt.max() + 1}. Add some.")
    options, encoder = replace(options, leave_out=(), checkpoint=None), Encoder(options.encoder or ENGLISH)
    parts = []
    for fold in range(folds):
        progress(f"Fold {fold + 1} of {folds}", 0, None)
        learnt = pl.concat([examples.filter(dealt != fold), spare])
        classifier = train(learnt, options, unlabelled=extra, encoder=encoder, progress=progress)
        parts.append(_test(classifier, examples.filter(dealt == fold), min_score, progress))
    return pooled(parts)


def pooled(parts: Sequence[Evaluation]) -> Evaluation:
    """Join the evaluations of several folds. The time and the losses are the first one's, which encodes the texts."""
    tables = [part.predictions for part in parts]
    if any("labels" in table.columns for table in tables):
        alone = pl.concat_list("label").list.drop_nulls()
        tables = [table if "labels" in table.columns else table.with_columns(labels=alone) for table in tables]
    return replace(parts[0], predictions=pl.concat(tables, how="diagonal"), seen=sum(part.seen for part in parts))


def _test(classifier: Classifier, table: pl.DataFrame, min_score: float | None, progress: Progress) -> Evaluation:
    # Against true labels, the scores of a model that was trained on guesses can be measured too.
    classifier = replace(classifier, about=classifier.about | {"guessed": False})
    rows = classifier.predict(table, top=TOP, min_score=min_score, explain=False, progress=progress)
    rows = rows.with_columns(truth=table["labels"])
    if len(classifier.levels) > 1 and table["sublabel"].count():
        rows = rows.with_columns(true_sublabel=respell(subclasses(table), classifier.levels[1].classes).list.first())
    prints = np.concatenate([fingerprints(Texts(part).words) for part in table.iter_slices(_ROWS)])
    seen = int(np.isin(prints[prints != 0], classifier.seen).sum())
    return Evaluation(rows, classifier.about["training_seconds"], seen, classifier.losses)
