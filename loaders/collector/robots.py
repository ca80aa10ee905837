"""What a site's robots.txt allows (RFC 9309)."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from termweave.loaders.collector.references import escape
from termweave.loaders.collector.urls import origin_of
from termweave.loaders.collector.visits import REFUSED, VisitError

AGENT = "termweave"
MOST_BYTES = 512_000
_KEPT_SECONDS = 86_400

# A missing colon and the usual misspellings still say what the site's owner wants.
_RECORD = re.compile(
    r"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?[oa]w|diasllow)"
    r"|(?P<delay>crawl[- ]delay)|(?P<rate>request[- ]rate))(?:\s*:|\s)",
    re.IGNORECASE | re.ASCII,
)
_PRODUCT = re.compile(r"\*(?!\S)|[\w-]*")
_DELAY = re.compile(r"[0-9]+(?:\.[0-9]*)?|\.[0-9]+")
_RATE = re.compile(r"0*([1-9][0-9]{0,8})/([0-9]+)([smhd]?)(?:\s.*)?", re.IGNORECASE | re.ASCII)
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}


class Rules:
    """One origin's rules, or the failure that keeps them unknown, which closes the whole origin."""

    def __init__(self, body: bytes = b"", *, failure: VisitError | None = None) -> None:
        records = _records_for_us(body)
        rules = (_Rule.read(value, allows=key == "allow") for key, value in records if key.endswith("allow") and value)
        # The longest rule that matches decides, and Allow wins a tie.
        self._rules = sorted(rules, key=lambda rule: (rule.length, rule.allows), reverse=True)
        self.delay = max((_pause(key, value) for key, value in records), default=0)
        """The pause that Crawl-delay or Request-rate asks for."""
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

    def refusal(self, url: str) -> VisitError | None:
        """Say why a normalised URL may not be requested, if so."""
        if self._failure:
            outcome = self._failure.outcome if self._failure.outcome in REFUSED else "unreachable"
            return VisitError(outcome, f"Not requested, as robots.txt could not be read: {self._failure.reason}")
        target = url.removeprefix(origin_of(url))
        forms = _forms(target)
        allowed = target == "/robots.txt" or next((rule.allows for rule in self._rules if rule.matches(forms)), True)
        return None if allowed else VisitError("disallowed", "robots.txt disallows it.")


@dataclass(frozen=True)
class _Rule:
    allows: bool
    length: int
    forms: tuple[list[str], ...]
    """For each of its `_forms`, the pieces between the wildcards."""

    @classmethod
    def read(cls, pattern: str, *, allows: bool) -> Self:
        anchored = pattern.removesuffix("$") if pattern.endswith("$") else f"{pattern}*"
        return cls(allows, len(escape(pattern)), tuple(form.split("*") for form in _forms(anchored, "*")))

    def matches(self, forms: tuple[str, str]) -> bool:
        return any(map(_fits, self.forms, forms))


def _forms(target: str, kept: str = "") -> tuple[str, str]:
    """Escape the delimiters of a path and query for comparison (2.2.2), but for `/` and `?`, which give it its shape.

    Within the query those two are data, so a second form escapes them there. It cannot replace the first, as a
    wildcard may run into the query.

    >>> _forms("/a%2Fb?next=/c")
    ('/a%2Fb?next%3D/c', '/a%2Fb?next%3D%2Fc')
    """
    path, mark, query = target.partition("?")
    return escape(target, f"/?{kept}"), escape(path, f"/{kept}") + mark + escape(query, kept)


def _fits(pieces: list[str], text: str) -> bool:
    """Say whether a text is these pieces with anything between them. A regular expression could take for ever."""
    if len(pieces) == 1:
        return text == pieces[0]
    if not text.startswith(pieces[0]):
        return False
    at = len(pieces[0])
    for piece in pieces[1:-1]:
        if (found := text.find(piece, at)) < 0:
            return False
        at = found + len(piece)
    return text.endswith(pieces[-1], at)


def _records_for_us(body: bytes) -> list[tuple[str, str]]:
    """Give the records of all groups that name us or, if there is none, of those for `*` (2.2.1)."""
    groups: dict[str, list[tuple[str, str]]] = {}
    agents: set[str] = set()
    has_rules = False
    for key, value in _records(body):
        if key == "agent":
            if has_rules:
                agents, has_rules = set(), False
            product = _PRODUCT.findall(value)[0].lower()
            if product in (AGENT, "*"):
                agents.add(product)
                groups.setdefault(product, [])
        else:
            has_rules |= key.endswith("allow")  # No other record ends a list of agents (2.2.4).
            for agent in agents:
                groups[agent].append((key, value))
    return groups.get(AGENT, groups.get("*", []))


def _records(body: bytes) -> Iterator[tuple[str, str]]:
    lines = re.split(r"[\r\n]", body.decode("utf-8-sig", "surrogateescape"))
    if len(body) >= MOST_BYTES:
        lines.pop()  # It may be cut short, and would then cover more than its owner meant.
    for line in lines:
        if record := _RECORD.match(line):
            yield str(record.lastgroup), line[record.end() :].partition("#")[0].strip(" \t")


def _pause(key: str, value: str) -> float:
    seconds = 0.0
    if key == "delay" and _DELAY.fullmatch(value):
        seconds = float(value)
    elif key == "rate" and (rate := _RATE.fullmatch(value)):
        seconds = float(rate[2]) * _SECONDS[rate[3].lower()] / int(rate[1])
    return min(seconds, _KEPT_SECONDS)
