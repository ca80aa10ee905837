"""Keep a workspace's graph in Neo4j, and bring back what analysts state there."""

import logging
import os
import threading
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.overlay import PARTS
from termweave.loaders.stores.statements import Statements
from termweave.service.analysis.term_scores import TermScores
from termweave.service.build.current import CurrentBuild
from termweave.service.build.snapshot import Snapshot, by_term
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Matrix
from termweave.service.corpus.stored import Corpus
from termweave.service.graph.options import Engine
from termweave.service.storage import outside
from termweave.service.sync.graph import Graph
from termweave.service.sync.overlay import overlay, versions

if TYPE_CHECKING:
    from termweave.loaders.stores.server import Neo4jStore

_COPY = (
    "This folder is a copy: the graph in Neo4j belongs to the original, and is left alone. "
    "If it was moved or restored here on purpose, run `termweave build --take-over` with --neo4j."
)
_BEHIND = "Neo4j holds an earlier build of this workspace. `termweave build` with --neo4j loads the current one."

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
        self._snapshot: tuple[object, Snapshot] | None = None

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
        if self.server().state() is None:
            with outside.editing(self.folder) as known:
                known.note_unsent(known.statements)
        self.server().load(self.tables(Snapshot(*self.builds.open())), self.builds.progress)
        self.publish()  # Renews the scores and names too, if statements bear on them.

    def publish(self, parts: Collection[str] = PARTS) -> None:
        """See `Graph`. Before the first load this does nothing."""
        # Another process may publish in between, and the older of the two must not have the last word.
        while True:
            scores = self._loaded_scores() if "structure" in parts else None
            if not (stale := self.server().lacks(versions(self.folder, scores, parts))):
                return
            self.server().publish(overlay(Corpus(self.folder), scores, stale))

    def snapshot(self) -> Snapshot:
        """See `Graph`. While Neo4j holds another build, or part of one, only its statements are used."""
        server = self._loaded_server()
        corpus, build = self.builds.open()
        statements, state = self.statements(), server.state()
        is_in_step = state is not None and state.is_whole and state.build == build.name
        if state and is_in_step and not state.loading and state.scored_without != statements.fingerprint:
            server.centrality(_solve)
            state = server.state()
        version, last = (statements, state and state.scored_without, is_in_step), self._snapshot
        if last is None or last[0] != version or last[1].plain_build is not build:
            if not is_in_step:
                log.warning(_BEHIND)
            stored = partial(self._stored_centrality, build, statements) if is_in_step else None
            last = self._snapshot = version, Snapshot(corpus, build, statements, stored)
        return last[1]

    def statements(self) -> Statements:
        """See `Graph`. Those that were made without the server go there first."""
        server, corpus = self.server(), self.folder.manifest().corpus
        if server.state() is None:
            return super().statements()
        if outside.read(self.folder).unsent:
            with outside.editing(self.folder) as known:
                unsent, in_force = set(Statements.of(known.unsent)), set(known.statements)
                server.steer(unsent & in_force, unsent - in_force)
                known.unsent = []
        if (statements := server.statements()) != super().statements():
            with self.folder.working(corpus), outside.editing(self.folder) as known:
                if not known.unsent:
                    known.statements = statements
        return statements

    def centrality(self, snapshot: Snapshot, engine: Engine) -> Floats:
        """See `Graph`. It is computed now, and written back to the nodes."""
        if snapshot.stored_centrality is None:
            if engine == "gds":
                raise StoreError(_BEHIND)
            return snapshot.centrality
        scores = self.server().centrality(None if engine == "gds" else _solve)
        self._snapshot = None
        return by_term(snapshot.build, *scores)

    def store(self, parts: Collection[str] = PARTS) -> "Neo4jStore":
        """See `Graph`. Neo4j may be a build behind."""
        server = self._loaded_server()
        if outside.read(self.folder).unsent:
            self.statements()
        if not self._holds_build():
            log.warning(_BEHIND)
        return server

    def unload(self) -> None:
        """See `Graph`. Its statements go with it."""
        self.server().drop()
        with outside.editing(self.folder) as known:
            known.servers = [other for other in known.servers if not other.is_at(self.place)]
            known.forget(known.words)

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

    def _loaded_server(self) -> "Neo4jStore":
        server = self.server()
        if server.loaded_build():
            return server
        if server.is_copy():
            raise StoreError(f"{_COPY} Without --take-over, that gives this copy a graph of its own.")
        raise StoreError("Neo4j holds no graph of this workspace. Run `termweave build` with --neo4j to load it.")

    def _holds_build(self) -> bool:
        return self.server().loaded_build() == self.builds.name()

    def _loaded_scores(self) -> TermScores | None:
        state = self.server().state()
        is_in_step = state and state.is_whole and self._holds_build()
        return TermScores(self.builds.derived, self.snapshot()) if is_in_step else None

    def _stored_centrality(self, build: Build, statements: Statements) -> Floats | None:
        """Return the server's scores, unless it has moved on to another build or other statements."""
        with suppress(StoreError):
            terms, state = self.server().terms(_solve), self.server().state()
            if state and (state.build, state.scored_without) == (build.name, statements.fingerprint):
                return by_term(build, *terms)
        return None


def _solve(adjacency: Matrix) -> Any:
    """`eigenvector_centrality`, imported only by the commands that come to need it."""
    from termweave.service.graph.centrality import eigenvector_centrality

    return eigenvector_centrality(adjacency)
