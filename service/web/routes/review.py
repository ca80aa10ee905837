"""Routes that hand over a named expansion's found set, and audit it."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse
from pydantic import Field

from termweave.service.api.workspace import Workspace
from termweave.service.web.routes.downloads import download_table
from termweave.service.web.routes.parameters import MOST_ROWS, Author, Body, Phrase, Rows, Top


class Draw(Body):
    """While the set and the seed stay the same, a larger size adds to the last sample."""

    size: int = Field(300, ge=1, le=MOST_ROWS)
    seed: int = Field(0, ge=0, le=2**53)
    author: Author = None


class Seen(Body):
    """Documents that `unseen` is to leave out from now on."""

    hashes: list[Annotated[str, Field(pattern="^[0-9a-f]{32}$")]] = Field(max_length=MOST_ROWS)


def router(workspace: Workspace) -> APIRouter:
    """Return the routes."""
    routes = APIRouter(prefix="/expansions/{name}", tags=["review"])

    @routes.get("/results")
    def results(
        name: Phrase,
        since_run: Annotated[int | None, Query(ge=1, description="Only what that run did not find.")] = None,
        unseen: Annotated[bool, Query(description="Only what has not been marked as seen.")] = False,
        offset: Annotated[int, Query(ge=0, le=2**31, description="How many rows to pass over.")] = 0,
        top: Top = 1000,
    ) -> Rows:
        """List the found set: `id`, `verdict`, the `queries` that match, a `snippet`, and where it came from."""
        return workspace.results(name, since_run=since_run, unseen=unseen).slice(offset, top).to_dicts()

    @routes.get("/results.csv", response_class=PlainTextResponse)
    def results_file(name: Phrase, since_run: Annotated[int | None, Query(ge=1)] = None) -> Response:
        """Write the whole found set as CSV."""
        return download_table(workspace.results(name, since_run=since_run), "results.csv")

    @routes.get("/judgements.csv", response_class=PlainTextResponse)
    def judgements_file(name: Phrase) -> Response:
        """Write every judgement as CSV, which `termweave judge --file` reads."""
        return download_table(workspace.judgements(name, history=True), "verdicts.csv")

    @routes.post("/seen", status_code=204)
    def mark_seen(name: Phrase, body: Seen) -> None:
        """Mark documents of the results as seen."""
        workspace.mark_seen(name, body.hashes)

    @routes.get("/compare")
    def compare(name: Phrase, earlier: Phrase | None = None) -> Rows:
        """List the terms that are new, gone, equivalent or kept since the run before, or since `earlier`."""
        return workspace.compare(name, earlier).to_dicts()

    @routes.post("/audit", status_code=201)
    def draw_audit(name: Phrase, body: Draw) -> Rows:
        """Draw a random sample to be judged blind."""
        return workspace.draw_audit(name, size=body.size, seed=body.seed, author=body.author).to_dicts()

    @routes.get("/audit")
    def audit(name: Phrase, want: Annotated[float, Query(gt=0, le=1)] = 0.75) -> dict[str, Any]:
        """Give `precision`, `recall` and the number `missed`, with exact one-sided bounds and a `statement`."""
        return workspace.audit(name, want=want)

    return routes
