"""Routes for what analysts state about terms."""

from fastapi import APIRouter

from termweave.loaders.stores.statements import StatementKind
from termweave.service.api.workspace import Workspace
from termweave.service.web.routes.parameters import Body, Phrase, Rows


class Stated(Body):
    """That `term` is excluded, or how it stands to `other`."""

    kind: StatementKind
    term: Phrase
    other: Phrase | None = None


def router(workspace: Workspace) -> APIRouter:
    """Return the routes."""
    routes = APIRouter(prefix="/statements", tags=["statements"])

    @routes.get("")
    def listing() -> Rows:
        """List the statements in force."""
        return workspace.statements().to_dicts()

    @routes.post("")
    def state(body: Stated) -> Rows:
        """Add a statement, and list those in force."""
        return workspace.steer(body.kind, body.term, body.other).to_dicts()

    @routes.delete("")
    def withdraw(body: Stated) -> Rows:
        """Withdraw a statement, and list those in force."""
        return workspace.steer(body.kind, body.term, body.other, undo=True).to_dicts()

    return routes
