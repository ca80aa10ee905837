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

WorkspacePath = Annotated[
    Path, typer.Option("--workspace", "-w", envvar="TERMWEAVE_WORKSPACE", metavar="DIR", help="The workspace folder.")
]
Neo4j = Annotated[
    str | None,
    typer.Option(envvar="TERMWEAVE_NEO4J_URI", metavar="URI", help="Keep the graph in this Neo4j; set NEO4J_PASSWORD."),
]
Workers = Annotated[int | None, typer.Option(metavar="N", help="Processes for long steps. Default: one a core.")]
Top = Annotated[int, typer.Option(metavar="N", help="How many rows; 0 is all.")]
Exclude = Annotated[
    list[str] | None, typer.Option(metavar="TERM", help="Leave out documents that hold this. Repeatable.")
]


@contextmanager
def open_workspace(
    path: WorkspacePath = Path("termweave-workspace"), neo4j: Neo4j = None, workers: Workers = None
) -> Iterator["Workspace"]:
    """Open the workspace that the options name."""
    from termweave.service import Workspace

    with progress_line() as progress, Workspace(path, neo4j=neo4j, workers=workers, progress=progress) as workspace:
        yield workspace


WORKSPACE = group(open_workspace)


def read_lines(path: Path) -> list[str]:
    """Read a list that a person typed: one entry a line, without blank lines and `#` comments."""
    from termweave.loaders.readers.decoding import decode

    lines = (line.strip() for line in decode(path.read_bytes()).splitlines())
    return [line for line in lines if line and not line.startswith("#")]
