"""Bring a graph of format 1, which version 0.1.0 wrote, to format 2 where it stands. That only changes its marks."""

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from termweave.loaders.stores.schema import CURRENT, DOCUMENT, EXPANSION, TERM
from termweave.loaders.stores.server import marks, writing
from termweave.loaders.stores.server.connection import Connection, Transaction
from termweave.loaders.stores.server.indexes import ensure_indexes
from termweave.loaders.stores.server.marks import ID_MARK, KEY_MARK
from termweave.loaders.stores.server.state import FORMAT, State

_LIKENESS = (
    (TERM, "true"),  # Each term is mentioned by a document.
    (DOCUMENT, "[n.ids, n.source]"),
    (EXPANSION, "[n.created, n.seeds, n.queries]"),
)
"""For each kind, what a copy of a node would share with it."""
_NODES = pl.Schema({"node": pl.String, "key": pl.String, "live": pl.Boolean, "edges": pl.Int64})


def upgrade(connection: Connection, state: State) -> None:
    """Mark the nodes, then their edges, and last the state. A kill leaves only work for the next call."""
    run = partial(_run_locked, connection, state)
    ensure_indexes(connection)
    found = []
    for kind, likeness in _LIKENESS:
        parts = marks.parts(kind)
        connection.write(partial(_drop_constraint, parts=parts))
        rows = run("upgrade_find", parts | {"likeness": likeness}, build=state.build, current=CURRENT)
        nodes = marks.marked(pl.DataFrame(list(map(tuple, rows)), _NODES, orient="row"), "key", state.name)
        values = pl.struct(KEY_MARK, ID_MARK, build=pl.when("live").then(pl.lit(CURRENT)))
        for batch in nodes.select("node", marks=values).iter_slices(writing.BATCH):
            run("upgrade_nodes", parts, rows=batch.to_dicts())
        found.append(nodes)
    _mark_edges(run, pl.concat(found))
    run("update_state", {}, changes={"format": FORMAT, ID_MARK: None})


def _mark_edges(run: Callable[..., Any], nodes: pl.DataFrame) -> None:
    for _, batch in nodes.group_by((pl.col("edges") + 1).cum_sum() // writing.BATCH, maintain_order=True):
        run("upgrade_edges", {}, nodes=batch["node"].to_list(), types=list(marks.EDGE_KEYS))


def _drop_constraint(tx: Transaction, parts: dict[str, str]) -> None:
    tx.run("upgrade_constraint", parts)


def _run_locked(connection: Connection, state: State, name: str, parts: dict[str, str], **values: Any) -> list[Any]:
    """Run a statement, unless another process has finished the upgrade meanwhile."""

    def locked(tx: Transaction) -> list[Any]:
        tx.run("lock_state", id=state.workspace_id)
        if tx.run("state", lineage=state.workspace_id)[0]["state"].get("format") == FORMAT:
            return []
        return tx.run(name, parts, id=state.workspace_id, workspace=state.name, **values)

    return connection.write(locked)
