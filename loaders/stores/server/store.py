"""One workspace's graph in a Neo4j database."""

import weakref
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import neo4j
import polars as pl

from termweave.cypher import Dialect
from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.stores.base import GraphTables, Home
from termweave.loaders.stores.overlay import Overlay
from termweave.loaders.stores.server import additions, gds, loading, overlay, querying, removal, scores
from termweave.loaders.stores.server.connection import Connection, Transaction
from termweave.loaders.stores.server.scores import Solver, fingerprint
from termweave.loaders.stores.server.state import State, StateNode
from termweave.loaders.stores.server.subgraph import to_subgraph

if TYPE_CHECKING:
    from py2neo import Subgraph


class Neo4jStore:
    """The `Store` on a server. It connects at once, so that a wrong address or password fails before any work.

    `workspace_id` and `home` find the graph, so a copy of a folder gets its own. `name` becomes its `workspace`
    property at the first load, with a suffix if another graph has it. A graph that has no home yet goes to the folder
    of its name or, until that one comes, to a folder whose `released_build` it holds.

    Credentials default to NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE. A caller's `driver` is used in place of
    `uri`, and left open. Threads may share the store. It closes when the last lets go of it.
    """

    dialect: Dialect = "neo4j"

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
        self._connection = Connection(uri, username, password, database, driver)
        self._node = StateNode(self._connection, workspace_id, name, home, released_build)
        self._release = weakref.finalize(self, self._connection.close)
        self._last_terms: tuple[object, pl.DataFrame] | None = None

    def name(self) -> str | None:
        """The `workspace` property of this graph's nodes, or None before the first load."""
        state = self._node.get()
        return state.name if state and state.build else None

    def loaded_build(self) -> str | None:
        """The build that the database holds, or None before the first load."""
        state = self._node.get()
        return state.build if state else None

    def is_copy(self) -> bool:
        """Whether this folder has no graph here, while another folder of the same workspace has."""
        return self._node.get() is None and bool(self._node.lineage())

    def take_over(self) -> None:
        """Make the original's graph this folder's, in place of its own. If that is gone, a sole copy's will do."""
        own, graphs = self._node.get(), self._node.lineage()
        if not graphs:
            return
        original = graphs[0]
        if len(graphs) > 1 and original.workspace_id != self._node.workspace_id:
            raise StoreError("Neo4j holds only graphs of this workspace's copies. Build without --take-over.")
        if own and own.workspace_id != original.workspace_id:
            if self._connection.read(lambda tx: additions.has_any(tx, own.name)):
                raise StoreError(
                    f"This folder has a graph of its own, {own.name!r}, that analysts have added to. "
                    "To give that up, run `termweave unload` first."
                )
            self.drop()
        self._connection.write(lambda tx: self._node.update(tx, original, loading=None, provisional=None))

    def load(self, tables: GraphTables, progress: Progress = silent) -> bool:
        """Make the graph that of `tables`, keeping analysts' additions. Returns False if no node had to be replaced."""
        self._last_terms = None
        return loading.load(self._node, tables, progress)

    def words(self) -> list[str]:
        """The text of every term, former and left-over ones included."""
        state = self._node.get()
        return [row["text"] for row in self._rows("words", state)] if state else []

    def additions_on(self, terms: Sequence[str]) -> int:
        """How many of analysts' labels, properties and links `forget` would destroy with these terms."""
        state = self._node.get()
        return self._connection.read(lambda tx: additions.count(tx, state.name, "Term", list(terms))) if state else 0

    def forget(self, *, documents_kept: Collection[str], terms: Sequence[str]) -> None:
        """Remove `terms` with all that is on them, and the documents whose hash is not kept, whose additions wait.

        Whatever may quote them is cleared, for the next `load` to write again. It is safe to kill and to repeat.
        """
        removal.forget(self._node, list(documents_kept), list(terms))

    def lacks(self, versions: Mapping[str, str]) -> bool:
        """Whether the database holds a graph, but not with these versions of the overlay's parts."""
        state = self._node.get()
        return bool(state and state.build and any(getattr(state, part) != name for part, name in versions.items()))

    def publish(self, changes: Overlay) -> None:
        """Replace the overlay in one transaction, and nothing else. Before the first load this does nothing."""
        if self._node.get():
            self._node.publish(lambda tx: overlay.write(tx, self._node, changes))

    def drop(self) -> None:
        """Remove this workspace's nodes, with whatever was added to them. No other node is touched."""
        removal.drop(self._node)

    def terms(self, solve: Solver) -> pl.DataFrame:
        """`text` and `eigenvector` of the terms that are not excluded; scores are renewed if exclusions changed."""

        def stored(state: State) -> tuple[object, pl.DataFrame] | None:
            count, total, excluded = self._rows("terms_summary", state)[0]
            if state.scored_without != fingerprint(excluded):
                return None
            summary, last = (state.build, state.scored_without, count, total), self._last_terms
            return last if last and last[0] == summary else (summary, scores.included(self._terms(state)))

        found = self._last_terms = self._node.read(stored)
        return found[1] if found else self.centrality(solve)

    def centrality(self, solve: Solver | None) -> pl.DataFrame:
        """As `terms`, computed now on the database's edges and written back: by `solve`, or by GDS if None."""
        state, terms = self._node.read(lambda state: (state, self._scored(state, solve)))

        def write_back(tx: Transaction) -> None:
            now = self._node.lock(tx)
            if now and now.counter == state.counter:  # Otherwise a load may have replaced the weights since.
                tx.run(
                    "write_scores", texts=terms["text"].to_list(), scores=terms["eigenvector"].to_list(), **now.marks
                )
                self._node.update(tx, now, scored_without=_exclusions(terms))

        self._node.publish(write_back)
        return scores.included(terms)

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, timeout: float, trusted: bool = False
    ) -> list[dict[str, Any]]:
        """Run one read-only statement, with `$workspace` bound. Values are plain JSON types."""
        return self._node.read(lambda state: querying.query(self._connection, cypher, parameters, state.name, timeout))

    def neighbourhood(self, term: str, *, top: int = 25) -> "Subgraph":
        """`term`, its `top` strongest neighbours that are not excluded, and the co-occurrence edges among them all."""
        if top < 1:
            raise InputError(f"top is {top}. Ask for at least 1 neighbour.")
        rows = self._node.read(lambda state: self._rows("neighbourhood", state, term=term, top=top))
        if not rows:
            raise InputError(f"The graph has no term {term!r}. Give it as `termweave rank` spells it.")
        return to_subgraph(rows)

    def close(self) -> None:
        """Release the connection now."""
        self._release()

    def _rows(self, name: str, state: State, **parameters: Any) -> list[neo4j.Record]:
        return self._connection.read(lambda tx: tx.run(name, **state.marks, **parameters))

    def _terms(self, state: State) -> pl.DataFrame:
        return scores.term_table([tuple(row) for row in self._rows("terms", state)])

    def _scored(self, state: State, solve: Solver | None) -> pl.DataFrame:
        terms = self._terms(state)
        if solve is None:
            found = gds.eigenvector(self._connection, terms.filter(~pl.col("excluded"))["node"].to_list())
        else:
            found = scores.solve_adjacency(terms, self._rows("adjacency", state), solve)
        return scores.with_scores(terms, found)


def _exclusions(terms: pl.DataFrame) -> str:
    return fingerprint(terms.filter("excluded")["text"])
