"""Where the collector may go."""

import socket
from collections.abc import Iterable
from typing import TypeAlias

from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from termweave.loaders.collector.urls import host_of, is_local, is_onion, names_a_file, normalise
from termweave.loaders.collector.visits import Visit, VisitError
from termweave.loaders.errors import InputError

Site: TypeAlias = tuple[str, int | None]
"""A host and port. Ports 80 and 443 are both None, so that a site may move its visitors to HTTPS."""


class Scope:
    """The sites that the operator named, and the rules that follow from them."""

    def __init__(self, starts: Iterable[str], hosts: Iterable[str], *, proxied: bool) -> None:
        hosts = list(hosts)
        self._proxied = proxied
        self._any_result = not hosts
        self._named = {*map(_site_of, starts), *(_parse(host) for host in hosts if not host.startswith("*."))}
        self._domains = [_parse(host[2:]) for host in hosts if host.startswith("*.")]
        self._sites = set(map(_without_www, self._named))

    def names(self, host: str, port: int) -> bool:
        """Say whether the operator wrote this very host and port."""
        return _site(host, port) in self._named

    def refusal(self, visit: Visit) -> VisitError | None:
        """Say why a URL may not be requested, if so. Nothing is looked up."""
        site = _site_of(visit.url)
        if is_onion(site[0]) and not self._proxied:
            return VisitError("needs_proxy", "An .onion address needs --proxy, such as socks5h://127.0.0.1:9050.")
        if is_local(site[0]) and site not in self._named:
            return _private()
        if not self._covers(visit, site):
            return VisitError("out_of_scope", "The host is out of scope. Add it with --scope.")
        typed = visit.kind == "search" or (visit.kind == "start" and not visit.via)
        if visit.kind != "search" and names_a_file(visit.url, in_query=not typed):
            return VisitError("not_a_page", "The URL names an image, archive or other file. Only pages are requested.")
        return None

    def _covers(self, visit: Visit, site: Site) -> bool:
        if _without_www(site) in self._sites or (visit.kind == "result" and self._any_result):
            return True
        if any(f".{site[0]}".endswith(f".{domain}") and site[1] == port for domain, port in self._domains):
            return True
        # The host of a search result is in scope for its own links.
        home = visit.parent if visit.kind == "link" else None
        return self._any_result and home is not None and _without_www(_site_of(home)) == _without_www(site)


class GuardedResolver(AbstractResolver):
    """Refuses names that lead to private addresses. The connection uses the very answer that was checked."""

    def __init__(self, resolver: AbstractResolver, scope: Scope) -> None:
        self._resolver = resolver
        self._scope = scope
        self._public: set[str] = set()

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        answers = await self._resolver.resolve(host, port, family)
        if public := [answer for answer in answers if not is_local(answer["host"])]:
            self._public.add(host)
            return public
        # A named site that was public a moment ago is rebinding its name.
        if host in self._public or not self._scope.names(host, port):
            raise _private()
        return answers

    async def close(self) -> None:
        await self._resolver.close()


def _private() -> VisitError:
    return VisitError("private_address", "A private or local address. To allow it, name its host and port in --scope.")


def _site(host: str, port: int | None) -> Site:
    return host, None if port in (80, 443) else port


def _site_of(url: str) -> Site:
    return _site(host_of(url), URL(url, encoded=True).port)


def _without_www(site: Site) -> Site:
    return site[0].removeprefix("www."), site[1]


def _parse(host: str) -> Site:
    url = normalise(host if "://" in host else f"http://{host}")
    if url is None or URL(url).path_qs != "/":
        raise InputError("--scope takes a host with no path or login: example.org, example.org:8080 or *.example.org.")
    return _site_of(url)
