"""Files that are made from a build after it is finished: the embedded store, and costly scores.

They have their own folder and lock, so that making one neither waits for a rebuild nor gets in its way.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock

from termweave.service.storage.atomic import delete, delete_drafts
from termweave.service.storage.folder import DERIVED, ChangedError, Folder


class Derived:
    """A workspace's derived files. Each name starts with that of its build."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._lock = filelock.FileLock(folder.path / f"{DERIVED}.lock", mode=0o600)

    def path(self, build: str, name: str) -> Path:
        """Say where a file of this build lies, if it has been made."""
        return self._folder.path / DERIVED / f"{build}-{name}"

    @contextmanager
    def writing(self, build: str) -> Iterator[None]:
        """Hold the lock, to write files of `build`, which must still be the workspace's."""
        with self._folder.reporting_disk_errors(), self._lock:
            if self.sweep() != build:
                raise ChangedError("The workspace changed while its graph was being read. Try again.")
            (self._folder.path / DERIVED).mkdir(mode=0o700, exist_ok=True)
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Keep out whoever would change a file in place. Many may read at once."""
        with self._readers_lock() as lock, lock.read_lock():
            yield

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Wait for those who are `reading`, and keep others out, to change a file in place."""
        with self._readers_lock() as lock, lock.write_lock():
            yield

    def sweep(self) -> str | None:
        """Delete what earlier builds and killed writers left, and return the name of the build that stays."""
        with self._lock:
            build = self._folder.manifest().build
            delete_drafts(self._folder.path / DERIVED)
            for file in self._folder.rebuildable(DERIVED):
                if not file.name.startswith(f"{build}-"):
                    delete(file)
            return build

    def _readers_lock(self) -> closing[filelock.ReadWriteLock]:
        """Threads wait for each other only if each has its own instance."""
        file = self._folder.path / f"{DERIVED}-readers.lock"
        if not file.exists():
            file.touch(mode=0o600)
        return closing(filelock.ReadWriteLock(file, is_singleton=False))
