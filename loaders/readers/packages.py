"""What the documents that are zip files of XML share: Word, PowerPoint, OpenDocument and EPUB."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from termweave.loaders.readers import limits
from termweave.loaders.readers.archives import open_zip
from termweave.loaders.readers.files import File, too_large
from termweave.loaders.readers.records import Deferred, Item, Record, UnreadableError

_MARKUP = (".xml", ".rels", ".opf", ".xhtml", ".html", ".htm")
_COST = 50_000


def read_package(file: File, what: str, finish: Callable[..., Record]) -> Iterator[Item]:
    """Check a package against the limits, and yield it to be finished as `finish(record, data=...)`."""
    data = file.read(limits.WHOLE_FILE, what)
    if not data.startswith(b"PK"):
        raise UnreadableError(f"Encrypted, damaged or in an old format. Save it again as {what} without a password.")
    with open_zip(file, io.BytesIO(data)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > limits.WHOLE_FILE:
            raise too_large(limits.WHOLE_FILE, f"{what} once unpacked")
        if sum(member.file_size for member in members if member.filename.endswith(_MARKUP)) > limits.DOCUMENT:
            raise too_large(limits.DOCUMENT, f"the XML in {what}")
    yield Deferred(Record(file.place, None, None), partial(finish, data=data), len(data) + _COST)


def parse_part(data: bytes) -> Any:
    """Parse one XML member. Entities are not expanded, and nothing is fetched."""
    from lxml import etree

    if data.count(b"<") > 2 * limits.TAGS:
        raise UnreadableError(f"More than {limits.TAGS:,} elements, the limit. Split it.")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(data, parser)
