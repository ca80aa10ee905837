"""What readers yield and raise."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple, TypeAlias
from urllib.parse import urlsplit

from termweave.loaders.errors import InputError

_SURROGATE = re.compile("[\ud800-\udfff]")

Fields: TypeAlias = tuple[tuple[str, str], ...]
"""Pairs of a column's name and its text. No name comes twice, and no text is empty."""


class Place(NamedTuple):
    """Where records come from."""

    file: str
    """The absolute path, continued inside archives; or a name in angle brackets, such as <stdin>."""
    name: str
    """The path relative to the folder that the user named, from which missing ids are made."""

    @property
    def base(self) -> str:
        """The file's own name."""
        return self.name.rpartition("/")[2]


class Record(NamedTuple):
    """One document as a file holds it."""

    place: Place
    row: int | None
    text: str | None
    title: str | None = None
    id: str | None = None
    source: str | None = None
    author: str | None = None
    date: datetime | None = None
    labels: tuple[str, ...] = ()
    fields: Fields = ()
    """The other columns, as `fields.as_fields` gives them."""


class Skip(NamedTuple):
    """A record, or without `row` a file, that gave no document."""

    file: str
    row: int | None
    reason: str
    broken: bool = True
    """False when there was simply no text to read, which does not stop a strict ingest."""


class Deferred(NamedTuple):
    """A record that is costly to extract, to be finished in whichever process is free."""

    record: Record
    finish: Callable[[Record], Record]
    size: int
    """The memory that it holds or, if that is more, the bytes of HTML that would take as long to extract."""


Item: TypeAlias = Record | Skip | Deferred


class UnreadableError(InputError):
    """A file or record is broken or past a limit."""


class NoTextError(UnreadableError):
    """A file or record is sound, but holds no text to keep."""


class AmbiguousError(UnreadableError):
    """A file can be read in several ways, and an option must say which."""


def skip_for(error: Exception, file: str, row: int | None = None) -> Skip:
    """Turn a reader's failure into a skip."""
    if isinstance(error, UnreadableError):
        reason = str(error)
    else:
        detail = error.strerror if isinstance(error, OSError) and error.strerror else str(error) or type(error).__name__
        reason = f"Could not be read: {' '.join(detail.split())[:200].rstrip('.')}."
    return Skip(file, row, clean(reason), broken=not isinstance(error, NoTextError))


def clean(text: str | None) -> str:
    """Give text its stored form: NFC, Unix line ends, and no outer white space, NUL or lone surrogate."""
    if not text:
        return ""
    if "\0" in text:
        text = text.replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text.replace("\ufeff", "")))
    return text.strip()


def content_hash(title: str, text: str) -> str:
    """Name a cleaned document by the first 128 bits of its SHA-256."""
    return hashlib.sha256(f"{title}\0{text}".encode()).hexdigest()[:32]


def host(url: str | None) -> str | None:
    """Give a URL's host without `www.`, or None if it has none."""
    try:
        return (urlsplit((url or "").strip()).hostname or "").removeprefix("www.") or None
    except ValueError:
        return None


def real_title(title: str | None) -> str | None:
    """Drop a title that an office program made up from its own name or the file's."""
    made_up = re.search(r"(?i)^(untitled|microsoft \w+ - |word document$|document ?\d*$)|\.[a-z]{3,4}$", title or "")
    return None if made_up else title
