"""Web pages: bytes to title and text."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from termweave.loaders.readers import limits
from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Deferred, Item, NoTextError, Record, clean, host

if TYPE_CHECKING:
    from termweave.loaders.readers.markup import Element

_SAVED_FROM = re.compile(r"(?:saved from url=\(\d+\)|SingleFile\s+url: )(https?://\S+)")
_TYPE = re.compile(r'"@type"\s*:\s*(\[[^\]]{0,200}\]|"[^"]*")')
_ANOTHER_LABEL = re.compile(r"(?i)\b(?:last \w+|edited|updated|modified|joined|registered|since)(?: on| at)?\W*$")
_ANOTHER_NAME = re.compile(
    r"(?i)last-?(?:post|reply|edit)|modified|joined|profile|user-?(?:info|extras)|signature|related|similar|"
    r"recommended|suggested|structItem|widget"
)
# What DiscordChatExporter and Meta call each message.
_CHAT_EXPORTS = (b"chatlog__message-group", b' _a6-g"')
_TIMES = 200
# How many of the elements around a <time> say what it is.
_NEAR = 7
_PUBLISHED = re.compile(r'"date(?:Published|Posted)"\s*:\s*"([^"]+)"')

logger = logging.getLogger("termweave")


@dataclass(frozen=True)
class Page:
    """The text of a web page, and what it says about itself."""

    title: str | None
    text: str
    url: str | None
    author: str | None
    date: datetime | None


def extract_page(
    data: bytes, options: ReadOptions | None = None, *, url: str | None = None, charset: str | None = None
) -> Page:
    """Extract a page. `url` and `charset` are those of the HTTP exchange, if known. Nothing is fetched.

    Raises NoTextError if a selector matches nothing, and UnreadableError for a page past the limits.
    """
    from termweave.loaders.readers.main_text import is_thread, main_text
    from termweave.loaders.readers.markup import parse, visible_text

    options = options or ReadOptions()
    markup = decode(data, options.encoding, charset=charset)
    tree = parse(markup)
    meta = _meta(tree)
    linked_data = " ".join(tree.xpath("//script[@type='application/ld+json']/text()"))
    url = url or _own_url(markup, tree, meta)
    title = _select(tree, options.title_selector, "title") if options.title_selector else _title(tree, meta)
    title = clean(" ".join(title.split()))
    dates = [meta.get(name) for name in ("article:published_time", "datepublished", "date", "dc.date")]
    dates += _PUBLISHED.findall(linked_data)[:1]
    types = {*re.findall(r"\w+", " ".join(_TYPE.findall(linked_data))), meta.get("og:type", "").lower()}
    types |= {address.rpartition("/")[2] for address in tree.xpath("//@itemtype")}
    thread = is_thread(tree, url, types)
    date = _date(tree, dates, thread=thread)
    if options.text_selector:
        text = _select(tree, options.text_selector, "text")
    elif options.all_text:
        text = visible_text(tree)
    else:
        # A page that scripts fill in has no text of its own but its description.
        text = (
            main_text(tree, types=types, doubtful=thread) or meta.get("og:description") or meta.get("description", "")
        )
    # A heading that is also the title would count twice.
    text = clean(text).removeprefix(f"{title}\n\n")
    return Page(title or None, "" if text == title else text, url, meta.get("author"), date)


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield a saved page."""
    data = file.read(limits.DOCUMENT, "a saved page")
    if any(mark in data for mark in _CHAT_EXPORTS):
        logger.warning("%s is a chat in HTML, and is read as one document. Export it as JSON instead.", file.place.name)
    yield deferred_page(Record(file.place, None, None), data, options)


def deferred_page(
    record: Record, data: bytes, options: ReadOptions, *, url: str | None = None, charset: str | None = None
) -> Deferred:
    """Put off the extraction of a page."""
    return Deferred(record, partial(with_page, data=data, options=options, url=url, charset=charset), len(data))


def with_page(record: Record, *, data: bytes, options: ReadOptions, url: str | None, charset: str | None) -> Record:
    """Fill a record from a page. The page's own date goes before the date on which it was captured."""
    page = extract_page(data, options, url=url, charset=charset)
    return record._replace(
        text=page.text, title=page.title, source=host(page.url), author=page.author, date=page.date or record.date
    )


def _date(tree: "Element", stated: list[str | None], *, thread: bool) -> datetime | None:
    """Give the date that the page states, or else its first <time>. A thread has that of its earliest post."""
    times = tree.xpath("//time[@datetime]")[:_TIMES]
    first = next(filter(None, map(date_if_clear, [*stated, *(time.get("datetime") for time in times[:1])])), None)
    if not thread and (any(stated) or not times or not _is_another_date(times[0])):
        return first
    own = [date_if_clear(time.get("datetime")) for time in times if not _is_another_date(time)]
    if not thread:
        return next(filter(None, own), first)
    return min(filter(None, [*own, *map(date_if_clear, stated)]), default=first)


def _is_another_date(time: "Element") -> bool:
    """Tell the dates of edits, memberships, quotations and other threads from that of a post."""
    from termweave.loaders.readers.markup import names_of

    around = [time, *time.iterancestors()]
    if any(element.tag in ("aside", "nav", "blockquote") for element in around):
        return True
    label = time.xpath(
        "string((ancestor-or-self::*[position() < 3]/preceding-sibling::node()[normalize-space()])[last()])"
    )
    names = " ".join(names_of(element) for element in around[:_NEAR] if element.tag not in ("body", "html"))
    return bool(_ANOTHER_LABEL.search(label[-30:]) or _ANOTHER_NAME.search(names))


def _meta(tree: "Element") -> dict[str, str]:
    found: dict[str, str] = {}
    for tag in tree.iter("meta"):
        if content := (tag.get("content") or "").strip():
            found.setdefault((tag.get("property") or tag.get("name") or tag.get("itemprop") or "").lower(), content)
    return found


def _own_url(markup: str, tree: "Element", meta: dict[str, str]) -> str | None:
    urls = [*_SAVED_FROM.findall(markup[:2000]), *tree.xpath("//link[@rel='canonical']/@href"), meta.get("og:url")]
    return next((str(url).strip() for url in (*urls, *tree.xpath("//base/@href")) if host(url)), None)


def _title(tree: "Element", meta: dict[str, str]) -> str:
    """Prefer the heading that the title repeats, as it comes without the site's name."""
    title = " ".join((meta.get("og:title") or tree.xpath("string((//title[not(ancestor::svg)])[1])")).split())
    headings = [" ".join(heading.text_content().split()) for heading in tree.xpath("(//h1|//h2)[position() < 10]")]
    repeated = [heading for heading in headings if heading in title and 2 * len(heading) > len(title)]
    return max(repeated, key=len, default=title) or str(tree.xpath("string((//h1)[1])"))


def _select(tree: "Element", selector: str, role: str) -> str:
    from termweave.loaders.readers.markup import visible_text

    matches = tree.cssselect(selector)
    matched = set(matches)
    outermost = (element for element in matches if matched.isdisjoint(element.iterancestors()))
    texts = [text for element in outermost if (text := visible_text(element) or element.get("content"))]
    if not texts:
        raise NoTextError(f"Nothing on the page matches --{role}-selector {selector!r}.")
    return texts[0] if role == "title" else "\n\n".join(texts)
