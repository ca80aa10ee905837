"""The command that shows termweave at work, and what to try next."""

import shlex
import shutil
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from termweave.cli.expand import describe
from termweave.cli.groups import group
from termweave.cli.options import Neo4j, WorkspacePath, open_workspace
from termweave.cli.output import Format, emit
from termweave.cli.terminal import note

if TYPE_CHECKING:
    from termweave.service import Workspace

_QUERIES_A_SEED = 2
_NEXT_STEPS = {
    "Save a wider search, and see the evidence for one of its terms:": (
        "expand bushfire --width wide --name fires",
        "explain blaze --name fires",
    ),
    "Say which of a few stories are relevant, then get better queries and what they find:": (
        "judge --name fires",
        "expand --name fires",
        "results --name fires",
    ),
    "Measure what they miss, on a random sample, and write it up:": (
        "audit draw --name fires --size 30",
        "judge --name fires --order audit",
        "audit report --name fires",
        "report fires.html --name fires",
    ),
    "Or work in a browser:": ("serve",),
}


def _demo_workspace(
    path: WorkspacePath = Path("termweave-demo"), neo4j: Neo4j = None
) -> AbstractContextManager["Workspace"]:
    return open_workspace(path, neo4j)


DEMO_WORKSPACE = group(_demo_workspace)


def demo(
    save: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Only write the stories to a file, for the tutorial.")
    ] = None,
    workspace: "Workspace" = DEMO_WORKSPACE,
    form: Format = "table",
) -> None:
    """Try termweave on 300 news stories."""
    from termweave.service.demo import SEEDS, ingest_demo, save_demo

    if save:
        save_demo(save)
        note(f"Wrote {save}.")
        return
    ingest_demo(workspace)
    describe(workspace.build())
    rows = workspace.expand_batch([[seed] for seed in SEEDS], top=_QUERIES_A_SEED)
    note("\nThe first queries for each of four seed words. `new` counts the stories that the seed alone misses.\n")
    emit(rows.drop("paths") if form == "csv" else rows, form, brief=("seeds", "query", "hits", "new"))
    # After `make demo` the program is in .venv, and not on the PATH.
    program = "termweave" if shutil.which("termweave") else sys.argv[0]
    for purpose, commands in _NEXT_STEPS.items():
        note(f"\n{purpose}")
        for command in commands:
            note(f"  {shlex.quote(program)} {command} -w {shlex.quote(str(workspace.path))}")
