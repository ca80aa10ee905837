"""An expansion's judgements, as a log of JSON lines that only grows. Each line is one event, whole or not at all.

The events `judge` and `undo` make the judgements. Others, such as an `audit`, are handed on as they are.
"""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from termweave.loaders.errors import WorkspaceError
from termweave.service.expansion.spec import Judgement
from termweave.service.storage.atomic import sync, write_bytes

Event = dict[str, Any]
_Replayed = tuple[bytes, dict[int, Judgement], list[Event]]

_NOTHING: _Replayed = b"", {}, []
_last_read: dict[Path, _Replayed] = {}
"""A review reads one log after every verdict, and need only replay what is new."""


def judged(judgements: Iterable[Judgement]) -> Event:
    """Make the event that records verdicts."""
    return {"event": "judge", "judgements": [asdict(item) for item in judgements]}


def undone(numbers: Iterable[int], author: str, time: str) -> Event:
    """Make the event that withdraws judgements."""
    return {"event": "undo", "numbers": list(numbers), "author": author, "time": time}


def read(file: Path) -> tuple[list[Judgement], list[Event]]:
    """Replay a log: return every judgement in its order, with who undid it, and the events of other kinds."""
    content = file.read_bytes()
    content = content[: _whole(content)]
    replayed, by_number, others = _last_read.get(file, _NOTHING)
    if not content.startswith(replayed):
        replayed, by_number, others = _NOTHING
    by_number, others = dict(by_number), list(others)
    try:
        for event in _events(content[len(replayed) :]):
            if event["event"] == "judge":
                by_number |= {item["number"]: Judgement(**item) for item in event["judgements"]}
            elif event["event"] == "undo":
                for number in by_number.keys() & event["numbers"]:
                    by_number[number] = replace(by_number[number], undone_by=event["author"], undone_time=event["time"])
            else:
                others.append(event)
    except (ValueError, KeyError, TypeError) as error:
        raise WorkspaceError(f"A line of {file} is damaged. Restore that file from a backup, or mend it.") from error
    _last_read.clear()
    _last_read[file] = content, by_number, others
    return list(by_number.values()), others


def append(file: Path, event: Event) -> None:
    """Add an event to a log, and return once it is on the disk. The caller holds the lock on the work."""
    with file.open("r+b") as stream:
        stream.seek(_whole(stream.read()))
        stream.truncate()
        stream.write(_line(event))
        stream.flush()
        os.fsync(stream.fileno())


def create(file: Path, earlier: list[Judgement]) -> None:
    """Start a log with the judgements that were kept elsewhere."""
    write_bytes(file, _line(judged(earlier)) if earlier else b"")
    sync(file.parent.parent)


def rewrite(file: Path, change: Callable[[Iterable[Judgement]], Iterable[Judgement]]) -> None:
    """Write a log again with its judgements changed. Only a removal of documents does this."""
    events = _events(file.read_bytes())
    for event in events:
        if event["event"] == "judge":
            event |= judged(change(Judgement(**item) for item in event["judgements"]))
    write_bytes(file, b"".join(map(_line, events)))


def _events(content: bytes) -> list[Event]:
    return [json.loads(line) for line in content[: _whole(content)].splitlines() if line.strip()]


def _whole(content: bytes) -> int:
    """Return where the whole lines end. What follows was left by a writer that failed, and never acknowledged."""
    return content.rfind(b"\n") + 1


def _line(event: Event) -> bytes:
    return (json.dumps(event, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
