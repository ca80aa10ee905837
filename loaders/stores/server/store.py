"""A folder's own graph in a Neo4j database."""

import weakref
from collections.abc import Collection, Mapping

import neo4j
import polars as pl

from termweave.loaders.errors import StoreError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.stores.base import GraphTables, Home
from termweave.loaders.stores.overlay import PUBLISHED, Overlay
from termweave.loaders.stores.schema import TERM
from termweave.loaders.stores.server import loading, overlay, removal
from termweave.loaders.stores.server.connection import Connection, Transaction
from termweave.loaders.stores.server.ownership import OwnedState
from termweave.loaders.stores.server.removal import Inventory, Keys
from termweave.loaders.stores.server.scores import Solver, TermGraph
from termweave.loaders.stores.server.shared import SharedStore
from termweave.loaders.stores.server.state import State


class Neo4jStore(SharedStore):
    """It connects at once, so that a wrong address or password fails before any work.

    `workspace_id` and `home` find the graph, so a copy of a folder gets its own. `name` becomes its `workspace`
    property at the first load, with a suffix if another graph has it. A graph that has no home yet goes to the folder
    of its name or, until that one comes, to a folder whose `released_build` it holds.

    Credentials default to NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE. A caller's `driver` is used in place of
    `uri`, and left open. The store closes when the last thread lets go of it.
    """

    _node: OwnedState

    def __init__(
        self,
        uri: str,
        *,
        workspace_id: str,
        name: str,
        home: Home,
        released_build: str | None = None,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
        driver: neo4j.Driver | None = None,
    ) -> None:
        connection = Connection(uri, username, password, database, driver)
        super().__init__(OwnedState(connection, workspace_id, name, home, released_build))
        self._release = weakref.finalize(self, connection.close)

    def close(self) -> None:
        """Release the connection now."""
        self._release()

    def is_copy(self) -> bool:
        """Whether this folder has no graph here, while another folder of the same workspace has."""
        return self.state() is None and bool(self._node.lineage())

    def take_over(self) -> None:
        """Make the original's graph this folder's, in place of its own. If that is gone, a sole copy's will do."""
        own, graphs = self.state(), self._node.lineage()
        if not graphs:
            return
        original = graphs[0]
        if len(graphs) > 1 and original.workspace_id != self._node.workspace_id:
            raise StoreError("Neo4j holds only graphs of this workspace's copies. Build without --take-over.")
        if own and own.workspace_id != original.workspace_id:
            inventory = Inventory(self._connection, own.name)
            if inventory.additions(inventory.nodes):
                raise StoreError(
                    f"This folder has a graph of its own, {own.name!r}, that analysts have added to. "
                    "To give that up, run `termweave unload` first."
                )
            self.drop()
        self._connection.write(lambda tx: self._node.update(tx, original, loading=None, provisional=None))

    def load(self, tables: GraphTables, progress: Progress = silent) -> int:
        """Make the graph that of `tables`, keeping analysts' additions. Return how many nodes and edges changed."""
        return loading.load(self._node, tables, progress)

    def keys(self) -> dict[str, list[str]]:
        """For each label, the keys of our nodes, former ones included."""
        state = self.state()
        nodes = Inventory(self._connection, state.name).nodes if state else {}
        return {label: sorted({node.key for node in each}) for label, each in nodes.items()}

    def additions_on(self, keys: Keys) -> int:
        """How many of analysts' labels, properties and links `forget` would destroy with these nodes."""
        state = self.state()
        if state is None or not any(keys.values()):
            return 0
        inventory = Inventory(self._connection, state.name)
        return inventory.additions(inventory.chosen(keys))

    def forget(self, *, documents_kept: Collection[str], erased: Keys) -> None:
        """Remove some nodes with all that is on them, and the documents whose hash is not kept, whose additions wait.

        Whatever may quote them is cleared, for the next `load` to write again. It is safe to kill and to repeat.
        """
        removal.forget(self._node, documents_kept, erased)

    def lacks(self, versions: Mapping[str, str]) -> list[str]:
        """The parts of the overlay that the database has other versions of, if it holds a whole graph."""
        state = self.state()
        published = (part for part in PUBLISHED if part in versions)
        return (
            [part for part in published if getattr(state, part) != versions[part]] if state and state.is_whole else []
        )

    def publish(self, changes: Overlay) -> None:
        """Write the overlay in one transaction, and nothing else. Without a whole graph this does nothing."""
        self._node.publish(lambda tx: overlay.write(tx, self._node, changes))

    def drop(self) -> None:
        """Remove this workspace's nodes, with whatever was added to them. No other node is touched."""
        removal.drop(self._node)

    def terms(self, solve: Solver) -> pl.DataFrame:
        """`text` and `eigenvector` of the terms that count. The scores are renewed if the statements have changed."""

        def stored(state: State) -> pl.DataFrame | None:
            graph = self._term_graph(state)
            return graph.terms if state.scored_without == graph.statements.fingerprint else None

        terms = self._node.read(stored)
        return self.centrality(solve) if terms is None else terms.select("text", "eigenvector")

    def centrality(self, solve: Solver | None) -> pl.DataFrame:
        """As `terms`, computed now on the database's edges and written back: by `solve`, or by GDS if None."""

        def compute(state: State) -> tuple[State, TermGraph, pl.Series]:
            graph = self._term_graph(state)
            return state, graph, pl.Series("eigenvector", graph.eigenvector(solve), pl.Float64)

        then, graph, scores = self._node.read(compute)

        def write_back(tx: Transaction) -> None:
            now = self._node.lock(tx)
            # A load may have replaced the weights since, or have read the scores that it means to replace.
            if now and now.counter == then.counter and not now.loading:
                overlay.write_properties(tx, now.name, TERM, graph.for_every_node(scores.to_numpy()))
                self._node.update(tx, now, scored_without=graph.statements.fingerprint)

        self._node.publish(write_back)
        return graph.terms.select("text", scores)
