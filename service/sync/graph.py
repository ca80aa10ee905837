"""What a workspace asks of its graph, whichever store holds it."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termweave.loaders.errors import InputError
from termweave.loaders.stores.base import GraphTables, Store
from termweave.loaders.stores.overlay import PARTS
from termweave.loaders.stores.statements import Statement, Statements
from termweave.service.analysis.term_scores import TermScores
from termweave.service.build.current import CurrentBuild
from termweave.service.build.identifiers import identifiers_of
from termweave.service.build.snapshot import Snapshot
from termweave.service.compute.arrays import Floats
from termweave.service.graph.options import Engine
from termweave.service.storage import outside
from termweave.service.storage.atomic import placing
from termweave.service.sync.overlay import overlay
from termweave.service.sync.tables import graph_tables

if TYPE_CHECKING:
    from termweave.loaders.stores.server import Neo4jStore


class Graph(ABC):
    """Threads may share it. It never closes a store, but lets go of it: the store closes after its last query."""

    def __init__(self, builds: CurrentBuild) -> None:
        self.builds, self.folder = builds, builds.folder

    @abstractmethod
    def build(self, changes: dict[str, Any], *, full: bool = False, take_over: bool = False) -> None:
        """Make the build, with these `changes` to its settings, and put it into the store."""

    @abstractmethod
    def publish(self, parts: Collection[str] = PARTS) -> None:
        """Take note that some `parts` of the overlay may have changed."""

    @abstractmethod
    def snapshot(self) -> Snapshot:
        """Return the build, with the statements that hold now."""

    @abstractmethod
    def centrality(self, snapshot: Snapshot, engine: Engine) -> Floats:
        """Return each term's centrality in the whole graph as the store holds it."""

    @abstractmethod
    def store(self, parts: Collection[str] = PARTS) -> Store:
        """Return the store, for Cypher that reads these `parts` of the overlay."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the store."""

    def statements(self) -> Statements:
        """Return what analysts have stated about terms. What a server last had holds without it too."""
        return outside.read(self.folder).statements

    def steer(self, statement: Statement, *, undo: bool) -> None:
        """Add a statement, or withdraw it."""
        with outside.editing(self.folder) as known:
            others = [item for item in known.statements if item != statement]
            known.statements = Statements.of(others if undo else [*others, statement])
            known.note_unsent([statement])

    def name(self) -> str:
        """Return the `workspace` property that the graph's nodes have, or ask for."""
        return self.folder.path.resolve().name

    def status(self) -> dict[str, Any]:
        """Return what `termweave status` shows of the store."""
        return {}

    def server(self) -> "Neo4jStore":
        """Connect to Neo4j, for what only a server can do."""
        raise InputError("This needs Neo4j. Name a server with --neo4j URI or TERMWEAVE_NEO4J_URI.")

    def unload(self) -> None:
        """Delete the graph from Neo4j."""
        self.server().drop()

    def write_import_files(self, target: Path) -> dict[str, int]:
        """Write all that a load would, for Neo4j's importer, and count the terms and edges."""
        from termweave.loaders.stores.server.import_files import write_import_files

        with placing(target, folder=True) as draft:
            tables, name = self.tables(Snapshot(*self.builds.open())), self.folder.path.resolve().name
            write_import_files(
                draft, tables, workspace_id=self.folder.manifest().id, name=name, home=outside.home_of(self.folder)
            )
        return {"terms": len(tables.terms), "edges": tables.size("co_occurs")}

    def tables(self, snapshot: Snapshot) -> GraphTables:
        """Return all that a store loads."""
        corpus, build, derived = snapshot.corpus, snapshot.plain_build, self.builds.derived
        identifiers = identifiers_of(derived, corpus, build)
        return graph_tables(build, corpus, identifiers, overlay(corpus, TermScores(derived, snapshot)))
