"""Which table becomes which nodes or edges. Both stores load whatever is listed here."""

from dataclasses import dataclass

import polars as pl

from termweave.loaders.stores.base import GraphTables

TEXT, INTEGER, REAL, TEXTS, TIME = pl.String(), pl.Int64(), pl.Float64(), pl.List(pl.String), pl.Datetime("us")

NODE_MARKS = ("workspace", "build")
"""The properties that tell termweave's nodes from everyone else's."""
EDGE_MARK = "termweave"
"""The property, always true, that tells termweave's edges from analysts' edges of the same type."""


@dataclass(frozen=True)
class NodeKind:
    """Nodes made from the rows of the `GraphTables` field `table`."""

    label: str
    table: str
    key: str
    """The property that names one node from build to build."""
    properties: dict[str, pl.DataType]
    indexed: tuple[str, ...] = ()
    former_label: str | None = None
    """Where analysts' additions wait while the node is absent from the build. Without one, they go with the node."""

    def rows(self, tables: GraphTables) -> pl.DataFrame:
        """The properties of each node."""
        return _typed(getattr(tables, self.table), self.properties)


@dataclass(frozen=True)
class EdgeKind:
    """Edges made from the rows of the `GraphTables` field `table`."""

    type: str
    table: str
    source: NodeKind
    target: NodeKind
    properties: dict[str, pl.DataType]
    directed: bool = True

    def rows(self, tables: GraphTables) -> pl.DataFrame:
        """The row numbers `source` and `target`, then the properties of each edge."""
        return _typed(getattr(tables, self.table), {"source": INTEGER, "target": INTEGER, **self.properties})


def _typed(table: pl.DataFrame, types: dict[str, pl.DataType]) -> pl.DataFrame:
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
    indexed=("text",),
    former_label="FormerTerm",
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
    },
    indexed=("id", "hash"),
)

NODE_KINDS = (TERM, DOCUMENT)
EDGE_KINDS = (
    EdgeKind("CO_OCCURS", "co_occurs", TERM, TERM, {"weight": INTEGER, "npmi": REAL}, directed=False),
    EdgeKind("SIMILAR_TO", "similar_to", TERM, TERM, {"similarity": REAL}),
    EdgeKind("MENTIONS", "mentions", DOCUMENT, TERM, {"count": INTEGER}),
)
