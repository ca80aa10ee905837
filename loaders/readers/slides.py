"""PowerPoint presentations (.pptx)."""

import io
from collections.abc import Iterator
from typing import Any

from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.packages import parse_part, read_package
from termweave.loaders.readers.records import Item, Record, real_title

_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_PIECES = (f"{_A}t", f"{_A}br", "{*}text")
_BESIDE_A_SLIDE = ("/notesSlide", "/diagramData", "/chart", "/comments")


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield the file as one record: each slide with its tables, diagrams, notes and comments."""
    return read_package(file, "a PowerPoint file", _with_slides)


def _with_slides(record: Record, *, data: bytes) -> Record:
    from pptx.package import Package

    package: Any = Package.open(io.BytesIO(data))
    parts = []
    for slide in package.main_document_part.presentation.slides:
        links = (link for link in slide.part.rels.values() if link.reltype.endswith(_BESIDE_A_SLIDE))
        parts += [slide.part, *(link.target_part for link in links if not link.is_external)]
    paragraphs = (paragraph for part in dict.fromkeys(parts) for paragraph in _paragraphs(parse_part(part.blob)))
    record = record._replace(text="\n\n".join(paragraphs))
    about = package.core_properties
    title = None if about.title == "PowerPoint Presentation" else real_title(about.title)
    return record._replace(title=title, author=about.author, date=date_if_clear(about.created))


def _paragraphs(root: Any) -> Iterator[str]:
    """Give the text of every shape. python-pptx's own `text` needs a case for each kind of shape."""
    # A field is a slide's number or the day's date.
    for unwanted in list(root.iter(_FALLBACK, f"{_A}fld")):
        unwanted.clear()
    for paragraph in root.iter(f"{_A}p", "{*}text"):
        pieces = ("\n" if piece.tag == f"{_A}br" else piece.text or "" for piece in paragraph.iter(*_PIECES))
        if text := "".join(pieces).strip():
            yield text
