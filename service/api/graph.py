"""Query the graph store."""

from collections.abc import Mapping
from typing import Any

from termweave.service.api.base import whole
from termweave.service.api.structure import Structure
from termweave.service.api.timeline import Timeline


class Graph(Structure, Timeline):
    """A part of `Workspace`."""

    @whole
    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """Run read-only Cypher. `$workspace` is bound to the `workspace` property of this graph's nodes."""
        return self._state.store(current=False).query(cypher, parameters or {}, timeout=timeout)

    @whole
    def named_query(
        self, name: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """Run a query of the library, which `termweave.cypher.library()` lists."""
        from termweave.loaders.stores.named import run_named

        return run_named(self._state.store(current=False), name, parameters or {}, timeout=timeout)

    def neighbourhood(self, term: str, *, top: int = 25) -> Any:
        """Return a term, its strongest neighbours and their edges in Neo4j as a `py2neo.Subgraph`."""
        return self._state.server().neighbourhood(term, top=top)

    def unload(self) -> None:
        """Delete this workspace's graph from Neo4j, with what analysts added to its nodes."""
        self._state.server().drop()
