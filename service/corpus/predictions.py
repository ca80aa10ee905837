"""The classifier's verdict on each document, kept by hash so that it outlasts builds."""

from pathlib import Path

import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.stores.overlay import PREDICTIONS
from termweave.service.corpus.stored import Corpus
from termweave.service.corpus.writing import reporting_disk_errors
from termweave.service.storage.folder import Folder, Manifest, replacing

FILE = "predictions.parquet"


def save(folder: Folder, table: pl.DataFrame) -> int:
    """Replace the predictions by the rows of `table` that name a document of the workspace, and count those."""
    checked = _checked(table)
    with reporting_disk_errors(folder), folder.writing() as manifest:
        return _write(folder, manifest, checked)


def forget_removed(folder: Folder) -> None:
    """Drop the predictions of documents that have left the workspace."""
    with reporting_disk_errors(folder), folder.writing() as manifest:
        _write(folder, manifest, read(folder))


def read(folder: Folder) -> pl.DataFrame:
    """Return `hash`, `predicted` and `confidence`."""
    try:
        return pl.read_parquet(_file(folder).read_bytes())
    except FileNotFoundError:
        return PREDICTIONS.to_frame()


def _file(folder: Folder) -> Path:
    return folder.path / FILE


def _checked(table: pl.DataFrame) -> pl.DataFrame:
    if missing := [name for name in PREDICTIONS if name not in table.columns]:
        raise InputError(f"The predictions lack {', '.join(missing)}. Give the columns {', '.join(PREDICTIONS)}.")
    try:
        rows = table.select(*PREDICTIONS).cast(PREDICTIONS).with_columns(pl.col("confidence").fill_nan(None)).unique()
    except (pl.exceptions.InvalidOperationError, pl.exceptions.ComputeError) as error:
        raise InputError("In predictions, `hash` and `predicted` must be text, and `confidence` a number.") from error
    if not (twice := rows.filter(pl.col("hash").is_duplicated())).is_empty():
        raise InputError(f"The document {twice['hash'][0]} has two different predictions. Give one for each hash.")
    return rows


def _write(folder: Folder, manifest: Manifest, rows: pl.DataFrame) -> int:
    kept = rows.join(Corpus(folder, manifest).occurrences, on="hash", how="semi").sort("hash")
    if len(kept) or _file(folder).exists():
        with replacing(_file(folder)) as draft:
            kept.write_parquet(draft)
    return len(kept)
