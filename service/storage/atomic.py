"""Writes that happen whole or not at all, and that only their owner can read."""

import io
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from termweave.loaders.errors import InputError

if TYPE_CHECKING:
    import polars as pl

DRAFT = ".termweave-draft-"
"""Starts the name of the private folder in which a file is written."""


@contextmanager
def replacing(target: Path, *, drafts: Path | None = None) -> Iterator[Path]:
    """Give a path to write a file or folder at; on success it is made private and durable, and renamed to `target`.

    The draft lies in the folder `drafts`, or else beside the target.
    """
    drafts = drafts or target.parent
    drafts.mkdir(mode=0o700, exist_ok=True)
    with TemporaryDirectory(prefix=DRAFT, dir=drafts) as scratch:
        draft = Path(scratch, target.name)
        yield draft
        for path in (*draft.rglob("*"), draft):
            path.chmod(0o700 if path.is_dir() else 0o600)
            sync(path)
        draft.replace(target)
        sync(target.parent)


@contextmanager
def placing(path: Path, *, folder: bool = False) -> Iterator[Path]:
    """As `replacing`, at a path that the user named. A file is replaced, but no folder's content is."""
    if folder and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists. This format is a folder: name a new or empty one.")
    if not folder and path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    if not path.absolute().parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Create it first.")
    with replacing(path.absolute()) as draft:
        if folder:
            draft.mkdir()
        yield draft


def write_bytes(target: Path, content: bytes) -> None:
    """Replace a file."""
    with replacing(target) as draft:
        draft.write_bytes(content)


def write_json(target: Path, value: Any) -> None:
    """Replace a file with JSON."""
    write_bytes(target, (json.dumps(value, ensure_ascii=False, indent=1) + "\n").encode(errors="backslashreplace"))


def parquet(table: "pl.DataFrame", **options: Any) -> bytes:
    """Return a table as a Parquet file, for Python to write. Polars would report a full disk in several ways."""
    table.write_parquet(content := io.BytesIO(), **options)
    return content.getvalue()


def delete(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def delete_drafts(folder: Path) -> None:
    """Delete what killed writers left in a folder. The caller holds the lock of those who write there."""
    for draft in folder.glob(f"{DRAFT}*"):
        delete(draft)


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    is_folder = path.is_dir()
    if is_folder and sys.platform == "win32":  # Windows cannot open a folder. NTFS keeps a journal of its names.
        return
    descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)  # Windows flushes only what it may write.
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
