"""The Python API for the graph store."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from termweave.loaders.stores import browser, named
from termweave.loaders.stores.overlay import parts_named
from termweave.loaders.stores.statements import StatementKind
from termweave.service.api.base import Base, retry_on_rebuild
from termweave.service.corpus import predictions
from termweave.service.corpus.stored import Corpus
from termweave.service.sync import steering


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

    def browser_files(self) -> dict[str, bytes]:
        """Return a style sheet and the library's queries for Neo4j Browser, by the names of their files."""
        return browser.files(self._graph.name())

    def statements(self) -> pl.DataFrame:
        """List what analysts have stated about terms, in Cypher or by `steer`: each `kind`, `term` and `other`."""
        self._folder.manifest()
        return steering.table(self._graph.statements())

    @retry_on_rebuild
    def steer(self, kind: StatementKind, term: str, other: str | None = None, *, undo: bool = False) -> pl.DataFrame:
        """State that a term is "excluded", or is the "same_as" or "unrelated_to" an `other`. Return `statements`.

        With `undo`, withdraw that statement.
        """
        statement, in_force = steering.checked(kind, term, other), self._graph.statements()
        if statement not in in_force:
            statement = steering.as_spelt(statement, self._builds.open()[1])
        self._graph.steer(steering.held(statement, in_force) if undo else statement, undo=undo)
        return self.statements()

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
