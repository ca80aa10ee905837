"""Mailboxes, single messages, and pages saved as MHTML."""

import binascii
import email.errors
import io
import re
from collections.abc import Iterator
from datetime import datetime
from email.generator import BytesGenerator
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import chain, pairwise
from typing import cast

from termweave.loaders.readers import limits
from termweave.loaders.readers.attachments import attached, distinct_name
from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.decoding import declared, decode, lines
from termweave.loaders.readers.fields import as_fields
from termweave.loaders.readers.files import Attachment, File, too_large
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.pages import with_page
from termweave.loaders.readers.records import Deferred, Item, NoTextError, Place, Record, UnreadableError, skip_for

_SEPARATOR = re.compile(r"(?:\xef\xbb\xbf)?From (?:\S.{0,200}\d:\d\d.{0,40}|-)\s*")
_HEADER = re.compile(r"[!-9;-~]+:")
_QUOTED_FROM = re.compile(r">+From ")
_UUENCODED = re.compile(r"^begin [0-7]{3,4} .+\n(?:[ -`]{0,80}\n)*+(?:end$)?", re.MULTILINE)
# What Mailman's archives leave in place of an attachment.
_SCRUBBED = re.compile(r"^-+ next part -+\n.* was scrubbed\.\.\.\n(?:\w+ ?: .*\n?)*", re.MULTILINE)
_COST = 2_000
_SHOWN = ("text/plain", "text/html")
_ATTACHES = re.compile(
    rb"(?im)^content-(?:disposition:\s*+(?!inline\s*\n\S|inline\s*\n\r?\n)|type:\s*+(?!text/plain|text/html|multipart/)|"
    rb"type:.{0,200}(?:\n[ \t].{0,200}){0,3}name\*?\d?\*?=)"
)
_SUFFIXES = {
    "message/rfc822": ".eml",
    "text/plain": ".txt",
    "text/html": ".html",
    "text/csv": ".csv",
    "text/calendar": ".ics",
    "text/vcard": ".vcf",
}
_LONGEST_STUB = 2_000
# In scripts that have no spaces, each character counts as a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_]+")


def read(file: File, options: ReadOptions) -> Iterator[Item | Attachment]:
    """Yield each message and its attachments. In a mailbox, the row is the line on which the message starts."""
    if file.head(64).lstrip(b"\xef\xbb\xbf\r\n").startswith(b"From "):
        messages = _mailbox(file)
    else:
        messages = iter([(None, _single(file.read(limits.DOCUMENT, "a message")))])
    for row, data in messages:
        if data is None:
            yield skip_for(too_large(limits.DOCUMENT, "a message"), file.place.file, row)
            continue
        record = Record(file.place, row, None, source=_folder(file.place))
        if not _is_saved_page(record, data) and _ATTACHES.search(data):
            yield from _with_attachments(file, record, data, options)
        else:
            yield Deferred(record, partial(_with_message, data=data, options=options), len(data) + _COST)


def _single(data: bytes) -> bytes:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):  # Notepad's "Unicode".
        data = decode(data).encode()
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    # Apple Mail writes the message's length before it, and its flags after it.
    if length := re.match(rb"(\d{1,10}) *\r?\n", data):
        return data[length.end() :][: int(length[1])]
    return data


def _folder(place: Place) -> str | None:
    """Name the mailbox of a message whose own file has a made-up name: in a maildir, an MH folder or Apple Mail."""
    *folders, name = place.file.split("/")
    if name.endswith(".emlx"):
        boxes = [folder.removesuffix(".mbox") for folder in folders if folder.endswith(".mbox")]
        return boxes[-1] if boxes else place.folder
    if place.folder in ("cur", "new", "tmp") and (place.folder == "cur" or name[0].isdigit()):
        return folders[-2].lstrip(".")
    return place.folder if name.rstrip("._").isdigit() else None


def _is_saved_page(record: Record, data: bytes) -> bool:
    return record.place.name.lower().endswith((".mht", ".mhtml")) or b"\nSnapshot-Content-Location:" in data[:2000]


def _with_attachments(file: File, record: Record, data: bytes, options: ReadOptions) -> Iterator[Item | Attachment]:
    try:
        message = email.message_from_bytes(data)
        record = _filled(record, message, options)
        parts = list(_attachments(message))
    except Exception as error:  # The email package fails in its own ways, and the rest of the mailbox is sound.
        yield skip_for(error, file.place.file, record.row)
        return
    yield record
    taken: set[str] = set()
    for part in parts:
        kind = part.get_content_type()
        name = _decoded_words(part.get_filename() or "", options.encoding) or "attachment"
        if (suffix := _SUFFIXES.get(kind)) and ("." not in name or (suffix == ".eml" and not name.endswith(suffix))):
            name += suffix
        yield attached(file, record, distinct_name(name, taken), kind, partial(_content, part))


