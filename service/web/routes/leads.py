"""Routes that find what to follow up."""

from typing import Annotated

from fastapi import APIRouter, Query

from termweave.service.api.workspace import Workspace
from termweave.service.text.extraction.kinds import IdentifierKind
from termweave.service.web.routes.parameters import Name, Rows, Seeds, Term, Text, Top


def router(workspace: Workspace) -> APIRouter:
    """Return the routes."""
    routes = APIRouter(tags=["leads"])

    @routes.get("/identifiers")
    def identifiers(
        seeds: Seeds,
        q: Annotated[Text | None, Query(description="Only in the documents that match this query.")] = None,
        kind: IdentifierKind | None = None,
        name: Name = None,
        top: Top = 20,
    ) -> Rows:
        """List each `identifier` that marks some documents: its `kind`, `documents` among them, and `total` in all."""
        return workspace.identifiers(q, kind=kind, name=name, seeds=seeds, top=top).to_dicts()

    @routes.get("/aliases")
    def aliases(term: Term, top: Top = 20) -> Rows:
        """List each `term` that is used in the place of another: its `kind`, `score`, contexts and documents' `ids`."""
        return workspace.aliases(term, top=top).to_dicts()

    return routes
