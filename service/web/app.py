"""The HTTP service."""

from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import BaseModel
from starlette.types import ASGIApp

from termweave.loaders.errors import InputError, TermweaveError
from termweave.service.api.workspace import Workspace
from termweave.service.web import assets
from termweave.service.web.guard import Guard, problem
from termweave.service.web.routes import (
    classifiers,
    desk,
    documents,
    expansions,
    graph,
    leads,
    review,
    saved,
    statements,
)

MOST_BYTES = 32 * 2**20

_ERRORS = {
    400: "A seed, name or query cannot be used as given.",
    401: "The token is missing or wrong.",
    403: "The Host or Origin is not this service.",
    409: "The workspace or its graph store cannot answer now.",
    422: "A parameter is missing, or out of range.",
}


class Problem(BaseModel):
    """The cause of a failure, and its remedy."""

    detail: str


def create_app(workspace: Workspace, token: str) -> ASGIApp:
    """Return the service as an ASGI application that answers only to `token`."""
    app = FastAPI(
        title="termweave",
        version=version("termweave"),
        description="One workspace over HTTP. Send the token that `termweave serve` printed as a bearer token.",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        max_body_size=MOST_BYTES,
        # Traces would carry search terms to whatever collector the environment names.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: f"{route.tags[0]}_{route.name}" if route.tags else route.name,
    )
    # The guard checks the token before a body is read. This dependency only puts the scheme in the description.
    api = APIRouter(
        prefix="/api",
        dependencies=[Depends(HTTPBearer(scheme_name="token"))],
        responses={status: {"model": Problem, "description": text} for status, text in _ERRORS.items()},
    )
    for part in (documents, expansions, saved, review, desk, graph, leads, statements, classifiers):
        api.include_router(part.router(workspace))
    app.include_router(api)
    public = assets.files()
    app.include_router(assets.router(public))

    @app.exception_handler(TermweaveError)
    async def refused(_: Request, error: TermweaveError) -> Response:
        return problem(400 if isinstance(error, InputError) else 409, str(error))

    @app.exception_handler(UnicodeEncodeError)
    async def unencodable(_: Request, error: UnicodeEncodeError) -> Response:
        return problem(400, f"{error.object[error.start]!r} is half of a surrogate pair. Send whole characters.")

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors()[:5])
        return problem(422, " ".join(faults))

    return Guard(app, token=token, public={*public, "/openapi.json"})
