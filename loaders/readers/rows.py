"""Rows with named fields, from any tabular format, to records."""

import logging
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from itertools import chain
from typing import Any, TypeAlias

from termweave.loaders.readers import limits
from termweave.loaders.readers.columns import Columns, plain
from termweave.loaders.readers.dates import Dates
from termweave.loaders.readers.fields import as_fields
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Fields, NoTextError, Place, Record, Skip, UnreadableError, host

Row: TypeAlias = tuple[int, Mapping[str, Any]]
"""A row's number and its fields."""
Rows: TypeAlias = Callable[[], Iterator[Row | Skip]]
"""Starts a pass over a table. There is a second pass only when the order of day and month must be found."""

_SAMPLE_ROWS = 1000
_SAMPLE_SIZE = 5 * limits.MB
_NESTING = 4
_LISTS = {"labels", "categories", "tags"}

logger = logging.getLogger("termweave")


def read_rows(place: Place, rows: Rows, options: ReadOptions) -> Iterator[Record | Skip]:
    """Find the columns, and yield each row as a record."""
    stream = rows()
    head, failure = _sample(stream)
    sample = [item[1] for item in head if not isinstance(item, Skip)]
    if not sample:
        yield from (item for item in chain(head, stream) if isinstance(item, Skip))
        if failure or not head:
            raise failure or NoTextError("No rows.")
        return
    columns = Columns(sample, options)
    roles = columns.roles
    if columns.guessed:
        logger.warning("Reading column %r of %s as the text; --text-column names another.", *roles["text"], place.name)
    dates = Dates(options.date_order, lambda: _dates(rows, roles["date"]))
    undated = 0
    for item in chain(head, stream):
        if isinstance(item, Skip):
            yield item
            continue
        number, row = item
        if not columns.known.issuperset(row):
            columns.learn(row)
        text, title = _first(row, roles["text"]), _first(row, roles["title"])
        if isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
            text = "\n\n".join(text)
        if isinstance(text, list | dict):
            yield Skip(place.file, number, "The text is a list or an object. Name its key with --text-column.")
            continue
        date: datetime | None = None
        if (written := _first(row, roles["date"])) is not None:
            try:
                date = dates.read(written)
            except ValueError as error:
                problem = f"Row {number}: {str(written)[:60]!r} is not a date. Correct it, or give --date-column."
                if options.strict:
                    raise UnreadableError(problem) from error
                if not undated:
                    logger.warning("%s: %s Rows like it are kept without a date.", place.name, problem)
                undated += 1
        source = _string(_first(row, roles["source"])) if roles["source"] else None
        if source and source.startswith(("http://", "https://")):
            source = host(source) or source
        yield Record(
            place,
            number,
            _string(text),
            _string(title),
            _string(_first(row, roles["id"])),
            source or (host(_string(_first(row, roles["url"]))) if roles["url"] else None),
            _string(_first(row, roles["author"])) if roles["author"] else None,
            date,
            _labels(row, roles["label"]),
            _others(row, columns) if columns.has_others else (),
        )
    if failure:
        raise failure


def as_row(value: Any) -> Mapping[str, Any] | None:
    """Make fields of a parsed value: nested keys become `user.name`, and a bare string is a text."""
    if isinstance(value, dict):
        return _flatten(value, "", _NESTING) if dict in map(type, value.values()) else value
    return {"text": value} if value is None or isinstance(value, str) else None


def _flatten(fields: Mapping[str, Any], prefix: str, depth: int) -> dict[str, Any]:
    flat = {}
    for key, value in fields.items():
        if isinstance(value, dict) and depth:
            flat.update(_flatten(value, f"{prefix}{key}.", depth - 1))
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def _sample(stream: Iterator[Row | Skip]) -> tuple[list[Row | Skip], Exception | None]:
    """Read the first rows. A failure is handed back, so that the rows before it are still kept."""
    head: list[Row | Skip] = []
    rows = size = 0
    try:
        for item in stream:
            head.append(item)
            if not isinstance(item, Skip):
                rows += 1
                size += sum(len(value) if isinstance(value, str) else 8 for value in item[1].values())
                if rows >= _SAMPLE_ROWS or size >= _SAMPLE_SIZE:
                    break
            elif not rows and len(head) >= _SAMPLE_ROWS:
                raise UnreadableError(f"The first {len(head):,} rows are broken. {item.reason}")
    except Exception as error:
        return head, error
    return head, None


def _dates(rows: Rows, names: list[str]) -> Iterator[Any]:
    with suppress(Exception):  # The main pass meets the same failure, and reports it in its place.
        yield from (_first(item[1], names) for item in rows() if not isinstance(item, Skip))


def _first(row: Mapping[str, Any], names: list[str]) -> Any:
    for name in names:
        value = row.get(name)
        # NaN, which is unequal to itself, is how data frames spell a missing value.
        if value is not None and (value.strip() if isinstance(value, str) else value == value):
            return value
    return None


def _others(row: Mapping[str, Any], columns: Columns) -> Fields:
    others = dict(row)
    for names in columns.filling:
        for name in names:
            if _first(others, [name]) is not None:
                del others[name]
                break
    return as_fields(others.items())


def _string(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float | Decimal) and math.isfinite(value) and value == int(value):
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _labels(row: Mapping[str, Any], names: list[str]) -> tuple[str, ...]:
    for name in names:
        value = _first(row, [name])
        if isinstance(value, str):
            if plain(name) not in _LISTS:
                return (value,)
            value = split_labels(value)
        if value is not None:
            values = value if isinstance(value, list | tuple) else [value]
            return tuple(label for label in map(_string, values) if label)
    return ()


def split_labels(cell: str) -> list[str]:
    """Split a cell of several labels, written as a list in brackets or parted by `;`, `|` or `,`.

    >>> split_labels("['tax, local', 'law']"), split_labels("tax, local; law")
    (['tax, local', 'law'], ['tax, local', 'law'])
    """
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]"):
        cell = cell[1:-1]
        if quoted := re.findall(r"""(["'])(.*?)\1(?=[\s,]|$)""", cell[: 100 * limits.ID]):
            return [label for _, label in quoted]
    separator = next((mark for mark in ";|" if mark in cell), ",")
    return [label.strip() for label in cell.split(separator)]
