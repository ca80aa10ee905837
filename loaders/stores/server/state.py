"""A workspace's record in the database, and the guard that shows readers only whole graphs.

Neo4j is read-committed: while a transaction commits, a reader can see part of it. So a counter is made odd just before
a change commits, and even after. A reader's answer counts only if it saw the same even value before and after.
Writers hold the state node's lock, so whoever gets that lock knows that no commit is under way.
"""

import hashlib
import secrets
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from typing import TypeAlias, TypeVar

from termweave.loaders.errors import StoreError, TermweaveError
from termweave.loaders.stores.base import Home
from termweave.loaders.stores.server import marking
from termweave.loaders.stores.server.connection import Connection, Transaction, neo4j_code

T = TypeVar("T")
Marks: TypeAlias = dict[str, str | None]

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
    marked: bool = False
    """Whether the nodes and edges hold their own ids."""
    host: str = ""
    path: str = ""
    inode: str = ""
    """These three are the graph's `Home`. Version 0.1.0 recorded none."""
    provisional: bool = False
    """The graph had no home, and went to a folder of another name. A folder of its own name wins it back."""
    build: str | None = None
    loading: str | None = None
    """The token of the only load that may write."""
    scored_without: str | None = None
    """The `fingerprint` of the terms that were excluded when the stored scores were computed."""
    expansions: str | None = None
    structure: str | None = None
    predictions: str | None = None
    """These three are the versions of the overlay's parts that the database holds."""

    @property
    def marks(self) -> Marks:
        """The properties that the nodes in place carry."""
        return {"workspace": self.name, "build": self.build}

    @property
    def home(self) -> Home:
        """The folder that owns the graph."""
        return Home(self.host, self.path, self.inode)


class StateNode:
    """Finds one folder's state among those of its copies, changes it, and orders its readers and writers.

    It is looked for each time, as another folder may take the graph over.
    """

    def __init__(
        self, connection: Connection, workspace_id: str, name: str, home: Home, released_build: str | None
    ) -> None:
        self.connection = connection
        self.workspace_id = workspace_id
        self._name, self._home, self._released_build = name, home, released_build

    def get(self) -> State | None:
        """The state now, or None if the folder has no graph. An older or imported graph is claimed and marked first."""
        graphs = self.lineage()
        state = self._own(graphs)
        if (state is None or state.provisional) and any(map(self._may_claim, graphs)):
            state = self.connection.write(self._claim_original)
        if state and not state.marked:
            marking.mark(self.connection, state.workspace_id, state.marks)
        return state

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
        """Set fields of the state, and record where the folder is now."""
        tx.run("update_state", id=state.workspace_id, changes=changes | asdict(self._home))

    def create(self) -> None:
        """Give the folder a state, unless it has one."""
        while self.get() is None:
            taken = [state.workspace_id for state in self.lineage()]
            is_copy = self.workspace_id in taken
            key = f"{self.workspace_id}-{_digest(repr((self._home, taken)))[:12]}" if is_copy else self.workspace_id
            *preferred, last = self._names(key)[is_copy:]
            for name in preferred:
                try:
                    self._create(key, name)
                    break
                except StoreError as error:
                    if not neo4j_code(error).endswith("ConstraintValidationFailed"):
                        raise
            else:
                self._create(key, last)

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
            before = self._even_version()
            try:
                state = self.get()
                if state is None or state.build is None:
                    raise StoreError("Neo4j holds no graph of this workspace. Run `termweave build` with --neo4j.")
                result = work(state)
            except TermweaveError:
                if self._version() == before:
                    raise
            else:
                if self._version() == before:
                    return result
        raise StoreError("The graph keeps changing while it is read. Try again when the other loads have ended.")

    def _create(self, key: str, name: str) -> None:
        values = {"lineage": self.workspace_id, "name": name, **asdict(self._home)}
        # A random start keeps a reader from mistaking a dropped and reloaded workspace for an unchanged one.
        self.connection.write(
            lambda tx: tx.run("create_state", id=key, values=values, counter=2 * secrets.randbits(48))
        )

    def _names(self, key: str) -> list[str]:
        suffix = _digest(key)
        return [self._name, f"{self._name}-{suffix[:6]}", f"{self._name}-{suffix}"]

    def _own(self, graphs: list[State]) -> State | None:
        same = [state for state in graphs if state.path and state.home.is_same(self._home)]
        return max(same, key=lambda state: state.home == self._home, default=None)

    def _may_claim(self, state: State) -> bool:
        if state.name in self._names(self.workspace_id):
            return state.provisional or not state.path
        return not state.path and state.build is not None and state.build == self._released_build

    def _claim_original(self, tx: Transaction) -> State | None:
        tx.run("lock_state", id=self.workspace_id)
        for state in filter(self._may_claim, self._graphs(tx)):
            self.update(tx, state, loading=None, provisional=state.name not in self._names(self.workspace_id))
        return self.look(tx)

    def _even_version(self) -> int | None:
        pauses = 0
        while (version := self._version()) is not None and version % 2:
            pauses += 1
            if pauses < _PAUSES_BEFORE_RECOVERY:
                time.sleep(_PAUSE_SECONDS)
            else:
                self.connection.write(self._settle)
        return version

    def _version(self) -> int | None:
        state = self.get()
        return state.counter if state else None

    def _settle(self, tx: Transaction) -> None:
        if state := self.lock(tx):
            tx.run("make_version_even", id=state.workspace_id)

    def _graphs(self, tx: Transaction) -> list[State]:
        names = {field.name for field in fields(State)}
        records = (row["state"] for row in tx.run("state", lineage=self.workspace_id))
        return [State(**{name: record[name] for name in names & record.keys()}) for record in records]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
