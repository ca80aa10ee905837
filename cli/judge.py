"""The command that records verdicts."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from termweave.cli.groups import group
from termweave.cli.options import WORKSPACE, Author, SavedName
from termweave.cli.output import Format, emit, write
from termweave.cli.terminal import note
from termweave.loaders.errors import InputError
from termweave.service.expansion.options import Order
from termweave.service.expansion.spec import Kind

if TYPE_CHECKING:
    from termweave.service import Workspace

Ids = Annotated[list[str] | None, typer.Option(metavar="ID", help="A document. Repeatable.")]
Terms = Annotated[list[str] | None, typer.Option(metavar="TERM", help="A word or phrase. Repeatable.")]
Verdicts = list[Sequence[Any]]

_BRIEF = ("number", "kind", "subject", "accepted", "author", "time", "settles", "disputed", "undone_by", "undone_time")


def _verdicts(
    accept: Ids = None,
    reject: Ids = None,
    accept_term: Terms = None,
    reject_term: Terms = None,
    file: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Columns id or term, and verdict; or what --list printed.")
    ] = None,
) -> Verdicts:
    from termweave.service.review.tables import read_verdicts

    verdicts: Verdicts = [*read_verdicts(file)] if file else []
    if file and not verdicts:
        raise InputError(f"{file} holds no verdict. Write accept or reject in its verdict column.")
    for accepted, ids, terms in ((True, accept, accept_term), (False, reject, reject_term)):
        verdicts += [("document", name, accepted) for name in ids or ()]
        verdicts += [("term", term, accepted) for term in terms or ()]
    return verdicts


VERDICTS = group(_verdicts)


def judge(
    name: SavedName,
    verdicts: Verdicts = VERDICTS,
    settle: Annotated[bool, typer.Option("--settle", help="The verdicts end a disagreement.")] = False,
    kind: Annotated[Kind, typer.Option(help="What to be asked about.")] = "document",
    order: Annotated[
        Order, typer.Option(help="Ask what teaches most, what is likeliest relevant, or the audit's sample.")
    ] = "doubtful",
    upcoming: Annotated[int | None, typer.Option("--next", metavar="N", help="Only print the N best to judge.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw the last judgement.")] = False,
    undo_number: Annotated[list[int] | None, typer.Option(metavar="N", help="Withdraw this one. Repeatable.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="Print every judgement, undone ones too.")] = False,
    disputes: Annotated[bool, typer.Option("--disputes", help="Print those on which reviewers disagree.")] = False,
    author: Author = None,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Accept and reject documents and terms, to steer an expansion.

    Given no verdicts, it asks about one after another.
    """
    if [bool(verdicts), upcoming is not None, bool(undo or undo_number), listing, disputes].count(True) > 1:
        raise InputError("Give only one of: verdicts, --next, --undo, --list and --disputes.")
    if settle and not verdicts:
        raise InputError("--settle needs the verdict that is to stand, such as --accept ID.")
    if verdicts:
        emit(workspace.judge(name, verdicts, author=author, settle=settle), form, brief=_BRIEF)
    elif undo or undo_number:
        emit(workspace.undo(name, undo_number or (), author=author), form, brief=_BRIEF)
    elif listing or disputes:
        emit(workspace.judgements(name, history=True) if listing else workspace.disputes(name), form, brief=_BRIEF)
    elif upcoming is not None:
        rows = workspace.next_to_judge(name, kind=kind, order=order, top=upcoming)
        emit(rows, form, brief=("id", "why", "snippet", "term", "new"))
    else:
        _ask(workspace, name, kind, order, author)


def _ask(workspace: "Workspace", name: str, kind: Kind, order: Order, author: str | None) -> None:
    """Ask until the analyst stops. Each answer is saved at once."""
    key = "term" if kind == "term" else "hash"
    skipped: list[str] = []
    given: list[int] = []
    while rows := [
        row
        for row in workspace.next_to_judge(name, kind=kind, order=order, top=len(skipped) + 1).to_dicts()
        if row[key] not in skipped
    ]:
        row = rows[0]
        write(_question(workspace, name, row))
        while (answer := _answer()) == "m":
            write(_question(workspace, name, row, whole=True))
        if answer == "q":
            break
        if answer == "s":
            skipped.append(row[key])
        elif answer != "u":
            given.extend(workspace.judge(name, [(kind, row[key], answer == "y")], author=author)["number"])
        elif given:
            workspace.undo(name, [given.pop()], author=author)
    following = "audit report" if order == "audit" else "expand"
    note(f"Saved {len(given)} judgement(s). See their effect with: termweave {following} --name {name}")


def _question(workspace: "Workspace", name: str, row: dict[str, Any], *, whole: bool = False) -> str:
    if "term" in row:
        found = workspace.explain(row["term"], name=name, snippets=10 if whole else 3)["snippets"]
        return f"\n{row['term']} ({row['new']} new documents)\n" + "".join(f"  {item['snippet']}\n" for item in found)
    if "text" in row:  # An audit is judged blind, on the whole text.
        return f"\n{row['id']} {row['title'] or ''}\n  {row['text']}\n"
    text = workspace.show(row["hash"])["text"][0] if whole else row["snippet"]
    like = f"; most like {row['like']}" if row["like"] else ""
    return f"\n{row['id']} {row['title'] or ''}\n  {text}\n  Ranked by {row['why']}{like}.\n"


def _answer() -> str:
    answer = ""
    while answer not in tuple("ynsmuq"):
        try:
            answer = typer.prompt("Relevant? [y]es, [n]o, [s]kip, [m]ore, [u]ndo, [q]uit", err=True).strip().lower()[:1]
        except typer.Abort:
            return "q"
    return answer
