"""Let one load or removal at a time write to a graph."""

import secrets
from collections.abc import Callable
from typing import Any, TypeVar

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.state import State, StateNode

T = TypeVar("T")


class Lease:
    """One load's right to write, which lasts until a newer load claims the workspace."""

    def __init__(self, node: StateNode) -> None:
        self.node = node
        self._token = secrets.token_hex(16)
        node.connection.write(self._claim)
        state = self._require(node.get())
        self.workspace, self.build = state.name, state.build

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

    def _claim(self, tx: Transaction) -> None:
        if state := self.node.lock(tx):
            self.node.update(tx, state, loading=self._token)

    def _require(self, state: State | None) -> State:
        if state is None or state.loading != self._token:
            raise StoreError("A newer load or another folder took over the graph, so this load stopped. Let it finish.")
        return state
