"""Parsed values of JSON, XML or Parquet, to records: a known platform's by its declaration, others as rows."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeAlias

from termweave.loaders.readers import limits
from termweave.loaders.readers.columns import plain, role_of
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.platforms.reader import read_platform, recognise
from termweave.loaders.readers.records import Place, Record, Skip
from termweave.loaders.readers.rows import Reply, Row, as_row, read_rows

Values: TypeAlias = Callable[[], Iterator[tuple[int, Any] | Skip]]
"""Starts a pass over a file's numbered values."""

_REPLIES = frozenset(("replies", "comments", "answers", "responses", "children", "posts", "messages", "reviews"))
# Where one page of an API's answer has its records.
_PAGES = frozenset(("data", "items", "results", "records", "hits", "entries"))
# A stream may begin with some notices before its first message.
_TRIED = 20
_CONTAINERS = frozenset((dict, list))


def read_values(file: File, values: Values, options: ReadOptions) -> Iterator[Record | Skip]:
    """Yield the records in values of any shape."""
    if platform := recognise(file, first_values(values)):
        return read_platform(file, platform, values(), options)
    return read_rows(file.place, lambda: with_replies(file.place, values(), options), options)


def first_values(values: Values) -> Iterator[Any]:
    """Yield enough values to tell a platform."""
    try:
        yield from (item[1] for item in islice(values(), _TRIED) if not isinstance(item, Skip))
    except Exception:  # The main pass meets the same failure, and reports it in its place.
        return


def with_replies(place: Place, values: Iterator[tuple[int, Any] | Skip], options: ReadOptions) -> Iterator[Row | Skip]:
    """Yield each value as a row, and after it the replies inside it, which share its number."""
    for item in values:
        if isinstance(item, Skip):
            yield item
            continue
        number, value = item
        if type(value) is dict and _CONTAINERS.isdisjoint(map(type, value.values())):
            yield item
        elif isinstance(value, list) and value and all(isinstance(inner, dict) for inner in value):
            yield from _thread(place, number, {"items": value}, options, 0)
        elif (row := as_row(value)) is None:
            yield Skip(place.file, number, "Not a JSON object.")
        else:
            yield from _thread(place, number, row, options, 0)


def _thread(
    place: Place, number: int, row: Mapping[str, Any], options: ReadOptions, depth: int, *, is_reply: bool = False
) -> Iterator[Row | Skip]:
    if depth > limits.JSON_DEPTH:
        yield Skip(place.file, number, f"Replies are nested more than {limits.JSON_DEPTH} levels deep, the limit.")
        return
    lists = [key for key, value in row.items() if isinstance(value, list) and value and _holds(key, value, options)]
    is_wrapper = bool(lists) and not _has_words(row, options)
    if not is_wrapper:
        lists = [key for key in lists if not _REPLIES.isdisjoint(_steps(key))]
        own = {key: value for key, value in row.items() if key not in lists} if lists else row
        yield number, Reply(own) if is_reply else own
    for key in lists:
        for reply in row[key]:
            if (inner := as_row(reply)) is None:
                yield Skip(place.file, number, "A reply is not a JSON object.")
            else:
                yield from _thread(place, number, inner, options, depth + 1, is_reply=is_reply or not is_wrapper)


def _steps(key: str) -> list[str]:
    return key.lower().split(".")


def _holds(key: str, items: list[Any], options: ReadOptions) -> bool:
    """Say whether a list holds records. Strings count only if they are more than ids."""
    steps = _steps(key)
    if (_REPLIES.isdisjoint(steps) and steps[-1] not in _PAGES) or plain(key) == plain(options.text_column or ""):
        return False
    return any(isinstance(item, dict) or (isinstance(item, str) and _is_prose(item)) for item in items)


def _has_words(row: Mapping[str, Any], options: ReadOptions) -> bool:
    """Tell a post from an object that only holds others."""
    return any(
        role_of(key) in ("text", "title") or plain(key) == plain(options.text_column or "") or _is_prose(value)
        for key, value in row.items()
        if isinstance(value, str)
    )


def _is_prose(text: str) -> bool:
    return " " in text.strip() or not text.isascii()
