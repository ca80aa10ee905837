"""What a graph store is given, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import polars as pl

from termweave.cypher import Dialect
from termweave.loaders.stores.overlay import Overlay

REPLACEMENTS = pl.Schema({"old": pl.String, "new": pl.String})


@dataclass(frozen=True)
class Home:
    """Where a workspace's folder is, which tells it from its copies."""

    host: str
    path: str
    inode: str

    def is_same(self, other: "Home") -> bool:
        """Whether two parts agree, as they do after a rename, a restore in place or a start in a new container."""
        return (self.host == other.host) + (self.path == other.path) + (self.inode == other.inode) >= 2


@dataclass(frozen=True)
class GraphTables:
    """One build's graph. In the edge tables `source` and `target` are row numbers, sorted by `source`."""

    build: str
    """Names the content: equal names mean equal tables, but for `overlay`."""
    terms: pl.DataFrame
    """text, frequency, documents, tfidf, eigenvector, community"""
    documents: pl.DataFrame
    """hash, id, ids, title, source, author, date, label, labels, language, original"""
    co_occurs: pl.LazyFrame
    """source, target (terms; source < target), weight, npmi"""
    similar_to: pl.LazyFrame
    """source, target (terms), similarity"""
    mentions: pl.LazyFrame
    """source (a document), target (a term), count"""
    identifiers: pl.DataFrame
    """text, kind, documents"""
    contains: pl.LazyFrame
    """source (a document), target (an identifier), count"""
    authors: pl.DataFrame
    """name, documents, posts"""
    wrote: pl.LazyFrame
    """source (an author), target (a document), copies, first"""
    sources: pl.DataFrame
    """name, documents, posts"""
    found_in: pl.LazyFrame
    """source (a document), target (a source), copies, first"""
    overlay: Overlay = field(default_factory=Overlay)
    replacements: pl.DataFrame = field(default_factory=REPLACEMENTS.to_frame)
    """old, new: the hashes of a document before and after its file was read again with other options"""

    def size(self, table: str) -> int:
        """Count the rows of a field."""
        return int(getattr(self, table).lazy().select(pl.len()).collect().item())


class Store(Protocol):
    """One workspace's graph in a database. Every read sees one whole graph."""

    dialect: Dialect

    def name(self) -> str | None:
        """The `workspace` property of this graph's nodes, or None before the first load."""

    def loaded_build(self) -> str | None:
        """The build that the database holds, or None before the first load."""

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, timeout: float, trusted: bool = False
    ) -> list[dict[str, Any]]:
        """Run one read-only statement, with `$workspace` bound. Values are plain JSON types.

        A `trusted` statement is one of the library's, which needs no process of its own on the embedded store.
        """

    def close(self) -> None:
        """Release the connection."""
