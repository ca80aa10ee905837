"""Commands on the structure of the term network, and how it changes over time."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from termweave.cli.options import WORKSPACE, Exclude, Top
from termweave.cli.output import Format, emit
from termweave.cli.terminal import note
from termweave.loaders.errors import InputError
from termweave.service.graph.options import GraphFormat, Period

if TYPE_CHECKING:
    from termweave.service import Workspace

_day = partial(typer.Option, formats=["%Y-%m-%d"], metavar="YYYY-MM-DD")
Since = Annotated[datetime | None, _day(help="The period's first day. Default: it holds the latest 25% of documents.")]
Until = Annotated[datetime | None, _day(help="The period's last day.")]


def communities(top: Top = 20, workspace: "Workspace" = WORKSPACE, form: Format = "table") -> None:
    """List the groups of terms that belong together, largest first."""
    emit(workspace.communities(top=top), form, brief=("community", "size", "name"))


def trend(
    term: Annotated[str, typer.Argument(help="A word or phrase, matched as by search.")],
    period: Annotated[Period, typer.Option(help="auto gives at most about 60 rows.")] = "auto",
    exclude: Exclude = None,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Count the documents that hold TERM in each period."""
    rows = workspace.trend(term, period, exclude=exclude or ())
    if rows.is_empty():
        raise InputError("No document has a date, so there is no trend. Ingest a date column.")
    emit(rows, form)


def rising(
    since: Since = None,
    until: Until = None,
    new: Annotated[bool, typer.Option("--new", help="Only terms that no earlier document holds.")] = False,
    top: Top = 20,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """List the terms that are new or rising in a period, against the time before it."""
    emit(workspace.rising(since=since, until=until, new=new, top=top), form)


def shift(
    term: Annotated[str, typer.Argument(help="A term of the graph.")],
    since: Since = None,
    until: Until = None,
    top: Top = 20,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """List the neighbours that TERM gained and lost in a period, against the time before it."""
    emit(workspace.shift(term, since=since, until=until, top=top), form)


def export_graph(
    out: Annotated[Path, typer.Argument(help="FILE.graphml, FILE.gexf, or a new folder for parquet and neo4j.")],
    form: Annotated[GraphFormat | None, typer.Option("--format", help="Default: by the file's name.")] = None,
    term: Annotated[
        list[str] | None, typer.Option("--term", metavar="TERM", help="Only this and its associates. Repeatable.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="N", help="Only N terms (0 is all), with their edges pruned for drawing.")
    ] = None,
    min_weight: Annotated[int, typer.Option(metavar="N", help="Leave out lighter edges.")] = 1,
    workspace: "Workspace" = WORKSPACE,
) -> None:
    """Write the term graph for Gephi, for data frames, or for neo4j-admin's importer."""
    counts = workspace.export_graph(out, form, terms=term or (), top=top, min_weight=min_weight)
    note(f"Wrote {counts['terms']:,} terms and {counts['edges']:,} edges to {out}.")
    if form == "neo4j":
        note("With the server stopped, run there: neo4j-admin database import full @import.args -- neo4j")


COMMANDS = (communities, trend, rising, shift, export_graph)
