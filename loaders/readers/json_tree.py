"""JSON files: a list of records, an object that holds one, a single record, or a chat export.

The file is streamed twice: once for an outline that shows where the records are, and once for the records.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import count, islice
from typing import Any

import ijson

from termweave.loaders.readers import chats, limits
from termweave.loaders.readers.columns import plain, role_of
from termweave.loaders.readers.decoding import chunks
from termweave.loaders.readers.files import ExpansionError, File, too_large
from termweave.loaders.readers.json_lines import json_encoding
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import AmbiguousError, Item, Record, Skip, UnreadableError, skip_for
from termweave.loaders.readers.rows import Row, as_row, read_rows

_OUTLINE_KEYS = 1000
_OUTLINE_TEXT = 300
_QUOTE = re.compile(r'(?<!\\)"')
# Python writes these, and JSON forbids them. A bare quote before the colon shows that this is no part of a string.
_NOT_A_NUMBER = re.compile(r'(\w": ?)(?:NaN|-?Infinity)(?=\s*[,}])')
_TAIL = 64
_REPLIES = ("comments", "replies", "answers")
_PREAMBLE = re.compile(r"\A\s*(?:```\w*\s*|//.*\n)")


class _List(list[Any]):
    """The first item of a JSON array, or every item of a list of chats."""

    length = 0


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield the file's records, numbered from 1."""
    encoding = json_encoding(file, options)

    def parse(function: Callable[..., Iterator[Any]], *prefix: str) -> Iterator[Any]:
        try:
            yield from function(_Utf8(file, encoding), *prefix, multiple_values=True, allow_comments=True)
        except ijson.JSONError as error:
            detail = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            raise UnreadableError(
                f"Not valid JSON from some point on: {detail.splitlines()[0].rstrip('.')}."
            ) from error

    outline = _outline(parse(ijson.basic_parse))
    if found := list(_chats(outline)):
        yield from _messages(file, found, parse)
        return
    values = _values(outline, parse, options)

    def rows() -> Iterator[Row | Skip]:
        for number, value in enumerate(values(), 1):
            row = as_row(value)
            yield Skip(file.place.file, number, "Not a JSON object.") if row is None else (number, row)

    yield from read_rows(file.place, rows, options)


class _Utf8:
    """A file in the form that ijson reads, refusing a value that would not fit in a document."""

    def __init__(self, file: File, encoding: str) -> None:
        self._chunks = chunks(file, encoding)
        self._started = False
        self._tail = ""

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        # The parser scans an unfinished string again with each piece, so a long one is handed over at once.
        pieces: list[str] = []
        length = 0
        while piece := next(self._chunks, ""):
            pieces.append(piece)
            if (length := length + len(piece)) > limits.DOCUMENT:
                raise too_large(limits.DOCUMENT, "a JSON value")
            if _QUOTE.search(piece):
                break
        text = self._tail + "".join(pieces)
        if text and not self._started:
            self._started, text = True, _PREAMBLE.sub(" ", text.removeprefix("\ufeff"))
        if "NaN" in text or "Infinity" in text:
            text = _NOT_A_NUMBER.sub(r"\1null", text)
        # The end is held back, so that a pattern cut in two is whole next time.
        cut = len(text) - _TAIL if len(text) > 2 * _TAIL and pieces else len(text)
        text, self._tail = text[:cut], text[cut:]
        return (text if self._tail else re.sub(r"\n```\s*\Z", "\n", text)).encode("utf-8", "replace")


def _outline(events: Iterator[tuple[str, Any]]) -> Any:
    """Build the first JSON value with its arrays, objects and strings cut short. A broken end is left for later."""
    top = _List()
    stack: list[tuple[Any, bool]] = []
    holder: Any = top
    whole, key = False, ""
    try:
        for event, value in events:
            if event == "map_key":
                key = value
                continue
            if event in ("end_map", "end_array"):
                holder, whole = stack.pop()
                continue
            opens = event in ("start_map", "start_array")
            if holder is not None:
                if opens:
                    value = {} if event == "start_map" else _List()
                elif event == "string":
                    value = value[:_OUTLINE_TEXT]
                if type(holder) is _List:
                    holder.length += 1
                    if kept := whole or holder.length == 1:
                        holder.append(value)
                elif kept := len(holder) < _OUTLINE_KEYS:
                    holder[key] = value
            if opens:
                stack.append((holder, whole))
                holder = value if holder is not None and kept else None
                whole = key == "list" and len(stack) == 3
                if len(stack) > limits.JSON_DEPTH:
                    raise RecursionError
    except RecursionError as error:
        raise UnreadableError(f"Nested more than {limits.JSON_DEPTH} levels deep, the limit.") from error
    except Exception as error:
        if not top or isinstance(error, ExpansionError):
            raise
    return top[0] if top else None


_Chat = tuple[str, str, int, Callable[[Record, Mapping[str, Any]], Record]]
"""The prefix of a chat's messages, its name, their number, and how to read one."""


