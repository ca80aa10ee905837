"""Commands that find what to follow up."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from termweave.cli.options import WORKSPACE, Seeds, Top
from termweave.cli.output import Format, emit
from termweave.cli.terminal import note
from termweave.service.text.extraction.kinds import IdentifierKind

if TYPE_CHECKING:
    from termweave.service import Workspace


def identifiers(
    query: Annotated[str | None, typer.Argument(help="Only in the documents that match this, as in search.")] = None,
    kind: Annotated[IdentifierKind | None, typer.Option(help="Only this kind.")] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Only in what this saved expansion has found.")
    ] = None,
    seed: Seeds = None,
    top: Top = 20,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """List the domains, addresses, handles, hashes and wallets that mark some documents."""
    rows = workspace.identifiers(query, kind=kind, name=name, seeds=seed or (), top=top)
    compared = ("total", "score") if query or name or seed else ()
    emit(rows, form, brief=("identifier", "kind", "documents", *compared))


def aliases(
    term: Annotated[str, typer.Argument(help="A word or phrase, matched as by search.")],
    top: Top = 20,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """List the code words and respellings that are used in TERM's place."""
    brief = ("term", "kind", "score", "documents", "total", "term_context", "alias_context")
    rows = workspace.aliases(term, top=top)
    emit(rows, form, brief=brief)
    if form == "table" and len(rows):
        strong = ", ".join(rows.filter("strong")["term"]) or "none, so read these as mere leads"
        note(f"Strong: {strong}. --format json gives the ids of the documents.")


COMMANDS: tuple[Callable[..., None], ...] = (identifiers, aliases)
