"""The command that prepares for work without a network."""

from pathlib import Path
from typing import Annotated

import typer

from termweave.cli.output import Format, emit
from termweave.cli.terminal import note, progress_line


def fetch_models(
    folder: Annotated[
        Path | None, typer.Argument(metavar="FOLDER", help="Default: where termweave looks for them on this machine.")
    ] = None,
    neural: Annotated[bool, typer.Option("--neural", help="Also BERT and RoBERTa, for classify: 1 GB more.")] = False,
    form: Format = "table",
) -> None:
    """Put every model in one folder, for a machine with no network."""
    from termweave.service import offline

    with progress_line() as progress:
        rows = offline.fetch_models(folder, neural=neural, progress=progress)
    emit(rows, form)
    note("To use them on another machine, copy the folder that holds them all, and set TERMWEAVE_MODELS to its path.")
