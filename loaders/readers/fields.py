"""The other columns of a record, as pairs of name and text."""

import math
from collections.abc import Container, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from termweave.loaders.readers import limits
from termweave.loaders.readers.escaped import as_plain
from termweave.loaders.readers.media import is_payload, without_media
from termweave.loaders.readers.records import Fields, UnreadableError, clean

# What stands for an object in a list, such as a tag or a note.
_GIST = ("text", "body", "content", "message", "comment", "description", "value", "name")
# Short values repeat from row to row, and are cleaned once.
_SHORT = 40


def as_fields(cells: Iterable[tuple[str, Any]], *, without: Container[str] = ()) -> Fields:
    """Give the first `limits.FIELDS` cells that hold a scalar or a list of texts, cleaned and cut to length.

    >>> as_fields([("vendor", " Acme "), ("score", 7.0), ("note", ""), ("seen", True), ("os", ["a", {"name": "b"}])])
    (('vendor', 'Acme'), ('score', '7'), ('seen', 'true'), ('os', 'a, b'))
    """
    fields: dict[str, str] = {}
    for name, value in cells:
        if (
            name not in without
            and value is not None
            and (text := _text(value))
            and (name := _name(name))
            and name not in fields
        ):
            fields[name] = text if len(text) <= limits.FIELD else f"{text[: limits.FIELD - 1]}…"
            if len(fields) == limits.FIELDS:
                break
    return tuple(fields.items())


@lru_cache(maxsize=4096)
def _name(name: str) -> str:
    return clean(name)[: limits.FIELD_NAME]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return _short_string(value) if len(value) <= _SHORT else _string(value)
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, list | tuple):
        if not value:
            return ""
        texts = (_gist(item) if isinstance(item, dict) else item for item in value[: limits.FIELD])
        return ", ".join(filter(None, (_text(text) for text in texts if isinstance(text, str))))
    if isinstance(value, float | Decimal):
        return str(value).removesuffix(".0") if math.isfinite(value) else ""
    return "" if isinstance(value, dict | bytes | bytearray | memoryview) else clean(str(value))


def _gist(item: dict[str, Any]) -> Any:
    return next((item[key] for key in _GIST if item.get(key)), None)


def _string(value: str) -> str:
    value = clean(without_media(value))
    if is_payload(value):
        return ""
    try:
        return clean(as_plain(value)) if "<" in value or "&" in value else value
    except UnreadableError:  # Markup past a limit is no reason to lose the record, and is cut to length anyway.
        return value


_short_string = lru_cache(maxsize=4096)(_string)