def _chats(outline: Any) -> Iterator[_Chat]:
    if not isinstance(outline, dict):
        return
    if isinstance(messages := outline.get("messages"), _List):
        first = messages[0] if messages and isinstance(messages[0], dict) else {}
        if all(isinstance(outline.get(key), dict) for key in ("guild", "channel")):
            yield "messages.item", chats.discord_source(outline), messages.length, chats.discord_message
        elif first.get("type") in ("message", "service") and first.keys() & {"date", "date_unixtime"}:
            yield "messages.item", chats.telegram_source(outline), messages.length, chats.telegram_message
    for key in ("chats", "left_chats"):
        for chat in outline[key].get("list") or [] if isinstance(outline.get(key), dict) else []:
            if isinstance(chat, dict) and isinstance(messages := chat.get("messages"), _List):
                prefix = f"{key}.list.item.messages.item"
                yield prefix, chats.telegram_source(chat), messages.length, chats.telegram_message


def _messages(file: File, found: list[_Chat], parse: Callable[..., Iterator[Any]]) -> Iterator[Item]:
    streams = {prefix: parse(ijson.items, prefix) for prefix, *_ in found}
    rows = count(1)
    for prefix, source, length, fill in found:
        for message in islice(streams[prefix], length):
            row = next(rows)
            try:
                yield fill(Record(file.place, row, None, source=source), message)
            except UnreadableError as error:
                yield skip_for(error, file.place.file, row)
            except (AttributeError, KeyError, TypeError):
                yield Skip(file.place.file, row, "Not a message as the exporter writes them.")
    # Reading on to the end reports a file that was cut short, or that has a second export joined to it.
    if any(next(stream, None) is not None for stream in streams.values()):
        raise UnreadableError("Holds several exports joined together, and only the first was read. Split it.")


def _values(outline: Any, parse: Callable[..., Iterator[Any]], options: ReadOptions) -> Callable[[], Iterator[Any]]:
    """Find the records in any other JSON."""
    if isinstance(outline, list):
        return lambda: parse(ijson.items, "item")
    if not isinstance(outline, dict):
        return lambda: parse(ijson.items, "")

    def is_text(name: str) -> bool:
        last = name.rpartition(".")[2]
        return (
            plain(options.text_column) in (plain(name), plain(last)) if options.text_column else role_of(last) == "text"
        )

    def text_keys(record: Any) -> set[str]:
        return set(filter(is_text, as_row(record) or {})) if isinstance(record, dict) else set()

    lists = dict(_lists(outline, ""))
    with_text = [prefix for prefix, first in lists.items() if text_keys(first)]
    own_text = {plain(key) for key, value in outline.items() if is_text(key) and isinstance(value, str)}
    # A description or a message beside a list of records is about the list.
    if own_text - {"description", "summary", "message", "comment"} or (own_text and not with_text):
        with_text = ["", *(prefix for prefix in with_text if prefix.removesuffix(".item") in _REPLIES)]
    elif with_text and not set.intersection(*(text_keys(lists[prefix]) for prefix in with_text)):
        raise _ambiguous(with_text)
    if with_text:
        return lambda: (value for prefix in with_text for value in parse(ijson.items, prefix))
    if any(map(is_text, outline)) and len({type(value) for value in outline.values()}) == 1:
        return lambda: (row for table in parse(ijson.items, "") for row in _by_column(table))
    if all(map(text_keys, outline.values())) and len(outline) > 1:
        return lambda: ({"id": key} | value for key, value in parse(ijson.kvitems, ""))
    if len(lists) > 1:
        raise _ambiguous(list(lists))
    if "columns" in outline and "data" in outline:
        return lambda: (
            dict(zip(names, cells, strict=False))
            for names in parse(ijson.items, "columns")
            for cells in parse(ijson.items, "data.item")
        )
    if not lists and len(outline) == 1 and isinstance(only := next(iter(outline.values())), list) and only:
        lists = {f"{next(iter(outline))}.item": None}
    return lambda: parse(ijson.items, next(iter(lists), ""))


def _ambiguous(prefixes: list[str]) -> AmbiguousError:
    names = " or ".join(repr(prefix.removesuffix(".item")) for prefix in prefixes[:20])
    return AmbiguousError(f"The records could be under {names}. Name the key of their text with --text-column.")


def _lists(outline: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Yield the prefix and the first item of each list of objects."""
    for key, value in outline.items():
        if isinstance(value, dict):
            yield from _lists(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield f"{prefix}{key}.item", value[0]


def _by_column(table: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Turn columns, each a list or an object keyed by row as pandas writes them, into rows."""
    columns = {name: cells if isinstance(cells, dict) else dict(enumerate(cells)) for name, cells in table.items()}
    for index in dict.fromkeys(index for cells in columns.values() for index in cells):
        yield {name: cells.get(index) for name, cells in columns.items()}
