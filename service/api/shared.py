"""The Python API for a colleague who has the Neo4j server, but not the workspace's folder."""

from collections.abc import Mapping
from typing import Any, Self, get_args

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.stores import named
from termweave.loaders.stores.server.connection import Connection
from termweave.loaders.stores.server.scores import TermGraph
from termweave.loaders.stores.server.shared import SharedStore, graphs
from termweave.loaders.stores.statements import StatementKind
from termweave.service.analysis import rankings
from termweave.service.api.base import Phrases
from termweave.service.compute import arrays
from termweave.service.compute.arrays import Floats
from termweave.service.graph.options import Engine, Method, StructureMethod
from termweave.service.sync import steering

_LISTED = pl.Schema(
    {
        "name": pl.String,
        "documents": pl.Int64,
        "terms": pl.Int64,
        "expansions": pl.Int64,
        "whole": pl.Boolean,
        "loaded": pl.String,
    }
)


class Server:
    """A Neo4j database. Credentials default to NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE."""

    def __init__(
        self, uri: str, *, username: str | None = None, password: str | None = None, database: str | None = None
    ) -> None:
        self._connection = Connection(uri, username, password, database, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the connection."""
        self._connection.close()

    def workspaces(self) -> pl.DataFrame:
        """List the graphs: each one's `name`, its size, whether it is `whole`, and when it was last `loaded`."""
        return pl.DataFrame(graphs(self._connection), _LISTED)

    def workspace(self, name: str) -> "SharedWorkspace":
        """Open one of the graphs."""
        return SharedWorkspace(SharedStore.named(self._connection, name), name)


class SharedWorkspace:
    """The methods of `Workspace` that need only the graph. The documents' text stays with the folder."""

    def __init__(self, store: SharedStore, name: str) -> None:
        self._store, self.name = store, name

    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """See `Workspace.query`."""
        return self._store.query(cypher, parameters or {}, timeout=timeout)

    def named_query(
        self, name: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """See `Workspace.named_query`."""
        return named.run_named(self._store, name, parameters or {}, timeout=timeout)

    def browser_query(self, name: str, parameters: Mapping[str, Any] | None = None) -> str:
        """See `Workspace.browser_query`."""
        return named.for_browser(name, parameters or {}, self.name)

    def browser_files(self) -> dict[str, bytes]:
        """See `Workspace.browser_files`."""
        from termweave.loaders.stores import browser

        return browser.files(self.name)

    def statements(self) -> pl.DataFrame:
        """See `Workspace.statements`."""
        return steering.table(self._store.statements())

    def steer(self, kind: StatementKind, term: str, other: str | None = None, *, undo: bool = False) -> pl.DataFrame:
        """See `Workspace.steer`. Words must be given as the graph spells them."""
        statement = steering.checked(kind, term, other)
        if undo:
            self._store.steer(retracted=[steering.held(statement, self._store.statements())])
        elif unknown := set(statement.words).difference(self._store.on_term_graph(lambda graph: graph.texts)):
            raise InputError(f"The graph has no term {min(unknown)!r}. Give it as `termweave rank` spells it.")
        else:
            self._store.steer([statement])
        return self.statements()

    def rank(
        self,
        method: Method | StructureMethod = "eigenvector",
        *,
        engine: Engine = "adjacency",
        top: int = 20,
        **focus: Phrases | None,
    ) -> pl.DataFrame:
        """Rank the whole graph as `Workspace.rank` does, but write nothing to it."""
        if any(focus.values()) or method in ("word2vec", "jlh"):
            raise InputError(
                "Seeds, --exclude, word2vec and jlh need the workspace's folder. Without it, rank the whole graph, "
                "or use `termweave query --name associates`."
            )
        rankings.check(method, engine, top, is_whole_graph=True)

        def ranked(graph: TermGraph) -> pl.DataFrame:
            terms = graph.totals()
            scores = terms["tfidf"].to_numpy() if method == "tfidf" else _scores(graph, method, engine)
            table = terms.select(pl.col("text").alias("term"), pl.Series("score", scores), "documents", "frequency")
            return table[arrays.top(np.asarray(scores), top)]

        return self._store.on_term_graph(ranked)


def _scores(graph: TermGraph, method: Any, engine: Engine) -> Floats:
    from termweave.service.graph.centrality import eigenvector_centrality
    from termweave.service.graph.cooccurrence import edge_table
    from termweave.service.graph.importance import importance

    if method in get_args(StructureMethod):
        return importance(method, edge_table(graph.weights()), len(graph.terms))
    return graph.eigenvector(None if engine == "gds" else eigenvector_centrality)
