"""Whole-graph centrality on the rows that Neo4j exports."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Solver: TypeAlias = Callable[["csr_array[np.float64]"], NDArray[np.float64]]
"""Turns a matrix that holds each edge one way into a score for each row."""

TERM_ROWS = pl.Schema({"text": pl.String, "eigenvector": pl.Float64, "node": pl.Int64, "excluded": pl.Boolean})
"""The columns of terms.cypher."""


def fingerprint(texts: Iterable[str]) -> str:
    """A short name for a set of terms."""
    return hashlib.sha256(json.dumps(sorted(texts)).encode()).hexdigest()


def term_table(rows: Sequence[Sequence[Any]]) -> pl.DataFrame:
    """The rows of terms.cypher, in an order that does not depend on the database."""
    return pl.DataFrame(rows, schema=TERM_ROWS, orient="row", strict=False).sort("text")


def included(terms: pl.DataFrame) -> pl.DataFrame:
    """What `Neo4jStore.terms` returns."""
    return terms.filter(~pl.col("excluded")).select("text", "eigenvector")


def with_scores(terms: pl.DataFrame, scores: Mapping[int, float]) -> pl.DataFrame:
    """Replace `eigenvector` by each node's score. A node without one scores 0."""
    return terms.with_columns(
        eigenvector=pl.Series([scores.get(node, 0.0) for node in terms["node"]], dtype=pl.Float64)
    )


def solve_adjacency(terms: pl.DataFrame, rows: Sequence[Sequence[Any]], solve: Solver) -> dict[int, float]:
    """Score each term that is not excluded, on the rows of adjacency.cypher.

    Parallel edges add up. Loops, and edges to excluded terms or to nodes outside `terms`, are ignored.
    """
    from scipy.sparse import csr_array

    nodes = terms.filter(~pl.col("excluded"))["node"]
    if nodes.is_empty():
        return {}
    weights, sources, neighbours = ([row[column] for row in rows] for column in range(3))
    edges = (
        pl.DataFrame(
            {
                "source": np.repeat(np.array(sources, np.int64), np.array([len(row) for row in weights], np.int64)),
                "target": np.fromiter(chain.from_iterable(neighbours), np.int64),
                "weight": np.fromiter(chain.from_iterable(weights), np.float64),
            }
        )
        .with_columns(pl.col("source", "target").replace_strict(nodes, np.arange(len(nodes)), default=None))
        .filter(pl.col("source") != pl.col("target"))
    )
    source, target, weight = (column.to_numpy() for column in edges)
    one_way = csr_array((weight, (source, target)), shape=(len(nodes), len(nodes)))
    return dict(zip(nodes, solve(one_way).tolist(), strict=True))
