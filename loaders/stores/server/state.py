"""A workspace's record in the database, and the guard that shows readers only whole graphs.

Neo4j is read-committed: while a transaction commits, a reader can see part of it. So a counter is made odd just before
a change commits, and even after. A reader's answer counts only if it saw the same even value before and after.
Writers hold the state node's lock, so whoever gets that lock knows that no commit is under way.
"""

import hashlib
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, TypeAlias, TypeVar

from termweave.loaders.errors import StoreError, TermweaveError
from termweave.loaders.stores.server.connection import Connection, Transaction, neo4j_code

T = TypeVar("T")
Marks: TypeAlias = dict[str, str | None]

_READ_ATTEMPTS = 100
_PAUSE_SECONDS = 0.05
_PAUSES_BEFORE_RECOVERY = 10


@dataclass(frozen=True)
class State:
    """What the state node holds."""

    name: str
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


class StateNode:
    """Reads and changes one workspace's state, and orders its readers and writers."""

    def __init__(self, connection: Connection, workspace_id: str) -> None:
        self.connection = connection
        self._id = workspace_id

    def get(self) -> State | None:
        """The state now, or None if the database does not know the workspace."""
        return self.connection.read(self.look)

    def look(self, tx: Transaction) -> State | None:
        """As `get`, within a transaction."""
        return self._state(tx, "state")

    def lock(self, tx: Transaction) -> State | None:
        """The state, which nobody else can change until `tx` ends."""
        return self._state(tx, "lock_state")

    def update(self, tx: Transaction, **changes: str | None) -> None:
        """Set fields of the state."""
        tx.run("update_state", id=self._id, changes=changes)

    def delete(self, tx: Transaction) -> None:
        """Remove the state and the counter."""
        tx.run("delete_state", id=self._id)

    def claim(self, name: str, token: str) -> str:
        """Make `token` the only load that may write, and return the workspace's name in this database."""
        suffix = hashlib.sha256(self._id.encode()).hexdigest()
        for candidate in (name, f"{name}-{suffix[:6]}"):
            try:
                return self._claim(candidate, token)
            except StoreError as error:
                if not neo4j_code(error).endswith("ConstraintValidationFailed"):
                    raise
        return self._claim(f"{name}-{suffix}", token)

    def publish(self, change: Callable[[Transaction], None]) -> None:
        """Commit a change that readers must see whole or not at all. `change` must begin by taking the lock."""

        def announced(tx: Transaction) -> None:
            change(tx)
            self.connection.write(lambda other: other.run("make_version_odd", id=self._id))

        self.connection.write(announced)
        self.connection.write(self._settle)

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

    def _claim(self, name: str, token: str) -> str:
        # A random start keeps a reader from mistaking a dropped and reloaded workspace for an unchanged one.
        values = {"id": self._id, "name": name, "token": token, "counter": 2 * secrets.randbits(48)}
        return str(self.connection.write(lambda tx: tx.run("claim_state", **values))[0]["name"])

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
        rows = self.connection.read(lambda tx: tx.run("version", id=self._id))
        return rows[0]["counter"] if rows else None

    def _settle(self, tx: Transaction) -> None:
        self.lock(tx)
        tx.run("make_version_even", id=self._id)

    def _state(self, tx: Transaction, name: str) -> State | None:
        rows = tx.run(name, id=self._id)
        if not rows:
            return None
        held: dict[str, Any] = rows[0]["state"]
        return State(**{field.name: held[field.name] for field in fields(State) if field.name in held})


class Lease:
    """One load's right to write, which lasts until a newer load claims the workspace."""

    def __init__(self, node: StateNode, name: str) -> None:
        self.node = node
        self._token = secrets.token_hex(16)
        self.workspace = node.claim(name, self._token)

    def check(self, tx: Transaction) -> State:
        """Take the lock, and fail unless this load still has the right."""
        return self._require(self.node.lock(tx))

    def write(self, work: Callable[[Transaction, State], T]) -> T:
        """Run `work` in one transaction, under the lock."""
        return self.node.connection.write(lambda tx: work(tx, self.check(tx)))

    def run(self, name: str, parts: dict[str, str] | None = None, /, **parameters: Any) -> list[Any]:
        """Run one statement under the lock, with `$workspace` bound."""
        return self.write(lambda tx, _: tx.run(name, parts, workspace=self.workspace, **parameters))

    def run_then_check(self, name: str, parts: dict[str, str], /, **parameters: Any) -> None:
        """As `run` but without the lock, for a statement that only adds to staged nodes, so that two can run at once.

        If this load still has the right afterwards, the nodes were its own. A newer load deletes them, edges and all.
        """

        def work(tx: Transaction) -> None:
            tx.run(name, parts, workspace=self.workspace, **parameters)
            self._require(self.node.look(tx))

        self.node.connection.write(work)

    def _require(self, state: State | None) -> State:
        if state is None or state.loading != self._token:
            raise StoreError("A newer load of this workspace took over, so this one stopped. Let that one finish.")
        return state
