"""Query the graph store."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from termweave.loaders.stores import named
from termweave.loaders.stores.overlay import parts_named
from termweave.service.api.base import whole
from termweave.service.api.graph_exports import GraphExports
from termweave.service.api.structure import Structure
from termweave.service.api.timeline import Timeline
from termweave.service.corpus import predictions


class Graph(Structure, Timeline, GraphExports):
    """A part of `Workspace`."""

    @whole
    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """Run read-only Cypher. `$workspace` is bound to the `workspace` property of this graph's nodes."""
        return self._state.cypher_store().query(cypher, parameters or {}, timeout=timeout)

    @whole
    def named_query(
        self, name: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """Run a query of the library, which `termweave.cypher.library()` lists."""
        query, values = named.prepare(name, parameters or {})
        store = self._state.cypher_store(parts_named(query.text("embedded")))
        return named.run_named(store, name, values, timeout=timeout)

    def browser_query(self, name: str, parameters: Mapping[str, Any] | None = None) -> str:
        """Return a query of the library with its values written in, to paste into Neo4j Browser."""
        state = self._state
        return named.for_browser(name, parameters or {}, (state.uses_neo4j and state.server().name()) or state.name)

    def annotate(self, table: pl.DataFrame) -> int:
        """Show `predicted` and `confidence` on the Document nodes that `hash` names, in place of any earlier ones.

        They are kept in the workspace, so they outlast rebuilds. Return how many of its documents the rows name.
        """
        count = predictions.save(self._state.folder, table)
        self._state.publish()
        return count

    def neighbourhood(self, term: str, *, top: int = 25) -> Any:
        """Return a term, its strongest neighbours and their edges in Neo4j as a `py2neo.Subgraph`."""
        return self._state.server().neighbourhood(term, top=top)

    def unload(self) -> None:
        """Delete this workspace's graph from Neo4j, with what analysts added to its nodes."""
        self._state.server().drop()
