"""Compare the graph in place with its build, value by value. Reading it costs a small part of writing it."""

from itertools import chain

import polars as pl
from neo4j.time import DateTime

from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.schema import EDGE_KINDS, INTEGER, NODE_KINDS, EdgeKind, NodeKind
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.state import Marks


def repair_nodes(tx: Transaction, marks: Marks, tables: GraphTables) -> dict[str, pl.Series] | None:
    """Put back nodes' own properties. Returns each label's node ids by row, or None if a node is missing or extra."""
    ids = {kind.label: _repair(tx, marks, kind, kind.rows(tables)) for kind in NODE_KINDS}
    whole = {label: nodes for label, nodes in ids.items() if nodes is not None}
    return whole if len(whole) == len(ids) else None


def holds_edges(tx: Transaction, marks: Marks, tables: GraphTables, ids: dict[str, pl.Series]) -> bool:
    """Whether our edges are exactly those of `tables`."""
    return all(_holds(tx, marks, kind, kind.rows(tables).collect(), ids) for kind in EDGE_KINDS)


def _repair(tx: Transaction, marks: Marks, kind: NodeKind, table: pl.DataFrame) -> pl.Series | None:
    table = table.with_columns(build=pl.lit(marks["build"]))
    wanted = {row[kind.key]: row for row in table.iter_rows(named=True)}
    ids, repairs, extra = {}, [], False
    for node, marked, values in tx.run("held_nodes", {"label": kind.label}, names=table.columns, **marks):
        native = (value.to_native() if isinstance(value, DateTime) else value for value in values)
        held = dict(zip(table.columns, native, strict=True))
        key = held[kind.key]
        if isinstance(key, str) and key in wanted and held["build"] == marks["build"]:
            ids[key] = node
            if not marked or held != wanted[key]:
                repairs.append({"node": node, "properties": wanted[key]})
        elif marked:
            extra = True
    tx.run("repair_nodes", rows=repairs)
    return None if extra or len(ids) < len(wanted) else pl.Series([ids[key] for key in wanted], dtype=INTEGER)


def _holds(tx: Transaction, marks: Marks, kind: EdgeKind, edges: pl.DataFrame, ids: dict[str, pl.Series]) -> bool:
    # A value of another type is left out, like a missing one, which makes its list too short.
    collected = ", ".join(
        f"collect(CASE WHEN r.{name} IS :: {'INTEGER' if dtype == INTEGER else 'FLOAT'} THEN r.{name} END) AS {name}"
        for name, dtype in kind.properties.items()
    )
    rows = tx.run("held_edges", {"label": kind.source.label, "type": kind.type, "properties": collected}, **marks)
    columns = {name: list(chain.from_iterable(row[name] for row in rows)) for name in ("target", *kind.properties)}
    columns["source"] = [source for row in rows for source in [row["source"]] * len(row["target"])]
    if any(len(column) != len(edges) for column in columns.values()):
        return False
    wanted = edges.with_columns(
        source=ids[kind.source.label].gather(edges["source"]), target=ids[kind.target.label].gather(edges["target"])
    )
    held = pl.DataFrame({name: columns[name] for name in wanted.columns}, schema=wanted.schema)
    return held.sort(wanted.columns).equals(wanted.sort(wanted.columns))
