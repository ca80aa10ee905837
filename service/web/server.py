"""Run the service on this machine's loopback address."""

import secrets
import socket
from contextlib import suppress

import uvicorn

from termweave.loaders.errors import InputError
from termweave.service.api.workspace import Workspace
from termweave.service.web.app import create_app

LOOPBACK = "127.0.0.1"


class Service:
    """A listening socket and a new token. Requests wait until `run` is called."""

    def __init__(self, workspace: Workspace, *, port: int = 0) -> None:
        workspace.network()  # A missing workspace fails here, and the first screen does not wait for a build.
        self.token = secrets.token_urlsafe(32)
        # Addresses hold the analyst's search terms, so there is no access log.
        config = uvicorn.Config(
            create_app(workspace, self.token),
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=5,
        )
        self._server = uvicorn.Server(config)
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise InputError(f"Port {port} is taken or not allowed. Give another --port, or 0 for any.") from error
        # Connections inherit this. Without it a reply's body waits 40 ms for the client to acknowledge its head.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.origin = "http://{}:{}".format(*self._socket.getsockname())

    @property
    def address(self) -> str:
        """The explorer's address. The token is its fragment, which a browser puts in no request and no Referer."""
        return f"{self.origin}/#token={self.token}"

    def run(self) -> None:
        """Answer requests until Ctrl+C or `stop`."""
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        """Make `run` return, from another thread."""
        self._server.should_exit = True
