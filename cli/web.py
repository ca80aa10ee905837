"""Commands that show a workspace in a browser."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from termweave.cli.expand import ModelName, WidthName, show_expansion
from termweave.cli.options import WORKSPACE, Exclude, Name, Seeds
from termweave.cli.output import Format, write
from termweave.cli.terminal import note

if TYPE_CHECKING:
    from termweave.service import Workspace


def report(
    file: Annotated[Path, typer.Argument(metavar="FILE.html", help="The page to write.")],
    seeds: Seeds = None,
    name: Name = None,
    exclude: Exclude = None,
    model: ModelName = None,
    width: WidthName = None,
    top: Annotated[int | None, typer.Option(metavar="N", help="The most queries; 0 is all. Default: 20.")] = None,
    snippets: Annotated[int, typer.Option(metavar="N", help="Documents quoted for each query; 0 quotes none.")] = 2,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The heading, such as a case number.")] = None,
    workspace: "Workspace" = WORKSPACE,
) -> None:
    """Write one self-contained page on the corpus and, with --seed or --name, on an expansion."""
    path = workspace.report(
        file,
        seeds=seeds or (),
        name=name,
        exclude=exclude or (),
        model=model,
        width=width,
        top=top,
        snippets=snippets,
        title=title,
    )
    note(f"Wrote {path}.")


def repeat(
    file: Annotated[Path, typer.Argument(metavar="FILE.html", help="A report of an expansion.")],
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Compute a report's queries again, and fail unless they are the same.

    The report holds its seeds, verdicts and statements. The workspace needs only the same documents and settings.
    """
    show_expansion(workspace.repeat(file), form)
    note("Every query, score and count is as the report has it.")


def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="On 127.0.0.1; 0 takes a free one.")] = 8765,
    workspace: "Workspace" = WORKSPACE,
) -> None:
    """Serve the explorer and the HTTP API to this machine only, until Ctrl+C.

    Prints the explorer's address, which ends in a new token. Scripts send it as `Authorization: Bearer TOKEN`.
    """
    from termweave.service.web.server import Service

    service = Service(workspace, port=port)
    note(f"Open this address, and keep it to yourself. The API is described at {service.origin}/docs. Ctrl+C stops.")
    write(f"{service.address}\n")
    service.run()


COMMANDS = (report, repeat, serve)
