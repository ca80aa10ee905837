"""Write changes to nodes and edges: all in one transaction, or a batch in each."""

import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeAlias

import neo4j
import numpy as np
import polars as pl

from termweave.loaders.errors import StoreError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.stores.schema import EdgeKind, NodeKind
from termweave.loaders.stores.server import marks
from termweave.loaders.stores.server.changes import EdgeChanges, NodeChanges
from termweave.loaders.stores.server.connection import Transaction

STEP = "Loading Neo4j"
BATCH = 10_000

Batch: TypeAlias = Callable[[Transaction], list[neo4j.Record]]
Lane: TypeAlias = Callable[[Batch], list[neo4j.Record]]
"""Runs batches, one after another."""


class Writer:
    """Sends changes in batches. Given two lanes, it creates two batches of edges at a time."""

    def __init__(self, lanes: Sequence[Lane], progress: Progress = silent, total: int | None = None) -> None:
        self._lanes = lanes
        self._progress, self._done, self._total = progress, 0, total

    @classmethod
    def within(cls, tx: Transaction, progress: Progress = silent, total: int | None = None) -> "Writer":
        """The writer whose batches all belong to one transaction."""
        return cls([lambda batch: batch(tx)], progress, total)

    def write(self, nodes: Sequence[NodeChanges], edges: Sequence[EdgeChanges]) -> None:
        """Make all these changes. The ends of the edges are row numbers of the nodes."""
        ends = {each.kind.label: self.write_nodes(each) for each in nodes}
        for each in edges:
            self.write_edges(each, ends[each.kind.source.label], ends[each.kind.target.label])

    def write_nodes(self, changes: NodeChanges) -> pl.DataFrame:
        """Make these changes, and return their `ends` with the new nodes' element ids."""
        parts = marks.parts(changes.kind)
        self.retire(changes.kind, changes.retired)
        self.each_node("update_nodes", parts, changes.updated)
        ids = changes.ends["node"].clone()
        for batch in changes.created.iter_slices(BATCH):
            [(rows, created)] = self._run("create_nodes", parts, len(batch), rows=batch.drop("row").to_dicts())
            ids.scatter(batch["row"].gather(rows), created)
        return changes.ends.with_columns(ids)

    def write_edges(self, changes: EdgeChanges, sources: pl.DataFrame, targets: pl.DataFrame) -> None:
        """Make these changes. A new edge's ends are row numbers of `sources` and `targets`."""
        self.drop(changes.kind, changes.dropped)
        self._each_edge("disown_edges", changes.kind, changes.disowned)
        self._each_edge("update_edges", changes.kind, changes.updated)
        self._create_edges(changes.kind, changes.created, pl.concat([sources, targets]), first_target=len(sources))

    def retire(self, kind: NodeKind, references: Sequence[Mapping[str, Any]]) -> None:
        """Make some nodes former."""
        self.each_node("retire_nodes", marks.parts(kind), references, nulls=dict.fromkeys(marks.values_of(kind)))

    def drop(self, kind: EdgeKind, edges: pl.DataFrame) -> None:
        """Delete some of our edges, keeping what analysts added to them."""
        self._each_edge(
            "drop_edges", kind, edges, ours=marks.EDGE_KEYS[kind.type], nulls=dict.fromkeys(kind.properties)
        )

    def each_node(self, name: str, parts: dict[str, str], rows: Sequence[Mapping[str, Any]], **values: Any) -> None:
        """Run a statement on some nodes."""
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            self._run(name, parts, len(batch), rows=batch, **values)

    def _each_edge(self, name: str, kind: EdgeKind, edges: pl.DataFrame, **values: Any) -> None:
        for batch in edges.iter_slices(BATCH):
            self._run(name, _parts(kind), len(batch), **batch.to_dict(as_series=False), **values)

    def _create_edges(self, kind: EdgeKind, edges: pl.DataFrame, ends: pl.DataFrame, first_target: int) -> None:
        """Two batches that share a node could deadlock, so one waits. Those from opposite ends seldom share any."""
        batches, lanes = deque(_in_tiles(edges).iter_slices(BATCH)), len(self._lanes)
        flying: deque[tuple[Future[Any], set[str], int]] = deque()

        def finish_oldest() -> None:
            written, _, size = flying.popleft()
            written.result()
            self._advance(size)

        with ThreadPoolExecutor(lanes) as threads:
            for turn in range(len(batches)):
                batch = batches.pop() if turn % 2 else batches.popleft()
                values = _edge_values(kind, batch, ends, first_target)
                while flying and (len(flying) == lanes or not flying[0][1].isdisjoint(values["nodes"])):
                    finish_oldest()
                creation = _counted("create_edges", _parts(kind), len(batch), values)
                flying.append((threads.submit(self._lanes[turn % lanes], creation), set(values["nodes"]), len(batch)))
            while flying:
                finish_oldest()

    def _run(self, name: str, parts: dict[str, str], size: int, /, **values: Any) -> list[neo4j.Record]:
        rows = self._lanes[0](_counted(name, parts, size, values))
        self._advance(size)
        return rows

    def _advance(self, size: int) -> None:
        self._done += size
        self._progress(STEP, self._done, self._total)


def _counted(name: str, parts: dict[str, str], size: int, values: dict[str, Any]) -> Batch:
    """A statement that says how many it has `done` must have done all."""

    def run(tx: Transaction) -> list[neo4j.Record]:
        rows = tx.run(name, parts, **values)
        if rows and rows[0].get("done", size) != size:
            raise StoreError(
                "Some of the graph's nodes or edges were deleted while it was being loaded. Load it again."
            )
        return rows

    return run


def _parts(kind: EdgeKind) -> dict[str, str]:
    return {"type": kind.type, "properties": ", ".join(f"{name}: ${name}[i]" for name in kind.properties)}


def _in_tiles(edges: pl.DataFrame) -> pl.DataFrame:
    """Order edges by square tiles of the adjacency matrix, each about a batch.

    A commit locks and rewrites records for every node that it touches, and a tile touches the fewest.
    """
    if len(edges) <= BATCH:
        return edges
    rows, columns = edges.select(pl.col("source", "target").max() + 1).row(0)
    side = math.isqrt(rows * columns * BATCH // len(edges)) + 1
    return edges.sort(pl.col("source") // side, pl.col("target") // side, maintain_order=True)


def _edge_values(kind: EdgeKind, edges: pl.DataFrame, ends: pl.DataFrame, first_target: int) -> dict[str, list[Any]]:
    offset = 0 if kind.source is kind.target else first_target
    rows, positions = np.unique(np.concatenate([edges["source"], edges["target"] + offset]), return_inverse=True)
    return {
        "nodes": ends["node"].gather(rows).to_list(),
        "marks": ends["mark"].gather(rows).to_list(),
        "source": positions[: len(edges)].tolist(),
        "target": positions[len(edges) :].tolist(),
        **{name: edges[name].to_list() for name in kind.properties},
    }
