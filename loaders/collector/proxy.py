"""The SOCKS5 proxy: which one, and whether it is up."""

import asyncio
import logging
import os
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from termweave.loaders.errors import InputError, TermweaveError

_VARIABLES = ("ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy")
_CHECK_SECONDS = 10
_NO_LOGIN, _LOGIN = b"\x05\x00", b"\x05\x02"

logger = logging.getLogger("termweave")


class ProxyDownError(TermweaveError):
    """The proxy cannot be used, so the collection has stopped."""


@dataclass(frozen=True)
class Proxy:
    """A SOCKS5 server. It always resolves the names, whether it was written socks5:// or socks5h://."""

    host: str
    port: int
    username: str = field(default="", repr=False)
    password: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    async def check(self) -> None:
        """Greet the proxy and log in (RFC 1928, 1929), asking for no site. This tells a dead proxy from a dead site."""
        try:
            async with asyncio.timeout(_CHECK_SECONDS):
                reader, writer = await asyncio.open_connection(self.host, self.port)
                try:
                    fault = await self._greet(reader, writer)
                finally:
                    writer.close()
        except (OSError, EOFError):
            fault = "does not answer"
        if fault:
            raise ProxyDownError(
                f"The proxy at {self} {fault}, so collection stopped and nothing went around it. "
                "Start it or correct --proxy, then run the same command to resume."
            )

    async def _greet(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> str | None:
        writer.write(b"\x05\x02\x02\x00" if self.username else b"\x05\x01\x00")
        reply = await reader.readexactly(2)
        if reply == _LOGIN:
            parts = (self.username.encode(), self.password.encode())
            writer.write(b"\x01" + b"".join(bytes([len(part)]) + part for part in parts))
            return "refused the user name or password" if (await reader.readexactly(2))[1] else None
        if reply != _NO_LOGIN:
            return "wants a user name and password" if reply[0] == 5 else "does not speak SOCKS5"
        return None


def choose_proxy(given: str | None) -> Proxy | None:
    """Take the proxy given, or else TERMWEAVE_PROXY, or else a SOCKS proxy in the usual environment variables."""
    usual = {name: os.environ[name] for name in _VARIABLES if os.environ.get(name)}
    socks = [value for value in usual.values() if value.lower().startswith("socks")]
    for spelling in (given, os.environ.get("TERMWEAVE_PROXY") or None, *socks):
        if spelling is not None:
            return None if spelling == "none" else _parse(spelling)
    if usual:
        logger.warning("%s is not used: collect takes only a SOCKS5 proxy, and connects directly.", next(iter(usual)))
    return None


def _parse(spelling: str) -> Proxy:
    # The message leaves out the value, which may hold a password.
    wrong = InputError("The proxy must be SOCKS5, written socks5h://HOST:PORT or socks5h://USER:PASSWORD@HOST:PORT.")
    try:
        url = urlsplit(spelling if "://" in spelling else f"socks5h://{spelling}")
        port = url.port
    except ValueError:
        raise wrong from None
    login = [unquote(part or "") for part in (url.username, url.password)]
    if url.scheme not in ("socks5", "socks5h") or not url.hostname or not port:
        raise wrong
    if any(login) and not all(part.isascii() and 0 < len(part) < 256 for part in login):
        raise wrong
    return Proxy(url.hostname, port, *login)
