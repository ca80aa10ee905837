"""Keep the embedded store's file, which is a copy of the workspace's graph."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.overlay import PARTS
from termweave.service.analysis.term_scores import TermScores
from termweave.service.build.current import CurrentBuild
from termweave.service.build.snapshot import Snapshot
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats
from termweave.service.corpus.stored import Corpus
from termweave.service.graph.options import Engine
from termweave.service.storage import outside
from termweave.service.storage.atomic import replacing
from termweave.service.storage.seals import is_whole, seal
from termweave.service.sync.graph import Graph
from termweave.service.sync.overlay import versions

if TYPE_CHECKING:
    from termweave.loaders.stores.embedded.store import EmbeddedStore

_FOLDER, _FILE = "graph", "graph.lbug"


class EmbeddedGraph(Graph):
    """A stale file is written anew. A store that is open on the old one serves its queries to their end."""

    def __init__(self, builds: CurrentBuild) -> None:
        super().__init__(builds)
        self._lock = threading.Lock()
        self._store: EmbeddedStore | None = None
        self._snapshot: tuple[list[str], Snapshot] | None = None

    def build(self, changes: dict[str, Any], *, full: bool = False, take_over: bool = False) -> None:
        """See `Graph`. The file is not written until Cypher needs it."""
        if take_over:
            self.server()
        self.builds.make(changes, full=full)

    def publish(self) -> None:
        """Do nothing, as `store` notices what has changed."""

    def snapshot(self) -> Snapshot:
        """See `Graph`. Terms that were excluded on a server stay so without it."""
        corpus, build = self.builds.open()
        excluded, last = outside.read(self.folder).excluded_terms, self._snapshot
        if last is None or last[0] != excluded or last[1].build is not build:
            last = self._snapshot = excluded, Snapshot.excluding(corpus, build, excluded)
        return last[1]

    def centrality(self, snapshot: Snapshot, engine: Engine) -> Floats:
        """See `Graph`. The file holds exactly the build's edges."""
        if engine == "gds":
            self.server()
        return snapshot.centrality

    def store(self, parts: Sequence[str] = PARTS) -> "EmbeddedStore":
        """See `Graph`. The file is written first if it is missing or damaged, or these `parts` are out of date."""
        corpus, build = self.builds.open()
        derived = self.builds.derived
        place, scores = derived.path(build.name, _FOLDER).absolute(), TermScores(derived, build)

        def will_do(store: "EmbeddedStore") -> bool:
            now = versions(self.folder, scores) if parts else {}
            is_fresh = all(store.versions.get(part) == now[part] for part in parts)
            return is_fresh and store.path.parent == place and store.path.exists()

        if (store := self._store) and will_do(store):
            return store
        with self._lock:
            if (store := self._store or _opened(place)) is None or not will_do(store):
                with derived.writing(build.name):
                    if (store := _opened(place)) is None or not will_do(store):
                        store = self._rewrite(place, corpus, build)
            self._store = store
            return store

    def close(self) -> None:
        """See `Graph`."""
        self._store = self._snapshot = None

    def _rewrite(self, place: Path, corpus: Corpus, build: Build) -> "EmbeddedStore":
        from termweave.loaders.stores.embedded.store import EmbeddedStore

        # The file is renamed into place by itself, so that a query which is starting always finds one.
        with replacing(place / _FILE) as draft:
            self._write(draft.parent, corpus, build)
        seal(place, [place / _FILE])
        return EmbeddedStore(place / _FILE)

    def _write(self, place: Path, corpus: Corpus, build: Build) -> None:
        from termweave.loaders.stores.embedded.writer import write_embedded

        self.builds.progress("Loading the embedded store", 0, None)
        place.mkdir(exist_ok=True)
        write_embedded(place / _FILE, self.tables(corpus, build), self.name())
        seal(place, [place / _FILE])


def _opened(place: Path) -> "EmbeddedStore | None":
    from termweave.loaders.stores.embedded.store import EmbeddedStore

    with suppress(StoreError):
        return EmbeddedStore(place / _FILE) if is_whole(place) else None
    return None
