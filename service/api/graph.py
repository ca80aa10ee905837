"""Query the graph store."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from termweave.loaders.stores import named
from termweave.loaders.stores.overlay import parts_named
from termweave.service.api.base import retry_on_rebuild
from termweave.service.api.graph_exports import GraphExports
from termweave.service.api.structure import Structure
from termweave.service.api.timeline import Timeline
from termweave.service.corpus import predictions


class Graph(Structure, Timeline, GraphExports):
    """A part of `Workspace`."""

    @retry_on_rebuild
    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """Run read-only Cypher. `$workspace` is bound to the `workspace` property of this graph's nodes."""
        return self._graph.store().query(cypher, parameters or {}, timeout=timeout)

    @retry_on_rebuild
    def named_query(
        self, name: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """Run a query of the library, which `termweave.cypher.library()` lists."""
        query, values = named.prepare(name, parameters or {})
        store = self._graph.store(parts_named(query.text("embedded")))
        return named.run_named(store, name, values, timeout=timeout)

    def browser_query(self, name: str, parameters: Mapping[str, Any] | None = None) -> str:
        """Return a query of the library with its values written in, to paste into Neo4j Browser."""
        return named.for_browser(name, parameters or {}, self._graph.name())

    def annotate(self, table: pl.DataFrame) -> int:
        """Show `predicted` and `confidence` on the Document nodes that `hash` names, in place of any earlier ones.

        They are kept in the workspace, so they outlast rebuilds. Return how many of its documents the rows name.
        """
        count = predictions.save(self._corpus(), table)
        self._graph.publish()
        return count

    def neighbourhood(self, term: str, *, top: int = 25) -> Any:
        """Return a term, its strongest neighbours and their edges in Neo4j as a `py2neo.Subgraph`."""
        return self._graph.server().neighbourhood(term, top=top)

    def unload(self) -> None:
        """Delete this workspace's graph from Neo4j, with what analysts added to its nodes."""
        self._graph.unload()
