"""Find a declared platform's messages in parsed values, and make records of them."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, count, islice
from typing import Any, TypeAlias

from termweave.loaders.readers import limits
from termweave.loaders.readers.columns import chosen, plain, role_of, usual_keys
from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.escaped import links
from termweave.loaders.readers.fields import as_fields
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.platforms import chats, forums, social, threats
from termweave.loaders.readers.platforms.declaration import Getter, Platform
from termweave.loaders.readers.platforms.message import Message, follow, split
from termweave.loaders.readers.records import NOTICE, Fields, NoTextError, Record, Skip, UnreadableError, skip_for
from termweave.loaders.readers.rows import as_row, as_string, labels_of

Value: TypeAlias = tuple[int | None, Any]
"""A line or an item of the outermost list, with its number; or None and the whole file."""

_PLATFORMS = (*social.PLATFORMS, *chats.PLATFORMS, *forums.PLATFORMS, *threats.PLATFORMS)
# How many messages of one value are looked at for marks, and how many of a file for a column that the user named.
_TRIED = 20
_SAMPLE = 1000
# What someone who annotates an export adds to it.
_OWN_LABELS = ["label", "labels", "category", "class"]

logger = logging.getLogger("termweave")


def recognise(file: File, values: Iterable[Any]) -> Platform | None:
    """Tell the platform from the first values of a file."""
    platforms = [platform for platform in _PLATFORMS if re.match(platform.files, file.name)]
    for value in values:
        for platform in platforms:
            if any(_is_marked(platform, message) for message in islice(_messages(platform, file, value), _TRIED)):
                return platform
    return None


def read_platform(
    file: File, platform: Platform, values: Iterable[Value | Skip], options: ReadOptions
) -> Iterator[Record | Skip]:
    """Yield a record or a skip for each message. The messages of one value share its row."""
    if platform.holds_no_messages:
        raise NoTextError(f"A part of a {platform.name} export that holds no messages.")
    found = _numbered(file, platform, values)
    head = list(islice(found, _SAMPLE)) if chosen(options) else []
    named = _named_columns(file, platform, [item[-1] for item in head if not isinstance(item, Skip)], options)
    for item in chain(head, found):
        if isinstance(item, Skip):
            yield item
            continue
        row, turn, own_platform, message = item
        record = as_record(own_platform, message, row, named)
        if turn and isinstance(record, Record) and not record.id:
            record = record._replace(id=f"{file.place.name}:{row}.{turn}")
        yield record


def as_record(platform: Platform, message: Message, row: int, named: Mapping[str, str]) -> Record | Skip:
    """Read one message. `named` has the columns that the user chose, by role."""
    try:
        return _record(platform, message, row, named)
    except UnreadableError as error:
        return skip_for(error, message.file.place.file, row)
    except (AttributeError, KeyError, TypeError, RecursionError):
        return Skip(message.file.place.file, row, f"Not a message as {platform.name} exports have them.")


def _numbered(
    file: File, platform: Platform, values: Iterable[Value | Skip]
) -> Iterator[tuple[int, int, Platform, Message] | Skip]:
    """Yield each message with its row, its turn within that row, and its platform, as files get joined together."""
    rows = count(1)
    for item in values:
        if isinstance(item, Skip):
            yield item
            continue
        number, value = item
        own, messages = platform, _messages(platform, file, value)
        if not (first := list(islice(messages, 1))):
            own = recognise(file, [value]) or platform
            messages = _messages(own, file, value)
        turn = -1
        for turn, message in enumerate(chain(first, messages)):
            yield (next(rows), 0, own, message) if number is None else (number, turn, own, message)
        if turn < 0 and isinstance(value, dict):
            yield number or 1, 0, own, Message(value, (), file)
        elif turn < 0:
            yield Skip(file.place.file, number, "Not a JSON object.")


def _messages(platform: Platform, file: File, value: Any) -> Iterator[Message]:
    """Yield the messages of one value, each before its replies."""
    indexes: dict[tuple[str, str], dict[str, Any]] = {}

    def below(holder: Any, around: tuple[Any, ...], paths: str) -> Iterator[Message]:
        for path in paths.split():
            steps = split(path)
            for found, scope in follow(holder, steps, around):
                if isinstance(found, dict):
                    yield from with_replies(Message(found, scope, file, indexes), is_listed="*" in steps)

    def with_replies(message: Message, *, is_listed: bool) -> Iterator[Message]:
        is_marked = _is_marked(platform, message)
        # Whatever is in a list of messages is accounted for. Elsewhere, only the marks show that there is one.
        if not is_marked and not is_listed:
            return
        replies = below(message.value, message.around, platform.replies)
        if len(message.around) > limits.JSON_DEPTH:
            raise UnreadableError(f"Nested more than {limits.JSON_DEPTH} levels deep, the limit.")
        first = list(islice(replies, 1))
        if is_marked or not first:
            yield message
        yield from chain(first, replies)

    messages = below(value, (), platform.at)
    for message in messages:
        yield message
        if message.value is value:
            # The value is itself a message, so nothing but its replies is another.
            yield from below(value, (), platform.replies)
            return


def _is_marked(platform: Platform, message: Message) -> bool:
    return any(map(message.has, platform.marks))


def _named_columns(file: File, platform: Platform, sample: list[Message], options: ReadOptions) -> dict[str, str]:
    """Spell the columns that the user named as the messages do."""
    keys = {plain(key): key for message in sample for key in as_row(message.value) or {}}
    named = {}
    for role, name in chosen(options).items():
        if name and plain(name) not in keys:
            logger.warning("%s has no column %r, and is read as a %s export.", file.place.name, name, platform.name)
        # The usual name of the text asks for what the declaration gives, which may be more than that one key.
        elif role != "text" or plain(name) not in ("text", "fulltext", "body", "selftext", "content", "com", "cooked"):
            named[role] = keys[plain(name)] if name else ""
    return named


def _record(platform: Platform, message: Message, row: int, named: Mapping[str, str]) -> Record:
    if any(map(message.has, platform.notices)):
        raise NoTextError(NOTICE)
    cells = as_row(message.value) or {}

    def string(role: str) -> str | None:
        if role in named:
            message.used.add(named[role])
        text = as_string(cells.get(named[role]) if role in named else _get(getattr(platform, role), message))
        return platform.repair(text) if text and platform.repair else text

    text, title = (platform.markup(string(role) or "") for role in ("text", "title"))
    if not text.strip() and not title.strip():
        if not _is_marked(platform, message) and any(role_of(key) == "text" and cells[key] for key in cells):
            raise UnreadableError(f"Unlike the {platform.name} messages around it. Put it in a file of its own.")
        raise NoTextError(NOTICE)
    written = [cell for key in sorted(message.used) if isinstance(cell := cells.get(key), str)]
    return Record(
        message.file.place,
        row,
        text,
        title,
        string("id") or _usual("id", message, named),
        string("source"),
        string("author") or _usual("author", message, named),
        date_if_clear(string("date") or _usual("date", message, named)),
        _labels(platform, message, cells, named),
        _fields(platform, message, cells, links(" ".join(written))),
    )


def _usual(role: str, message: Message, named: Mapping[str, str]) -> str | None:
    """Fall back on a table's usual names, as a scraper may keep a platform's marks and rename the rest."""
    if role in named:
        return None
    return as_string(
        message.get(" ".join(key for key in usual_keys(role, tuple(message.value)) if key not in message.used))
    )


def _get(getter: Getter, message: Message) -> Any:
    return message.get(getter) if isinstance(getter, str) else getter(message)


def _labels(
    platform: Platform, message: Message, cells: Mapping[str, Any], named: Mapping[str, str]
) -> tuple[str, ...]:
    names = [named["label"]] if "label" in named else [name for name in _OWN_LABELS if name in cells]
    if "label" not in named and platform.labels and "label" not in cells:
        found = message.every(platform.labels) if isinstance(platform.labels, str) else platform.labels(message)
        if labels := tuple(label for label in found if isinstance(label, str)):
            return labels
    message.used.update(names)
    return labels_of(cells, names)


@lru_cache(maxsize=256)
def _omitted(omit: str, replies: str, keys: tuple[str, ...]) -> frozenset[str]:
    """Give the keys at or under those to omit. The messages of a file have few different sets of keys."""
    starts = tuple(f"{key}." for key in (*omit.split(), *(split(path)[0] for path in replies.split())))
    return frozenset(key for key in keys if f"{key}.".startswith(starts))


def _fields(platform: Platform, message: Message, cells: Mapping[str, Any], addresses: list[str]) -> Fields:
    left_out = message.used | _omitted(platform.omit, platform.replies, tuple(cells))
    further = [(name, _get(getter, message)) for name, getter in platform.fields.items()]
    others = [(key, value) for key, value in cells.items() if value is not None and key not in left_out]
    pairs = chain(further, [("links", addresses)], others)
    if repair := platform.repair:
        return as_fields((key, repair(value) if isinstance(value, str) else value) for key, value in pairs)
    return as_fields(pairs)
