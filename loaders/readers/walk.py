"""Read paths: folders, archives, files and standard input."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, TypeAlias

from termweave.loaders.errors import InputError
from termweave.loaders.readers import archives, formats, limits
from termweave.loaders.readers.attachments import inherit
from termweave.loaders.readers.files import (
    Allowance,
    Attachment,
    ExpansionError,
    File,
    Neighbours,
    ScratchError,
    read_up_to,
    spooled,
)
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import AmbiguousError, Item, Place, Skip, skip_for

STDIN = "<stdin>"
# What version control and file managers leave in folders, and nobody means as input.
_DEBRIS = {".git", ".hg", ".svn", ".bzr", ".jj", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}

PassesOver: TypeAlias = Callable[[Place, os.stat_result], bool]
"""Tells whether a file on disk need not be read."""


def location(path: Path) -> str:
    """Spell a path as the `file` column does."""
    return STDIN if str(path) == "-" else _printable(path.resolve().as_posix())


def check_paths(paths: Sequence[Path]) -> None:
    """Refuse paths that do not exist, before any work is done."""
    if not paths:
        raise InputError("Name at least one file or folder to read, or - for standard input.")
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise InputError(f"There is no file or folder {path}. Check the path.")


def read(
    paths: Sequence[Path], options: ReadOptions, *, exclude: Path | None = None, passes_over: PassesOver | None = None
) -> Iterator[Item]:
    """Yield every record under `paths`, and a skip for whatever gives none. `exclude` is a folder never to enter.

    A file that was named itself and is ambiguous stops the reading; one found in a folder or archive is skipped.
    """
    exclude = exclude.resolve() if exclude else None
    named = {location(path) for path in paths}
    seen: set[str] = set()
    neighbours = Neighbours(_from_disk)
    # Outer folders go first, so that a file named twice takes the same id whatever the order of the paths.
    for path in sorted(paths, key=lambda path: (len(location(path)), location(path))):
        if location(path) in seen:
            continue
        if str(path) == "-":
            seen.add(STDIN)
            yield from _read_stream(sys.stdin.buffer, Place(STDIN, "stdin"), options)
        elif exclude and path.resolve().is_relative_to(exclude):
            raise InputError(f"{path} is in the workspace itself. Name the files to read, or another --workspace.")
        elif path.is_dir() or path.is_file():
            root = path.resolve()
            found = _walk(root, exclude) if path.is_dir() else iter([root])
            for entry in found:
                if isinstance(entry, Skip):
                    yield entry
                elif (file := _printable(entry.as_posix())) not in seen:
                    seen.add(file)
                    name = entry.relative_to(root).as_posix() if entry != root else path.name
                    place = Place(file, _printable(name))
                    yield from _read_path(entry, place, options, passes_over, neighbours, named=file in named)
        else:
            with path.open("rb") as pipe:
                yield from _read_stream(pipe, Place(STDIN, "stdin"), options)


def _walk(folder: Path, exclude: Path | None) -> Iterator[Path | Skip]:
    """List a folder's files in a fixed order. Links are not followed, as they may lead anywhere."""
    pending = [folder]
    while pending:
        current = pending.pop()
        try:
            entries = sorted(os.scandir(current), key=lambda entry: entry.name)
        except OSError as error:
            yield skip_for(error, _printable(current.as_posix()))
            continue
        for entry in entries:
            path = Path(entry.path)
            if _is_debris(entry.name) or path == exclude:
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append(path)
            elif entry.is_file(follow_symlinks=False):
                yield path
            else:
                yield Skip(
                    _printable(path.as_posix()), None, "A link or a device. Name it itself to read it.", broken=False
                )


def _read_path(
    path: Path,
    place: Place,
    options: ReadOptions,
    passes_over: PassesOver | None,
    neighbours: Neighbours,
    *,
    named: bool,
) -> Iterator[Item]:
    try:
        status = path.stat()
    except OSError as error:
        yield skip_for(error, place.file)
        return
    if not (passes_over and passes_over(place, status)):
        file = File(
            place, lambda: path.open("rb"), Allowance(status.st_size), place.base.lower(), neighbours=neighbours
        )
        yield from _read_file(file, options, stop=named)


def _from_disk(file: str) -> bytes | None:
    path = Path(file)
    if not path.is_absolute() or path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as stream:
        return read_up_to(stream, limits.DOCUMENT, "a list of members")


def _read_stream(stream: IO[bytes], place: Place, options: ReadOptions) -> Iterator[Item]:
    with spooled(stream) as (reopen, size):
        yield from _read_file(File(place, reopen, Allowance(size), ""), options, stop=True)


def _read_file(file: File, options: ReadOptions, *, stop: bool) -> Iterator[Item]:
    try:
        yield from _items(file, options)
    except (ScratchError, ImportError):
        raise
    except Exception as error:  # Each format's library fails in its own ways on a damaged file.
        if isinstance(error, ExpansionError) and file.depth:
            raise
        if isinstance(error, AmbiguousError) and stop:
            raise InputError(f"{file.place.name}: {error}") from error
        yield skip_for(error, file.place.file)


def _items(file: File, options: ReadOptions) -> Iterator[Item]:
    kind = formats.identify(file, options)
    if kind in formats.WITH_ATTACHMENTS:
        for item in formats.reader(kind)(file, options):
            if isinstance(item, Attachment):
                yield from (inherit(inner, item.message) for inner in _read_file(item.file, options, stop=False))
            else:
                yield item
        return
    if kind not in (*archives.COMPRESSIONS, *archives.ARCHIVES):
        yield from formats.reader(kind)(file, options)
        return
    for inner in archives.unpack(file, kind):
        if isinstance(inner, Skip):
            yield inner
        elif kind in archives.COMPRESSIONS:
            yield from _items(inner, options)
        elif not any(map(_is_debris, inner.place.file.removeprefix(file.place.file).split("/"))):
            yield from _read_file(inner, options, stop=False)


def _is_debris(name: str) -> bool:
    return name in _DEBRIS or name.startswith(("._", "~$"))


def _printable(path: str) -> str:
    """Spell a path the same in every locale, with escapes for bytes that are not UTF-8."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")
