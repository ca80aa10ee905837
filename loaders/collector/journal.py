"""The two files of a collection: its documents and its append-only log. docs/collect.md gives their formats."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, TypeAlias

import orjson
import portalocker

from termweave.loaders.collector.urls import normalise
from termweave.loaders.collector.visits import Visit
from termweave.loaders.errors import InputError

VERSION = 1
# readers/formats.py knows the log by the start of this line, and takes no documents from it.
_HEADER = {"format": "termweave-collect-log", "version": VERSION}

Entry: TypeAlias = dict[str, Any]


def log_path(out: Path) -> Path:
    """Name the log of an output file."""
    return out.with_name(f"{out.name}.log")


def now() -> str:
    """Spell the present time."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def fields_of(visit: Visit) -> Entry:
    """Spell a visit for the log."""
    return {name: value for name, value in asdict(visit).items() if value not in (None, ())}


def visit_of(entry: Entry) -> Visit:
    """Read a visit from the log. An older log may hold URLs that lack their escapes."""
    found = {name: entry[name] for name in ("kind", "depth", "parent", "query", "page") if name in entry}
    return Visit(normalise(entry["url"]) or entry["url"], **found, via=tuple(entry.get("via", ())))


class Journal:
    """Writes a document to disk before the log line that vouches for it, so that a kill loses nothing logged."""

    def __init__(self, out: Path, documents: IO[bytes], log: IO[bytes]) -> None:
        self._documents = documents
        self._log = log
        self._check_header(log_path(out))
        self._ids: dict[str, str] = {}
        whole = 0
        documents.seek(0)
        for number, line in enumerate(documents, 1):
            document = _parse(line)
            if document and "hash" in document and "id" in document:
                self._ids[document["hash"]] = document["id"]
            elif document is None and not line.endswith(b"\n"):
                documents.truncate(whole)  # A kill cut it short, before its page was logged.
            elif line.strip():
                raise InputError(f"Line {number} of {out} was not written by collect. Restore it, or name a new --out.")
            whole += len(line)
        _end_line(documents)
        _end_line(log)

    def entries(self) -> Iterator[Entry]:
        """Read the log, passing over any line that a kill cut short."""
        self._log.seek(0)
        self._log.readline()
        yield from filter(None, map(_parse, self._log))

    def log(self, entry: Entry) -> None:
        """Append a line to the log."""
        _append(self._log, {"time": now(), **{name: value for name, value in entry.items() if value is not None}})

    def save(self, document: Entry) -> str:
        """Append a document unless its text is there already. Return the id under which the text stands."""
        if document["hash"] not in self._ids:
            _append(self._documents, document)
            os.fsync(self._documents.fileno())
            self._ids[document["hash"]] = document["id"]
        return self._ids[document["hash"]]

    def _check_header(self, path: Path) -> None:
        self._log.seek(0)
        if not (line := self._log.readline(1000)):
            _append(self._log, _HEADER)
        elif (header := _parse(line) or {}).get("format") != _HEADER["format"]:
            raise InputError(f"{path} is not a log of collect. Move it, or name another --out.")
        elif header.get("version") != VERSION:
            raise InputError(f"{path} is from another version of termweave. Upgrade, or name another --out.")


@contextmanager
def open_journal(out: Path) -> Iterator[Journal]:
    """Open a new collection, or the one that `out` holds, for this process alone."""
    log = log_path(out)
    if out.exists() and not out.is_file():
        raise InputError(f"{out} is not a file. Give --out a name such as pages.jsonl.")
    if out.exists() and out.stat().st_size and not log.exists():
        raise InputError(f"{out} exists without {log.name}, so it is no collection to resume. Name another --out.")
    if log.exists() and not out.exists():
        raise InputError(f"{log} exists without {out.name}. Put that back to resume, or move the log to start anew.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        files = [stack.enter_context(open(path, "a+b", opener=_private)) for path in (out, log)]
        try:
            portalocker.lock(files[1], portalocker.LockFlags.EXCLUSIVE | portalocker.LockFlags.NON_BLOCKING)
        except portalocker.AlreadyLocked as error:
            raise InputError(f"Another collection is writing {out}. Wait for it, or name another --out.") from error
        yield Journal(out, *files)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _parse(line: bytes) -> Entry | None:
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None


def _append(file: IO[bytes], entry: Entry) -> None:
    file.write(orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_NAIVE_UTC))
    file.flush()


def _end_line(file: IO[bytes]) -> None:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 1, 0))
    if file.read(1) not in (b"", b"\n"):
        file.write(b"\n")
        file.flush()
