"""Commands that find and print documents."""

from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from termweave.cli.groups import group
from termweave.cli.options import WORKSPACE, Top
from termweave.cli.output import Format, emit, write
from termweave.loaders.errors import InputError

if TYPE_CHECKING:
    from termweave.service import Workspace

Day = Annotated[str | None, typer.Option(metavar="DATE", help="Inclusive, in UTC: 2024-03-31 or 2024-03-31T18:00.")]
Whole = Annotated[str | None, typer.Option(metavar="NAME", help="Matched whole, ignoring case.")]


def _filters(
    since: Day = None,
    until: Day = None,
    source: Whole = None,
    label: Whole = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Such as en or de.")] = None,
) -> dict[str, Any]:
    return locals() | {"since": _day(since), "until": _day(until)}


FILTERS = group(_filters)


def search(
    query: Annotated[str, typer.Argument(help='Such as: tax AND ("credit card" OR loan) NOT fee')],
    top: Top = 20,
    offset: Annotated[int, typer.Option(metavar="N", help="Leave out this many rows first.")] = 0,
    filters: dict[str, Any] = FILTERS,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Find documents by whole words, in any form and case."""
    emit(workspace.search(query, top=top, offset=offset, **filters), form, brief=("id", "snippet"))


def show(
    id: Annotated[str, typer.Argument(help="As `search` prints it.")],
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Print a document."""
    rows = workspace.show(id)
    if form != "table":
        emit(rows, form)
        return
    for row in rows.to_dicts():
        text = row.pop("text")
        details = "".join(
            f"{' '.join(name.split())}: {' '.join(str(value).split())}\n"
            for name, value in row.items()
            if value is not None
        )
        write(f"{details}\n{text}\n\n")


def _day(text: str | None) -> date | None:
    if text is None:
        return None
    try:
        return (date if len(text) <= len("2024-03-31") else datetime).fromisoformat(text)
    except ValueError as error:
        raise InputError(f"{text!r} is not a date that can be read one way only. Write it as 2024-03-31.") from error


COMMANDS = (search, show)
