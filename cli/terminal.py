"""Standard error: notes, warnings, questions and progress. Nothing from a document can steer the terminal."""

import logging
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from termweave.loaders.progress import Progress

# Control characters other than tab and line feed, and the marks that reorder text.
UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_TICK_SECONDS = 1.0


class _StatusLine:
    """The last line of a terminal: the present step, and a clock that runs while the step reports nothing."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._started = time.monotonic()
        self._stopped = threading.Event()
        self._step = ""
        self._drawn = 0

    def start(self) -> None:
        self._stopped.set()
        self._stopped, self._step = threading.Event(), "Working..."
        threading.Thread(target=self._tick, args=(self._stopped,), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self.replace_with("")

    def show(self, step: str) -> None:
        with self._lock:
            line = f"{step} ({time.monotonic() - self._started:.0f} s)"
            self._write(f"\r{line.ljust(self._drawn)}")
            self._step, self._drawn = step, len(line)

    def replace_with(self, text: str) -> None:
        """Write `text` in the line's place. The line stays away until the next step, as a download has its own bar."""
        with self._lock:
            self._write(f"\r{' ' * self._drawn}\r{text}" if self._drawn else text)
            self._step, self._drawn = "", 0

    def _tick(self, stopped: threading.Event) -> None:
        while not stopped.wait(_TICK_SECONDS):
            with self._lock:
                if self._step:
                    self.show(self._step)

    @staticmethod
    def _write(text: str) -> None:
        sys.stderr.write(text)
        sys.stderr.flush()


_status = _StatusLine()


def printable(text: str) -> str:
    """Replace each character that a terminal would obey."""
    return UNSAFE.sub("\ufffd", text)


def note(message: str) -> None:
    """Tell the user something that is no result."""
    _status.replace_with(f"{printable(message)}\n")


def confirm(question: str, *, abort: bool = False) -> bool:
    """Ask for a yes or a no. With `abort`, a no ends the command."""
    clear_progress()
    return typer.confirm(printable(question), abort=abort, err=True)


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
            _status.show(f"{step}...{amount}")
        elif step not in steps:
            steps.add(step)
            note(f"{step}...")

    if sys.stderr.isatty():
        _status.start()
    try:
        yield show
    finally:
        clear_progress()


def clear_progress() -> None:
    """Take the progress line off the terminal and stop its clock, before a result or a question."""
    _status.stop()
