"""JSON files: a list of records, an object that holds one, a single record, or a platform's export.

The file is streamed twice: once for an outline that shows where the records are, and once for the records.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import count, islice
from typing import Any

import ijson

from termweave.loaders.readers import json_events, limits
from termweave.loaders.readers.columns import plain, role_of
from termweave.loaders.readers.files import ExpansionError, File, too_large
from termweave.loaders.readers.json_lines import json_encoding
from termweave.loaders.readers.nested import first_values, read_values
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.platforms.chats import DISCORD, TELEGRAM
from termweave.loaders.readers.platforms.declaration import Platform
from termweave.loaders.readers.platforms.message import Message, Streamed, follow, split
from termweave.loaders.readers.platforms.reader import as_record, read_platform, recognise
from termweave.loaders.readers.records import AmbiguousError, Item, NoTextError, UnreadableError
from termweave.loaders.readers.rows import as_row

_OUTLINE_KEYS = 1000
_OUTLINE_TEXT = 300
_REPLIES = ("comments", "replies", "answers")
# About what a parsed value takes in memory, less its characters.
_VALUE_SIZE = 50

_Parse = Callable[..., Iterator[Any]]


class _List(list[Any]):
    """The first item of a JSON array, or every item of a list of chats."""

    length = 0


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield the file's records, numbered from 1."""
    parse = partial(json_events.parse, file, json_encoding(file, options))
    top = _outline(parse(ijson.basic_parse))
    outline = top[0] if top else None
    if found := list(_chats(outline)):
        yield from _messages(file, found, parse)
    elif isinstance(outline, dict) and (platform := recognise(file, [outline])):
        pages = enumerate(parse(ijson.items, ""), 1) if top.length > 1 else _whole(platform, outline, parse)
        yield from read_platform(file, platform, pages, options)
    else:
        values = _values(outline, parse, options)
        if file.name.endswith(".js") and not recognise(file, first_values(lambda: enumerate(values()))):
            raise NoTextError("A part of an X archive that holds no posts or messages.")
        yield from read_values(file, lambda: enumerate(values(), 1), options)


def _whole(platform: Platform, outline: dict[str, Any], parse: _Parse) -> Iterator[tuple[None, Any]]:
    """Yield the file's one object, with its lists of messages left in the file to be streamed."""
    starts = {steps[: steps.index("*")] for steps in map(split, platform.at.split()) if "*" in steps}
    lists = {
        ".".join(steps): steps
        for steps in starts
        if "?" not in steps and any(isinstance(value, list) for value, _ in follow(outline, steps, ()))
    }
    builder = ijson.ObjectBuilder()
    damage: UnreadableError | None = None
    inside = tuple(f"{prefix}." for prefix in lists)
    size = 0
    try:
        for prefix, event, value in parse(ijson.parse):
            if not prefix.startswith(inside):
                builder.event(event, value)
                if (size := size + _VALUE_SIZE + (len(value) if event == "string" else 0)) > limits.JSON_OBJECT:
                    raise too_large(limits.JSON_OBJECT, "what an export holds beside its messages")
    except UnreadableError as error:
        if not lists or size > limits.JSON_OBJECT:
            raise
        damage = error
    for prefix, steps in lists.items():
        for holder, _ in follow(builder.value, steps[:-1], ()):
            holder[steps[-1]] = Streamed(partial(parse, ijson.items, f"{prefix}.item"))
    yield None, builder.value
    if damage:
        raise damage


def _outline(events: Iterator[tuple[str, Any]]) -> _List:
    """Build a list of the first JSON value, with its arrays, objects and strings cut short.

    A broken end is left for later.
    """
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
    return top


_Chat = tuple[str, Platform, dict[str, Any]]
"""The prefix of a chat's messages, its platform, and its outline."""


def _chats(outline: Any) -> Iterator[_Chat]:
    if not isinstance(outline, dict):
        return
    if isinstance(messages := outline.get("messages"), _List):
        first = messages[0] if messages and isinstance(messages[0], dict) else {}
        if all(isinstance(outline.get(key), dict) for key in ("guild", "channel")):
            yield "messages.item", DISCORD, outline
        elif first.get("type") in ("message", "service") and first.keys() & {"date", "date_unixtime"}:
            yield "messages.item", TELEGRAM, outline
    for key in ("chats", "left_chats"):
        for chat in outline[key].get("list") or [] if isinstance(outline.get(key), dict) else []:
            if isinstance(chat, dict) and isinstance(chat.get("messages"), _List):
                yield f"{key}.list.item.messages.item", TELEGRAM, chat


def _messages(file: File, found: list[_Chat], parse: _Parse) -> Iterator[Item]:
    streams = {prefix: parse(ijson.items, prefix) for prefix, *_ in found}
    rows = count(1)
    for prefix, platform, chat in found:
        for message in islice(streams[prefix], chat["messages"].length):
            yield as_record(platform, Message(message, (chat,), file), next(rows), {})
    # Reading on to the end reports a file that was cut short, or that has a second export joined to it.
    if any(next(stream, None) is not None for stream in streams.values()):
        raise UnreadableError("Holds several exports joined together, and only the first was read. Split it.")


def _values(outline: Any, parse: _Parse, options: ReadOptions) -> Callable[[], Iterator[Any]]:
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
        replies = [key for key in _REPLIES if f"{key}.item" in with_text]
        return lambda: _post_and_replies(replies, parse)
    if with_text and not set.intersection(*(text_keys(lists[prefix]) for prefix in with_text)):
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


def _post_and_replies(replies: list[str], parse: _Parse) -> Iterator[Any]:
    """The replies to a file's one post are numbered as records of their own."""
    for post in parse(ijson.items, ""):
        yield {key: value for key, value in post.items() if key not in replies} if isinstance(post, dict) else post
    for key in replies:
        yield from parse(ijson.items, f"{key}.item")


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
