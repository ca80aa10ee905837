"""A message in a parsed export, and the paths that lead to its values.

A path is keys parted by dots. `*` stands for each item of a list, and `?` for each value of an object. A leading `^`
looks in the message and then in each object around it, nearest first. Paths parted by spaces are tried in turn.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias

from termweave.loaders.readers.files import File
from termweave.loaders.readers.records import UnreadableError

Scope: TypeAlias = tuple[dict[str, Any], ...]
"""The objects around a value, nearest first."""


@dataclass(frozen=True)
class Streamed:
    """Stands for a list that is too long to hold, and reads it from the file at each pass."""

    start: Callable[[], Iterator[Any]]

    def __iter__(self) -> Iterator[Any]:
        return self.start()


@dataclass
class Message:
    """One object of an export."""

    value: dict[str, Any]
    around: Scope
    file: File
    indexes: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    """What `look_up` has built, shared by the messages of one page."""
    used: set[str] = field(default_factory=set)
    """The paths that gave a value."""

    def get(self, paths: str) -> Any:
        """Give the first value that is neither blank nor an object, or None."""
        for path in paths.split():
            for value in self._values(path):
                if value not in (None, "", []) and not isinstance(value, dict):
                    self.used.add(path.lstrip("^"))
                    return value
        return None

    def every(self, paths: str) -> list[Any]:
        """Give every value that is not blank, at all the paths."""
        self.used.update(path.lstrip("^").removesuffix(".*") for path in paths.split())
        return [value for path in paths.split() for value in self._values(path) if value not in (None, "")]

    def has(self, marks: str) -> bool:
        """Say whether all the marks hold. A mark is a path, or several parted by `|`, and may end in `=pattern`."""
        return all(self._has(paths, pattern) for paths, pattern in _parse_marks(marks))

    def _has(self, paths: list[str], pattern: re.Pattern[str] | None) -> bool:
        for path in paths:
            for value in self._values(path):
                if pattern is None or (isinstance(value, str | int) and pattern.fullmatch(str(value))):
                    return True
        return False

    def look_up(self, table: str, key: Any, wanted: str) -> Any:
        """Give the `wanted` value of the object at the path `table` whose `id` is `key`."""
        if key is None:
            return None
        if (table, wanted) not in self.indexes:
            index = self.indexes[table, wanted] = {}
            with suppress(UnreadableError):  # The main pass meets the same damage, and reports it in its place.
                for entry in self._values(table):
                    if isinstance(entry, dict):
                        index[str(entry.get("id"))] = Message(entry, (), self.file).get(wanted)
        return self.indexes[table, wanted].get(str(key))

    def _values(self, path: str) -> Iterable[Any]:
        if path in self.value:  # A data frame writes nested keys flat, with their dots.
            return (self.value[path],)
        steps = split(path)
        holders = (self.value, *self.around) if path[0] == "^" else (self.value,)
        for holder in holders:
            if steps[0] in holder:
                if len(steps) == 1:
                    return (holder[steps[0]],)
                return (value for value, _ in follow(holder, steps, ()))
        return ()


@cache
def split(path: str) -> tuple[str, ...]:
    """Give a path's steps. The path `.` has none."""
    return tuple(filter(None, path.lstrip("^").split(".")))


def follow(value: Any, steps: tuple[str, ...], around: Scope) -> Iterator[tuple[Any, Scope]]:
    """Yield each value that the steps lead to, with the objects around it."""
    if not steps:
        yield value, around
    elif isinstance(value, dict):
        if steps[0] == "?":
            for inner in value.values():
                yield from follow(inner, steps[1:], around)
        elif steps[0] in value:
            yield from follow(value[steps[0]], steps[1:], (value, *around))
    elif steps[0] == "*" and isinstance(value, list | Streamed):
        for inner in value:
            yield from follow(inner, steps[1:], around)


@cache
def _parse_marks(marks: str) -> list[tuple[list[str], re.Pattern[str] | None]]:
    parts = (mark.partition("=") for mark in marks.split())
    return [(paths.split("|"), re.compile(pattern) if pattern else None) for paths, _, pattern in parts]
