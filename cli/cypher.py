"""Commands that work on the graph store."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from termweave.cli.options import GRAPH, WORKSPACE, Neo4j, Yes
from termweave.cli.output import Format, emit, write
from termweave.cli.terminal import confirm, note
from termweave.loaders.errors import InputError

if TYPE_CHECKING:
    from termweave.cli.options import Graph
    from termweave.service import Workspace


def query(
    cypher: Annotated[str | None, typer.Argument(help="One statement. $workspace is bound.")] = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Run a query of the library.")] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="K=V", help="A parameter; JSON, or else text. Repeatable.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the library's queries.")] = False,
    browser: Annotated[
        bool, typer.Option("--browser", help="Print the named query with its values, to paste into Neo4j Browser.")
    ] = False,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Stop a query that runs longer.")] = 60,
    workspace: "Graph" = GRAPH,
    form: Format = "table",
) -> None:
    """Run read-only Cypher on the graph."""
    if [cypher is not None, name is not None, listing].count(True) != 1:
        raise InputError("Give one of: a Cypher statement, --name NAME, or --list.")
    parameters = dict(map(_pair, param or ()))
    if browser:
        if name is None:
            raise InputError("--browser prints a query of the library. Add --name NAME.")
        write(f"{workspace.browser_query(name, parameters)}\n")
    elif cypher is not None:
        emit(workspace.query(cypher, {key: _typed(text) for key, text in parameters.items()}, timeout=timeout), form)
    elif name is not None:
        emit(workspace.named_query(name, parameters, timeout=timeout), form)
    else:
        emit(_library(), form)


def workspaces(neo4j: Neo4j = None, form: Format = "table") -> None:
    """List the workspaces whose graphs a Neo4j holds.

    Without the folder, `query`, `rank` and `steer` take one of these names as --workspace.
    """
    from termweave.service import Server

    if not neo4j:
        raise InputError("Name a server with --neo4j URI or TERMWEAVE_NEO4J_URI.")
    with Server(neo4j) as server:
        emit(server.workspaces(), form)


def browser_files(folder: Annotated[Path, typer.Argument(help="A new folder.")], workspace: "Graph" = GRAPH) -> None:
    """Write a style sheet and saved queries for Neo4j Browser."""
    from termweave.service.storage.atomic import placing

    files = workspace.browser_files()
    with placing(folder, folder=True) as draft:
        for name, content in files.items():
            (draft / name).write_bytes(content)
    note(f"Drag {' and '.join(str(folder / name) for name in files)} into Neo4j Browser.")


def unload(yes: Yes = False, workspace: "Workspace" = WORKSPACE) -> None:
    """Delete this workspace's graph from Neo4j."""
    if not yes:
        confirm("What analysts added to its nodes goes too. Delete the graph?", abort=True)
    workspace.unload()
    note("The graph is deleted. `termweave build` loads it again.")


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise InputError(f"--param takes KEY=VALUE, not {text!r}.")
    return key, value


def _typed(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text


def _library() -> list[dict[str, str]]:
    from termweave.cypher import library

    return [
        {
            "name": named.name,
            "parameters": " ".join(
                item.name if item.default is None else f"{item.name}={item.default}"
                for item in named.parameters.values()
            ),
            "summary": named.summary,
        }
        for named in library().values()
    ]


COMMANDS = (query, workspaces, browser_files, unload)
