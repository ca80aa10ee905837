"""What has been visited and what is still owed. It is a function of the log, which is how a run resumes."""

import logging
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from termweave.loaders.collector.frontier import Frontier
from termweave.loaders.collector.journal import Entry, Journal, fields_of, visit_of
from termweave.loaders.collector.options import CollectOptions, SearchPage
from termweave.loaders.collector.proxy import Proxy
from termweave.loaders.collector.scope import Scope
from termweave.loaders.collector.search import Pager
from termweave.loaders.collector.visits import FAILED, PAGES, REFUSED, Visit, VisitError
from termweave.loaders.errors import InputError

MOST_URLS = 1_000_000
_MOST_WARNINGS = 10

logger = logging.getLogger("termweave")


def settings_of(options: CollectOptions, search: SearchPage | None) -> dict[str, Any]:
    """Give the settings that decide what was taken from pages already read, by their options' names."""
    read = options.read
    return {
        "depth": options.depth,
        "search": search and search.template,
        "result-selector": search and search.result_selector,
        "next-selector": search and search.next_selector,
        "all-text": read.all_text,
        "title-selector": read.title_selector,
        "text-selector": read.text_selector,
        "encoding": read.encoding,
    }


class Plan:
    """Admits each URL once, and records how each ended."""

    def __init__(self, journal: Journal, options: CollectOptions, search: SearchPage | None, scope: Scope) -> None:
        self.frontier = Frontier(options.delay)
        self.pending: dict[tuple[str, str], Visit] = {}
        self.counts: Counter[str] = Counter()
        self._journal = journal
        self._options = options
        self._search = search
        self._scope = scope
        self._pager = Pager(search) if search else None
        self._outcomes: dict[tuple[str, str], str] = {}
        self._refused: dict[tuple[str, str], str] = {}
        self._warnings = 0
        self._full = False

    @property
    def pages(self) -> int:
        """How many pages count towards --max-pages."""
        return sum(self.counts[outcome] for outcome in PAGES)

    @property
    def refused(self) -> int:
        """How many URLs were never requested because of the scope or robots.txt."""
        return len(self._refused) + sum(self.counts[outcome] for outcome in REFUSED | {"disallowed"})

    def begin(self, starts: list[Visit], proxy: Proxy | None, *, direct: bool) -> None:
        """Take up what earlier runs left, and add the starting points. `direct` is the operator's `--proxy none`."""
        settings = settings_of(self._options, self._search)
        owed = list(starts)
        ended: dict[tuple[str, str], str] = {}
        proxied = False
        for entry in self._journal.entries():
            if "settings" in entry:
                _check_settings(entry["settings"], settings)
                proxied = "proxy" in entry
            elif "outcome" in entry:
                visit = visit_of(entry)
                owed += [*map(visit_of, entry.get("found", ())), *self._next_page(visit, entry)]
                self._keep_pace(entry)
                if visit.kind != "robots" and entry["outcome"] != "deferred":
                    ended[visit.key] = entry["outcome"]
        if proxied and not proxy and not direct:
            raise InputError("This collection went through a proxy. Give --proxy, or --proxy none to go on without.")
        again = REFUSED | FAILED if self._options.retry_failed else REFUSED
        self._outcomes = {key: outcome for key, outcome in ended.items() if outcome not in again}
        self._refused = {key: outcome for key, outcome in ended.items() if outcome in REFUSED}
        self.counts = Counter(self._outcomes.values())
        run = {"settings": settings, "scope": list(self._options.scope), "proxy": proxy and str(proxy)}
        self._journal.log(run)
        self._admit(owed)

    def finish(self, visit: Visit, entry: Entry, found: Iterable[Visit] = ()) -> None:
        """Record how a visit ended and what it led to, in one line, so that a kill cannot part them."""
        new = self._within_limit([other for other in found if self._is_news(other)])
        self._journal.log({**fields_of(visit), **entry, "found": list(map(fields_of, new)) or None})
        del self.pending[visit.key]
        self._outcomes[visit.key] = entry["outcome"]
        self.counts[entry["outcome"]] += 1
        self._warn(visit, entry.get("reason"))
        self._admit([*new, *self._next_page(visit, entry)])

    def _is_news(self, visit: Visit) -> bool:
        if visit.key in self._outcomes:
            return False
        if visit.key in self.pending:
            return visit.depth < self.pending[visit.key].depth
        return visit.key not in self._refused or not self._scope.refusal(visit)

    def _admit(self, visits: Iterable[Visit]) -> None:
        for visit in visits:
            if not self._is_news(visit):
                continue
            if refusal := self._scope.refusal(visit):
                self._refuse(visit, refusal)
            else:
                self._refused.pop(visit.key, None)
                self.pending[visit.key] = visit
                self.frontier.add(visit)

    def _refuse(self, visit: Visit, refusal: VisitError) -> None:
        if visit.key not in self.pending:
            self._refused[visit.key] = refusal.outcome
            self._journal.log({**fields_of(visit), "outcome": refusal.outcome, "reason": refusal.reason})
            self._warn(visit, refusal.reason)

    def _next_page(self, visit: Visit, entry: Entry) -> list[Visit]:
        if self._pager is None or "results" not in entry:
            return []
        following = self._pager.after(visit, entry["results"], entry.get("next"))
        return [following] if following else []

    def _keep_pace(self, entry: Entry) -> None:
        if "status" in entry:
            ago = max(0, (datetime.now(UTC) - datetime.fromisoformat(entry["time"])).total_seconds())
            self.frontier.requested(entry["url"], ago=ago)
            self.frontier.hold(entry["url"], entry.get("wait", 0) - ago)

    def _within_limit(self, visits: list[Visit]) -> list[Visit]:
        room = max(0, MOST_URLS - len(self.pending) - len(self._outcomes) - len(self._refused))
        if len(visits) > room and not self._full:
            self._full = True
            logger.warning("The collection knows %s URLs, the limit. Further links are dropped.", f"{MOST_URLS:,}")
        return visits[:room]

    def _warn(self, visit: Visit, reason: str | None) -> None:
        """Tell the operator at once what became of their own starting points."""
        if reason and visit.kind in ("start", "search"):
            self._warnings += 1
            if self._warnings <= _MOST_WARNINGS:
                logger.warning("%s: %s", visit.url, reason)


def _check_settings(before: dict[str, Any], settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        if (earlier := before.get(name)) != value:
            flag = f"--{name}" if earlier is True else f"--{name} {earlier}"
            was = f"without --{name}" if earlier is None or earlier is False else f"with {flag}"
            raise InputError(f"This collection was begun {was}. Resume it in the same way, or name a new --out.")
