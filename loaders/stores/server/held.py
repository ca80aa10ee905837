"""Read our nodes and edges as the database holds them. That costs about a tenth of writing them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from neo4j.time import DateTime

from termweave.loaders.stores import schema
from termweave.loaders.stores.schema import EdgeKind, NodeKind
from termweave.loaders.stores.server import marks
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.marks import ID_MARK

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


def nodes(tx: Transaction, workspace: str, kind: NodeKind, names: Sequence[str] = ()) -> list[HeldNode]:
    """Our nodes of one kind, the live ones first, with their values of `names`."""
    prefix = len(workspace) + 1
    rows = tx.run("held_nodes", marks.parts(kind), workspace=workspace, names=list(names))
    found = [
        HeldNode(node, mark, mark[prefix:], fits, is_live, tuple(map(_native, values)))
        for ((node, mark, fits, is_live, values),) in rows
    ]
    originals = {held.mark for held in found if held.fits}
    ours = (held for held in found if held.fits or (held.is_live and held.mark not in originals))
    return sorted(ours, key=lambda held: not held.is_live)


def edges(tx: Transaction, kind: EdgeKind, sources: list[str]) -> pl.DataFrame:
    """The edges of our type from some nodes, ours or not: `edge`, `source`, `target` by element id, and the values."""
    return _edge_table(kind, tx.run("held_edges", _edge_parts(kind), nodes=sources))


def saved_edges(tx: Transaction, workspace: str, kind: EdgeKind) -> pl.DataFrame:
    """Our edges from expansions, with `source` and `target` by key. The key of a former target is null."""
    parts = _edge_parts(kind) | marks.parts(kind.target)
    return _edge_table(kind, tx.run("held_saved_edges", parts, workspace=workspace))


def _edge_parts(kind: EdgeKind) -> dict[str, str]:
    names = (ID_MARK, *kind.properties)
    collected = (f"collect(coalesce(r.{name}, false)) AS {name}" for name in names)
    return {"type": kind.type, "properties": ", ".join(collected), "names": ", ".join(names)}


def _edge_table(kind: EdgeKind, records: Sequence[Sequence[Any]]) -> pl.DataFrame:
    rows = [row for (row,) in records]
    types = {"edge": schema.TEXT, "target": schema.TEXT, ID_MARK: schema.INTEGER, **kind.properties}
    columns = [
        _column(name, chain.from_iterable(row[at] for row in rows), dtype)
        for at, (name, dtype) in enumerate(types.items(), 1)
    ]
    owners = np.repeat(np.arange(len(rows)), [len(row[1]) for row in rows] or 0)
    return pl.DataFrame(columns).with_columns(pl.Series("source", [row[0] for row in rows], pl.String).gather(owners))


def _column(name: str, values: Iterable[Any], dtype: pl.DataType) -> pl.Series:
    """A value of another type becomes null, as a missing one does."""
    wanted = _PYTHON_TYPES[dtype]
    native = map(_native, values) if dtype == schema.TIME else values
    return pl.Series(name, [value if type(value) is wanted else None for value in native], dtype)


def _native(value: Any) -> Any:
    return value.to_native() if isinstance(value, DateTime) and value.tzinfo is None else value
