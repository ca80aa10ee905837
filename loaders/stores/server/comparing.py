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

Piece = tuple[pl.DataFrame, pl.DataFrame]
"""Some nodes, and the edges that are wanted from them."""


def compare(
    connection: Connection, workspace: str, tables: GraphTables, progress: Progress
) -> tuple[list[NodeChanges], list[EdgeChanges]]:
    """What must change, but for the overlay's expansions."""

    def of_nodes(kind: NodeKind) -> NodeChanges:
        wanted = marks.marked(kind.rows(tables, workspace), kind.key, workspace)
        found = connection.read(lambda tx: held.nodes(tx, workspace, kind, wanted.schema))
        return changes.of_nodes(kind, found, wanted)

    progress(STEP, 0, None)
    done, total = 0, sum(tables.size(kind.table) for kind in EDGE_KINDS)
    with ThreadPoolExecutor(_READERS) as readers:
        nodes = list(readers.map(of_nodes, NODE_KINDS))
        ends = {each.kind.label: _numbered(each.ends) for each in nodes}
        marks_hold = not any(ID_MARK in update["values"] for each in nodes for update in each.updated)
        edges = []
        for kind in EDGE_KINDS:
            pieces = _pieces(ends[kind.source.label], kind.rows(tables).collect())
            compare_piece = partial(_of_edges, connection, kind, ends[kind.target.label], marks_hold=marks_hold)
            found = []
            for (_, wanted), piece in zip(pieces, readers.map(compare_piece, pieces), strict=True):
                found.append(piece)
                progress(STEP, done := done + len(wanted), total)
            edges.append(EdgeChanges.joined(found))
    return nodes, edges


def _numbered(ends: pl.DataFrame) -> pl.DataFrame:
    """Add each node's `row`, and its mark again as `sure_mark` if the node exists and no other has that mark."""
    is_sure = pl.col("node").is_not_null() & pl.col("mark").is_unique()
    return ends.with_columns(row=pl.int_range(pl.len()), sure_mark=pl.when(is_sure).then("mark"))


def _pieces(sources: pl.DataFrame, wanted: pl.DataFrame) -> list[Piece]:
    """Cut the sources into runs of about equal work, each with the edges that are wanted from it."""
    offsets = np.searchsorted(wanted["source"].to_numpy(), np.arange(len(sources) + 1))
    work = offsets + np.arange(len(offsets))
    firsts = np.flatnonzero(np.diff(work // EDGES_AT_ONCE, prepend=-1)).tolist()
    runs = zip(firsts, [*firsts[1:], len(sources)], strict=True)
    return [(sources[first:last], wanted[int(offsets[first]) : int(offsets[last])]) for first, last in runs]


def _of_edges(
    connection: Connection, kind: EdgeKind, targets: pl.DataFrame, piece: Piece, *, marks_hold: bool
) -> EdgeChanges:
    """Nearly all edges are as they should be. A quick look finds the others, if it can go by the nodes' marks."""
    sources, wanted = piece[0].drop_nulls("node"), piece[1]
    found = _differing(connection, kind, sources, targets, wanted) if marks_hold else None
    if found is None:
        every = sources.select("node", places=None)
        found = connection.read(lambda tx: held.edges(tx, kind, every)), wanted
    edges, missing = found
    return changes.of_edges(kind, _ours(edges, sources, targets), missing)


def _differing(
    connection: Connection, kind: EdgeKind, sources: pl.DataFrame, targets: pl.DataFrame, wanted: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame] | None:
    """Return the held edges that may be wrong, in full, and the wanted ones that may be missing.

    Return None if an analyst added or deleted an edge between the two reads that this takes.
    """
    seen = connection.read(lambda tx: held.edge_values(tx, kind, sources))
    doubtful, missing = _unsettled(kind, seen, wanted, sources, targets)
    places = doubtful.group_by("source", maintain_order=True).agg(places="place")
    asked = places.select("places", node=sources["node"].gather(places["source"]))
    edges = connection.read(lambda tx: held.edges(tx, kind, asked))
    are_those_seen = edges[ID_MARK].equals(sources["mark"].gather(doubtful["source"]) - doubtful["target"])
    return (edges, missing) if are_those_seen else None


def _unsettled(
    kind: EdgeKind, seen: pl.DataFrame, wanted: pl.DataFrame, sources: pl.DataFrame, targets: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the edges that were seen, each with its `place`, and those wanted, less the pairs that surely agree."""
    pair = (pl.col("row") * marks.CHECKSUMS + pl.col("mark")).alias("pair")
    seen = seen.with_columns(place=pl.int_range(pl.len()).over("source"))
    seen = seen.filter(pl.col("target") >= 0)
    seen = seen.with_columns(row=sources["row"].gather(seen["source"]), mark="target").with_columns(pair)
    paired = wanted.with_columns(row="source", mark=targets["sure_mark"].gather(wanted["target"])).with_columns(pair)
    single, other = (table.filter(pl.col("pair").is_unique()) for table in (seen, paired))
    settled = single.join(other, on=["pair", *kind.properties], how="semi", nulls_equal=True).select("pair")
    seen, paired = (table.join(settled, on="pair", how="anti", maintain_order="left") for table in (seen, paired))
    return seen, paired.select(wanted.columns)


def _ours(edges: pl.DataFrame, sources: pl.DataFrame, targets: pl.DataFrame) -> pl.DataFrame:
    """Keep the edges between our nodes whose marks fit, and give their ends as row numbers."""
    for end, nodes in (("source", sources), ("target", targets)):
        numbered = nodes.select(pl.col("node").alias(end), "row", pl.col("mark").alias(f"{end}_mark"))
        edges = edges.join(numbered, on=end, maintain_order="left").drop(end).rename({"row": end})
    return edges.filter(pl.col(ID_MARK) == pl.col("source_mark") - pl.col("target_mark"))
