"""Write a build's nodes and edges in batches, under a label that readers do not look at."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termweave.loaders.errors import StoreError
from termweave.loaders.progress import Progress
from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.schema import EDGE_KINDS, NODE_KINDS, EdgeKind, NodeKind
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.state import Lease

STEP = "Loading Neo4j"
NODE_BATCH = 10_000
EDGE_BATCH = 10_000


def stage(lease: Lease, tables: GraphTables, progress: Progress) -> None:
    """Stage every node and edge."""
    done, total = 0, sum(_sizes(tables))
    progress(STEP, done, total)
    ids = {}
    for nodes in NODE_KINDS:
        batches = [np.empty(0, np.int64)]
        for rows in nodes.rows(tables).iter_slices(NODE_BATCH):
            batches.append(_stage_nodes(lease, nodes, rows, tables.build))
            progress(STEP, done := done + len(rows), total)
        ids[nodes.label] = np.concatenate(batches)
    for edges in EDGE_KINDS:
        for rows in _in_tiles(edges.rows(tables).collect()).iter_slices(EDGE_BATCH):
            _stage_edges(lease, edges, rows, ids)
            progress(STEP, done := done + len(rows), total)


def verify(tx: Transaction, workspace: str, tables: GraphTables) -> None:
    """Fail unless the database holds as many staged nodes and edges as the tables."""
    found, expected = tuple(tx.run("count_staged", workspace=workspace)[0]), _sizes(tables)
    if found != expected:
        raise StoreError(
            f"Neo4j holds {found[0]:,} new nodes and {found[1]:,} new edges, not {expected[0]:,} and {expected[1]:,}: "
            "something else changed them during the load. The previous graph is intact; load again."
        )


def _sizes(tables: GraphTables) -> tuple[int, ...]:
    return tuple(sum(tables.size(kind.table) for kind in kinds) for kinds in (NODE_KINDS, EDGE_KINDS))


def _in_tiles(edges: pl.DataFrame) -> pl.DataFrame:
    """Order edges by square tiles of the adjacency matrix, each about a batch.

    A commit locks and rewrites records for every node that it touches, and a tile touches the fewest.
    """
    if len(edges) <= EDGE_BATCH:
        return edges
    rows, columns = edges.select(pl.col("source", "target").max() + 1).row(0)
    side = math.isqrt(rows * columns * EDGE_BATCH // len(edges)) + 1
    return edges.sort(pl.col("source") // side, pl.col("target") // side, maintain_order=True)


def _stage_nodes(lease: Lease, kind: NodeKind, rows: pl.DataFrame, build: str) -> NDArray[np.int64]:
    created = lease.run("stage_nodes", rows=rows.to_dicts(), build=build, label=kind.label)
    return np.array([node for _, node in sorted(map(tuple, created))], np.int64)


def _stage_edges(lease: Lease, kind: EdgeKind, rows: pl.DataFrame, ids: dict[str, NDArray[np.int64]]) -> None:
    ends = [ids[kind.source.label][rows["source"].to_numpy()], ids[kind.target.label][rows["target"].to_numpy()]]
    nodes, positions = np.unique(np.concatenate(ends), return_inverse=True)
    lease.run(
        "stage_edges",
        {"type": kind.type, "properties": ", ".join(f"{name}: ${name}[i]" for name in kind.properties)},
        nodes=nodes.tolist(),
        source=positions[: len(rows)].tolist(),
        target=positions[len(rows) :].tolist(),
        **{name: rows[name].to_list() for name in kind.properties},
    )
