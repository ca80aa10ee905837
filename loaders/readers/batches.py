"""Readers' items to cleaned, hashed batches. This runs in worker processes too, so it imports nothing heavy."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from termweave.loaders.readers import limits
from termweave.loaders.readers.files import too_large
from termweave.loaders.readers.media import without_media
from termweave.loaders.readers.records import Deferred, Fields, Item, Record, Skip, clean, content_hash, skip_for

_ITEMS = 20_000
_SIZE = 2 * limits.MB


class Found(NamedTuple):
    """One occurrence of a document."""

    hash: str
    id: str
    source: str
    author: str | None
    date: datetime | None
    labels: tuple[str, ...]
    file: str
    row: int | None
    name: str | None
    """The path that the id was made from, or None if the record had an id of its own."""
    fields: Fields = ()


@dataclass
class Batch:
    """Finished records."""

    texts: dict[str, tuple[str | None, str]] = field(default_factory=dict)
    """Title and text, by hash."""
    found: list[Found] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)
    garbled: list[str] = field(default_factory=list)
    """The file of each record that holds the mark of an undecodable character."""


def group(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Cut items into lists of bounded size."""
    items_so_far: list[Item] = []
    size = 0
    for item in items:
        items_so_far.append(item)
        if isinstance(item, Record):
            size += len(item.text or "") + len(item.title or "")
            if item.fields:
                size += sum(len(text) for _, text in item.fields)
        elif isinstance(item, Deferred):
            size += item.size
        if size >= _SIZE or len(items_so_far) >= _ITEMS:
            yield items_so_far
            items_so_far, size = [], 0
    if items_so_far:
        yield items_so_far


def finish(items: list[Item]) -> Batch:
    """Extract, clean and hash each record."""
    batch = Batch()
    for item in items:
        if isinstance(item, Deferred):
            item = _extract(item)
        if isinstance(item, Skip):
            batch.skips.append(item)
            continue
        place, row, text, title, own_id, source, author, date, labels, fields = item
        text, title = clean(without_media(text)), clean(without_media(title))
        if not text and not title:
            batch.skips.append(Skip(place.file, row, "No text.", broken=False))
            continue
        if len(text) + len(title) > limits.DOCUMENT:
            batch.skips.append(skip_for(too_large(limits.DOCUMENT, "a document"), place.file, row))
            continue
        if "\ufffd" in text or "\ufffd" in title:
            batch.garbled.append(place.file)
        key = content_hash(title, text)
        batch.texts[key] = (title or None, text)
        own_id = _short(own_id)
        batch.found.append(
            Found(
                key,
                own_id or _short(place.name if row is None else f"{place.name}:{row}"),
                _short(source) or _short(place.base),
                _short(author) or None,
                date,
                _labels(labels),
                place.file,
                row,
                None if own_id else place.name,
                fields,
            )
        )
    return batch


def _extract(item: Deferred) -> Record | Skip:
    try:
        return item.finish(item.record)
    except ImportError:
        raise
    except Exception as error:  # Each format's library fails in its own ways on a damaged file.
        return skip_for(error, item.record.place.file, item.record.row)


def _short(value: str | None) -> str:
    """Clean a field. An overlong one is cut, and ends in a hash that keeps it distinct."""
    value = clean(value)
    if len(value) <= limits.ID:
        return value
    return f"{value[: limits.ID - 17]}~{hashlib.sha256(value.encode()).hexdigest()[:16]}"


@lru_cache(maxsize=1024)
def _labels(labels: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(label for label in dict.fromkeys(map(_short, labels)) if label)
