"""Routes that count, find and show documents."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from termweave.service.api.workspace import Workspace
from termweave.service.expansion.options import Grouping
from termweave.service.web.routes.parameters import Filters, Rows, Text, Top, Topic


def router(workspace: Workspace) -> APIRouter:
    """Return the routes."""
    routes = APIRouter(tags=["documents"])

    @routes.get("/status")
    def status() -> dict[str, Any]:
        """Count the `documents`, `duplicates`, `skipped` records, `terms` and `edges`."""
        return {"workspace": workspace.path.resolve().name, **workspace.status()}

    @routes.get("/sources")
    def sources(top: Top = 100) -> Rows:
        """List each `source` with its `records` and distinct `documents`, the largest first."""
        return workspace.sources().head(top).to_dicts()

    @routes.get("/search")
    def search(
        query: Annotated[Text, Query(description="Words, phrases, wildcards, fields, NEAR/n, AND, OR and NOT.")],
        filters: Filters,
        top: Top = 20,
        offset: Annotated[int, Query(ge=0, description="How many rows to leave out first.")] = 0,
    ) -> Rows:
        """List the occurrences that match, best first, with `id`, `score`, `snippet` and where each was found."""
        return workspace.search(query, top=top, offset=offset, **vars(filters)).to_dicts()

    @routes.get("/show")
    def show(id: Annotated[Text, Query(description="An id or a hash.")], top: Top = 20) -> Rows:
        """List the occurrences of a document, with its whole `text`."""
        return workspace.show(id).head(top).to_dicts()

    @routes.get("/triage")
    def triage(
        topic: Topic,
        filters: Filters,
        by: Grouping = "document",
        new: Annotated[bool, Query(description="Keep only what the seeds miss.")] = False,
        top: Top = 20,
    ) -> Rows:
        """Rank documents, sources or authors by their relevance to the seeds."""
        return workspace.triage(**topic, by=by, new=new, top=top, **vars(filters)).to_dicts()

    return routes
