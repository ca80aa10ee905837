"""Files that were sent with a message. Each is read as a member of an archive is, and media are only listed."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from termweave.loaders.readers import limits
from termweave.loaders.readers.archives import member_of
from termweave.loaders.readers.files import Attachment, File, Neighbours
from termweave.loaders.readers.records import MEDIA, Deferred, Item, Record, Skip

_MEDIA_TYPES = ("image/", "audio/", "video/", "font/")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")


def attached(file: File, message: Record, name: str, kind: str, content: Callable[[], bytes]) -> Attachment | Skip:
    """Describe an attachment of the MIME type `kind`. In a mailbox, its path starts with its message's row."""
    path = name if message.row is None else f"{message.row}/{name}"
    where = f"{file.place.file}/{path}"
    if kind.startswith(_MEDIA_TYPES):
        return Skip(where, None, MEDIA, broken=False)
    if kind in _SIGNATURES:
        return Skip(where, None, "A digital signature.", broken=False)
    if file.depth >= limits.ARCHIVE_DEPTH:
        return Skip(where, None, f"Attached more than {limits.ARCHIVE_DEPTH} levels deep, the limit. Save it yourself.")
    data = content()
    file.allowance.spend(len(data), members=1)
    inner = member_of(file, path, partial(io.BytesIO, data), Neighbours(), seeks=True)
    return Attachment(replace(inner, is_attached=True), envelope(file, message))


def envelope(file: File, message: Record) -> Record:
    """Give what a message hands down to its attachments."""
    source = message.source or (None if file.is_attached else file.place.base)
    return Record(message.place, message.row, None, source=source, author=message.author, date=message.date)


def distinct_name(name: str, taken: set[str]) -> str:
    """Make an attachment's name one step of a path, unlike those of the message's other attachments."""
    name = "_".join(name.replace("\\", "/").split("/")).strip(". ")[-200:] or "attachment"
    if name in taken:
        name = f"{len(taken) + 1}-{name}"
    taken.add(name)
    return name


def inherit(item: Item, message: Record) -> Item:
    """Give a record from an attachment its message's source, author and date, where it has none."""
    if isinstance(item, Deferred):
        return item._replace(finish=partial(_finish, finish=item.finish, message=message))
    return fill(item, message) if isinstance(item, Record) else item


def _finish(record: Record, *, finish: Callable[[Record], Record], message: Record) -> Record:
    return fill(finish(record), message)


def fill(record: Record, message: Record) -> Record:
    """Do as `inherit` does, for a finished record."""
    return record._replace(
        source=record.source or message.source, author=record.author or message.author, date=record.date or message.date
    )
