"""Splitting, resolving and escaping URLs by RFC 3986. An escaped delimiter such as `%2F` is data, and stays escaped."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

_PARTS = re.compile(r"(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?")
_ESCAPES = re.compile(r"((?:%[0-9A-Fa-f]{2})+)")
DELIMITERS = "/?:@!$&'()*+,;="
"""Those that a path or a query may hold."""


class Reference(NamedTuple):
    """A URL or a relative link, less its fragment. A part that is absent is None, which is not the same as empty."""

    scheme: str | None
    authority: str | None
    path: str
    query: str | None


def split(link: str) -> Reference:
    """Split a link, and give its path and query their normal escapes. Line breaks and tabs in it do not count."""
    parts = _PARTS.match(re.sub(r"[\t\r\n]", "", link.strip()))
    assert parts  # Every part may be empty.
    scheme, authority, path, query = parts.groups()
    return Reference(scheme and scheme.lower(), authority, escape(path), query and escape(query))


def escape(text: str, kept: str = DELIMITERS) -> str:
    """Escape all but unreserved characters and the `kept` delimiters, and unescape only the unreserved (6.2.2).

    >>> escape("/a b/%7e%2f/é%")
    '/a%20b/~%2F/%C3%A9%25'
    """
    return "".join(
        quote(unquote_to_bytes(piece), safe="") if place % 2 else quote(piece, safe=kept, errors="surrogateescape")
        for place, piece in enumerate(_ESCAPES.split(text))
    )


def resolve(link: Reference, base: Reference) -> Reference:
    """Find a link's target (5.2.2). As in browsers, a scheme that is the base's own leaves a link relative."""
    if link.scheme not in (None, base.scheme) or link.authority is not None:
        target = link._replace(scheme=link.scheme or base.scheme)
    elif not link.path:
        target = base if link.query is None else base._replace(query=link.query)
    else:
        folder = "" if link.path.startswith("/") else base.path.rpartition("/")[0] + "/"
        target = base._replace(path=folder + link.path, query=link.query)
    return target._replace(path=_without_dots(target.path))


def _without_dots(path: str) -> str:
    """Apply the segments `.` and `..` of an absolute path (5.2.4)."""
    segments = path.split("/")[1:]
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments[-1:] in (["."], [".."]):
        kept.append("")
    return "/" + "/".join(kept)
