"""Commands that hand over a found set, and audit it."""

from typing import TYPE_CHECKING, Annotated

import typer

from termweave.cli.groups import with_groups
from termweave.cli.options import WORKSPACE, Author, SavedName
from termweave.cli.output import Format, emit, write
from termweave.cli.terminal import note

if TYPE_CHECKING:
    from termweave.service import Workspace

audit = typer.Typer(
    help="Measure what an expansion finds and misses, on a random sample.", no_args_is_help=True, rich_markup_mode=None
)


def results(
    name: SavedName,
    since_run: Annotated[int | None, typer.Option(metavar="R", help="Only what run R did not find.")] = None,
    once: Annotated[bool, typer.Option("--once", help="Only what no earlier --once has listed.")] = False,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """List the found set: what the seeds and saved queries match, with accepted documents and without rejected ones."""
    rows = workspace.results(name, since_run=since_run, unseen=once)
    emit(rows, form, brief=("id", "verdict", "source", "snippet"))
    if once:  # Only after they are out, so that a failed job lists them again.
        workspace.mark_seen(name, rows["hash"])


@audit.command()
@with_groups
def draw(
    name: SavedName,
    size: Annotated[int, typer.Option(metavar="K", help="The whole sample. A larger one adds to the last.")] = 300,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the random draw. Another one starts a new audit.")] = 0,
    author: Author = None,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Draw a random sample of the found set and of the rest, to be judged blind."""
    rows = workspace.draw_audit(name, size=size, seed=seed, author=author)
    emit(rows, form, brief=("id", "title"))
    note(f"Judge them with `termweave judge --name {name} --order audit`, or fill in the CSV for `judge --file`.")


@audit.command()
@with_groups
def report(
    name: SavedName,
    want: Annotated[float, typer.Option(metavar="RECALL", help="The lower bound that you hope to show.")] = 0.75,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Give precision, recall and the number missed, with exact one-sided 95% bounds."""
    figures = workspace.audit(name, want=want)
    if form == "table":
        emit([figures], form, brief=("precision", "precision_low", "recall", "recall_low", "missed", "missed_high"))
        write(f"\n{figures['statement']}\n")
    else:
        emit([figures], form)
