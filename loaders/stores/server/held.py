"""Read our nodes and edges as the database holds them. That costs about a tenth of writing them."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from termweave.loaders.stores import schema
from termweave.loaders.stores.schema import EdgeKind, NodeKind
from termweave.loaders.stores.server import marks
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.marks import ID_MARK

Columns = Mapping[str, pl.DataType]

_NAMED_ENDS: dict[str, pl.DataType] = dict.fromkeys(("source", "edge", "target"), schema.TEXT)
_PYTHON_TYPES: dict[pl.DataType, type] = {
    schema.TEXT: str,
    schema.INTEGER: int,
    schema.REAL: float,
    schema.TRUTH: bool,
    schema.TIME: datetime,
}


class HeldNode(NamedTuple):
    """One of our nodes, live or former."""

    node: str
    """Its element id."""
    mark: str
    key: str
    fits: bool
    """Whether it still holds that key."""
    is_live: bool
    values: tuple[Any, ...]

    @property
    def reference(self) -> dict[str, str]:
        """What a statement needs to find it, and to be sure that it is still the same node."""
        return {"node": self.node, "mark": self.mark}


def nodes(tx: Transaction, workspace: str, kind: NodeKind, columns: Columns) -> list[HeldNode]:
    """Our nodes of one kind, the live ones first, with their values of some `columns`."""
    values = ", ".join(_value(f"n.{name}", dtype) for name, dtype in columns.items())
    times = [at for at, dtype in enumerate(columns.values()) if dtype == schema.TIME]
    found = []
    for ((node, mark, fits, is_live, row),) in tx.run(
        "held_nodes", marks.parts(kind) | {"values": values}, workspace=workspace
    ):
        for at in times:
            row[at] = _time(row[at])
        found.append(HeldNode(node, mark, mark.removeprefix(f"{workspace}/"), fits, is_live, tuple(row)))
    originals = {held.mark for held in found if held.fits}
    ours = (held for held in found if held.fits or (held.is_live and held.mark not in originals))
    return sorted(ours, key=lambda held: not held.is_live)


def edge_values(tx: Transaction, kind: EdgeKind, sources: pl.DataFrame) -> pl.DataFrame:
    """A quick look at the edges from the `node`s of `sources`: their values, and the mark of their `target`.

    `source` is a row of `sources`. An edge whose mark does not fit its ends has the target -1.
    """
    ends = {"nodes": sources["node"].to_list(), "marks": sources["mark"].to_list()}
    [(rows,)] = tx.run("edge_values", _edge_parts(kind, kind.properties), **ends)
    return _edge_table(rows, {"source": schema.INTEGER, "target": schema.INTEGER, **kind.properties})


def edges(tx: Transaction, kind: EdgeKind, sources: pl.DataFrame) -> pl.DataFrame:
    """Edges in full, ours or not, by element ids. Each `node` of `sources` has the `places` wanted, or null."""
    values = {ID_MARK: schema.INTEGER, **kind.properties}
    [(rows,)] = tx.run("held_edges", _edge_parts(kind, values), rows=sources.to_dicts())
    return _edge_table(rows, _NAMED_ENDS | values)


def saved_edges(tx: Transaction, workspace: str, kind: EdgeKind) -> pl.DataFrame:
    """Our edges from expansions, with `source` and `target` by key. The key of a former target is null."""
    values = {ID_MARK: schema.INTEGER, **kind.properties}
    [(rows,)] = tx.run("held_saved_edges", _edge_parts(kind, values) | marks.parts(kind.target), workspace=workspace)
    return _edge_table(rows, _NAMED_ENDS | values)


def _edge_parts(kind: EdgeKind, columns: Columns) -> dict[str, str]:
    collected = (f"collect(coalesce({_value(f'r.{name}', dtype)}, false)) AS {name}" for name, dtype in columns.items())
    return {"type": kind.type, "properties": ", ".join(collected), "names": ", ".join(columns)}


def _edge_table(rows: Sequence[Sequence[Any]], columns: Columns) -> pl.DataFrame:
    """Each row holds a source, and then a list for each other column."""
    (source, source_type), *listed = columns.items()
    owners = np.repeat(np.arange(len(rows)), [len(row[1]) for row in rows] or 0)
    table = [pl.Series(source, [row[0] for row in rows], source_type).gather(owners)]
    for at, (name, dtype) in enumerate(listed, 1):
        table.append(_column(name, list(chain.from_iterable(row[at] for row in rows)), dtype))
    return pl.DataFrame(table)


def _column(name: str, values: list[Any], dtype: pl.DataType) -> pl.Series:
    """A value of another type becomes null, as a missing one does."""
    wanted = _PYTHON_TYPES[dtype]
    if dtype == schema.TIME:
        values = list(map(_time, values))
    if set(map(type, values)) - {wanted}:
        values = [value if type(value) is wanted else None for value in values]
    return pl.Series(name, values, dtype)


def _value(property: str, dtype: pl.DataType) -> str:
    """The driver is slow to make its own times, so one comes as text, within a map that no property could be."""
    is_time = f"{property} IS :: LOCAL DATETIME NOT NULL"
    return (
        f"CASE WHEN {is_time} THEN {{time: toString({property})}} ELSE {property} END"
        if dtype == schema.TIME
        else property
    )


def _time(value: Any) -> Any:
    return datetime.fromisoformat(value["time"]) if isinstance(value, dict) else value
