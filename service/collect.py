"""Collect the text of web pages into a file that ingest reads. It needs no workspace."""

import asyncio
import logging
import os
import re
from collections.abc import Iterable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from pathlib import Path

from termweave.loaders.collector.client import Client
from termweave.loaders.collector.crawl import Crawl
from termweave.loaders.collector.journal import log_path, open_journal
from termweave.loaders.collector.options import CollectOptions, SearchPage
from termweave.loaders.collector.plan import Plan
from termweave.loaders.collector.proxy import ProxyDownError, choose_proxy
from termweave.loaders.collector.scope import Scope
from termweave.loaders.collector.search import first_pages
from termweave.loaders.collector.urls import host_of, is_onion, normalise
from termweave.loaders.collector.visits import PAGES, Visit
from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress, silent

__all__ = ["CollectOptions", "CollectResult", "ProxyDownError", "SearchPage", "collect", "collect_async"]

_TO_GO_ON = {
    "max_pages": "Raise --max-pages to go on.",
    "max_time": "--max-time has passed. Run the same command to go on.",
    "host_wait": "Their hosts ask for a long wait. Run the same command later.",
}

logger = logging.getLogger("termweave")


@dataclass(frozen=True)
class CollectResult:
    """The counts of a whole collection, earlier runs included."""

    documents: int
    duplicates: int
    unread: int
    """Pages that could not be reached, were not text or had none."""
    refused: int
    """URLs that the scope or robots.txt kept from being requested."""
    pending: int
    stopped: str
    """Why this run ended: finished, max_pages, max_time or host_wait."""
    log: str


def collect(
    urls: Iterable[str] = (),
    *,
    out: str | os.PathLike[str],
    search: SearchPage | None = None,
    options: CollectOptions | None = None,
    progress: Progress = silent,
) -> CollectResult:
    """Collect pages into the JSON Lines file `out`, resuming the collection that it holds, if any.

    Raises ProxyDownError if the proxy fails; what was collected is kept.
    """
    # A thread of its own would not hear an interrupt, and would go on requesting pages and holding the lock on `out`.
    with suppress(RuntimeError):
        asyncio.get_running_loop()
        raise InputError("An event loop is running, as in a notebook. Use `await collect_async(...)`.")
    return asyncio.run(collect_async(urls, out=out, search=search, options=options, progress=progress))


async def collect_async(
    urls: Iterable[str] = (),
    *,
    out: str | os.PathLike[str],
    search: SearchPage | None = None,
    options: CollectOptions | None = None,
    progress: Progress = silent,
) -> CollectResult:
    """As `collect`, for a caller that has an event loop."""
    options = options or CollectOptions()
    path = Path(out).expanduser()
    proxy = choose_proxy(options.proxy)
    starts = _starts(urls, search, proxied=proxy is not None)
    scope = Scope((start.url for start in starts), options.scope, proxied=proxy is not None)
    if proxy:
        await proxy.check()
    with open_journal(path) as journal:
        plan = Plan(journal, options, search, scope)
        plan.begin(starts, proxy, direct=options.proxy == "none")
        async with aclosing(Client(options, scope, proxy)) as client:
            stopped = await Crawl(plan, client, journal, scope, options, search).run(progress)
        journal.log({"stopped": stopped, "pending": len(plan.pending)})
    if plan.pending:
        logger.warning("%s URL(s) are left. %s", f"{len(plan.pending):,}", _TO_GO_ON[stopped])
    unread = sum(plan.counts[outcome] for outcome in PAGES - {"saved", "duplicate"})
    saved, duplicates = plan.counts["saved"], plan.counts["duplicate"]
    return CollectResult(saved, duplicates, unread, plan.refused, len(plan.pending), stopped, str(log_path(path)))


def _starts(urls: Iterable[str], search: SearchPage | None, *, proxied: bool) -> list[Visit]:
    if isinstance(urls, str):
        raise InputError("urls is a list. Put the one URL in square brackets.")
    starts = [*(Visit(_typed(url), "start") for url in urls), *(first_pages(search) if search else ())]
    if not starts:
        raise InputError("Give a starting point: a URL, --urls FILE, or --search with --query.")
    for start in starts:
        if is_onion(host_of(start.url)) and not proxied:
            raise InputError(
                f"{host_of(start.url)} is an .onion address, and was not looked up. "
                "Give Tor's address in --proxy, such as socks5h://127.0.0.1:9050."
            )
    return starts


def _typed(url: str) -> str:
    if normal := normalise(url):
        return normal
    if re.search(r"^[^/]*(?://[^/]*)?@", url):
        raise InputError("A starting URL holds a user name or password. collect does not log in, so leave them out.")
    raise InputError(f"{url[:200]!r} is not a URL. Start it with http:// or https://; for a file of URLs, use --urls.")
