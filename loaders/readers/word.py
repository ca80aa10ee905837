"""Word documents (.docx)."""

import io
from collections.abc import Iterator
from typing import Any

from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.packages import read_package
from termweave.loaders.readers.records import Item, Record, real_title

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SPACING = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_NOTES = ("/footnotes", "/endnotes", "/comments")


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield the file as one record: its body with tables and text boxes, then notes and comments."""
    return read_package(file, "a Word file", _with_document)


def _with_document(record: Record, *, data: bytes) -> Record:
    from docx.opc.package import OpcPackage
    from docx.oxml.parser import parse_xml

    package: Any = OpcPackage.open(io.BytesIO(data))
    main = package.main_document_part
    parts = [main, *(link.target_part for link in main.rels.values() if link.reltype.endswith(_NOTES))]
    text = "\n\n".join(paragraph for part in parts for paragraph in _paragraphs(parse_xml(part.blob)))
    record = record._replace(text=text)
    # Asked for properties that the file lacks, python-docx makes some up.
    if not any(link.reltype.endswith("/core-properties") for link in package.rels.values()):
        return record
    about = package.core_properties
    return record._replace(title=real_title(about.title), author=about.author, date=date_if_clear(about.created))


def _paragraphs(root: Any) -> Iterator[str]:
    """Give the text with tracked changes accepted. python-docx's own `text` leaves out insertions and text boxes."""
    for copy in list(root.iter(_FALLBACK, f"{_W}moveFrom", f"{_W}rt")):
        copy.clear()
    for paragraph in root.iter(f"{_W}p"):
        runs = (run for run in paragraph.iter(f"{_W}r") if next(run.iterancestors(f"{_W}p")) is paragraph)
        pieces = (item.text if item.tag == f"{_W}t" else _SPACING.get(item.tag) for run in runs for item in run)
        if text := "".join(filter(None, pieces)).strip():
            yield text