def _attachments(part: Message) -> Iterator[Message]:
    """Yield the parts that `_body` leaves out."""
    if _is_attached(part) or not (part.is_multipart() or part.get_content_type() in _SHOWN):
        yield part
    elif part.is_multipart():
        for inner in cast(list[Message], part.get_payload()):
            yield from _attachments(inner)


def _is_attached(part: Message) -> bool:
    named = part.get_content_disposition() == "attachment" or bool(part.get_filename())
    return named and part.get_content_maintype() != "multipart"


def _content(part: Message) -> bytes:
    if part.is_multipart():
        written = io.BytesIO()
        for inner in cast(list[Message], part.get_payload()):
            BytesGenerator(written, mangle_from_=False, maxheaderlen=0).flatten(inner)
        # The standard forbids Base64 around a message, so the email package leaves it, but some mailers use it.
        is_encoded = str(part.get("content-transfer-encoding")).strip().lower() == "base64"
        return binascii.a2b_base64(written.getvalue() + b"==") if is_encoded else written.getvalue()
    if part.get_content_maintype() == "text" and declared(charset := part.get_content_charset()):
        return _decode(_payload(part), charset, None).encode("utf-8-sig", "replace")
    return _payload(part)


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
    if not _is_saved_page(record, data):
        return _filled(record, message, options)
    page = next((part for part in message.walk() if part.get_content_type() == "text/html"), None)
    if page is None:
        raise NoTextError("Holds no web page.")
    url = header(page, None, "content-location") or header(message, None, "snapshot-content-location") or None
    record = record._replace(date=_date(message))
    return with_page(record, data=_payload(page), options=options, url=url, charset=page.get_content_charset())


def _filled(record: Record, message: Message, options: ReadOptions) -> Record:
    if not message.keys():
        raise UnreadableError("Not a mail message: it has no headers.")
    field = partial(header, message, options.encoding)
    stubs: list[str] = []
    text = _body(message, options.encoding, stubs).replace("\r\n", "\n")
    return record._replace(
        text=_SCRUBBED.sub("", _UUENCODED.sub("", text)),
        title=field("subject"),
        id=field("message-id").strip("<>"),
        author=field("from"),
        source=list_name(message) or record.source,
        date=_date(message),
        fields=as_fields([*((name, field(name)) for name in ("to", "cc", "reply-to")), ("plain_part", stubs)]),
    )


def _date(message: Message) -> datetime | None:
    written = header(message, None, "date")
    try:
        return date_if_clear(parsedate_to_datetime(written))
    except (ValueError, OverflowError):
        return date_if_clear(written)


def list_name(message: Message) -> str:
    """Name the mailing list or newsgroup that a message was sent to."""
    listed = header(message, None, "list-id").rpartition("<")[2].strip(">")
    return listed or header(message, None, "newsgroups").partition(",")[0]


def header(message: Message, encoding: str | None, name: str) -> str:
    """Give the decoded text of a header, whose `name` is in lower case."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    return _decoded_words(raw, encoding) if raw else ""


def _decoded_words(raw: str, encoding: str | None) -> str:
    text = " ".join(decode(str(raw).encode("utf-8", "surrogateescape"), encoding).split())
    if "=?" not in text or not text.isascii():
        return text
    try:
        words = decode_header(text)
    except email.errors.HeaderParseError:
        return text
    return "".join(word if isinstance(word, str) else _decode(word, charset, None) for word, charset in words)


def is_stub(plain: str, shown: str) -> bool:
    """Say whether the plain part of a message only stands in for the HTML part, whose text is `shown`."""
    said, wanted = (set(_WORD.findall(text.lower())) for text in (plain, shown))
    lacks_most = 2 * len(wanted - said) > len(wanted)
    return lacks_most and (len(wanted) > len(said) or not said.isdisjoint(("html", "browser", "client")))


def _body(part: Message, encoding: str | None, stubs: list[str]) -> str:
    """Give the text that a mail reader would show: every inline part, and of alternatives the plain one.

    A plain part that is only a stub gives way to the other, and is added to `stubs`.
    """
    if _is_attached(part):
        return ""
    kind = part.get_content_type()
    if part.is_multipart():
        parts = cast(list[Message], part.get_payload())
        if kind != "multipart/alternative":
            return "\n\n".join(text for inner in parts if (text := _body(inner, encoding, stubs)).strip())
        parts = sorted(parts, key=lambda inner: inner.get_content_type() != "text/plain")
        texts = (text for inner in parts if (text := _body(inner, encoding, stubs)).strip())
        plain = next(texts, "")
        if len(plain) < _LONGEST_STUB and is_stub(plain, shown := next(texts, "")):
            stubs.append(plain)
            return shown
        return plain
    if kind.startswith("multipart/"):
        raise UnreadableError("The boundary between the message's parts is missing.")
    if kind not in _SHOWN:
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
    return decode(data, encoding or latin, charset=charset)


def _payload(part: Message) -> bytes:
    if transfer := part.get("content-transfer-encoding"):  # The email package is thrown by a space after it.
        part.replace_header("content-transfer-encoding", str(transfer).strip())
    return cast(bytes, part.get_payload(decode=True) or b"")
