"""Standard error: notes, warnings and progress. Nothing from a document can steer the terminal."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from termweave.loaders.progress import Progress

# Control characters other than tab and line feed, and the marks that reorder text.
UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Replace each character that a terminal would obey."""
    return UNSAFE.sub("\ufffd", text)


def note(message: str) -> None:
    """Tell the user something that is no result."""
    sys.stderr.write(f"{_erase()}{printable(message)}\n")


class NoteHandler(logging.Handler):
    """Shows the library's warnings as notes."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Show progress: one line that is rewritten on a terminal, and a line for each step in a log."""
    steps: set[str] = set()

    def show(step: str, done: int, total: int | None) -> None:
        if sys.stderr.isatty():
            amount = f" {done / total:.0%}" if total else f" {done:,}" if done else ""
            sys.stderr.write(f"{_erase()}{step}...{amount}")
            sys.stderr.flush()
        elif step not in steps:
            steps.add(step)
            note(f"{step}...")

    try:
        yield show
    finally:
        clear_progress()


def clear_progress() -> None:
    """Take the progress line off the terminal."""
    sys.stderr.write(_erase())
    sys.stderr.flush()


def _erase() -> str:
    return "\r\x1b[K" if sys.stderr.isatty() else ""
