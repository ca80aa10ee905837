"""Commands that state what analysts would otherwise state in Cypher."""

from typing import TYPE_CHECKING, Annotated

import typer

from termweave.cli.groups import with_groups
from termweave.cli.options import GRAPH
from termweave.cli.output import Format, emit

if TYPE_CHECKING:
    from termweave.cli.options import Graph

Term = Annotated[str, typer.Argument(help="A word or phrase.")]
Undo = Annotated[bool, typer.Option("--undo", help="Withdraw the statement.")]

app = typer.Typer(help="State that terms are the same, unrelated or excluded.", no_args_is_help=True)


def same_as(term: Term, other: Term, undo: Undo = False, workspace: "Graph" = GRAPH, form: Format = "table") -> None:
    """Count two terms as one in rankings and expansions."""
    emit(workspace.steer("same_as", term, other, undo=undo), form)


def unrelated_to(
    term: Term, other: Term, undo: Undo = False, workspace: "Graph" = GRAPH, form: Format = "table"
) -> None:
    """Keep each of two terms out of the other's expansions."""
    emit(workspace.steer("unrelated_to", term, other, undo=undo), form)


def exclude(term: Term, undo: Undo = False, workspace: "Graph" = GRAPH, form: Format = "table") -> None:
    """Keep a term out of all rankings and expansions."""
    emit(workspace.steer("excluded", term, undo=undo), form)


def listing(workspace: "Graph" = GRAPH, form: Format = "table") -> None:
    """List what has been stated."""
    emit(workspace.statements(), form)


for command in (same_as, unrelated_to, exclude):
    app.command()(with_groups(command))
app.command("list")(with_groups(listing))
