"""Progress on a terminal."""

import io
import threading

import pytest

from termweave.cli import terminal


class Screen(io.StringIO):
    def __init__(self):
        super().__init__()
        self.written = threading.Semaphore(0)

    def isatty(self):
        return True

    def write(self, text):
        count = super().write(text)
        self.written.release()
        return count

    @property
    def lines(self):
        """What a terminal would show, where a carriage return lets text be written over."""
        shown = []
        for line in self.getvalue().split("\n"):
            text = ""
            for part in line.split("\r"):
                text = part + text[len(part) :]
            shown.append(text.rstrip())
        return shown


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setattr(terminal, "_TICK_SECONDS", 0.01)
    return Screen()


def test_a_step_that_reports_nothing_still_shows_a_running_clock(screen, monkeypatch):
    monkeypatch.setattr("sys.stderr", screen)
    with terminal.progress_line():
        assert all(screen.written.acquire(timeout=30) for _ in range(2))
        assert screen.lines[0].startswith("Working... (")
    assert screen.lines == [""]


def test_notes_and_questions_are_never_written_over(screen, monkeypatch):
    def answer(_):
        threading.Event().wait(0.05)  # Several ticks.
        return "y"

    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr("typer.confirm", lambda question, **_: answer(screen.write(question)))
    with terminal.progress_line() as progress:
        progress("Finding repeated passages", 1, 4)
        assert screen.lines[0].startswith("Finding repeated passages... 25% (")
        terminal.note("A note.")
        progress("Tagging", 0, None)
        terminal.confirm("Sure?")
    assert screen.lines == ["A note.", "Sure?"]
