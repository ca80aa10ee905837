"""Keep the embedded store's file, which is a copy of the workspace's graph."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from termweave.loaders.errors import StoreError
from termweave.loaders.progress import Progress
from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.embedded.engine import ENGINE_VERSION
from termweave.loaders.stores.embedded.store import EmbeddedStore
from termweave.loaders.stores.embedded.writer import write_embedded
from termweave.service.build.stored import Build
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.derived import Derived
from termweave.service.storage.folder import Folder, replacing
from termweave.service.sync.overlay import TermScores, overlay, versions
from termweave.service.sync.tables import graph_tables

_FILE = f"graph-{ENGINE_VERSION}.lbug"


class EmbeddedCopy:
    """A stale file is replaced by renaming. A store that is open on the old one serves its queries to their end."""

    def __init__(self, folder: Folder, derived: Derived, name: str, progress: Progress) -> None:
        self._folder, self._derived, self._name, self._progress = folder, derived, name, progress
        self._lock = threading.Lock()
        self._store: EmbeddedStore | None = None

    def write_ahead(self, corpus: Corpus, build: Build, await_vectors: Callable[[], object]) -> None:
        """Write the file into a build whose vectors are still training. `store` takes it from there."""
        self._progress("Loading the embedded store", 0, None)
        with suppress(StoreError):  # The build is worth keeping. `store` tries again, and reports what fails.
            write_embedded(
                build.files.path / _FILE, self._tables(corpus, build), self._name, await_similar=await_vectors
            )

    def store(self, corpus: Corpus, build: Build, parts: Sequence[str] = ()) -> EmbeddedStore:
        """Open the build's file, writing it if it is missing or these `parts` of its overlay are out of date."""
        path, scores = self._derived.path(build.name, _FILE), TermScores(self._derived, build)

        def will_do(store: EmbeddedStore) -> bool:
            now = versions(self._folder, scores) if parts else {}
            fresh = all(store.versions.get(part) == now[part] for part in parts)
            return fresh and store.path == path.absolute() and path.exists()

        if (store := self._store) and will_do(store):
            return store
        with self._lock:
            if (store := self._store or _opened(path)) is None or not will_do(store):
                with self._derived.writing(build.name):
                    if (ahead := build.files.path / _FILE).exists():
                        with replacing(path) as draft:
                            ahead.replace(draft)
                    if (store := _opened(path)) is None or not will_do(store):
                        self._progress("Loading the embedded store", 0, None)
                        with replacing(path) as draft:
                            write_embedded(draft, self._tables(corpus, build), self._name)
                        store = EmbeddedStore(path)
            self._store = store
            return store

    def _tables(self, corpus: Corpus, build: Build) -> GraphTables:
        return graph_tables(build, corpus, overlay(self._folder, TermScores(self._derived, build)))


def _opened(path: Path) -> EmbeddedStore | None:
    with suppress(StoreError):  # A missing or damaged copy is written again.
        return EmbeddedStore(path)
    return None
