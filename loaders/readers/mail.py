"""Mailboxes, single messages, and pages saved as MHTML. Attachments are never decoded."""

import email.errors
import re
from collections.abc import Iterator
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import chain, pairwise
from typing import cast

from termweave.loaders.readers import limits
from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.decoding import declared, decode, lines
from termweave.loaders.readers.files import File, too_large
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.pages import with_page
from termweave.loaders.readers.records import Deferred, Item, NoTextError, Record, UnreadableError, skip_for

_SEPARATOR = re.compile(r"(?:\xef\xbb\xbf)?From (?:\S.{0,200}\d:\d\d.{0,40}|-)\s*")
_HEADER = re.compile(r"[!-9;-~]+:")
_QUOTED_FROM = re.compile(r">+From ")
_UUENCODED = re.compile(r"^begin [0-7]{3,4} .+\n(?:[ -`]{0,80}\n)*+(?:end$)?", re.MULTILINE)
# What Mailman's archives leave in place of an attachment.
_SCRUBBED = re.compile(r"^-+ next part -+\n.* was scrubbed\.\.\.\n(?:\w+ ?: .*\n?)*", re.MULTILINE)
_COST = 2_000


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield each message. In a mailbox, the row is the line on which the message starts."""
    if file.head(8).lstrip(b"\xef\xbb\xbf\r\n").startswith(b"From "):
        messages = _mailbox(file)
    else:
        messages = iter([(None, file.read(limits.DOCUMENT, "a message").removeprefix(b"\xef\xbb\xbf").lstrip())])
    for row, data in messages:
        if data is None:
            yield skip_for(too_large(limits.DOCUMENT, "a message"), file.place.file, row)
        else:
            finish = partial(_with_message, data=data, options=options)
            yield Deferred(Record(file.place, row, None), finish, len(data) + _COST)


def _mailbox(file: File) -> Iterator[tuple[int | None, bytes | None]]:
    """Split a mailbox as it streams past; the standard mailbox module needs a file on disk. None is too large."""
    start, size = 1, 0
    message: list[str] = []
    # Each message names its own encoding. Latin-1 carries any bytes through unchanged.
    for number, (line, following) in enumerate(pairwise(chain(lines(file, "latin-1"), ["From -", "End:"])), 1):
        if "From " in line[:8] and _SEPARATOR.fullmatch(line) and _HEADER.match(following):
            if (text := "".join(message)).strip() or size > limits.DOCUMENT:
                yield start, text.encode("latin-1") if size <= limits.DOCUMENT else None
            start, size, message = number, 0, []
        elif (size := size + len(line)) <= limits.DOCUMENT:
            message.append(line[1:] if line[0] == ">" and _QUOTED_FROM.match(line) else line)


def _with_message(record: Record, *, data: bytes, options: ReadOptions) -> Record:
    message = email.message_from_bytes(data)
    if not message.keys():
        raise UnreadableError("Not a mail message: it has no headers.")
    header = partial(_header, message, options.encoding)
    try:
        record = record._replace(date=date_if_clear(parsedate_to_datetime(header("date"))))
    except (ValueError, OverflowError):
        record = record._replace(date=date_if_clear(header("date")))
    if record.place.name.lower().endswith((".mht", ".mhtml")) or "Snapshot-Content-Location" in message:
        page = next((part for part in message.walk() if part.get_content_type() == "text/html"), None)
        if page is None:
            raise NoTextError("Holds no web page.")
        url = _header(page, None, "content-location") or header("snapshot-content-location") or None
        return with_page(record, data=_payload(page), options=options, url=url, charset=page.get_content_charset())
    text = _body(message, options.encoding).replace("\r\n", "\n")
    return record._replace(
        text=_SCRUBBED.sub("", _UUENCODED.sub("", text)),
        title=header("subject"),
        id=header("message-id").strip("<>"),
        author=header("from"),
        source=header("list-id").rpartition("<")[2].strip(">") or header("newsgroups").partition(",")[0],
    )


def _header(message: Message, encoding: str | None, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    text = " ".join(decode(str(raw).encode("utf-8", "surrogateescape"), encoding).split())
    if "=?" not in text or not text.isascii():
        return text
    try:
        words = decode_header(text)
    except email.errors.HeaderParseError:
        return text
    return "".join(word if isinstance(word, str) else _decode(word, charset, None) for word, charset in words)


def _body(part: Message, encoding: str | None) -> str:
    """Give the text that a mail reader would show: every inline part, and of alternatives the plain one."""
    if part.get_content_disposition() == "attachment" or part.get_filename():
        return ""
    kind = part.get_content_type()
    if part.is_multipart():
        parts = cast(list[Message], part.get_payload())
        if kind == "multipart/alternative":
            parts = sorted(parts, key=lambda inner: inner.get_content_type() != "text/plain")
        texts = (text for inner in parts if (text := _body(inner, encoding)).strip())
        return next(texts, "") if kind == "multipart/alternative" else "\n\n".join(texts)
    if kind.startswith("multipart/"):
        raise UnreadableError("The boundary between the message's parts is missing.")
    if kind not in ("text/plain", "text/html"):
        return ""
    text = _decode(_payload(part), part.get_content_charset(), encoding)
    if kind == "text/plain":
        return text
    from termweave.loaders.readers.markup import parse, visible_text

    try:
        return visible_text(parse(text), mark_quotes=True)
    except NoTextError:  # The subject and the other parts still count.
        return ""


def _decode(data: bytes, charset: str | None, encoding: str | None) -> str:
    # Unlike a server's default, a mailer's Latin-1 is meant. Its superset also covers what Windows adds.
    latin = "cp1252" if (charset or "").lower() in ("iso-8859-1", "latin1") else None
    return decode(data, encoding or latin or declared(charset))


def _payload(part: Message) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")
