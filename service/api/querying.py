"""The Python API for the graph store."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from termweave.loaders.stores import named
from termweave.loaders.stores.overlay import parts_named
from termweave.service.api.base import Base, retry_on_rebuild
from termweave.service.corpus import predictions
from termweave.service.corpus.stored import Corpus


class Querying(Base):
    """The methods of `Workspace` that read and add to the graph store."""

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
        return named.run_named(self._graph.store(parts_named(query.text("embedded"))), name, values, timeout=timeout)

    def browser_query(self, name: str, parameters: Mapping[str, Any] | None = None) -> str:
        """Return a query of the library with its values written in, to paste into Neo4j Browser."""
        return named.for_browser(name, parameters or {}, self._graph.name())

    def annotate(self, table: pl.DataFrame) -> int:
        """Show `predicted` and `confidence` on the Document nodes that `hash` names, in place of any earlier ones.

        They are kept in the workspace, so they outlast rebuilds. Return how many of its documents the rows name.
        """
        count = predictions.save(Corpus(self._folder), table)
        self._graph.publish()
        return count

    def neighbourhood(self, term: str, *, top: int = 25) -> Any:
        """Return a term, its strongest neighbours and their edges in Neo4j as a `py2neo.Subgraph`."""
        return self._graph.server().neighbourhood(term, top=top)

    def unload(self) -> None:
        """Delete this workspace's graph from Neo4j, with what analysts added to its nodes."""
        self._graph.unload()
