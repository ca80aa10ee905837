"""Outlook's .msg files, whose layout [MS-OXMSG] describes."""

import io
from collections.abc import Iterator
from dataclasses import replace
from email.parser import HeaderParser
from functools import partial

from compressed_rtf import decompress
from olefile import OleFileIO
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from termweave.loaders.readers import limits
from termweave.loaders.readers.attachments import attached, distinct_name, envelope, fill, inherit
from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.escaped import from_html
from termweave.loaders.readers.fields import as_fields
from termweave.loaders.readers.files import Attachment, File, too_large
from termweave.loaders.readers.mail import header, is_stub, list_name
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, NoTextError, Place, Record, Skip
from termweave.loaders.readers.rtf import rtf_text

# The bytes before the properties of a file's own message, of an attached message and of an attachment.
_TOP, _EMBEDDED, _ATTACHMENT = 32, 24, 8
_SUBJECT, _HEADERS, _MESSAGE_ID, _TO, _CC = 0x0037, 0x007D, 0x1035, 0x0E04, 0x0E03
_BODY, _RTF_BODY, _HTML_BODY = 0x1000, 0x1009, 0x1013
_SENDER_NAME, _SENDER_ADDRESS, _SENDER_SMTP = 0x0C1A, 0x0C1F, 0x5D01
_SENT, _DELIVERED = 0x0039, 0x0E06
_DISPLAY_NAME, _DATA, _SHORT_NAME, _LONG_NAME, _MIME_TYPE = 0x3001, 0x3701, 0x3704, 0x3707, 0x370E
_PROPERTIES = "__properties_version1.0"


def read(file: File, options: ReadOptions) -> Iterator[Item | Attachment]:
    """Yield the message and its attachments."""
    with OleFileIO(io.BytesIO(file.read(limits.DOCUMENT, "a message"))) as container:
        if not container.exists(_PROPERTIES):
            raise NoTextError("An Office file of an old or encrypted kind. Save it as .docx, .xlsx or .pptx.")
        # Many streams can name the same sectors, so the file's own size is no bound.
        if sum(entry.size for entry in container.direntries if entry) > 2 * limits.DOCUMENT:
            raise too_large(limits.DOCUMENT, "a message")
        storage = Storage.from_ole(container)
    yield from _message(file, storage, _TOP, options)


def _message(file: File, storage: Storage, offset: int, options: ReadOptions) -> Iterator[Item | Attachment]:
    properties = Properties(storage, offset)
    string = partial(_string, properties)
    headers = HeaderParser().parsestr(string(_HEADERS))
    address = string(_SENDER_SMTP) or string(_SENDER_ADDRESS)
    sender = f"{string(_SENDER_NAME)} <{address}>" if "@" in address else string(_SENDER_NAME)
    record = Record(
        file.place,
        None,
        _body(properties, options),
        string(_SUBJECT),
        string(_MESSAGE_ID).strip("<>"),
        list_name(headers),
        header(headers, None, "from") or sender,
        date_if_clear(properties.date_prop_value(_SENT) or properties.date_prop_value(_DELIVERED)),
        fields=as_fields([("to", string(_TO)), ("cc", string(_CC))]),
    )
    yield record
    taken: set[str] = set()
    for attachment in storage.iter_attachment_storages():
        about = Properties(attachment, _ATTACHMENT)
        names = (_string(about, key) for key in (_LONG_NAME, _SHORT_NAME, _DISPLAY_NAME))
        name = distinct_name(next(filter(None, names), ""), taken)
        messages = [inner for inner in attachment.storages if any(s.name == _PROPERTIES for s in inner.streams)]
        if messages:
            yield from _embedded(file, record, name, messages[0], options)
        else:
            content = partial(bytes, about.binary_prop_value(_DATA) or b"")
            yield attached(file, record, name, _string(about, _MIME_TYPE).lower(), content)


def _embedded(
    file: File, outer: Record, name: str, storage: Storage, options: ReadOptions
) -> Iterator[Item | Attachment]:
    place = Place(f"{file.place.file}/{name}", f"{file.place.name}/{name}")
    if file.depth >= limits.ARCHIVE_DEPTH:
        yield Skip(place.file, None, f"Attached more than {limits.ARCHIVE_DEPTH} levels deep, the limit.")
        return
    outer = envelope(file, outer)
    for item in _message(
        replace(file, place=place, depth=file.depth + 1, is_attached=True), storage, _EMBEDDED, options
    ):
        yield item._replace(message=fill(item.message, outer)) if isinstance(item, Attachment) else inherit(item, outer)


def _body(properties: Properties, options: ReadOptions) -> str:
    plain = _string(properties, _BODY)
    markup = _string(properties, _HTML_BODY)
    if data := properties.binary_prop_value(_HTML_BODY):
        markup = decode(data, options.encoding, charset=properties.body_encoding)
    if markup and is_stub(plain, shown := from_html(markup)):
        return shown
    if not plain.strip() and (packed := properties.binary_prop_value(_RTF_BODY)):
        return rtf_text(decompress(packed), options.encoding)
    return plain


def _string(properties: Properties, key: int) -> str:
    try:
        return (properties.str_prop_value(key) or "").rstrip("\0")
    except UnicodeDecodeError as error:  # oxmsg decodes strictly, and one bad byte should spoil one character.
        return decode(error.object, "utf-16-le" if error.encoding.startswith("utf-16") else None).rstrip("\0")
