"""OpenDocument texts and presentations (.odt, .odp)."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.packages import parse_part, read_package
from termweave.loaders.readers.records import Item, Record, UnreadableError, real_title

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_PARAGRAPHS = (f"{_TEXT}p", f"{_TEXT}h")
_SPACING = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
# Deleted text, readings, the numbers of notes and pages, and inline images.
_UNREAD = (
    *(f"{_TEXT}{name}" for name in ("tracked-changes", "ruby-text", "note-citation", "page-number")),
    "{*}binary-data",
)


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield the file as one record: its paragraphs, tables, frames, notes and comments, with changes accepted."""
    return read_package(file, "an OpenDocument file", _with_document)


def _with_document(record: Record, *, data: bytes) -> Record:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if "encrypted-package" in names or (
            "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml")
        ):
            raise UnreadableError("Encrypted. Save a copy without its password.")
        content = parse_part(archive.read("content.xml"))
        about = parse_part(archive.read("meta.xml") if "meta.xml" in names else b"<none/>")
    for unread in list(content.iter(*_UNREAD)):
        unread.clear(keep_tail=True)
    paragraphs = ("".join(_pieces(paragraph)).strip() for paragraph in content.iter(*_PARAGRAPHS))
    return record._replace(
        text="\n\n".join(filter(None, paragraphs)),
        title=real_title(about.findtext(".//{*}title")),
        author=about.findtext(".//{*}initial-creator") or about.findtext(".//{*}creator"),
        date=date_if_clear(about.findtext(".//{*}creation-date")),
    )


def _pieces(element: Any) -> Iterator[str]:
    """Yield a paragraph's own text. The paragraphs of a note or a frame inside it come after it."""
    yield _SPACING.get(element.tag) or element.text or ""
    for child in element:
        if str(child.tag).startswith(_TEXT) and child.tag not in _PARAGRAPHS:
            yield from _pieces(child)
        yield child.tail or ""
