"""What an operator can say about a collection."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from termweave.loaders.errors import InputError
from termweave.loaders.readers import limits
from termweave.loaders.readers.options import ReadOptions

MOST_CONNECTIONS = 500


@dataclass(frozen=True, kw_only=True)
class CollectOptions:
    """Scope, manners and limits. Times are in seconds."""

    proxy: str | None = field(default=None, repr=False)
    """socks5h://[USER:PASSWORD@]HOST:PORT."""
    scope: Sequence[str] = ()
    """More hosts to visit: HOST, HOST:PORT or *.DOMAIN. If any is given, search results are held to the scope too."""
    depth: int = 0
    """How many links to follow from a starting page or a search result."""
    max_pages: int = 10_000
    """Pages tried in the whole collection, earlier runs included."""
    max_bytes: int = 10 * limits.MB
    """Of one page, once decompressed."""
    max_time: float = 3600
    """Of this run."""
    timeout: float = 60
    """From the start of one request to its last byte."""
    delay: float = 1
    """Between the end of one request to a host and the start of the next."""
    connections: int = 64
    """Hosts visited at once."""
    retry_failed: bool = False
    """Try again the pages that an earlier run could not read."""
    contact: str | None = None
    """An address for site owners, sent in the User-Agent header."""
    read: ReadOptions = field(default_factory=ReadOptions)
    """How to extract text, as in ingest."""

    def __post_init__(self) -> None:
        ranges = {
            "depth": (0, math.inf),
            "max_pages": (1, math.inf),
            "max_bytes": (1, limits.PAGE),
            "max_time": (0.001, math.inf),
            "timeout": (0.001, math.inf),
            "delay": (0, math.inf),
            "connections": (1, MOST_CONNECTIONS),
        }
        for name, (least, most) in ranges.items():
            value = getattr(self, name)
            if not (math.isfinite(value) and least <= value <= most):
                allowed = f"from {least} to {most:,}" if most < math.inf else f"a number of at least {least}"
                raise InputError(f"--{name.replace('_', '-')} must be {allowed}, not {value}.")
        if isinstance(self.scope, str):
            raise InputError(f"scope is a list of hosts. Write [{self.scope!r}].")
        if self.contact is not None and not (self.contact.isascii() and self.contact.isprintable()):
            raise InputError("--contact goes into an HTTP header. Write it on one line, in ASCII.")


@dataclass(frozen=True, kw_only=True)
class SearchPage:
    """A site's search page, and the queries to put to it."""

    template: str
    """A URL with {query} and, for paging, {page} (from 1) or {offset} (the number of results so far)."""
    queries: Sequence[str]
    result_selector: str
    """CSS for the result links, or for elements whose first link is the result."""
    next_selector: str | None = None
    """CSS for the link to the next page, if the template has no paging."""
    pages: int = 10
    """The most pages of results for one query."""

    def __post_init__(self) -> None:
        if "{query}" not in self.template:
            raise InputError("--search needs {query} in its URL, as in https://example.org/?q={query}&page={page}.")
        if isinstance(self.queries, str):
            raise InputError(f"queries is a list. Write [{self.queries!r}].")
        if not self.queries or not all(query.strip() for query in self.queries):
            raise InputError("--search needs at least one --query, and none may be blank.")
        if not self.result_selector:
            raise InputError("--search needs --result-selector, the CSS for its result links, such as 'h3 a'.")
        if self.pages < 1:
            raise InputError(f"--search-pages must be at least 1, not {self.pages}.")
        ReadOptions(title_selector=self.result_selector, text_selector=self.next_selector)  # Checks the CSS.
