"""Keep a workspace's build and graph store in step with its documents."""

import logging
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from termweave.loaders.errors import InputError, StoreError, WorkspaceError
from termweave.loaders.progress import Progress
from termweave.loaders.stores.base import Store
from termweave.service.build.stored import Build, build_name
from termweave.service.build.tables import graph_tables
from termweave.service.corpus.stored import Corpus
from termweave.service.corpus.writing import reporting_disk_errors
from termweave.service.folder import BUILDS, Folder, Manifest, replacing
from termweave.service.settings import Settings
from termweave.service.snapshot import Snapshot

if TYPE_CHECKING:
    from termweave.loaders.stores.server import Neo4jStore

log = logging.getLogger("termweave")


class State:
    """What a `Workspace` has open. Each call checks the manifest, so another process's changes are seen."""

    def __init__(
        self, folder: Folder, *, neo4j: dict[str, Any] | None, workers: int | None, progress: Progress
    ) -> None:
        self.folder, self.workers, self.progress = folder, workers, progress
        self._neo4j = neo4j
        self._server: Neo4jStore | None = None
        self._embedded: Store | None = None
        self._open: tuple[Manifest, Corpus, Build] | None = None
        self._snapshot: Snapshot | None = None

    @property
    def uses_neo4j(self) -> bool:
        """Whether the graph is on a server rather than in the embedded file."""
        return self._neo4j is not None

    def is_built(self, manifest: Manifest) -> bool:
        """Tell whether the manifest's build is that of its documents and settings."""
        name = build_name(manifest.corpus, Settings(**manifest.settings))
        return manifest.build == name and (self.folder.path / BUILDS / name).is_dir()

    def built(self) -> tuple[Corpus, Build]:
        """Return the documents and their build, which is made first if it is missing or out of date."""
        manifest = self.folder.manifest()
        while self._open is None or self._open[0] != manifest:
            if self.is_built(manifest):
                build = Build(self.folder.path / BUILDS / str(manifest.build), Settings(**manifest.settings))
                self._open = manifest, Corpus(self.folder, manifest), build
            else:
                if manifest.texts:
                    log.warning("The documents have changed since the last build, if any. Building them first.")
                self.rebuild({})
                manifest = self.folder.manifest()
        return self._open[1:]

    def rebuild(self, changes: dict[str, Any]) -> None:
        """Build with the saved settings and `changes` to them, unless that build is there already."""
        with reporting_disk_errors(self.folder), self.folder.writing() as manifest:
            if not manifest.texts:
                raise WorkspaceError(f"{self.folder.path} holds no documents. Add some with `termweave ingest PATH`.")
            settings = Settings(**manifest.settings | changes)
            wanted = replace(manifest, settings=asdict(settings), build=build_name(manifest.corpus, settings))
            if wanted.build == manifest.build and self.is_built(manifest):
                return
            from termweave.service.build.builder import write_build

            with replacing(self.folder.path / BUILDS / str(wanted.build)) as draft:
                write_build(
                    draft, Corpus(self.folder, manifest), settings, workers=self.workers, progress=self.progress
                )
            self.folder.commit(wanted)

    def server(self) -> "Neo4jStore":
        """Connect to Neo4j."""
        if self._neo4j is None:
            raise InputError("This needs Neo4j. Name a server with --neo4j URI or TERMWEAVE_NEO4J_URI.")
        if self._server is None:
            from termweave.loaders.stores.server import Neo4jStore

            self._server = Neo4jStore(workspace_id=self.folder.manifest().id, name=self._name(), **self._neo4j)
        return self._server

    def load(self, *, purge: bool = False) -> None:
        """Put the current build into the graph store."""
        corpus, build = self.built()
        if self.uses_neo4j:
            self.server().load(graph_tables(build, corpus), self.progress, purge=purge)
            self.server().terms(solve)  # Renews the scores if the load carried excluded terms over.
        else:
            self._embedded_store(corpus, build)

    def publish(self) -> None:
        """Bring the saved expansions in the graph store up to date."""

    def store(self, *, current: bool = True) -> Store:
        """Return the graph store. Neo4j is loaded only by `load`; if it is behind, that is an error when `current`."""
        if not self.uses_neo4j:
            return self._embedded_store(*self.built())
        manifest, loaded = self.folder.manifest(), self.server().loaded_build()
        if loaded is None or loaded != manifest.build or not self.is_built(manifest):
            holds = "an earlier build" if loaded else "no graph"
            problem = (
                f"Neo4j holds {holds} of this workspace. Run `termweave build` with --neo4j to load the current one."
            )
            if current or loaded is None:
                raise StoreError(problem)
            log.warning(problem)
        return self.server()

    def snapshot(self) -> Snapshot:
        """Return the build with the terms that the store holds now."""
        store = self.store()
        corpus, build = self.built()
        snapshot = self._snapshot
        if self.uses_neo4j or snapshot is None or snapshot.build is not build:
            snapshot = self._snapshot = Snapshot(corpus, build, store.terms(solve))
        return snapshot

    def close(self) -> None:
        """Release the graph stores."""
        for store in (self._server, self._embedded):
            if store:
                store.close()
        self._server = self._embedded = self._open = self._snapshot = None

    def _name(self) -> str:
        return self.folder.path.resolve().name

    def _embedded_store(self, corpus: Corpus, build: Build) -> Store:
        from termweave.loaders.stores.embedded import ENGINE_VERSION, EmbeddedStore, write_embedded

        path = build.files.path / f"graph-{ENGINE_VERSION}.lbug"
        if not path.exists():
            with reporting_disk_errors(self.folder), self.folder.writing() as manifest:
                if manifest.build == build.name and not path.exists():
                    self.progress("Loading the embedded store", 0, None)
                    with replacing(path) as draft:
                        write_embedded(draft, graph_tables(build, corpus), self._name())
        if self._embedded is None or self._embedded.loaded_build() != build.name:
            if self._embedded:
                self._embedded.close()
            self._embedded = None
            self._embedded = EmbeddedStore(path)
        return self._embedded


def solve(adjacency: Any) -> Any:
    """`eigenvector_centrality`, imported only by the commands that come to need it."""
    from termweave.service.graph.centrality import eigenvector_centrality

    return eigenvector_centrality(adjacency)
