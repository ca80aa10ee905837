"""Telegram Desktop's HTML export. Each message is put in the shape that its JSON export has."""

import re
from collections.abc import Iterator
from typing import Any

from lxml.cssselect import CSSSelector

from termweave.loaders.readers import limits
from termweave.loaders.readers.dates import Dates
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.files import File
from termweave.loaders.readers.markup import Element, parse, visible_text
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.platforms.chats import TELEGRAM
from termweave.loaders.readers.platforms.message import Message
from termweave.loaders.readers.platforms.reader import as_record
from termweave.loaders.readers.records import Item, NoTextError

_NOT_WRITTEN = (
    ".date, .from_name, .forwarded_from, .reply_to, .userpic_wrap, .signature, .reactions, .bot_buttons_table, "
    ".media_wrap > :not(.media_poll), .media_poll .details"
)


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield each message, numbered from 1."""
    tree = parse(decode(file.read(limits.DOCUMENT, "a saved page"), options.encoding))
    chat = {"name": _text(tree.cssselect(".page_header .text")[:1])}
    not_written: Any = CSSSelector(_NOT_WRITTEN, translator="html")
    # The lines that only show a new day have ids below zero.
    messages = [element for element in tree.cssselect("div.message") if "-" not in element.get("id", "")]
    if not messages:
        raise NoTextError("A part of a Telegram export that holds no messages.")
    sender = ""
    for row, element in enumerate(messages, 1):
        value: dict[str, Any] = {"id": element.get("id", "").removeprefix("message")}
        if "service" not in element.classes:
            # A run of messages names its sender once.
            sender = _text(element.xpath("div[@class='body']/div[@class='from_name']")) or sender
            value |= {"from": sender, "date": _date(element), "forwarded_from": _origin(element)}
            for link in element.xpath(".//a[starts-with(@href, 'http')]"):
                if link.get("href").rstrip("/").partition("://")[2] not in link.text_content():
                    link.tail = f" ({link.get('href')}){link.tail or ''}"
            value["text"] = visible_text(element, leave_out=frozenset(not_written(element)))
        yield as_record(TELEGRAM, Message(value, (chat,), file), row, {})


def _text(elements: list[Element]) -> str:
    """Give a name without the date or the "via" note that follows it in the same element."""
    return " ".join((elements[0].text or "").split()) if elements else ""


def _origin(message: Element) -> str:
    return _text(message.xpath(".//div[contains(@class, 'forwarded')]/div[@class='from_name']"))


def _date(message: Element) -> str | None:
    written = str(message.xpath("string(.//div[contains(@class, 'date')]/@title)"))
    try:
        moment = Dates("dmy", tuple).read(re.sub(r" UTC(?=[+-])", " ", written))
    except ValueError:
        return None
    return moment.isoformat() if moment else None
