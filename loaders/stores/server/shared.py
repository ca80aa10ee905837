"""A graph in a Neo4j database, as anyone with the server's password can use it."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar

from termweave.cypher import Dialect
from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.stores.server import querying, steering
from termweave.loaders.stores.server.connection import Connection, Transaction
from termweave.loaders.stores.server.scores import TermGraph
from termweave.loaders.stores.server.state import FORMAT, State, StateNode
from termweave.loaders.stores.server.subgraph import to_subgraph
from termweave.loaders.stores.statements import Statement, Statements

if TYPE_CHECKING:
    from py2neo import Subgraph

T = TypeVar("T")


def graphs(connection: Connection) -> list[dict[str, Any]]:
    """The rows of workspaces.cypher."""
    return [row.data() for row in connection.read(lambda tx: tx.run("workspaces"))]


class SharedStore:
    """The `Store` on a server. Threads may share it."""

    dialect: Dialect = "neo4j"

    def __init__(self, node: StateNode) -> None:
        self._node, self._connection = node, node.connection

    @classmethod
    def named(cls, connection: Connection, name: str) -> Self:
        """Open the graph that has this name, without its folder."""
        ids = {graph["name"]: graph["id"] for graph in graphs(connection)}
        if name not in ids:
            known = f"It has: {', '.join(ids)}." if ids else "It has none."
            raise InputError(f"No workspace folder and no graph in Neo4j is named {name!r}. {known}")
        store = cls(StateNode(connection, ids[name]))
        if (state := store.state()) and state.format < FORMAT:
            raise StoreError(
                f"An earlier termweave loaded {name!r}. Ask its owner to run `termweave build` with this one."
            )
        return store

    def state(self) -> State | None:
        """What the database records of the graph, or None if it has none."""
        return self._node.get()

    def name(self) -> str | None:
        """The `workspace` property of this graph's nodes, or None before the first load."""
        state = self.state()
        return state.name if state and state.build else None

    def loaded_build(self) -> str | None:
        """The last build that was loaded in full, or None before the first load."""
        state = self.state()
        return state.build if state else None

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, timeout: float, trusted: bool = False
    ) -> list[dict[str, Any]]:
        """Run one read-only statement, with `$workspace` bound. Values are plain JSON types."""
        return self._node.read(lambda state: querying.query(self._connection, cypher, parameters, state.name, timeout))

    def statements(self) -> Statements:
        """What analysts have stated about the terms."""

        def read(tx: Transaction) -> Statements:
            state = self._node.look(tx)
            return steering.read(tx, state.name) if state else Statements()

        return self._connection.read(read)

    def steer(self, stated: Iterable[Statement] = (), retracted: Iterable[Statement] = ()) -> None:
        """Add some statements and withdraw others."""
        changes = list(stated), list(retracted)

        def write(tx: Transaction) -> None:
            if state := self._node.lock(tx):
                steering.write(tx, state.name, *changes)

        self._connection.write(write)

    def on_term_graph(self, work: Callable[[TermGraph], T]) -> T:
        """The result of `work` on the terms and edges of one whole graph."""
        return self._node.read(lambda state: work(self._term_graph(state)))

    def neighbourhood(self, term: str, *, top: int = 25) -> "Subgraph":
        """`term`, its `top` strongest neighbours that are not excluded, and the co-occurrence edges among them all."""
        if top < 1:
            raise InputError(f"top is {top}. Ask for at least 1 neighbour.")

        def read(state: State) -> list[Any]:
            return self._connection.read(lambda tx: tx.run("neighbourhood", workspace=state.name, term=term, top=top))

        if not (rows := self._node.read(read)):
            raise InputError(f"The graph has no term {term!r}. Give it as `termweave rank` spells it.")
        return to_subgraph(rows)

    def close(self) -> None:
        """Do nothing: the connection is the caller's."""

    def _term_graph(self, state: State) -> TermGraph:
        return TermGraph(self._connection, state.name, self.statements())
