"""Keep the embedded store's file, which is a copy of the workspace's graph."""

import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.overlay import PARTS
from termweave.service.analysis.term_scores import TermScores
from termweave.service.build.current import CurrentBuild
from termweave.service.build.snapshot import Snapshot
from termweave.service.compute.arrays import Floats
from termweave.service.graph.options import Engine
from termweave.service.storage.atomic import replacing
from termweave.service.storage.seals import is_whole, seal, unseal
from termweave.service.sync.graph import Graph
from termweave.service.sync.overlay import overlay, versions

if TYPE_CHECKING:
    from termweave.loaders.stores.embedded.store import EmbeddedStore

_FOLDER, _FILE = "graph", "graph.lbug"


class EmbeddedGraph(Graph):
    """Each build has a file of its own, which is written when Cypher first needs it. Its overlay changes in place."""

    def __init__(self, builds: CurrentBuild) -> None:
        super().__init__(builds)
        self._lock = threading.Lock()
        self._store: EmbeddedStore | None = None
        self._snapshot: Snapshot | None = None

    def build(self, changes: dict[str, Any], *, full: bool = False, take_over: bool = False) -> None:
        """See `Graph`."""
        if take_over:
            self.server()
        self.builds.make(changes, full=full)

    def publish(self, parts: Collection[str] = PARTS) -> None:
        """Do nothing, as `store` notices what has changed."""

    def snapshot(self) -> Snapshot:
        """See `Graph`."""
        corpus, build = self.builds.open()
        statements, last = self.statements(), self._snapshot
        if last is None or last.statements != statements or last.plain_build is not build:
            last = self._snapshot = Snapshot(corpus, build, statements)
        return last

    def centrality(self, snapshot: Snapshot, engine: Engine) -> Floats:
        """See `Graph`. The file holds exactly the build's edges."""
        if engine == "gds":
            self.server()
        return snapshot.centrality

    def store(self, parts: Collection[str] = PARTS) -> "EmbeddedStore":
        """See `Graph`. A missing or damaged file is written first, and these `parts` are brought up to date."""
        snapshot, derived = self.snapshot(), self.builds.derived
        place = derived.path(snapshot.build.name, _FOLDER).absolute()

        def stale_in(store: "EmbeddedStore") -> list[str]:
            now = versions(self.folder, TermScores(derived, snapshot), parts)
            return [part for part, version in now.items() if store.versions.get(part) != version]

        store = self._store
        if store and store.path.parent == place and store.is_unchanged() and not stale_in(store):
            return store
        with self._lock:
            if (store := self._opened(place)) is None or stale_in(store):
                with derived.writing(snapshot.build.name):
                    if (store := self._opened(place)) is None:
                        store = self._write(place, snapshot)
                    elif stale := stale_in(store):
                        store = self._update(store, snapshot, stale)
            self._store = store
            return store

    def close(self) -> None:
        """See `Graph`."""
        self._store = self._snapshot = None

    def _write(self, place: Path, snapshot: Snapshot) -> "EmbeddedStore":
        from termweave.loaders.stores.embedded.writer import write_embedded

        self.builds.progress("Loading the embedded store", 0, None)
        place.mkdir(mode=0o700, exist_ok=True)
        for left in place.glob(f"{_FILE}.*"):  # The engine would apply a killed update's log to the new file.
            left.unlink()
        # The file is renamed into place by itself, so that a query which is starting always finds one.
        with replacing(place / _FILE) as draft:
            write_embedded(draft, self.tables(snapshot), self.name())
        return self._sealed(place)

    def _update(self, store: "EmbeddedStore", snapshot: Snapshot, parts: list[str]) -> "EmbeddedStore":
        from termweave.loaders.stores.embedded.writer import update_embedded

        changes = overlay(snapshot.corpus, TermScores(self.builds.derived, snapshot), parts)
        with self.builds.derived.changing():
            unseal(store.path.parent)
            update_embedded(store.path, changes, store.name(), parts, store.versions | changes.versions)
        return self._sealed(store.path.parent)

    def _sealed(self, place: Path) -> "EmbeddedStore":
        seal(place, [place / _FILE])
        return self._open(place)

    def _opened(self, place: Path) -> "EmbeddedStore | None":
        with suppress(StoreError):
            return self._open(place) if is_whole(place) else None
        return None

    def _open(self, place: Path) -> "EmbeddedStore":
        from termweave.loaders.stores.embedded.store import EmbeddedStore

        return EmbeddedStore(place / _FILE, self.builds.derived.reading)
