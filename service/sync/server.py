"""Keep a workspace's graph in Neo4j, and bring back what analysts exclude there."""

import logging
import os
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.overlay import PARTS
from termweave.service.analysis.term_scores import TermScores
from termweave.service.build.current import CurrentBuild
from termweave.service.build.snapshot import Snapshot, by_term
from termweave.service.compute.arrays import Floats, Matrix
from termweave.service.corpus.stored import Corpus
from termweave.service.graph.options import Engine
from termweave.service.storage import outside
from termweave.service.storage.folder import ChangedError
from termweave.service.sync.graph import Graph
from termweave.service.sync.overlay import overlay, versions

if TYPE_CHECKING:
    from termweave.loaders.stores.server import Neo4jStore

_COPY = (
    "This folder is a copy: the graph in Neo4j belongs to the original, and is left alone. "
    "If it was moved or restored here on purpose, run `termweave build --take-over` with --neo4j."
)

log = logging.getLogger("termweave")


class ServerGraph(Graph):
    """It connects at its first use. Credentials default to NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE."""

    def __init__(
        self, builds: CurrentBuild, uri: str, username: str | None, database: str | None, password: str | None = None
    ) -> None:
        super().__init__(builds)
        self._uri, self._password = uri, password
        self._username = username or os.environ.get("NEO4J_USERNAME") or None
        self._database = database or os.environ.get("NEO4J_DATABASE") or None
        self._connecting = threading.Lock()
        self._server: Neo4jStore | None = None
        self._snapshot: tuple[pl.DataFrame, Snapshot] | None = None

    @property
    def place(self) -> outside.Server:
        """Where the graph is."""
        return outside.Server(self._uri, self._username, self._database, outside.home_of(self.folder))

    def build(self, changes: dict[str, Any], *, full: bool = False, take_over: bool = False) -> None:
        """See `Graph`. A wrong address or password fails before the long work."""
        if take_over:
            self.server().take_over()
        elif self.server().is_copy():
            log.warning("%s This copy now gets a graph of its own.", _COPY)
        self.builds.make(changes, full=full)
        self._remember()
        self.server().load(self.tables(*self.builds.open()), self.builds.progress)
        self.publish()  # Renews the scores and names too, if the load carried excluded terms over.

    def publish(self) -> None:
        """See `Graph`. Before the first load this does nothing."""
        # Another process may publish in between, and the older of the two must not have the last word.
        while self.server().lacks(versions(self.folder, scores := self._loaded_scores())):
            self.server().publish(overlay(Corpus(self.folder), scores))

    def snapshot(self) -> Snapshot:
        """See `Graph`. Neo4j must hold the current build."""
        server = self._loaded_server()
        corpus, build = self.builds.open()
        terms, last = server.terms(_solve), self._snapshot
        if server.loaded_build() != build.name:
            raise ChangedError("The graph in Neo4j changed while it was being read. Try again.")
        if last is None or last[0] is not terms or last[1].build is not build:
            centrality = by_term(build, terms["text"], terms["eigenvector"])
            last = self._snapshot = terms, Snapshot(corpus, build, centrality > -np.inf, centrality)
            self._remember_exclusions(last[1])
        return last[1]

    def centrality(self, snapshot: Snapshot, engine: Engine) -> Floats:
        """See `Graph`. It is computed now, and written back to the nodes."""
        return by_term(snapshot.build, *self._loaded_server().centrality(None if engine == "gds" else _solve))

    def store(self, parts: Sequence[str] = PARTS) -> "Neo4jStore":
        """See `Graph`. Neo4j may be a build behind."""
        if problem := self._behind():
            if self.server().loaded_build() is None:
                raise StoreError(problem)
            log.warning(problem)
        return self.server()

    def unload(self) -> None:
        """See `Graph`. Its exclusions go with it."""
        self.server().drop()
        with outside.editing(self.folder) as known:
            known.servers = [other for other in known.servers if not other.is_at(self.place)]
            known.excluded_terms = []

    def close(self) -> None:
        """See `Graph`."""
        with self._connecting:
            self._server = self._snapshot = None

    def name(self) -> str:
        """See `Graph`."""
        return self.server().name() or super().name()

    def status(self) -> dict[str, Any]:
        """See `Graph`."""
        return {"neo4j_workspace": self.server().name()}

    def server(self) -> "Neo4jStore":
        """See `Graph`."""
        from termweave.loaders.stores.server import Neo4jStore

        with self._connecting:
            if self._server is None:
                manifest = self.folder.manifest()
                self._server = Neo4jStore(
                    self._uri,
                    workspace_id=manifest.id,
                    name=super().name(),
                    home=self.place.home,
                    released_build=manifest.released_build,
                    username=self._username,
                    password=self._password,
                    database=self._database,
                )
                if self._server.loaded_build():
                    self._remember()
            return self._server

    def _remember(self) -> None:
        place = self.place
        if place not in outside.read(self.folder).servers:
            with outside.editing(self.folder) as known:
                known.servers = [*(other for other in known.servers if not other.is_at(place)), place]

    def _remember_exclusions(self, snapshot: Snapshot) -> None:
        """The server speaks for the build's terms. An excluded term that the build lacks may come back."""
        before = outside.read(self.folder).excluded_terms
        absent = set(before).difference(snapshot.build.terms["text"]) if before else set()
        if (excluded := sorted(absent.union(snapshot.excluded_terms))) != before:
            with self.folder.working(snapshot.corpus.hash), outside.editing(self.folder) as known:
                known.excluded_terms = excluded

    def _loaded_server(self) -> "Neo4jStore":
        if problem := self._behind():
            raise StoreError(problem)
        return self.server()

    def _behind(self) -> str | None:
        loaded, ready = self.server().loaded_build(), self.builds.ready()
        if ready is None and loaded == self.builds.name():
            ready = self.builds.open()  # Only the folder's files are damaged or missing.
        if ready and loaded == ready[1].name:
            return None
        if loaded is None and self.server().is_copy():
            return f"{_COPY} Without --take-over, that gives this copy a graph of its own."
        holds = "an earlier build" if loaded else "no graph"
        return f"Neo4j holds {holds} of this workspace. Run `termweave build` with --neo4j to load the current one."

    def _loaded_scores(self) -> TermScores | None:
        if self._behind():
            return None
        snapshot = self.snapshot()
        return TermScores(self.builds.derived, snapshot.build, snapshot.allowed)


def _solve(adjacency: Matrix) -> Any:
    """`eigenvector_centrality`, imported only by the commands that come to need it."""
    from termweave.service.graph.centrality import eigenvector_centrality

    return eigenvector_centrality(adjacency)
