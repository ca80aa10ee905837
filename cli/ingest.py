"""Commands that add, list and remove documents."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from termweave.cli.groups import group
from termweave.cli.options import WORKSPACE, Yes
from termweave.cli.output import Format, emit
from termweave.cli.terminal import confirm, note
from termweave.loaders.errors import LossError
from termweave.loaders.readers.options import DateOrder, ReadOptions

if TYPE_CHECKING:
    from termweave.service import Workspace

Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Files, folders and archives; - is standard input.")
]
_FIELDS = "Columns and pages"
Column = Annotated[
    str | None, typer.Option(metavar="NAME", help='Found by itself unless given; "" is none.', rich_help_panel=_FIELDS)
]
Selector = Annotated[
    str | None, typer.Option(metavar="CSS", help="Pages that lack it are skipped.", rich_help_panel=_FIELDS)
]
AllText = Annotated[
    bool, typer.Option("--all-text", help="Keep all of a page's text, not only the main text.", rich_help_panel=_FIELDS)
]


def _read_options(
    text_column: Column = None,
    title_column: Column = None,
    id_column: Column = None,
    author_column: Column = None,
    source_column: Column = None,
    date_column: Column = None,
    label_column: Column = None,
    all_text: AllText = False,
    title_selector: Selector = None,
    text_selector: Selector = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Such as cp1252. Detected unless given.")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2024.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Stop at a broken record instead of skipping it.")] = False,
) -> ReadOptions:
    return ReadOptions(**locals())


READ_OPTIONS = group(_read_options)


def ingest(
    paths: Paths, options: ReadOptions = READ_OPTIONS, workspace: "Workspace" = WORKSPACE, form: Format = "table"
) -> None:
    """Add documents to the workspace."""
    emit([asdict(workspace.ingest(*paths, options=options))], form)


def sources(workspace: "Workspace" = WORKSPACE, form: Format = "table") -> None:
    """List the sources of the documents."""
    emit(workspace.sources(), form)


def skipped(workspace: "Workspace" = WORKSPACE, form: Format = "table") -> None:
    """List what ingest could not use, and why."""
    emit(workspace.skipped(), form)


def remove(
    source: Annotated[
        str | None, typer.Argument(help="A source's name, or a file or folder that was ingested.")
    ] = None,
    yes: Yes = False,
    workspace: "Workspace" = WORKSPACE,
) -> None:
    """Remove a source from the workspace and its graph.

    It asks first if an analyst's work would be lost. Without a source, it finishes a removal that was cut short.
    """
    try:
        removed = workspace.remove(source, yes=yes)
    except LossError as error:
        if not _confirmed(f"{error.loss} Go ahead?"):
            raise
        removed = workspace.remove(source, yes=True)
    note(f"Removed {removed:,} record(s).")


def _confirmed(question: str) -> bool:
    try:
        return confirm(question)
    except typer.Abort:  # A script gives no answer.
        note("")
        return False


COMMANDS = (ingest, sources, skipped, remove)
