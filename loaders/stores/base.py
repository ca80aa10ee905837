"""What a graph store is given, and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termweave.cypher import Dialect
from termweave.loaders.stores.overlay import Overlay

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Solver: TypeAlias = Callable[["csr_array[np.float64]"], NDArray[np.float64]]
"""Turns a symmetric adjacency matrix into a score for each row."""


@dataclass(frozen=True)
class GraphTables:
    """One build's graph. In the edge tables `source` and `target` are row numbers, sorted by `source`."""

    build: str
    """Names the content: equal names mean equal tables, but for `overlay`."""
    terms: pl.DataFrame
    """text, frequency, documents, tfidf, eigenvector, community"""
    documents: pl.DataFrame
    """hash, id, ids, title, source, author, date, label, labels, language, original"""
    co_occurs: pl.DataFrame
    """source, target (terms; source < target), weight, npmi"""
    similar_to: pl.DataFrame
    """source, target (terms), similarity"""
    mentions: pl.DataFrame
    """source (a document), target (a term), count"""
    overlay: Overlay = field(default_factory=Overlay)


class Store(Protocol):
    """One workspace's graph in a database. Every read sees one whole graph."""

    dialect: Dialect

    def name(self) -> str | None:
        """The `workspace` property of this graph's nodes, or None before the first load."""

    def loaded_build(self) -> str | None:
        """The build that the database holds, or None before the first load."""

    def terms(self, solve: Solver) -> pl.DataFrame:
        """`text` and `eigenvector` of the terms that are not excluded; scores are renewed if exclusions changed."""

    def centrality(self, solve: Solver | None) -> pl.DataFrame:
        """As `terms`, computed now on the database's edges and written back: by `solve`, or by GDS if None."""

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, timeout: float, trusted: bool = False
    ) -> list[dict[str, Any]]:
        """Run one read-only statement, with `$workspace` bound. Values are plain JSON types.

        A `trusted` statement is one of the library's, which needs no process of its own on the embedded store.
        """

    def close(self) -> None:
        """Release the connection."""
