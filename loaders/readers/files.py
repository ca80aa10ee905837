"""A file on disk or in an archive, which readers can open as often as they need."""

import io
import json
import os
import posixpath
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any, NamedTuple, TypeAlias, TypeVar

from termweave.loaders.readers import limits
from termweave.loaders.readers.records import Place, Record, UnreadableError

Opener: TypeAlias = Callable[[], IO[bytes]]
T = TypeVar("T")
_IN_MEMORY = 16 * limits.MB
_BUFFER = 1 << 18


class ExpansionError(UnreadableError):
    """A file unpacks to more than its allowance, so nothing more is read from any level of it."""


class Allowance:
    """How much one file on disk may still unpack to, over all the levels inside it."""

    def __init__(self, size: int) -> None:
        self.limit = limits.EXPANSION_FLOOR + limits.EXPANSION_RATIO * size
        self._spent = 0
        self._members = 0

    def spend(self, size: int, *, members: int = 0) -> None:
        """Count unpacked bytes and archive members, and refuse past the limits."""
        self._spent += size
        self._members += members
        if self._spent > self.limit:
            raise ExpansionError(
                f"Unpacks to more than {limits.megabytes(self.limit)}, the limit for a file of its size. "
                "If you trust it, unpack it yourself."
            )
        if self._members > limits.ARCHIVE_MEMBERS:
            raise ExpansionError(f"Holds more than {limits.ARCHIVE_MEMBERS:,} files, the limit. Unpack it yourself.")


@dataclass(frozen=True)
class Neighbours:
    """The other files of a folder or archive."""

    read: Callable[[str], bytes | None] = lambda _: None
    """Gives the bytes of the file that has this `Place.file`, or None if there is none."""
    parsed: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class File:
    """Bytes to read, and where they came from."""

    place: Place
    open: Opener
    allowance: Allowance
    name: str
    """The lower-case name that tells the format, less any compression suffix already undone."""
    depth: int = 0
    seeks: bool = True
    """Whether an opened stream can jump about cheaply."""
    neighbours: Neighbours = field(default_factory=Neighbours)
    is_attached: bool = False
    """Whether it came with a message, which then gives its records their source."""

    def beside(self, path: str, parse: Callable[[str], T]) -> T | None:
        """Parse, once, a file of the same export, such as its list of members. None if it is missing or broken."""
        file = posixpath.normpath(posixpath.join(posixpath.dirname(self.place.file), path))
        parsed = self.neighbours.parsed
        if file not in parsed:
            parsed[file] = None
            with suppress(OSError, UnreadableError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
                data = self.neighbours.read(file)
                parsed[file] = None if data is None else parse(data.decode(json.detect_encoding(data), "replace"))
        found: T | None = parsed[file]
        return found

    def head(self, size: int = 4096) -> bytes:
        """Read the first bytes."""
        with self.open() as stream:
            return stream.read(size)

    def read(self, limit: int, what: str) -> bytes:
        """Read it all, refusing more than `limit` bytes."""
        with self.open() as stream:
            return read_up_to(stream, limit, what)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Open it for formats that keep their index at the end."""
        with self.open() as stream:
            if self.seeks:
                yield stream
            else:
                with spooled(stream) as (reopen, _), reopen() as copy:
                    yield copy


class Attachment(NamedTuple):
    """A file that was sent with a message."""

    file: File
    message: Record
    """Gives its source, author and date to the records that have none."""


def read_up_to(stream: IO[bytes], limit: int, what: str) -> bytes:
    """Read a stream to its end, refusing more than `limit` bytes."""
    chunks, size = [], 0
    while chunk := stream.read(_BUFFER):
        size += len(chunk)
        if size > limit:
            raise too_large(limit, what)
        chunks.append(chunk)
    return b"".join(chunks)


def too_large(limit: int, what: str) -> UnreadableError:
    """Word the refusal of something past its limit."""
    return UnreadableError(f"Larger than {limits.megabytes(limit)}, the limit for {what}. Split it.")


@contextmanager
def up_to_damage() -> Iterator[None]:
    """End a look ahead quietly where the file is damaged. The main pass keeps what comes before, and reports it."""
    try:
        yield
    except (UnreadableError, ScratchError):
        raise
    except Exception:
        return


class ScratchError(OSError):
    """The scratch disk failed, which is no fault of the input and so must not be listed as a skip."""


@contextmanager
def spooled(stream: IO[bytes]) -> Iterator[tuple[Opener, int]]:
    """Copy a one-shot stream, and give an opener and the size. A large copy goes to a file with no name."""
    start = stream.read(_IN_MEMORY)
    if len(start) < _IN_MEMORY:
        yield partial(io.BytesIO, start), len(start)
        return
    with tempfile.TemporaryFile() as copy:
        try:
            copy.write(start)
            del start
            shutil.copyfileobj(stream, copy)
            copy.flush()
        except OSError as error:
            if error.errno is None:
                raise
            raise ScratchError(error.errno, error.strerror, tempfile.gettempdir()) from error
        size = copy.tell()
        turn = threading.Lock()
        yield lambda: io.BufferedReader(_View(copy, size, turn), _BUFFER), size


class _View(io.RawIOBase):
    """Reads an open file from a position of its own. The views of one file share a lock."""

    def __init__(self, file: IO[bytes], size: int, turn: threading.Lock) -> None:
        self._file = file
        self._turn = turn
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        with self._turn:
            self._file.seek(self._position)
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
