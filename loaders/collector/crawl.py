"""The loop: start what the frontier allows, and record what comes back. Every step is one request."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from termweave.loaders.collector.client import Client, Response
from termweave.loaders.collector.journal import Entry, Journal, fields_of
from termweave.loaders.collector.options import CollectOptions, SearchPage
from termweave.loaders.collector.plan import Plan
from termweave.loaders.collector.reading import read
from termweave.loaders.collector.robots import Rules
from termweave.loaders.collector.scope import Scope
from termweave.loaders.collector.urls import normalise, origin_of
from termweave.loaders.collector.visits import Visit, VisitError
from termweave.loaders.progress import Progress

TRIES = 3
MOST_REDIRECTS = 10


class Crawl:
    """One run of a collection."""

    def __init__(
        self,
        plan: Plan,
        client: Client,
        journal: Journal,
        scope: Scope,
        options: CollectOptions,
        search: SearchPage | None,
    ) -> None:
        self._plan = plan
        self._frontier = plan.frontier
        self._client = client
        self._journal = journal
        self._scope = scope
        self._options = options
        self._search = search
        self._rules: dict[str, Rules] = {}
        self._awaiting_rules: dict[str, list[Visit]] = {}
        self._failures: Counter[Visit] = Counter()
        self._running: set[asyncio.Task[None]] = set()
        # One thread, so that only one parsed page is in memory, and a large one does not time out other requests.
        self._reader = ThreadPoolExecutor(1)

    async def run(self, progress: Progress) -> str:
        """Collect until nothing more may be done. Return why: finished, max_pages, max_time or host_wait."""
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._options.max_time):
                    await self._loop(progress)
                if not self._plan.pending:
                    return "finished"
                return "max_pages" if self._plan.pages >= self._options.max_pages else "host_wait"
            return "max_time"
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)
            self._reader.shutdown(wait=False, cancel_futures=True)

    async def _loop(self, progress: Progress) -> None:
        while True:
            while self._has_room() and (visit := self._frontier.take()):
                if self._may_request(visit):
                    self._running.add(asyncio.create_task(self._step(visit)))
                else:
                    self._frontier.release(visit.url)
            pages = self._plan.pages
            progress("Collecting", pages, max(pages, min(pages + len(self._plan.pending), self._options.max_pages)))
            wait = self._frontier.wait() if self._has_room() else None
            if self._running:
                done, _ = await asyncio.wait(self._running, timeout=wait, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    self._running.remove(task)
                    task.result()
            elif wait is None:
                return
            else:
                await asyncio.sleep(wait)

    def _has_room(self) -> bool:
        return len(self._running) < min(self._options.connections, self._options.max_pages - self._plan.pages)

    def _may_request(self, visit: Visit) -> bool:
        """Apply robots.txt, setting the visit aside if that must be fetched first."""
        if visit.kind == "robots":
            return True
        if self._plan.pending.get(visit.key) is not visit:
            return False  # A shorter way to it was found.
        origin = origin_of(visit.url)
        if origin not in self._rules or self._rules[origin].stale:
            if origin not in self._awaiting_rules:
                self._frontier.add(Visit(f"{origin}/robots.txt", "robots", parent=visit.url))
            self._awaiting_rules.setdefault(origin, []).append(visit)
            return False
        if refusal := self._rules[origin].refusal(visit.url):
            self._plan.finish(visit, {"outcome": refusal.outcome, "reason": refusal.reason})
        return refusal is None

    async def _step(self, visit: Visit) -> None:
        response = Response()
        try:
            try:
                await self._client.fetch(visit, response)
            finally:
                self._frontier.requested(visit.url)
                self._frontier.hold(visit.url, response.wait)
            if response.location is not None:
                self._redirect(visit, response, response.location)
            elif visit.kind == "robots":
                self._learn(visit, _entry(response, "robots"), Rules(response.body))
            else:
                await self._read(visit, response)
        except VisitError as error:
            self._fail(visit, response, error)
        self._frontier.release(visit.url)

    async def _read(self, visit: Visit, response: Response) -> None:
        loop = asyncio.get_running_loop()
        reading = await loop.run_in_executor(self._reader, read, visit, response, self._options, self._search)
        entry = _entry(response, "saved") | reading.entry
        if reading.document:
            entry["hash"] = reading.document["hash"]
            if (original := self._journal.save(reading.document)) != visit.url:
                entry |= {"outcome": "duplicate", "duplicate_of": original}
        self._plan.finish(visit, entry, reading.found)

    def _redirect(self, visit: Visit, response: Response, location: str) -> None:
        url = normalise(location, visit.url)
        via = (*visit.via, visit.url)
        if url is None:
            raise VisitError("unreachable", "It redirects to something that is no web address, or that holds a login.")
        if url in via or len(via) > MOST_REDIRECTS:
            raise VisitError("redirect_loop", f"It redirects in a circle, or more than {MOST_REDIRECTS} times.")
        target = replace(visit, url=url, via=via)
        entry = _entry(response, "redirected") | {"location": url}
        if visit.kind != "robots":
            self._plan.finish(visit, entry, [target])
            return
        # robots.txt may redirect wherever the page that waits for it might.
        page = self._awaiting_rules[origin_of(via[0])][0]
        if refusal := self._scope.refusal(replace(page, url=url, via=via)):
            raise VisitError(refusal.outcome, f"It redirects to {url[:100]}. {refusal.reason}")
        self._journal.log(fields_of(visit) | entry)
        self._frontier.add(target)

    def _fail(self, visit: Visit, response: Response, error: VisitError) -> None:
        entry = _entry(response, error.outcome) | {"reason": error.reason}
        if error.retry_after is not None:
            self._failures[visit] += 1
            if self._failures[visit] < TRIES:
                wait = max(error.retry_after, self._options.delay * 2 ** self._failures[visit])
                self._journal.log(fields_of(visit) | entry | {"outcome": "deferred", "wait": wait})
                self._frontier.hold(visit.url, wait)
                self._frontier.add(visit)
                return
        if visit.kind == "robots":
            self._learn(visit, entry, Rules.after(error, response.status))
        else:
            self._plan.finish(visit, entry)

    def _learn(self, visit: Visit, entry: Entry, rules: Rules) -> None:
        self._journal.log(fields_of(visit) | entry)
        first = (*visit.via, visit.url)[0]
        self._rules[origin_of(first)] = rules
        self._frontier.slow_down(first, rules.delay)
        for waiting in reversed(self._awaiting_rules.pop(origin_of(first))):
            self._frontier.add(waiting, first=True)


def _entry(response: Response, outcome: str) -> Entry:
    return {"outcome": outcome, "status": response.status, "wait": response.wait or None}
