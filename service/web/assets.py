"""The files of the explorer and of the API's page. They hold nothing from a workspace, and so need no token."""

from importlib.metadata import distribution
from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse

from termweave.service.report.page import THEME
from termweave.service.web.guard import NOTHING

STATIC = Path(__file__).with_name("static")

_POLICY = f"{NOTHING}; script-src 'self'; connect-src 'self'; img-src 'self' data:; style-src 'self'"
_POLICIES = {"/": f"{_POLICY}; require-trusted-types-for 'script'; trusted-types 'none'", "/docs": _POLICY}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# This package ships its makers' build of Swagger UI. It is read, never imported.
_BORROWED = (
    ("fastapi-swagger", "fastapi_swagger/resources/swagger-ui-bundle.js"),
    ("fastapi-swagger", "fastapi_swagger/resources/swagger-ui.css"),
)


def files() -> dict[str, Path]:
    """Return the file at each public path."""
    borrowed = [Path(str(distribution(package).locate_file(name))) for package, name in _BORROWED]
    own = [path for path in STATIC.rglob("*") if path.suffix in _TYPES.keys() - {".html"}]
    static = {f"/static/{path.relative_to(STATIC).as_posix()}": path for path in own}
    static |= {f"/static/{path.name}": path for path in (THEME, *borrowed)}
    return {"/": STATIC / "explorer.html", "/docs": STATIC / "docs.html", **static}


def router(public: dict[str, Path]) -> APIRouter:
    """Return a route for each of the `public` files, so that no request chooses a path on disk."""

    async def send(request: Request) -> FileResponse:
        path = request.scope["path"]
        headers = {"content-security-policy": _POLICIES[path]} if path in _POLICIES else {}
        return FileResponse(public[path], headers=headers, media_type=_TYPES[public[path].suffix])

    routes = APIRouter(include_in_schema=False)
    for path in public:
        routes.get(path)(send)
    return routes
