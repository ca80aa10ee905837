"""Let one load or removal at a time write to a graph."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import neo4j

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.state import State, StateNode
from termweave.loaders.stores.server.writing import Batch, Lane

T = TypeVar("T")

_LANES = 2


class Lease:
    """One load's right to write, which lasts until a newer load claims the workspace.

    Once it is had, no batch of an older load can still commit, so what is read of the graph stays true.
    """

    def __init__(self, node: StateNode) -> None:
        self.node = node
        self._token = secrets.token_hex(16)
        node.connection.write(self._claim)
        self.state = self._require(node.get())
        """The state when the lease began."""
        self.workspace = self.state.name
        node.connection.write(lambda tx: tx.run("create_writers", id=self.state.workspace_id, writers=_LANES))

    @property
    def lanes(self) -> list[Lane]:
        """Ways to commit batches side by side, without the lock on the state."""
        return [partial(self._commit, number) for number in range(_LANES)]

    def publish(self, change: Callable[[Transaction, State], T]) -> T:
        """Commit a change that readers must see whole or not at all."""
        return self.node.publish(lambda tx: change(tx, self._require(self.node.lock(tx))))

    def end(self, tx: Transaction, state: State, **changes: str | bool | None) -> None:
        """Give up the right, with these last `changes` to the state."""
        tx.run("delete_writers", id=state.workspace_id)
        self.node.update(tx, state, loading=None, **changes)

    def _commit(self, number: int, batch: Batch) -> list[neo4j.Record]:
        def guarded(tx: Transaction) -> list[neo4j.Record]:
            tx.run("lock_writer", id=self.state.workspace_id, number=number)
            self._require(self.node.look(tx))
            return batch(tx)

        return self.node.connection.write(guarded)

    def _claim(self, tx: Transaction) -> None:
        if state := self.node.lock(tx):
            self.node.update(tx, state, loading=self._token)

    def _require(self, state: State | None) -> State:
        if state is None or state.loading != self._token:
            raise StoreError("A newer load or another folder took over the graph, so this load stopped. Let it finish.")
        return state
