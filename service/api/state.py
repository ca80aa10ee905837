"""Keep a workspace's build and graph store in step with its documents."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import filelock

from termweave.loaders.errors import InputError, StoreError, WorkspaceError
from termweave.loaders.progress import Progress
from termweave.loaders.stores.base import Store
from termweave.loaders.stores.overlay import PARTS
from termweave.service.build.snapshot import Snapshot
from termweave.service.build.stored import Build, build_name
from termweave.service.compute.parallel import Workers
from termweave.service.corpus import predictions
from termweave.service.corpus.stored import Corpus
from termweave.service.corpus.writing import reporting_disk_errors
from termweave.service.storage.derived import Derived
from termweave.service.storage.folder import BUILDS, Folder, Manifest, replacing
from termweave.service.storage.settings import Settings
from termweave.service.sync.tables import graph_tables

if TYPE_CHECKING:
    from termweave.loaders.stores.server import Neo4jStore
    from termweave.service.sync.embedded import EmbeddedCopy
    from termweave.service.sync.overlay import TermScores

log = logging.getLogger("termweave")


class State:
    """What a `Workspace` has open. Each call checks the manifest, so another process's changes are seen.

    Threads may share it. It never closes a store, but lets go of it: the store closes when its last query has ended.
    """

    def __init__(self, folder: Folder, *, neo4j: dict[str, Any] | None, workers: Workers, progress: Progress) -> None:
        self.folder, self.workers, self.progress = folder, workers, progress
        self.derived = Derived(folder)
        self._neo4j = neo4j
        self._opening, self._connecting = threading.Lock(), threading.Lock()
        self._server: Neo4jStore | None = None
        self._embedded: EmbeddedCopy | None = None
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
        with self._opening:
            manifest, held = self.folder.manifest(), self._open
            while held is None or held[0] != manifest:
                if self.is_built(manifest):
                    build = Build(self.folder.path / BUILDS / str(manifest.build), Settings(**manifest.settings))
                    held = self._open = manifest, Corpus(self.folder, manifest), build
                else:
                    self._catch_up(manifest)
                    manifest = self.folder.manifest()
            return held[1:]

    def rebuild(self, changes: dict[str, Any], *, to_load: bool = False) -> None:
        """Build with the saved settings and `changes` to them, unless that build is there already.

        If `load` is to follow, the embedded file is written while the vectors train.
        """
        with reporting_disk_errors(self.folder), self.folder.writing() as manifest:
            if not manifest.texts:
                raise WorkspaceError(f"{self.folder.path} holds no documents. Add some with `termweave ingest PATH`.")
            settings = Settings(**manifest.settings | changes)
            wanted = replace(manifest, settings=asdict(settings), build=build_name(manifest.corpus, settings))
            if wanted.build == manifest.build and self.is_built(manifest):
                return
            from termweave.service.build.builder import write_build

            with replacing(self.folder.path / BUILDS / str(wanted.build)) as draft:
                meanwhile = self._copy().write_ahead if to_load and not self.uses_neo4j else None
                corpus = Corpus(self.folder, manifest)
                write_build(draft, corpus, settings, workers=self.workers, progress=self.progress, meanwhile=meanwhile)
            self.folder.commit(wanted)
            self.derived.sweep()

    def server(self) -> "Neo4jStore":
        """Connect to Neo4j."""
        if self._neo4j is None:
            raise InputError("This needs Neo4j. Name a server with --neo4j URI or TERMWEAVE_NEO4J_URI.")
        from termweave.loaders.stores.server import Neo4jStore

        with self._connecting:
            if self._server is None:
                self._server = Neo4jStore(workspace_id=self.folder.manifest().id, name=self.name, **self._neo4j)
            return self._server

    @property
    def name(self) -> str:
        """The name that the workspace's graph asks for."""
        return self.folder.path.resolve().name

    def load(self, *, purge: bool = False) -> None:
        """Put the current build into the graph store."""
        from termweave.service.sync.overlay import TermScores, overlay

        if not self.uses_neo4j:
            self.cypher_store(())
            return
        corpus, build = self.built()
        tables = graph_tables(build, corpus, overlay(self.folder, TermScores(self.derived, build)))
        self.server().load(tables, self.progress, purge=purge)
        self.publish()  # Renews the scores and names too, if the load carried excluded terms over.

    def publish(self) -> None:
        """Bring the saved expansions, predictions and structure scores in Neo4j up to date, if it holds the graph.

        The embedded file needs no call: `cypher_store` notices what changed.
        """
        if not self.uses_neo4j:
            return
        from termweave.service.sync.overlay import overlay, versions

        # Another process may publish in between, and the older of the two must not have the last word.
        while self.server().lacks(versions(self.folder, scores := self._loaded_scores())):
            self.server().publish(overlay(self.folder, scores))

    def forget_removed(self) -> None:
        """Delete what is kept outside the build about documents that have left the workspace."""
        predictions.forget_removed(self.folder)
        self.derived.sweep()

    def loaded_server(self) -> "Neo4jStore":
        """Connect to Neo4j, which must hold the current build."""
        if problem := self._behind():
            raise StoreError(problem)
        return self.server()

    def cypher_store(self, parts: Sequence[str] = PARTS) -> Store:
        """Return the graph store for Cypher that reads these `parts` of the overlay. Neo4j may be a build behind."""
        if not self.uses_neo4j:
            return self._copy().store(*self.built(), parts)
        if problem := self._behind():
            if self.server().loaded_build() is None:
                raise StoreError(problem)
            log.warning(problem)
        return self.server()

    def snapshot(self) -> Snapshot:
        """Return the build with the terms that the store holds now."""
        store = self.loaded_server() if self.uses_neo4j else None
        corpus, build = self.built()
        # Nothing can be excluded in the embedded file, so it holds exactly the build's terms.
        terms = store.terms(solve) if store else build.terms
        if store and store.loaded_build() != build.name:
            raise StoreError("The graph in Neo4j changed while it was being read. Try again.")
        snapshot = self._snapshot
        if snapshot is None or snapshot.build is not build or snapshot.stored_terms is not terms:
            snapshot = self._snapshot = Snapshot(corpus, build, terms)
        return snapshot

    def close(self) -> None:
        """Let go of the build and the graph stores."""
        with self._connecting:
            self._server = self._embedded = self._open = self._snapshot = None

    def _catch_up(self, manifest: Manifest) -> None:
        if manifest != self.folder.manifest():
            return None
        if manifest.texts:
            log.warning("The documents have changed since the last build, if any. Building them first.")
        while True:
            try:
                return self.rebuild({})
            except WorkspaceError as error:
                if not isinstance(error.__cause__, filelock.Timeout):
                    raise
                self.progress("Waiting for another termweave to finish writing", 0, None)

    def _behind(self) -> str | None:
        manifest, loaded = self.folder.manifest(), self.server().loaded_build()
        if loaded is not None and loaded == manifest.build and self.is_built(manifest):
            return None
        holds = "an earlier build" if loaded else "no graph"
        return f"Neo4j holds {holds} of this workspace. Run `termweave build` with --neo4j to load the current one."

    def _loaded_scores(self) -> "TermScores | None":
        from termweave.service.sync.overlay import TermScores

        if self._behind():
            return None
        snapshot = self.snapshot()
        return TermScores(self.derived, snapshot.build, snapshot.allowed)

    def _copy(self) -> "EmbeddedCopy":
        from termweave.service.sync.embedded import EmbeddedCopy

        with self._connecting:
            if self._embedded is None:
                self._embedded = EmbeddedCopy(self.folder, self.derived, self.name, self.progress)
            return self._embedded


def solve(adjacency: Any) -> Any:
    """`eigenvector_centrality`, imported only by the commands that come to need it."""
    from termweave.service.graph.centrality import eigenvector_centrality

    return eigenvector_centrality(adjacency)
