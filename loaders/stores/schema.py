"""Which table becomes which nodes or edges. Both stores load whatever is listed here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import polars as pl

from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.overlay import EXPANSIONS, FOUND, JUDGED, Overlay

TEXT, INTEGER, REAL, TEXTS, TIME = pl.String(), pl.Int64(), pl.Float64(), pl.List(pl.String), pl.Datetime("us")
TRUTH = pl.Boolean()
Table = TypeVar("Table", pl.DataFrame, pl.LazyFrame)

CURRENT = "current"
"""The `build` of every node that is in the graph now. The build's name would have each reload rewrite each node."""
OURS = "termweave"
"""The property, always true, on termweave's edges and expansions."""


@dataclass(frozen=True)
class NodeKind:
    """Nodes made from the rows of the field `table`: of `GraphTables` or, for expansions, of `Overlay`."""

    label: str
    table: str
    key: str
    """The property that names one node from build to build."""
    properties: Mapping[str, pl.DataType]
    overlay: str | None = None
    """The `Overlay` field that gives these nodes more properties, by `key`."""
    indexed: tuple[str, ...] = ()
    """The properties to look nodes up by, besides `key`."""

    @property
    def former(self) -> str:
        """The label of a node that has left the graph, but holds something of an analyst's."""
        return f"Former{self.label}"

    @property
    def overlaid(self) -> list[str]:
        """The properties that come from the overlay."""
        return [name for name in getattr(Overlay(), self.overlay).columns if name != self.key] if self.overlay else []

    def rows(self, tables: GraphTables, workspace: str) -> pl.DataFrame:
        """The properties of each node."""
        own: pl.DataFrame = _typed(getattr(tables, self.table), self.properties)
        if self.overlay:
            own = own.join(getattr(tables.overlay, self.overlay), on=self.key, how="left", maintain_order="left")
        return _in_workspace(own, workspace)


@dataclass(frozen=True)
class EdgeKind:
    """Edges made from the rows of the field `table`: of `GraphTables`, or of `Overlay`."""

    type: str
    table: str
    source: NodeKind
    target: NodeKind
    properties: Mapping[str, pl.DataType]
    directed: bool = True

    def rows(self, tables: GraphTables) -> pl.LazyFrame:
        """The row numbers `source` and `target`, then the properties of each edge."""
        edges: pl.LazyFrame = getattr(tables, self.table)
        return _typed(edges, {"source": INTEGER, "target": INTEGER, **self.properties})

    def keyed_rows(self, overlay: Overlay) -> pl.DataFrame:
        """The keys `source` and `target`, then the properties of each of the overlay's edges."""
        edges: pl.DataFrame = getattr(overlay, self.table)
        return edges.select(pl.nth(0).alias("source"), pl.nth(1).alias("target"), *self.properties)


def expansion_rows(overlay: Overlay, workspace: str) -> pl.DataFrame:
    """The properties of each Expansion node."""
    return _in_workspace(_typed(overlay.expansions, EXPANSIONS), workspace).with_columns(pl.lit(True).alias(OURS))


def _typed(table: Table, types: Mapping[str, pl.DataType]) -> Table:
    return table.select(pl.col(name).cast(dtype) for name, dtype in types.items())


def _in_workspace(nodes: pl.DataFrame, workspace: str) -> pl.DataFrame:
    return nodes.with_columns(workspace=pl.lit(workspace), build=pl.lit(CURRENT))


TERM = NodeKind(
    "Term",
    "terms",
    key="text",
    properties={
        "text": TEXT,
        "frequency": INTEGER,
        "documents": INTEGER,
        "tfidf": REAL,
        "eigenvector": REAL,
        "community": INTEGER,
    },
    overlay="structure",
)
DOCUMENT = NodeKind(
    "Document",
    "documents",
    key="hash",
    properties={
        "hash": TEXT,
        "id": TEXT,
        "ids": TEXTS,
        "title": TEXT,
        "source": TEXT,
        "author": TEXT,
        "date": TIME,
        "label": TEXT,
        "labels": TEXTS,
        "language": TEXT,
        "original": TEXT,
    },
    overlay="predictions",
    indexed=("id",),
)
IDENTIFIER = NodeKind("Identifier", "identifiers", "text", {"text": TEXT, "kind": TEXT, "documents": INTEGER})
AUTHOR = NodeKind("Author", "authors", "name", {"name": TEXT, "documents": INTEGER, "posts": INTEGER})
SOURCE = NodeKind("Source", "sources", "name", AUTHOR.properties)
EXPANSION = NodeKind("Expansion", "expansions", "name", EXPANSIONS)

_POSTED = {"copies": INTEGER, "first": TIME}

NODE_KINDS = (TERM, DOCUMENT, IDENTIFIER, AUTHOR, SOURCE)
EDGE_KINDS = (
    EdgeKind("CO_OCCURS", "co_occurs", TERM, TERM, {"weight": INTEGER, "npmi": REAL}, directed=False),
    EdgeKind("MENTIONS", "mentions", DOCUMENT, TERM, {"count": INTEGER}),
    EdgeKind("SIMILAR_TO", "similar_to", TERM, TERM, {"similarity": REAL}),
    EdgeKind("CONTAINS", "contains", DOCUMENT, IDENTIFIER, {"count": INTEGER}),
    EdgeKind("WROTE", "wrote", AUTHOR, DOCUMENT, _POSTED),
    EdgeKind("FOUND_IN", "found_in", DOCUMENT, SOURCE, _POSTED),
)
"""These two list what a build gives. The others list what the overlay gives."""
SAVED_EDGE_KINDS = (
    EdgeKind("FOUND", "found", EXPANSION, TERM, FOUND),
    EdgeKind("JUDGED", "judged_terms", EXPANSION, TERM, JUDGED),
    EdgeKind("JUDGED", "judged_documents", EXPANSION, DOCUMENT, JUDGED),
)
STATED_EDGE_KINDS = (
    EdgeKind("SAME_AS", "same_as", TERM, TERM, {}, directed=False),
    EdgeKind("UNRELATED_TO", "unrelated_to", TERM, TERM, {}, directed=False),
)
