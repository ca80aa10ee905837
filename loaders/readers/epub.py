"""EPUB books."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote

from termweave.loaders.readers import limits
from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.files import File, too_large
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.packages import parse_part, read_package
from termweave.loaders.readers.records import Item, Record, UnreadableError

# XHTML may close these in their start tag, after which an HTML parser would take the whole chapter for their content.
_EMPTY = re.compile(r"<(?:title|script|style|iframe|textarea)\b[^<>]*/>")


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield the book as one record, with its chapters in reading order."""
    return read_package(file, "an EPUB file", _with_book)


def _with_book(record: Record, *, data: bytes) -> Record:
    from termweave.loaders.readers.markup import parse, visible_text

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        path = parse_part(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        if archive.getinfo(path).file_size > limits.DOCUMENT:
            raise too_large(limits.DOCUMENT, "the XML in an EPUB file")
        package = parse_part(archive.read(path))
        files = {
            item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.get("href"))))
            for item in package.iter("{*}item")
            if "html" in item.get("media-type", "")
        }
        order = (files.get(reference.get("idref")) for reference in package.iter("{*}itemref"))
        chapters = list(dict.fromkeys(filter(None, order)))
        if sum(archive.getinfo(chapter).file_size for chapter in chapters) > limits.DOCUMENT:
            raise too_large(limits.DOCUMENT, "the XML in an EPUB file")
        if not _encrypted(archive).isdisjoint(chapters):
            raise UnreadableError("Encrypted by its seller. Use a copy without that protection.")
        pages = (parse(f"<body>{_EMPTY.sub('', decode(archive.read(chapter)))}") for chapter in chapters)
        text = "\n\n".join(filter(None, map(visible_text, pages)))
    return record._replace(
        text=text,
        title=package.findtext(".//{*}title"),
        author=", ".join(creator.text for creator in package.iter("{*}creator") if creator.text),
        date=date_if_clear(package.findtext(".//{*}date")),
    )


def _encrypted(archive: zipfile.ZipFile) -> set[str]:
    if "META-INF/encryption.xml" not in archive.namelist():
        return set()
    listing = parse_part(archive.read("META-INF/encryption.xml"))
    return {unquote(reference.get("URI", "")) for reference in listing.iter("{*}CipherReference")}
