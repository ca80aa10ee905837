"""What a site's robots.txt allows (RFC 9309)."""

import time

from protego import Protego

from termweave.loaders.collector.visits import REFUSED, VisitError

AGENT = "termweave"
MOST_BYTES = 512_000
_KEPT_SECONDS = 86_400


class Rules:
    """One origin's rules, or the failure that keeps them unknown, which closes the whole origin."""

    def __init__(self, body: bytes = b"", *, failure: VisitError | None = None) -> None:
        self._rules = Protego.parse(body.decode("utf-8-sig", "replace"))
        self._failure = failure
        self._read = time.monotonic()

    @classmethod
    def after(cls, error: VisitError, status: int | None) -> "Rules":
        """Give the rules of a site whose robots.txt gave an error. One that is missing or withheld allows all."""
        absent = status is not None and 400 <= status < 500 and error.retry_after is None
        return cls() if absent else cls(failure=error)

    @property
    def stale(self) -> bool:
        """Whether they must be fetched again."""
        return time.monotonic() - self._read > _KEPT_SECONDS

    @property
    def delay(self) -> float:
        """The pause that Crawl-delay or Request-rate asks for."""
        rate = self._rules.request_rate(AGENT)
        spacing = (
            min(max(rate.seconds, 0), _KEPT_SECONDS * rate.requests) / rate.requests
            if rate and rate.requests > 0
            else 0
        )
        return max(0, self._rules.crawl_delay(AGENT) or 0, spacing)

    def refusal(self, url: str) -> VisitError | None:
        """Say why a URL may not be requested, if so."""
        if self._failure:
            outcome = self._failure.outcome if self._failure.outcome in REFUSED else "unreachable"
            return VisitError(outcome, f"Not requested, as robots.txt could not be read: {self._failure.reason}")
        return None if self._rules.can_fetch(url, AGENT) else VisitError("disallowed", "robots.txt disallows it.")
