"""One HTTP request: bounded in time and size, through the proxy if there is one, and for text only."""

import asyncio
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

import aiohttp
import aiohttp_socks
from yarl import URL

from termweave.loaders.collector import content, robots
from termweave.loaders.collector.options import CollectOptions
from termweave.loaders.collector.proxy import Proxy
from termweave.loaders.collector.scope import GuardedResolver, Scope
from termweave.loaders.collector.urls import names_a_program
from termweave.loaders.collector.visits import Visit, VisitError

_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = (408, 429, 500, 502, 503, 504)
_TOO_MANY_WAIT = 10.0
_YEAR = 365 * 86_400.0
_CHUNK = 65_536
_PROXY_ERRORS = (aiohttp_socks.ProxyError, aiohttp_socks.ProxyConnectionError, aiohttp_socks.ProxyTimeoutError)


@dataclass
class Response:
    """What has been learnt from a request, even one that failed."""

    status: int | None = None
    content_type: str = ""
    charset: str | None = None
    location: str | None = None
    body: bytes = b""
    wait: float = 0
    """What Retry-After asked for."""


class Client:
    """Sends GET requests with no cookie, login or referrer. Redirects are left to the caller, who checks each one."""

    def __init__(self, options: CollectOptions, scope: Scope, proxy: Proxy | None) -> None:
        self._options = options
        self._proxy = proxy
        # Connections are not kept, because idle ones to thousands of hosts would use up the file descriptors.
        shared: dict[str, Any] = {"limit": 0, "force_close": True, "ssl": ssl.create_default_context()}
        connector: aiohttp.TCPConnector
        if proxy:
            connector = aiohttp_socks.ProxyConnector(
                proxy.host,
                proxy.port,
                aiohttp_socks.ProxyType.SOCKS5,
                proxy.username,
                proxy.password,
                rdns=True,
                **shared,
            )
        else:
            connector = aiohttp.TCPConnector(resolver=GuardedResolver(aiohttp.ThreadedResolver(), scope), **shared)
        self._session = aiohttp.ClientSession(
            connector=connector,
            headers={
                "User-Agent": f"{robots.AGENT} (+{options.contact})" if options.contact else robots.AGENT,
                "Accept": ", ".join(content.PAGE_TYPES),
                "Accept-Encoding": "gzip, deflate",
            },
            cookie_jar=aiohttp.DummyCookieJar(),
            # The SOCKS library would otherwise give up after 60 seconds of its own.
            timeout=aiohttp.ClientTimeout(sock_connect=2 * options.timeout),
            trust_env=False,
            middlewares=(_without_resending,),
            max_field_size=65_536,
        )

    async def aclose(self) -> None:
        """Drop any open connection."""
        await self._session.close()

    async def fetch(self, visit: Visit, response: Response) -> None:
        """Fill in `response`, or raise VisitError. Raises ProxyDownError if the fault is the proxy's."""
        try:
            sure_of_end = await self._fetch(visit, response)
        except VisitError as error:
            if self._proxy and error.outcome in ("unreachable", "timeout"):
                await self._proxy.check()
            raise
        # A body that ends when its connection closes looks whole even if the proxy died halfway.
        if self._proxy and not sure_of_end:
            await self._proxy.check()

    async def _fetch(self, visit: Visit, response: Response) -> bool:
        url = URL(visit.url, encoded=True)
        try:
            async with asyncio.timeout(self._options.timeout), self._session.get(url, allow_redirects=False) as reply:
                response.status = reply.status
                response.content_type, response.charset = reply.content_type, reply.charset
                response.wait = retry_after(reply.headers.get("Retry-After"), reply.headers.get("Date"))
                if reply.status in _REDIRECTS and "Location" in reply.headers:
                    response.location = reply.headers["Location"]
                    return True
                _check_status(reply.status, response.wait)
                if visit.kind == "robots":  # Its rules bind whatever type it is served as.
                    response.body = await _read(reply, robots.MOST_BYTES)
                else:
                    response.body = await self._read_page(reply, visit.url)
                return "Content-Length" in reply.headers or "Transfer-Encoding" in reply.headers
        except TimeoutError as error:
            raise VisitError("timeout", f"Not finished in {self._options.timeout:g} seconds (--timeout).") from error
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError, *_PROXY_ERRORS) as error:
            raise _unreachable(error) from error

    async def _read_page(self, reply: aiohttp.ClientResponse, url: str) -> bytes:
        is_program = reply.content_type == "text/plain" and names_a_program(url)
        if is_program or reply.content_type not in content.PAGE_TYPES:
            raise VisitError("not_text", f"Its type is {reply.headers.get('Content-Type', 'not given')}.")
        if reply.headers.get("Content-Disposition", "").lower().startswith("attachment"):
            raise VisitError("not_text", "It is an attachment.")
        limit = self._options.max_bytes
        if (reply.content_length or 0) <= limit:
            head = await _read(reply, content.HEAD)
            content.check_head(head)
            body = head + await _read(reply, limit + 1 - len(head))
            if len(body) <= limit:
                return body
        raise VisitError("too_large", f"Larger than {limit:,} bytes (--max-bytes).")


async def _read(reply: aiohttp.ClientResponse, size: int) -> bytes:
    """Read up to `size` bytes. aiohttp decompresses only a little more than each small read asks for."""
    body = bytearray()
    while len(body) < size and (chunk := await reply.content.read(min(_CHUNK, size - len(body)))):
        body += chunk
    return bytes(body)


def _check_status(status: int, wait: float) -> None:
    if not 200 <= status < 300:
        wait = wait or (_TOO_MANY_WAIT if status == 429 else 0)
        raise VisitError("http_error", f"HTTP status {status}.", retry_after=wait if status in _PASSING else None)


async def _without_resending(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """Keep aiohttp from repeating a dropped request at once, which would break the pause between requests."""
    try:
        return await send(request)
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise _unreachable(error) from error


def _unreachable(error: Exception) -> VisitError:
    lasting = isinstance(error, ssl.SSLError | ValueError)
    cause = getattr(error, "certificate_error", None) or getattr(error, "os_error", None) or error
    return VisitError("unreachable", str(cause) or type(cause).__name__, retry_after=None if lasting else 0)


def retry_after(value: str | None, date: str | None = None) -> float:
    """Give the seconds that a Retry-After header asks for. A time in it is by the clock of the server's `date`."""
    value = (value or "").strip()
    if value.isdecimal():
        return min(float(value), _YEAR)
    until = _timestamp(value)
    return 0 if until is None else min(max(until - (_timestamp(date or "") or time.time()), 0), _YEAR)


def _timestamp(value: str) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
