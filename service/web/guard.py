"""Who may ask, and what a browser may do with the answer."""

import json
import re
import secrets
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port will do, so that an SSH tunnel works. It is the name that gives DNS rebinding away.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)

NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    "content-security-policy": f"{NOTHING}; sandbox",
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


class Guard:
    """Checks Host and Origin on every request, and the token on every path that is not `public`."""

    def __init__(self, app: ASGIApp, *, token: str, public: Collection[str]) -> None:
        self._app, self._token, self._public = app, token.encode(), public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _LOCAL_HOST.fullmatch(host):
            return problem(403, "The Host header names another machine. Use 127.0.0.1 or localhost.")
        if any(origin != f"http://{host}" for origin in headers.getlist("origin")):
            return problem(403, "Pages of another origin may not use this service. Open the explorer itself.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scope["path"] in self._public or (
            scheme.lower() == "bearer" and secrets.compare_digest(token.encode(), self._token)
        ):
            return None
        refusal = problem(
            401,
            "The token is missing or wrong. Open the address that `termweave serve` printed, "
            "or send its token as `Authorization: Bearer TOKEN`.",
        )
        refusal.headers["www-authenticate"] = "Bearer"
        return refusal


def problem(status: int, detail: str) -> Response:
    """Return an error as JSON. It is ASCII, since it may quote input that has no UTF-8 form."""
    return Response(json.dumps({"detail": detail}), status, media_type="application/json")
