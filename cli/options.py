"""Options that several commands take."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from termweave.cli.groups import group
from termweave.cli.terminal import progress_line

if TYPE_CHECKING:
    from termweave.service import Workspace
    from termweave.service.api.shared import SharedWorkspace

    Graph = Workspace | SharedWorkspace

WorkspacePath = Annotated[
    Path, typer.Option("--workspace", "-w", envvar="TERMWEAVE_WORKSPACE", metavar="DIR", help="The workspace folder.")
]
Neo4j = Annotated[
    str | None,
    typer.Option(envvar="TERMWEAVE_NEO4J_URI", metavar="URI", help="Keep the graph in this Neo4j; set NEO4J_PASSWORD."),
]
Workers = Annotated[int | None, typer.Option(metavar="N", help="Processes for long steps. Default: one a core.")]
Scheduler = Annotated[
    str | None,
    typer.Option(envvar="TERMWEAVE_SCHEDULER", metavar="ADDRESS", help="Run long steps on this Dask cluster instead."),
]
Top = Annotated[int, typer.Option(metavar="N", help="How many rows; 0 is all.")]
Exclude = Annotated[
    list[str] | None, typer.Option(metavar="TERM", help="Leave out documents that hold this. Repeatable.")
]
Seeds = Annotated[list[str] | None, typer.Option("--seed", metavar="TERM", help="A word or phrase. Repeatable.")]
Name = Annotated[str | None, typer.Option("--name", metavar="NAME", help="A saved expansion, in place of --seed.")]
SavedName = Annotated[str, typer.Option("--name", metavar="NAME", help="A saved expansion.")]
Author = Annotated[
    str | None, typer.Option("--author", envvar="TERMWEAVE_AUTHOR", metavar="NAME", help="Default: your login name.")
]
SeedsFrom = Annotated[
    str | None, typer.Option(metavar="CYPHER", help="Take the seeds from this statement's first column.")
]
FocusFrom = Annotated[
    str | None, typer.Option(metavar="CYPHER", help="Start from the documents that this statement returns.")
]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask.")]


@contextmanager
def open_workspace(
    path: WorkspacePath = Path("termweave-workspace"),
    neo4j: Neo4j = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> Iterator["Workspace"]:
    """Open the workspace that the options name."""
    from termweave.service import Workspace

    with (
        progress_line() as progress,
        Workspace(path, neo4j=neo4j, workers=workers, scheduler=scheduler, progress=progress) as workspace,
    ):
        yield workspace


@contextmanager
def open_graph(
    path: WorkspacePath = Path("termweave-workspace"),
    neo4j: Neo4j = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> Iterator["Graph"]:
    """Open the workspace or, where there is no such folder, the graph of that name in Neo4j."""
    if neo4j and not path.expanduser().exists():
        from termweave.service import Server

        with Server(neo4j) as server:
            yield server.workspace(str(path))
    else:
        with open_workspace(path, neo4j, workers, scheduler) as workspace:
            yield workspace


WORKSPACE = group(open_workspace)
GRAPH = group(open_graph)
