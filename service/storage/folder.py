"""The workspace folder: its locks, and commits that happen whole or not at all.

A writer takes the lock, adds new files beside the old ones, and commits by renaming a new manifest into place.
Before it adds a file to documents/ or supersedes one there, it notes the name in pending/. Only noted files are ever
deleted, once the manifest does not name them. So a user's own file stays, whatever the manifest says.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

import filelock

from termweave.loaders.errors import WorkspaceError
from termweave.service.storage.atomic import DRAFT, delete, delete_drafts, write_bytes, write_json
from termweave.service.storage.manifest import FORMAT, Manifest, read_manifest

LOCK_SECONDS = 10
MANIFEST = "manifest.json"
DOCUMENTS, BUILDS, CACHE, DERIVED = "documents", "builds", "cache", "derived"
EXPANSIONS, JUDGEMENTS, WORK, MODELS = "expansions", "judgements", "work", "models"
_PENDING, _LOCK = "pending", "lock"
# How termweave names what it can make again. Format 1 wrote each as NAME.draft first.
_OURS = {
    BUILDS: re.compile(r"[0-9a-f]{16}(\.draft)?"),
    CACHE: re.compile(r"(files|tokens|tags|vectors)-[0-9a-f]{16,32}(\.draft)?"),
    DERIVED: re.compile(r"[0-9a-f]{16}-.+"),
}


class BusyError(WorkspaceError):
    """Another writer holds the lock."""


class ChangedError(WorkspaceError):
    """The workspace changed under a step, which may be tried again."""


class Folder:
    """A workspace's place on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = filelock.FileLock(path / _LOCK, mode=0o600)
        self._work_lock = filelock.FileLock(path / "work.lock", mode=0o600)
        self._primary, self._spare = path / MANIFEST, path / DOCUMENTS / MANIFEST

    def exists(self) -> bool:
        """Tell whether a workspace has been created here."""
        return self._primary.is_file() or self._spare.is_file()

    def manifest(self) -> Manifest:
        """Read the committed state. Where the manifest is damaged, or older than the documents, its spare gives it."""
        primary = read_manifest(self._primary)
        if primary and primary.occurrences and (self.path / DOCUMENTS / primary.occurrences).exists():
            return primary
        if manifest := read_manifest(self._spare) or primary:
            return manifest
        if self.exists():
            raise WorkspaceError(
                f"{self._primary} is not a termweave manifest. Restore the whole folder from a backup, "
                "or name another --workspace."
            )
        raise WorkspaceError(
            f"There is no workspace at {self.path}. Create one with `termweave ingest PATH`, "
            "or name another with --workspace."
        )

    @contextmanager
    def writing(self, *, create: bool = False, wait: bool = True) -> Iterator[Manifest]:
        """Hold the lock on the documents and builds, and give the state to start from. Not re-entrant."""
        with self.reporting_disk_errors():
            if create and not self.exists():
                self._create()
            else:
                self.manifest()
            try:
                self._lock.acquire(timeout=LOCK_SECONDS if wait else 0)
            except filelock.Timeout as error:
                raise BusyError(f"Another termweave is writing to {self.path}. Retry when it has finished.") from error
            try:
                manifest = replace(self.manifest(), format=FORMAT) if self.exists() else Manifest()
                if not read_manifest(self._primary) == read_manifest(self._spare) == manifest:
                    self.commit(manifest)
                self._sweep()
                try:
                    yield manifest
                finally:
                    self._sweep()
            finally:
                self._lock.release()

    @contextmanager
    def working(self, corpus: str | None = None) -> Iterator[None]:
        """Hold the lock on the analyst's work, which no build takes. The documents must still be `corpus`, if given."""
        if self.manifest().format < FORMAT:
            with self.writing():  # From here on an older termweave refuses the folder, and so cannot miss a verdict.
                pass
        with self.reporting_disk_errors(), self._work_lock:
            if corpus is not None and corpus != self.manifest().corpus:
                raise ChangedError("The documents changed meanwhile. Try again.")
            for name in (EXPANSIONS, JUDGEMENTS, WORK):
                delete_drafts(self.path / name)
            yield

    def add_document_file(self, name: str, content: bytes) -> str:
        """Write a file for the next commit to name, and return its name."""
        file = self.path / DOCUMENTS / name
        if not file.exists():
            self._note_pending([name])
        write_bytes(file, content)
        return name

    def commit(self, manifest: Manifest) -> None:
        """Make `manifest` the current state."""
        if self.exists():
            self._note_pending(self.manifest().files - manifest.files)
        write_json(self._primary, asdict(manifest))
        with suppress(OSError):  # The commit stands. The next writer renews the spare before it does anything else.
            write_json(self._spare, asdict(manifest))

    def rebuildable(self, place: str) -> list[Path]:
        """List what termweave made in builds/, cache/ or derived/."""
        return [entry for entry in self.path.glob(f"{place}/*") if _OURS[place].fullmatch(entry.name)]

    @contextmanager
    def reporting_disk_errors(self) -> Iterator[None]:
        """Turn a failed write into a message."""
        try:
            yield
        except OSError as error:
            raise WorkspaceError(
                f"Could not write to {self.path}: {error.strerror or error}. "
                "Nothing is lost. Free some space or check the permissions, and retry."
            ) from error

    def _create(self) -> None:
        entries = [self.path] if self.path.is_file() else self.path.glob("*")
        others = [entry for entry in entries if entry.name != _LOCK and not entry.name.startswith(DRAFT)]
        if others and not self.exists():  # Another writer may have just created it.
            raise WorkspaceError(f"{self.path} holds other files. Give --workspace a new or empty folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        self.path.chmod(0o700)

    def _note_pending(self, names: Iterable[str]) -> None:
        for name in names:
            (self.path / _PENDING).mkdir(mode=0o700, exist_ok=True)
            (self.path / _PENDING / name).touch(mode=0o600)

    def _sweep(self) -> None:
        """Delete what this writer superseded, and what a killed one left."""
        manifest = self.manifest()
        named = manifest.files
        for note in sorted(self.path.glob(f"{_PENDING}/*.parquet"), key=lambda note: note.name not in named):
            if note.name not in named:
                delete(self.path / DOCUMENTS / note.name)
            note.unlink()
        for draft in (*self.path.glob(f"{DOCUMENTS}/*.parquet.draft"), *self.path.glob(f"{EXPANSIONS}/*.json.draft")):
            draft.unlink()  # Format 1 left these when it was killed.
        for build in self.rebuildable(BUILDS):
            if build.name != manifest.build:
                delete(build)
        for name in ("", DOCUMENTS, BUILDS, CACHE):
            delete_drafts(self.path / name)
