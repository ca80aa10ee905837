"""Which of the graphs of a workspace and its copies belongs to one folder."""

import hashlib
import secrets
from dataclasses import asdict

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.base import Home
from termweave.loaders.stores.server.connection import Connection, Transaction, neo4j_code
from termweave.loaders.stores.server.state import FORMAT, State, StateNode
from termweave.loaders.stores.server.upgrade import upgrade


class OwnedState(StateNode):
    """A folder's state. It is looked for each time, as another folder may take the graph over."""

    def __init__(
        self, connection: Connection, workspace_id: str, name: str, home: Home, released_build: str | None
    ) -> None:
        super().__init__(connection, workspace_id)
        self._name, self._home, self._released_build = name, home, released_build

    def get(self) -> State | None:
        """The state now, or None if the folder has no graph. An older graph is claimed and upgraded first."""
        graphs = self.lineage()
        state = self._own(graphs)
        if (state is None or state.provisional) and any(map(self._may_claim, graphs)):
            state = self.connection.write(self._claim_original)
        if state and state.format < FORMAT:
            upgrade(self.connection, state)
        return state

    def update(self, tx: Transaction, state: State, **changes: str | bool | None) -> None:
        """Set fields of the state, and record where the folder is now."""
        super().update(tx, state, **changes, **asdict(self._home))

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

    def _create(self, key: str, name: str) -> None:
        values = {"lineage": self.workspace_id, "name": name, "format": FORMAT, **asdict(self._home)}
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


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
