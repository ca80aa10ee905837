"""The classifier's verdict on each document. It is kept by hash, so it outlasts builds and waits out a removal."""

from pathlib import Path

import polars as pl

from termweave.loaders.errors import InputError, WorkspaceError
from termweave.loaders.stores.overlay import PREDICTIONS
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.atomic import parquet, replacing
from termweave.service.storage.folder import WORK, Folder


def save(corpus: Corpus, table: pl.DataFrame) -> int:
    """Replace the predictions by the rows of `table` that name a document of the workspace, and count those."""
    kept = _checked(table).join(corpus.columns(), on="hash", how="semi").sort("hash")
    with corpus.folder.working(), replacing(file_of(corpus.folder), drafts=corpus.folder.path / WORK) as draft:
        draft.write_bytes(parquet(kept))
    return len(kept)


def read(corpus: Corpus) -> pl.DataFrame:
    """Return `hash`, `predicted` and `confidence`."""
    file = file_of(corpus.folder)
    try:
        rows = pl.read_parquet(file.read_bytes())
    except FileNotFoundError:
        return PREDICTIONS.to_frame()
    except pl.exceptions.PolarsError as error:
        raise WorkspaceError(f"{file} is damaged. Delete it, and run `termweave classify predict --write`.") from error
    return rows.with_columns(corpus.current(rows["hash"])).unique("hash", keep="first", maintain_order=True)


def file_of(folder: Folder) -> Path:
    """Say where the predictions lie."""
    return folder.path / "predictions.parquet"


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
