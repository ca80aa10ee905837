"""From a response to text and links. Whatever is not text stops here."""

import re
from collections.abc import Iterable
from dataclasses import replace

import chardet

from termweave.loaders.collector.urls import normalise
from termweave.loaders.collector.visits import VisitError
from termweave.loaders.readers.decoding import declared, decode
from termweave.loaders.readers.markup import Element, parse
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.pages import Page, extract_page
from termweave.loaders.readers.records import clean

PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/plain")
HEAD = 1024
"""Bytes that are enough to tell text from anything else."""
MOST_LINKS = 10_000

_PROLOGUE = rb"(?:\xef\xbb\xbf)?(?:\s|<\?xml[^>]*>|<!--.*?-->)*+"
# Pictures and documents that are written in ASCII.
_DRAWING = re.compile(
    _PROLOGUE + rb"(?:<(?:!doctype )?svg\b|%!PS|\{\\rtf|/\* XPM|P[1-6]\s+(?:#|\d+\s+\d))", re.I | re.S
)
_MARKUP = re.compile(_PROLOGUE + rb"<(?:!doctype html|html|head|body|div|p|script)\b", re.I | re.S)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_DATA_URI = re.compile(r"data:[\w.+-]{1,40}/[\w.+-]{1,80}(?:;[\w=.-]{1,40}){0,5},\S*", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{60,}+(?:\s{1,2}[A-Za-z0-9+/]{60,}+)*+=*")
_HASHES = re.compile(r"(?:[0-9a-fA-F]{60,128}+(?:\s+|$))++")
_LONGEST_TOKEN = 300


def check_head(head: bytes) -> None:
    """Refuse a body whose first bytes show that it is not text, whatever its label says."""
    if not head:
        return
    encoding = chardet.detect(head, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    # Short binary files can pass for UTF-16 without a byte order mark.
    if encoding is None or encoding.lower().endswith(("-be", "-le")) or _DRAWING.match(head):
        raise _mislabelled()


def as_text(body: bytes, charset: str | None, options: ReadOptions) -> str:
    """Decode a body as ingest does, and refuse one that only starts as text."""
    text = decode(body, options.encoding or declared(charset))
    if len(_CONTROL.findall(text.rstrip("\0"))) > max(2, len(text) / 200):
        raise _mislabelled()
    return text


def is_markup(body: bytes, content_type: str) -> bool:
    """Say whether a body is HTML, even if it is labelled as plain text."""
    return content_type != "text/plain" or _MARKUP.match(body[:HEAD]) is not None


def read_page(text: str, url: str, options: ReadOptions, *, markup: bool) -> Page:
    """Extract a page as ingest does, less any media that is spelt out in the text itself."""
    if markup:
        page = extract_page(text.encode(errors="replace"), replace(options, encoding="utf-8"), url=url)
    else:
        page = Page(None, text, url, None, None)
    title, author = (_without_media(value or "") or None for value in (page.title, page.author))
    return replace(page, title=title, author=author, text=_without_media(page.text))


def _without_media(text: str) -> str:
    def unless_encoded(run: re.Match[str]) -> str:
        return run[0] if len(run[0]) <= _LONGEST_TOKEN or _HASHES.fullmatch(run[0]) else ""

    return clean(_DATA_URI.sub("", _BASE64.sub(unless_encoded, text)))


def _mislabelled() -> VisitError:
    return VisitError("not_text", "Labelled as text, but holds something else.")


class Links:
    """The links of a page. Only anchors count: never images, scripts, frames or forms."""

    def __init__(self, markup: str, url: str) -> None:
        self._tree = parse(markup)
        self._base = normalise(self._tree.xpath("string((//base/@href)[1])"), url) or url

    def all(self) -> list[str]:
        """Give every link once, in the page's order."""
        return self._targets(self._tree.xpath("//a[@href]"))

    def matching(self, selector: str) -> list[str]:
        """Give the link of each element that matches: its own, or else the first inside it, or the one around it."""
        found = (
            element.xpath("(descendant-or-self::a[@href])[1]") or element.xpath("self::link[@href]|ancestor::a[@href]")
            for element in self._tree.cssselect(selector)
        )
        return self._targets(anchors[0] for anchors in found if anchors)

    def _targets(self, anchors: Iterable[Element]) -> list[str]:
        written = dict.fromkeys(
            anchor.get("href")
            for anchor in anchors
            if anchor.get("download") is None and (anchor.get("type") or "text/html").lower().startswith(PAGE_TYPES)
        )
        return list(dict.fromkeys(filter(None, (normalise(link, self._base) for link in list(written)[:MOST_LINKS]))))
