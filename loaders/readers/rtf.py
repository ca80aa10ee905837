"""Rich Text Format."""

from collections.abc import Iterator
from functools import partial

from termweave.loaders.readers import limits
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Deferred, Item, Record, UnreadableError


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield the file as one record."""
    data = file.read(limits.DOCUMENT, "an RTF file")
    yield Deferred(Record(file.place, None, None), partial(_with_text, data=data, options=options), len(data))


def rtf_text(data: bytes, encoding: str | None) -> str:
    """Give the text, without pictures and embedded objects."""
    from striprtf.striprtf import rtf_to_text

    markup = decode(data, encoding)
    if not markup.lstrip().startswith("{\\rtf"):
        raise UnreadableError("Not an RTF file. Give it the suffix of its format.")
    if markup.count("{") > limits.TAGS:
        raise UnreadableError(f"More than {limits.TAGS:,} groups, the limit for an RTF file. Split it.")
    text: str = rtf_to_text(markup, errors="replace")  # type: ignore[no-untyped-call]
    # RTF writes an emoji as the two halves of its UTF-16.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _with_text(record: Record, *, data: bytes, options: ReadOptions) -> Record:
    return record._replace(text=rtf_text(data, options.encoding))
