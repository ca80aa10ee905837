"""Commands that work on saved expansions."""

from typing import TYPE_CHECKING, Annotated

import typer

from termweave.cli.expand import show_expansion
from termweave.cli.options import WORKSPACE, Yes
from termweave.cli.output import Format, emit
from termweave.cli.terminal import confirm, note

if TYPE_CHECKING:
    from termweave.service import Workspace

Run = Annotated[str, typer.Argument(metavar="NAME[@RUN]", help="A saved expansion's last run, or an earlier one.")]


def expansions(
    delete: Annotated[
        str | None, typer.Option(metavar="NAME", help="Delete this expansion and its judgements.")
    ] = None,
    yes: Yes = False,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """List the saved expansions and their runs."""
    if delete is not None:
        if not yes:
            confirm("Its runs and judgements cannot be restored. Delete it?", abort=True)
        workspace.delete_expansion(delete)
    brief = ("name", "run", "time", "seeds", "exclude", "model", "queries", "judgements", "current")
    emit(workspace.expansions(), form, brief=brief)


def replay(name: Run, workspace: "Workspace" = WORKSPACE, form: Format = "table") -> None:
    """Compute a saved run again, and check that it comes out the same."""
    show_expansion(workspace.replay(name), form)
    note("Every row is the same as in the saved run.")


def compare(
    name: Run,
    earlier: Annotated[str | None, typer.Argument(metavar="[EARLIER[@RUN]]", help="Default: the run before.")] = None,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Show which terms of a saved run find new documents, and which are gone."""
    emit(workspace.compare(name, earlier), form)


COMMANDS = (expansions, replay, compare)
