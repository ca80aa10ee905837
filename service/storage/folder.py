"""The workspace folder: its manifest, its lock, and writes that happen whole or not at all.

A writer takes the lock, adds new files beside the old ones, and commits by renaming a new manifest into place.
Whatever the manifest does not name is left over from an older state or a killed writer, and is swept away.
"""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import filelock

from termweave.loaders.errors import WorkspaceError

FORMAT = 1
LOCK_SECONDS = 10
MANIFEST = "manifest.json"
DOCUMENTS = "documents"
BUILDS = "builds"
CACHE = "cache"
MODELS = "models"
_LOCK = "lock"


@dataclass(frozen=True)
class Manifest:
    """One committed state of a workspace."""

    format: int = FORMAT
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Tells this workspace's graph from others in a shared database."""
    corpus: str | None = None
    """A hash of the documents and their occurrences, independent of ingest order and of where the files lay."""
    texts: list[str] = field(default_factory=list)
    occurrences: str | None = None
    skipped: str | None = None
    """`texts`, `occurrences` and `skipped` name Parquet files in documents/."""
    settings: dict[str, Any] = field(default_factory=dict)
    build: str | None = None
    """The name of a folder in builds/."""


class Folder:
    """A workspace's place on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = filelock.FileLock(path / _LOCK, timeout=LOCK_SECONDS, mode=0o600)

    def manifest(self) -> Manifest:
        """Read the committed state."""
        file = self.path / MANIFEST
        try:
            fields = json.loads(file.read_bytes())
            if fields["format"] > FORMAT:
                raise WorkspaceError(
                    f"{self.path} has workspace format {fields['format']}, and this termweave reads up to {FORMAT}. "
                    "Upgrade termweave."
                )
            return Manifest(**fields)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise WorkspaceError(
                f"There is no workspace at {self.path}. Create one with `termweave ingest PATH`, "
                "or name another with --workspace."
            ) from error
        except (ValueError, KeyError, TypeError) as error:
            raise WorkspaceError(
                f"{file} is not a termweave manifest. Restore it from a backup, or name another --workspace."
            ) from error

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[Manifest]:
        """Hold the writers' lock and give the state to start from. Not re-entrant."""
        if create and not (self.path / MANIFEST).exists():
            self._create()
        else:
            self.manifest()
        try:
            self._lock.acquire()
        except filelock.Timeout as error:
            raise WorkspaceError(f"Another termweave is writing to {self.path}. Retry when it has finished.") from error
        try:
            if not (self.path / MANIFEST).exists():
                self.commit(Manifest())
            yield self.manifest()
        finally:
            try:
                self._sweep()
            finally:
                self._lock.release()

    def commit(self, manifest: Manifest) -> None:
        """Make `manifest` the current state. The files that it names must have been written by `replacing`."""
        with replacing(self.path / MANIFEST) as draft:
            draft.write_text(json.dumps(asdict(manifest), indent=2) + "\n", encoding="utf-8")

    def clear_cache(self) -> None:
        """Delete the cache, which holds words of the documents."""
        _remove(self.path / CACHE)

    def _create(self) -> None:
        ours = {_LOCK, MANIFEST, _draft(self.path / MANIFEST).name}
        if self.path.exists() and (self.path.is_file() or {entry.name for entry in self.path.iterdir()} - ours):
            if (self.path / MANIFEST).exists():  # Another writer has just created it.
                return
            raise WorkspaceError(f"{self.path} holds other files. Give --workspace a new or empty folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        self.path.chmod(0o700)

    def _sweep(self) -> None:
        if not (self.path / MANIFEST).exists():
            return
        manifest = self.manifest()
        named = {*manifest.texts, manifest.occurrences, manifest.skipped, manifest.build}
        for entry in (*self.path.glob(f"{DOCUMENTS}/*"), *self.path.glob(f"{BUILDS}/*")):
            if entry.name not in named:
                _remove(entry)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path to write a file or folder at; on success it is made private and durable, and renamed to `target`."""
    target.parent.mkdir(mode=0o700, exist_ok=True)
    draft = _draft(target)
    _remove(draft)
    try:
        yield draft
        for path in (*draft.rglob("*"), draft):
            path.chmod(0o700 if path.is_dir() else 0o600)
            _sync(path)
        if target.is_dir():
            _remove(target)
        draft.replace(target)
        _sync(target.parent)
    finally:
        _remove(draft)


def _draft(target: Path) -> Path:
    return target.with_name(f"{target.name}.draft")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
