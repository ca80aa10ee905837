"""Routes that keep and steer named expansions."""

import threading
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field

from termweave.service.api.workspace import Workspace
from termweave.service.expansion.naming import free_name
from termweave.service.expansion.options import Model, Order, Width
from termweave.service.expansion.spec import Kind
from termweave.service.web.routes.parameters import (
    MOST_QUERIES,
    Author,
    Body,
    FocusFrom,
    Phrase,
    Phrases,
    Rows,
    SeedsFrom,
    Text,
)


class NewExpansion(Body):
    """What to expand."""

    seeds: Phrases = []  # noqa: RUF012
    seeds_from: SeedsFrom = None
    focus_from: FocusFrom = None
    exclude: Phrases = []  # noqa: RUF012
    model: Model = "auto"
    width: Width = "medium"
    top: int = Field(20, ge=1, le=MOST_QUERIES)
    name: Phrase | None = Field(None, description="Default: a free name made of the seeds.")


class Verdict(Body):
    """Whether a term, or the document with this id or hash, belongs to the topic."""

    kind: Kind = "term"
    subject: Text
    accepted: bool
    author: Phrase | None = Field(None, description="With `time`, for a verdict that was recorded elsewhere.")
    time: Phrase | None = None


class Verdicts(Body):
    """All are recorded, or none."""

    verdicts: list[Verdict] = Field(min_length=1, max_length=1000)
    author: Author = None
    settle: bool = Field(False, description="Whether they end a disagreement between reviewers.")


class Undo(Body):
    """The judgements to withdraw."""

    numbers: list[int] = Field([], max_length=1000, description="Default: the last one that stands.")
    author: Author = None


def router(workspace: Workspace) -> APIRouter:
    """Return the routes."""
    routes, naming = APIRouter(prefix="/expansions", tags=["saved"]), threading.Lock()

    @routes.get("")
    def expansions() -> Rows:
        """List every saved run."""
        return workspace.expansions().to_dicts()

    @routes.post("", status_code=201)
    def create(body: NewExpansion) -> dict[str, Any]:
        """Save a new expansion, so that it can be judged. Gives its `name` and `rows`."""
        if not (body.seeds or body.seeds_from or body.focus_from):
            raise HTTPException(422, "Give seeds, seeds_from or focus_from.")
        with naming:
            taken = {name.casefold() for name in workspace.expansions()["name"]}
            name = body.name or free_name(body.seeds or ["cypher"], taken)
            if name.casefold() in taken:
                raise HTTPException(409, f"An expansion is named {name!r} already. Give another name, or none.")
            rows = workspace.expand(name=name, **body.model_dump(exclude={"name"}))
        return {"name": name, "rows": rows.to_dicts()}

    @routes.get("/{name}")
    def preview(name: Phrase) -> dict[str, Any]:
        """Give the `seeds`, `exclude`, `model` and `judgements`, and the `rows` that they make. Nothing is saved."""
        spec, rows = workspace.preview(name)
        return {"name": name, **asdict(spec), "rows": rows.to_dicts()}

    @routes.post("/{name}/runs")
    def run(name: Phrase) -> Rows:
        """Expand again with today's judgements, and save the run unless it repeats the last."""
        return workspace.expand(name=name).to_dicts()

    @routes.get("/{name}/judgements")
    def judgements(name: Phrase, history: bool = False) -> Rows:
        """List the judgements in force or, with `history`, also those undone or overruled."""
        return workspace.judgements(name, history=history).to_dicts()

    @routes.post("/{name}/judgements", status_code=201)
    def judge(name: Phrase, body: Verdicts) -> Rows:
        """Accept or reject terms and documents. Each judgement gets a `number`, an `author` and a `time`."""
        verdicts = [(item.kind, item.subject, item.accepted, item.author, item.time) for item in body.verdicts]
        return workspace.judge(name, verdicts, author=body.author, settle=body.settle).to_dicts()

    @routes.get("/{name}/disputes")
    def disputes(name: Phrase) -> Rows:
        """List each reviewer's verdict wherever reviewers disagree."""
        return workspace.disputes(name).to_dicts()

    @routes.post("/{name}/undo")
    def undo(name: Phrase, body: Undo) -> Rows:
        """Withdraw judgements. They stay in the history."""
        return workspace.undo(name, body.numbers, author=body.author).to_dicts()

    @routes.get("/{name}/next")
    def next_to_judge(
        name: Phrase, kind: Kind = "document", order: Order = "doubtful", top: Annotated[int, Query(ge=1, le=100)] = 1
    ) -> Rows:
        """List the documents or terms that would teach the most, the likeliest documents, or those of the audit."""
        return workspace.next_to_judge(name, kind=kind, order=order, top=top).to_dicts()

    return routes
