"""A workspace's record in the database, and the guard that shows readers only whole graphs.

Neo4j is read-committed: while a transaction commits, a reader can see part of it. So a counter is made odd just before
a change commits, and even after. A reader's answer counts only if it saw the same even value before and after.
Writers hold the state node's lock, so whoever gets that lock knows that no commit is under way.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TypeVar

from termweave.loaders.errors import StoreError, TermweaveError
from termweave.loaders.stores.base import Home
from termweave.loaders.stores.server.connection import Connection, Transaction

T = TypeVar("T")

FORMAT = 2
"""Of the graph. Format 1 recorded none."""

_READ_ATTEMPTS = 100
_PAUSE_SECONDS = 0.05
_PAUSES_BEFORE_RECOVERY = 10


@dataclass(frozen=True)
class State:
    """What the state node holds."""

    workspace_id: str
    """The workspace's id, with a suffix on the graph of a copy."""
    name: str
    counter: int | None = None
    format: int = 1
    host: str = ""
    path: str = ""
    inode: str = ""
    """These three are the graph's `Home`. Version 0.1.0 recorded none."""
    provisional: bool = False
    """The graph had no home, and went to a folder of another name. A folder of its own name wins it back."""
    build: str | None = None
    partial: bool = False
    """A change is going in by batches, or was cut short. The next load finishes it."""
    loading: str | None = None
    """The token of the only load that may write."""
    scored_without: str | None = None
    """The `fingerprint` of the statements that held when the stored scores were computed."""
    expansions: str | None = None
    structure: str | None = None
    predictions: str | None = None
    """These three are the versions of the overlay's parts that the database holds."""

    @property
    def is_whole(self) -> bool:
        """Whether the database holds all of one build."""
        return self.build is not None and not self.partial

    @property
    def home(self) -> Home:
        """The folder that owns the graph."""
        return Home(self.host, self.path, self.inode)


class StateNode:
    """Reads and changes the state of one graph, and orders its readers and writers."""

    def __init__(self, connection: Connection, workspace_id: str) -> None:
        self.connection = connection
        self.workspace_id = workspace_id

    def get(self) -> State | None:
        """The state now, or None if there is no such graph."""
        return self.connection.read(self.look)

    def lineage(self) -> list[State]:
        """The states of the workspace's graph and of its copies' graphs, in that order."""
        return self.connection.read(self._graphs)

    def look(self, tx: Transaction) -> State | None:
        """The state, within a transaction."""
        return self._own(self._graphs(tx))

    def lock(self, tx: Transaction) -> State | None:
        """The state, which nobody else can change until `tx` ends."""
        if state := self.look(tx):
            tx.run("lock_state", id=state.workspace_id)
        return state and self.look(tx)

    def update(self, tx: Transaction, state: State, **changes: str | bool | None) -> None:
        """Set fields of the state."""
        tx.run("update_state", id=state.workspace_id, changes=changes)

    def publish(self, change: Callable[[Transaction], T]) -> T:
        """Commit a change that readers must see whole or not at all. `change` must begin by taking the lock."""

        def announced(tx: Transaction) -> T:
            result = change(tx)
            if state := self.look(tx):
                self.connection.write(lambda other: other.run("make_version_odd", id=state.workspace_id))
            return result

        result = self.connection.write(announced)
        self.connection.write(self._settle)
        return result

    def read(self, work: Callable[[State], T]) -> T:
        """The result of `work`, which is repeated until it has run on one whole graph."""
        for _ in range(_READ_ATTEMPTS):
            before = self._settled()
            try:
                result = work(_require_whole(before))
            except TermweaveError:
                if _version(self.get()) == _version(before):
                    raise
            else:
                if _version(self.get()) == _version(before):
                    return result
        raise StoreError("The graph keeps changing while it is read. Try again when the other loads have ended.")

    def _own(self, graphs: list[State]) -> State | None:
        return next((state for state in graphs if state.workspace_id == self.workspace_id), None)

    def _settled(self) -> State | None:
        """The state, once no commit is under way."""
        pauses = 0
        while (_version(state := self.get()) or 0) % 2:
            pauses += 1
            if pauses < _PAUSES_BEFORE_RECOVERY:
                time.sleep(_PAUSE_SECONDS)
            else:
                self.connection.write(self._settle)
        return state

    def _settle(self, tx: Transaction) -> None:
        if state := self.lock(tx):
            tx.run("make_version_even", id=state.workspace_id)

    def _graphs(self, tx: Transaction) -> list[State]:
        names = {field.name for field in fields(State)}
        records = (row["state"] for row in tx.run("state", lineage=self.workspace_id))
        states = [State(**{name: record[name] for name in names & record.keys()}) for record in records]
        if any(state.format > FORMAT for state in states):
            raise StoreError("A later version of termweave wrote this workspace's graph in Neo4j. Upgrade termweave.")
        return states


def _version(state: State | None) -> int | None:
    return state.counter if state else None


def _require_whole(state: State | None) -> State:
    if state is None or state.build is None:
        raise StoreError("Neo4j holds no graph of this workspace. Run `termweave build` with --neo4j.")
    if state.partial:
        raise StoreError(
            "The graph in Neo4j is not whole: a large reload is under way, or was cut short. "
            "Wait for it, or finish it by `termweave build` with --neo4j."
        )
    return state
