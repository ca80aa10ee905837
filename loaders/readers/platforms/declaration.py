"""What is said of a platform. `message.py` explains the paths and the marks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from termweave.loaders.readers.platforms.message import Message

Getter: TypeAlias = str | Callable[[Message], Any]
"""Paths to try in turn, or a function for what no path can say."""


@dataclass(frozen=True, kw_only=True)
class Platform:
    """Where an export keeps its messages, and where a message keeps each field."""

    name: str
    marks: tuple[str, ...]
    """A message that has any one of these sets of marks shows that a file is of this platform."""
    files: str = ""
    """A pattern that the file's lower-case name must match as well."""
    at: str = "."
    """Where messages lie in a line, an item of the outermost list, or the whole file."""
    replies: str = ""
    """Where further messages lie in a message."""
    notices: tuple[str, ...] = ()
    """Sets of marks of what the platform wrote itself."""
    text: Getter = ""
    title: Getter = ""
    id: Getter = ""
    author: Getter = ""
    source: Getter = ""
    date: Getter = ""
    labels: Getter = ""
    """Unlike the others, these paths give all their values."""
    fields: Mapping[str, Getter] = field(default_factory=dict)
    """Further fields, beside the message's own scalar keys."""
    omit: str = ""
    """Keys that are no fields, as they hold media or the text again."""
    markup: Callable[[str], str] = str
    """Turns the text and the title into plain text."""
    repair: Callable[[str], str] | None = None
    """Undoes what the exporter did to every string."""
    holds_no_messages: bool = False
    """True for the parts of an export that only list members or settings."""


def joined(paths: str) -> Callable[[Message], str]:
    """Make a getter of all the strings at some paths, as paragraphs."""
    return lambda message: "\n\n".join(text for text in message.every(paths) if isinstance(text, str))


def listed(paths: str) -> Callable[[Message], list[Any]]:
    """Make a getter of all the values at some paths."""
    return lambda message: message.every(paths)
