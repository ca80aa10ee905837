"""Compare the graph in the database with a build, value by value."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.schema import EDGE_KINDS, NODE_KINDS, EdgeKind, NodeKind
from termweave.loaders.stores.server import changes, held, marks
from termweave.loaders.stores.server.changes import EdgeChanges, NodeChanges
from termweave.loaders.stores.server.connection import Connection
from termweave.loaders.stores.server.marks import ID_MARK

STEP = "Comparing Neo4j with the build"
EDGES_AT_ONCE = 100_000
_READERS = 3
"""The server works for some while the client decodes for another."""


def compare(
    connection: Connection, workspace: str, tables: GraphTables, progress: Progress
) -> tuple[list[NodeChanges], list[EdgeChanges]]:
    """What must change, but for the overlay's expansions."""

    def of_nodes(kind: NodeKind) -> NodeChanges:
        wanted = marks.marked(kind.rows(tables, workspace), kind.key, workspace)
        return changes.of_nodes(
            kind, connection.read(lambda tx: held.nodes(tx, workspace, kind, wanted.columns)), wanted
        )

    progress(STEP, 0, None)
    done, total = 0, sum(tables.size(kind.table) for kind in EDGE_KINDS)
    with ThreadPoolExecutor(_READERS) as readers:
        nodes = list(readers.map(of_nodes, NODE_KINDS))
        ends = {each.kind.label: each.ends.with_row_index("row").cast({"row": pl.Int64}) for each in nodes}
        edges = []
        for kind in EDGE_KINDS:
            pieces = _pieces(ends[kind.source.label], kind.rows(tables).collect())
            compare_piece = partial(_of_edges, connection, kind, ends[kind.target.label].drop_nulls("node"))
            found = []
            for (_, wanted), piece in zip(pieces, readers.map(compare_piece, pieces), strict=True):
                found.append(piece)
                progress(STEP, done := done + len(wanted), total)
            edges.append(EdgeChanges.joined(found))
    return nodes, edges


def _pieces(sources: pl.DataFrame, wanted: pl.DataFrame) -> list[tuple[pl.DataFrame, pl.DataFrame]]:
    """Cut the sources into runs of about equal work, each with the edges that are wanted from it."""
    offsets = np.searchsorted(wanted["source"].to_numpy(), np.arange(len(sources) + 1))
    work = offsets + np.arange(len(offsets))
    firsts = np.flatnonzero(np.diff(work // EDGES_AT_ONCE, prepend=-1)).tolist()
    runs = zip(firsts, [*firsts[1:], len(sources)], strict=True)
    return [(sources[first:last], wanted[int(offsets[first]) : int(offsets[last])]) for first, last in runs]


def _of_edges(
    connection: Connection, kind: EdgeKind, targets: pl.DataFrame, piece: tuple[pl.DataFrame, pl.DataFrame]
) -> EdgeChanges:
    sources, wanted = piece[0].drop_nulls("node"), piece[1]
    edges = connection.read(lambda tx: held.edges(tx, kind, sources["node"].to_list()))
    for end, nodes in (("source", sources), ("target", targets)):
        numbered = nodes.select(pl.col("node").alias(end), "row", pl.col("mark").alias(f"{end}_mark"))
        edges = edges.join(numbered, on=end, maintain_order="left").drop(end).rename({"row": end})
    ours = edges.filter(pl.col(ID_MARK) == pl.col("source_mark") - pl.col("target_mark"))
    return changes.of_edges(kind, ours, wanted)
