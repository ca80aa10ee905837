"""Which table becomes which nodes or edges. Both stores load whatever is listed here."""

from dataclasses import dataclass
from typing import TypeVar

import polars as pl

from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.overlay import EXPANSIONS, FOUND, Overlay

TEXT, INTEGER, REAL, TEXTS, TIME = pl.String(), pl.Int64(), pl.Float64(), pl.List(pl.String), pl.Datetime("us")
Table = TypeVar("Table", pl.DataFrame, pl.LazyFrame)

NODE_MARKS = ("workspace", "build")
"""The properties that name a node's graph."""
EDGE_MARK = "termweave"
"""The property, always true, on termweave's edges."""
ID_MARK = "termweave_id"
"""In Neo4j each of our nodes and edges holds its own internal id here. An analyst's copy holds another's."""


@dataclass(frozen=True)
class NodeKind:
    """Nodes made from the rows of the `GraphTables` field `table`."""

    label: str
    table: str
    key: str
    """The property that names one node from build to build."""
    properties: dict[str, pl.DataType]
    overlay: str
    """The `Overlay` field that gives these nodes more properties, by `key`."""
    indexed: tuple[str, ...] = ()

    @property
    def overlaid(self) -> list[str]:
        """The properties that come from the overlay."""
        return [name for name in getattr(Overlay(), self.overlay).columns if name != self.key]

    def rows(self, tables: GraphTables) -> pl.DataFrame:
        """The properties of each node."""
        own: pl.DataFrame = _typed(getattr(tables, self.table), self.properties)
        return own.join(getattr(tables.overlay, self.overlay), on=self.key, how="left", maintain_order="left")


@dataclass(frozen=True)
class EdgeKind:
    """Edges made from the rows of the `GraphTables` field `table`."""

    type: str
    table: str
    source: NodeKind
    target: NodeKind
    properties: dict[str, pl.DataType]
    directed: bool = True

    def rows(self, tables: GraphTables) -> pl.LazyFrame:
        """The row numbers `source` and `target`, then the properties of each edge."""
        edges: pl.LazyFrame = getattr(tables, self.table)
        return _typed(edges, {"source": INTEGER, "target": INTEGER, **self.properties})


def _typed(table: Table, types: dict[str, pl.DataType]) -> Table:
    return table.select(pl.col(name).cast(dtype) for name, dtype in types.items())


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
    indexed=("text",),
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
    indexed=("id", "hash"),
)

SIMILAR_TO = EdgeKind("SIMILAR_TO", "similar_to", TERM, TERM, {"similarity": REAL})

NODE_KINDS = (TERM, DOCUMENT)
EDGE_KINDS = (
    EdgeKind("CO_OCCURS", "co_occurs", TERM, TERM, {"weight": INTEGER, "npmi": REAL}, directed=False),
    EdgeKind("MENTIONS", "mentions", DOCUMENT, TERM, {"count": INTEGER}),
    SIMILAR_TO,
)


@dataclass(frozen=True)
class Nodes:
    """All the nodes of one label, with their marks, for a store that is written in one go."""

    label: str
    key: str
    rows: pl.DataFrame


@dataclass(frozen=True)
class Edges:
    """All the edges of one type, with their mark. `source` and `target` are row numbers."""

    type: str
    source: Nodes
    target: Nodes
    rows: pl.LazyFrame


def whole_graph(tables: GraphTables, workspace: str) -> tuple[list[Nodes], list[Edges]]:
    """Every node and edge, saved expansions included."""
    marks = {"workspace": pl.lit(workspace), "build": pl.lit(tables.build)}
    ours = pl.lit(True).alias(EDGE_MARK)
    nodes = {kind.label: Nodes(kind.label, kind.key, kind.rows(tables).with_columns(**marks)) for kind in NODE_KINDS}
    edges = [
        Edges(kind.type, nodes[kind.source.label], nodes[kind.target.label], kind.rows(tables).with_columns(ours))
        for kind in EDGE_KINDS
    ]
    saved = Nodes("Expansion", "name", _typed(tables.overlay.expansions, EXPANSIONS).with_columns(ours, **marks))
    found = tables.overlay.found.join(
        saved.rows.select("name").with_row_index("source"), on="name", maintain_order="left"
    ).join(tables.terms.select(term="text").with_row_index("target"), on="term", maintain_order="left")
    found = _typed(found, {"source": INTEGER, "target": INTEGER, **FOUND}).with_columns(ours)
    return [*nodes.values(), saved], [*edges, Edges("FOUND", saved, nodes[TERM.label], found.lazy())]
