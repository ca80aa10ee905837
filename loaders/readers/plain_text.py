"""Plain text: one file, one document."""

from collections.abc import Iterator

from termweave.loaders.readers import limits
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, Record


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield the file as one record, without a title."""
    yield Record(file.place, None, decode(file.read(limits.DOCUMENT, "a document"), options.encoding))
