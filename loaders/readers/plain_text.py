"""Plain text: one file, one document."""

import logging
import re
from collections.abc import Iterator

from termweave.loaders.readers import limits
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, Record

# A line that starts with a time or a date and a time, or with what opens a mail, a reference or a JSON object.
_RECORD_START = re.compile(
    r"^(?:\W?(?:[\w./-]{2,10},?[ T]){0,3}\d\d?:\d\d\b|"
    r"From: |PMID- |%0 |BEGIN:V|[ \t]*\{\s*\"|[ \t]*<(?:row|item|record)\b)",
    re.MULTILINE,
)
_SAMPLE = 20_000
_SEVERAL = 3
_LINES_EACH = 40

logger = logging.getLogger("termweave")


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield the file as one record, without a title."""
    text = decode(file.read(limits.DOCUMENT, "a document"), options.encoding)
    if _holds_many(text[:_SAMPLE]):
        logger.warning(
            "%s looks like many records in a layout that termweave does not know, so it is one document. "
            "To have one for each, save it as CSV or JSON Lines.",
            file.place.name,
        )
    yield Record(file.place, None, text)


def _holds_many(start: str) -> bool:
    starts = len(_RECORD_START.findall(start))
    return starts >= _SEVERAL and _LINES_EACH * starts >= start.count("\n")
