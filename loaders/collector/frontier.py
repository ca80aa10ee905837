"""Which request may go next: one at a time for each host, with a pause between, and shallow pages first."""

import heapq
import itertools
import time
from collections import defaultdict
from dataclasses import dataclass, field

from termweave.loaders.collector.urls import host_of
from termweave.loaders.collector.visits import Visit

LONGEST_WAIT = 600
"""Seconds. A host that asks for more is left to a later run."""


@dataclass
class _Host:
    queue: list[tuple[int, int, Visit]] = field(default_factory=list)
    delay: float = 0
    last: float = float("-inf")
    until: float = float("-inf")
    taken: bool = False
    """Whether it is being visited, or is already in line."""

    @property
    def ready(self) -> float:
        return max(self.last + self.delay, self.until)


class Frontier:
    """The visits still to make. A host's ports, and its name with and without `www.`, share one pace."""

    def __init__(self, delay: float) -> None:
        self._hosts: defaultdict[str, _Host] = defaultdict(lambda: _Host(delay=delay))
        self._line: list[tuple[float, int, _Host]] = []
        self._order = itertools.count()
        self._longest = max(LONGEST_WAIT, delay)

    def add(self, visit: Visit, *, first: bool = False) -> None:
        """Queue a visit behind those of its depth or, if it has had its turn already, before them."""
        host = self._host(visit.url)
        place = -next(self._order) if first else next(self._order)
        heapq.heappush(host.queue, (-1 if visit.kind == "robots" else visit.depth, place, visit))
        self._line_up(host)

    def take(self) -> Visit | None:
        """Give a visit that may start now. Its host gives no other until `release`."""
        while self.wait() == 0:
            host = heapq.heappop(self._line)[2]
            if host.ready <= time.monotonic():
                return heapq.heappop(host.queue)[2]
            host.taken = False  # Its pause grew while it stood in line.
            self._line_up(host)
        return None

    def wait(self) -> float | None:
        """Give the seconds until a visit may start, or None if no host is in line."""
        return max(0, self._line[0][0] - time.monotonic()) if self._line else None

    def release(self, url: str) -> None:
        """Let a host give its next visit."""
        host = self._host(url)
        host.taken = False
        self._line_up(host)

    def requested(self, url: str, *, ago: float = 0) -> None:
        """Start a host's pause, as a request to it has ended."""
        self._host(url).last = time.monotonic() - ago

    def hold(self, url: str, seconds: float) -> None:
        """Leave a host alone for a while."""
        host = self._host(url)
        host.until = max(host.until, time.monotonic() + seconds)

    def slow_down(self, url: str, delay: float) -> None:
        """Lengthen a host's pause."""
        host = self._host(url)
        host.delay = max(host.delay, delay)

    def _host(self, url: str) -> _Host:
        return self._hosts[host_of(url).removeprefix("www.")]

    def _line_up(self, host: _Host) -> None:
        now = time.monotonic()
        if host.queue and not host.taken and host.ready - now <= self._longest:
            host.taken = True
            heapq.heappush(self._line, (max(host.ready, now), next(self._order), host))
