"""The other columns of a record, as pairs of name and text."""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from termweave.loaders.readers import limits
from termweave.loaders.readers.media import is_payload, without_media
from termweave.loaders.readers.records import Fields, clean


def as_fields(cells: Iterable[tuple[str, Any]]) -> Fields:
    """Give the first `limits.FIELDS` cells that hold a scalar or a list of strings, cleaned and cut to length.

    >>> as_fields([("vendor", " Acme "), ("score", 7.0), ("note", ""), ("seen", True), ("os", ["a", "b"])])
    (('vendor', 'Acme'), ('score', '7'), ('seen', 'true'), ('os', 'a, b'))
    """
    fields: dict[str, str] = {}
    for name, value in cells:
        if value is not None and (text := _text(value)) and (name := clean(name)[: limits.FIELD_NAME]):
            fields.setdefault(name, text if len(text) <= limits.FIELD else f"{text[: limits.FIELD - 1]}…")
            if len(fields) == limits.FIELDS:
                break
    return tuple(fields.items())


def _text(value: Any) -> str:
    if isinstance(value, str):
        value = clean(without_media(value))
        return "" if is_payload(value) else value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float | Decimal):
        return str(value).removesuffix(".0") if math.isfinite(value) else ""
    if isinstance(value, list | tuple):
        return ", ".join(filter(None, (_text(item) for item in value[: limits.FIELD] if isinstance(item, str))))
    return "" if isinstance(value, dict | bytes | bytearray | memoryview) else clean(str(value))
