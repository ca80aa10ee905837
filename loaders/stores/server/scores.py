"""The term graph as the database holds it, steered by analysts' statements."""

from collections.abc import Callable
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termweave.loaders.stores.server import gds
from termweave.loaders.stores.server.connection import Connection
from termweave.loaders.stores.statements import LEFT_OUT, Statements

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Solver: TypeAlias = Callable[["csr_array[np.float64]"], NDArray[np.float64]]
"""Turns a matrix that holds each edge one way into a score for each row."""

_TERM_ROWS = pl.Schema(
    {
        "text": pl.String,
        "eigenvector": pl.Float64,
        "tfidf": pl.Float64,
        "documents": pl.Int64,
        "frequency": pl.Int64,
        "node": pl.String,
    }
)
"""The columns of terms.cypher."""


class TermGraph:
    """Excluded terms are left out, and terms that are the same count as the most frequent of them."""

    def __init__(self, connection: Connection, workspace: str, statements: Statements) -> None:
        self._connection, self._workspace, self.statements = connection, workspace, statements
        rows = connection.read(lambda tx: tx.run("terms", workspace=workspace))
        self._all = pl.DataFrame([row for (row,) in rows], _TERM_ROWS, orient="row", strict=False).sort("text")
        counted_as = statements.counted_as(self._all)
        is_counted = counted_as == np.arange(len(counted_as))
        self.terms = self._all.filter(is_counted)
        """The stored values of the terms that count. Scores and `weights` are in their order."""
        self._rows = np.where(counted_as == LEFT_OUT, LEFT_OUT, (np.cumsum(is_counted) - 1)[counted_as])

    @property
    def texts(self) -> list[str]:
        """Those of all the terms, whether they count or not."""
        return self._all["text"].to_list()

    def totals(self) -> pl.DataFrame:
        """As `terms`, with the `tfidf`, `frequency` and `documents` of all the terms that each stands for."""
        groups = self._members().group_by("row").agg(pl.col("tfidf", "frequency").sum(), "node").sort("row")
        merged = groups.filter(pl.col("node").list.len() > 1)
        values = {"workspace": self._workspace, "groups": merged["node"].to_list()}
        documents = self.terms["documents"].clone()
        for group, count in self._connection.read(lambda tx: tx.run("count_documents", **values)):
            documents[merged["row"][group]] = count
        return self.terms.with_columns(groups["tfidf"], groups["frequency"], documents)

    def weights(self) -> "csr_array[np.float64]":
        """Each pair's weight, above the diagonal. Parallel edges add up, and loops are ignored."""
        from scipy.sparse import csr_array

        rows = self._connection.read(lambda tx: tx.run("adjacency", rows=self._row_of_node()))
        sources = np.repeat(np.array([row[0] for row in rows], np.int64), [len(row[1]) for row in rows] or 0)
        targets = np.fromiter(chain.from_iterable(row[1] for row in rows), np.int64)
        weights = np.fromiter(chain.from_iterable(row[2] for row in rows), np.float64)
        ends = np.sort([sources, targets], axis=0)[:, sources != targets]
        return csr_array((weights[sources != targets], tuple(ends)), shape=(len(self.terms), len(self.terms)))

    def eigenvector(self, solve: Solver | None) -> NDArray[np.float64]:
        """Compute centrality on the database's edges: by `solve`, or by GDS if None."""
        if solve:
            return solve(self.weights()) if len(self.terms) else np.zeros(0)
        scores = gds.eigenvector(self._connection, self._row_of_node())
        return np.array([scores.get(row, 0.0) for row in range(len(self.terms))])

    def for_every_node(self, eigenvector: NDArray[np.float64]) -> pl.DataFrame:
        """The `text` and `eigenvector` of every term. An excluded one scores 0."""
        return self._all.select("text", eigenvector=np.append(eigenvector, 0.0)[self._rows])

    def _members(self) -> pl.DataFrame:
        return self._all.with_columns(row=self._rows).filter(pl.col("row") != LEFT_OUT)

    def _row_of_node(self) -> dict[str, int]:
        return dict(self._members().select("node", "row").iter_rows())
