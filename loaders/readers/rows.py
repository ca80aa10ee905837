"""Rows with named fields, from any tabular format, to records."""

import logging
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from typing import Any, TypeAlias

from termweave.loaders.readers import limits
from termweave.loaders.readers.columns import Columns, plain
from termweave.loaders.readers.dates import Dates
from termweave.loaders.readers.escaped import as_plain, links
from termweave.loaders.readers.fields import as_fields
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Fields, NoTextError, Place, Record, Skip, UnreadableError, host, skip_for

Row: TypeAlias = tuple[int, Mapping[str, Any]]
"""A row's number and its fields."""
Rows: TypeAlias = Callable[[], Iterator[Row | Skip]]
"""Starts a pass over a table. There is a second pass only when the order of day and month must be found."""

_SAMPLE_ROWS = 1000
_SAMPLE_SIZE = 5 * limits.MB
_NESTING = 4
_LISTS = {"labels", "categories", "tags"}
_NAME_KEYS = ("name", "label", "title", "text", "tag", "term", "value", "display_name")

logger = logging.getLogger("termweave")


class Reply(dict[str, Any]):
    """A row that was nested in the row before it, and may name its fields in another way."""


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
    table = _Table(place, rows, sample, options)
    for item in chain(head, stream):
        yield item if isinstance(item, Skip) else table.read(*item)
    if failure:
        raise failure


class _Table:
    """Makes records of the rows of one file, in their order."""

    def __init__(self, place: Place, rows: Rows, sample: list[Mapping[str, Any]], options: ReadOptions) -> None:
        self._place = place
        self._options = options
        replies = [row for row in sample if type(row) is Reply]
        self._posts = Columns([row for row in sample if type(row) is not Reply], options, replies=replies)
        self._replies = Columns([], options)
        if self._posts.guessed:
            text = self._posts.roles["text"][0]
            logger.warning("Reading column %r of %s as the text; --text-column names another.", text, place.name)
        self._dates = Dates(options.date_order, lambda: _dates(rows, self._posts.roles["date"]))
        self._has_warned = False
        self._number = self._turn = 0
        self._source: str | None = None

    def read(self, number: int, row: Mapping[str, Any]) -> Record | Skip:
        is_reply = type(row) is Reply
        columns = self._replies if is_reply else self._posts
        if not columns.known.issuperset(row):
            columns.learn(row)
        roles = columns.roles
        self._turn = self._turn + 1 if number == self._number else 0
        self._number = number
        source = _source(row, roles) if roles["source"] or roles["url"] else None
        if not is_reply:
            self._source = source
        written = _first(row, roles["text"])
        if not isinstance(written, str):
            if isinstance(written, list) and all(isinstance(paragraph, str) for paragraph in written):
                written = "\n\n".join(written)
            if isinstance(written, list | dict):
                return Skip(
                    self._place.file, number, "The text is a list or an object. Name its key with --text-column."
                )
            written = as_string(written) or ""
        try:
            text = as_plain(written)
            title = _plain_string(row, roles["title"]) if roles["title"] else None
            author = _plain_string(row, roles["author"]) if roles["author"] else None
        except UnreadableError as error:
            return skip_for(error, self._place.file, number)
        own_id = as_string(_first(row, roles["id"]))
        if own_id and own_id.endswith(".0") and own_id[:-2].isdigit():
            own_id = own_id[:-2]  # A data frame writes whole numbers so once their column has a gap.
        addresses = [] if text is written else links(written)
        return Record(
            self._place,
            number,
            text,
            title,
            own_id or (f"{self._place.name}:{number}.{self._turn}" if self._turn else None),
            source or self._source,
            author,
            self._date(number, _first(row, roles["date"])),
            labels_of(row, roles["label"]),
            _others(row, columns, addresses) if addresses or not columns.taken.issuperset(row) else (),
        )

    def _date(self, number: int, written: Any) -> datetime | None:
        try:
            return None if written is None else self._dates.read(written)
        except ValueError as error:
            problem = f"Row {number}: {str(written)[:60]!r} is not a date. Correct it, or give --date-column."
            if self._options.strict:
                raise UnreadableError(problem) from error
            if not self._has_warned:
                logger.warning("%s: %s Rows like it are kept without a date.", self._place.name, problem)
            self._has_warned = True
            return None


def _source(row: Mapping[str, Any], roles: Mapping[str, list[str]]) -> str | None:
    source = as_string(_first(row, roles["source"]))
    if source and source.startswith(("http://", "https://")):
        source = host(source) or source
    elif source and source.startswith("<a href="):  # The app that a tweet was sent from.
        source = None
    return source or host(as_string(_first(row, roles["url"])))


def _plain_string(row: Mapping[str, Any], names: list[str]) -> str:
    text = _first(row, names)
    return as_plain(text if isinstance(text, str) else as_string(text) or "")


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


def _first(row: Mapping[str, Any], names: Sequence[str]) -> Any:
    for name in names:
        value = row.get(name)
        # NaN, which is unequal to itself, is how data frames spell a missing value.
        if (value and not value.isspace()) if isinstance(value, str) else (value is not None and value == value):
            return value
    return None


def _others(row: Mapping[str, Any], columns: Columns, addresses: list[str]) -> Fields:
    taken = columns.taken
    for names in columns.contested:
        taken = taken | set(islice((name for name in names if _first(row, [name]) is not None), 1))
    cells = chain(row.items(), [("links", addresses)]) if addresses else row.items()
    return as_fields(cells, without=taken)


def as_string(value: Any) -> str | None:
    """Spell a cell as text. An object, such as a tag, stands for its name."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float | Decimal) and math.isfinite(value) and value == int(value):
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, dict):
        return next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
    if isinstance(value, list):
        return ", ".join(filter(None, (as_string(item) for item in value if not isinstance(item, list))))
    return str(value)


def labels_of(row: Mapping[str, Any], names: list[str]) -> tuple[str, ...]:
    """Give the labels in the first of these columns that has any."""
    for name in names:
        value = _first(row, (name,))
        if isinstance(value, str):
            if plain(name) not in _LISTS:
                return (value,)
            value = split_labels(value)
        if value is not None:
            values = value if isinstance(value, list | tuple) else [value]
            return tuple(label for label in map(as_string, values) if label)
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
