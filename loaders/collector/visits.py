"""A request to make, and how it can end."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["start", "search", "result", "link", "robots"]

REFUSED = frozenset(("out_of_scope", "private_address", "needs_proxy", "not_a_page"))
"""Outcomes that follow from the settings, so that each run decides them anew."""
FAILED = frozenset(("unreachable", "timeout", "http_error", "too_large", "redirect_loop", "unreadable"))
"""Outcomes that --retry-failed tries again."""
PAGES = FAILED | {"saved", "duplicate", "no_text", "not_text"}
"""Outcomes that count towards --max-pages."""


@dataclass(frozen=True, slots=True)
class Visit:
    """A URL, and how the collector came to it."""

    url: str
    kind: Kind
    depth: int = 0
    parent: str | None = None
    """The page that linked to it."""
    via: tuple[str, ...] = ()
    """The URLs that redirected to it, first to last."""
    query: str | None = None
    page: int | None = None
    """Which page of the query's results it is, or came from."""

    @property
    def key(self) -> tuple[str, str]:
        """What is requested only once. A search page gives no document, so it does not stand in for a plain visit."""
        return self.url, (self.query or "") if self.kind == "search" else ""


class VisitError(Exception):
    """A URL gave no document. This goes into the log, and the collection goes on."""

    def __init__(self, outcome: str, reason: str, *, retry_after: float | None = None) -> None:
        super().__init__(outcome, reason)
        self.outcome = outcome
        self.reason = " ".join(reason.encode(errors="replace").decode().split())[:300]
        self.retry_after = retry_after
        """The least wait before another try, or None if another is of no use."""
