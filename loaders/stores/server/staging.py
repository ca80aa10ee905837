"""Write a build's nodes and edges in batches, under a label that readers do not look at."""

import math
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termweave.loaders.errors import StoreError
from termweave.loaders.progress import Progress
from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.schema import EDGE_KINDS, NODE_KINDS, EdgeKind, NodeKind
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.lease import Lease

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
        with closing(_stage_edges(lease, edges, edges.rows(tables).collect(), ids)) as sizes:
            for size in sizes:
                progress(STEP, done := done + size, total)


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


def _stage_edges(
    lease: Lease, kind: EdgeKind, edges: pl.DataFrame, ids: dict[str, NDArray[np.int64]]
) -> Generator[int, None, None]:
    """Yield the size of each batch once it is in. Two are under way at a time.

    Two batches that share a node could deadlock, so they wait for each other. Those from opposite ends seldom do.
    """
    parts = {"type": kind.type, "properties": ", ".join(f"{name}: ${name}[i]" for name in kind.properties)}
    batches = deque(_in_tiles(edges).iter_slices(EDGE_BATCH))
    flying: deque[tuple[Future[None], set[int], int]] = deque()
    with ThreadPoolExecutor(2) as writers:
        while batches or flying:
            values = _parameters(kind, batches.pop() if len(batches) % 2 else batches.popleft(), ids) if batches else {}
            while flying and (not values or len(flying) > 1 or not flying[0][1].isdisjoint(values["nodes"])):
                written, _, size = flying.popleft()
                written.result()
                yield size
            if values:
                writing = writers.submit(lease.run_then_check, "stage_edges", parts, **values)
                flying.append((writing, set(values["nodes"]), len(values["source"])))


def _parameters(kind: EdgeKind, rows: pl.DataFrame, ids: dict[str, NDArray[np.int64]]) -> dict[str, list[Any]]:
    ends = [ids[kind.source.label][rows["source"].to_numpy()], ids[kind.target.label][rows["target"].to_numpy()]]
    nodes, positions = np.unique(np.concatenate(ends), return_inverse=True)
    return {
        "nodes": nodes.tolist(),
        "source": positions[: len(rows)].tolist(),
        "target": positions[len(rows) :].tolist(),
        **{name: rows[name].to_list() for name in kind.properties},
    }
