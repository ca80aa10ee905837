"""Work out what must change to turn the nodes and edges that are held into those that are wanted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from termweave.loaders.stores.schema import EdgeKind, NodeKind
from termweave.loaders.stores.server import marks
from termweave.loaders.stores.server.held import HeldNode
from termweave.loaders.stores.server.marks import ID_MARK, KEY_MARK

_ENDS = ["source", "target"]


@dataclass(frozen=True)
class NodeChanges:
    """Those of one kind of node."""

    kind: NodeKind
    ends: pl.DataFrame
    """The `node` (element id, null if new) and `mark` of each wanted row, and then of each other node that is held."""
    created: pl.DataFrame
    """The `row` number and the properties of each new node."""
    updated: list[dict[str, Any]]
    """References, each with the `values` that differ."""
    retired: list[dict[str, Any]]
    """References."""

    def __len__(self) -> int:
        return len(self.created) + len(self.updated) + len(self.retired)


@dataclass(frozen=True)
class EdgeChanges:
    """Those of one kind of edge."""

    kind: EdgeKind
    created: pl.DataFrame
    """`source`, `target` and the properties."""
    updated: pl.DataFrame
    """`edge` (its element id), its mark and the properties."""
    dropped: pl.DataFrame
    disowned: pl.DataFrame
    """These two have `edge` and its mark. The disowned are analysts' copies of an edge between the same ends."""

    def __len__(self) -> int:
        return len(self.created) + len(self.updated) + len(self.dropped) + len(self.disowned)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Put together the changes at several sets of sources."""
        tables = zip(*((part.created, part.updated, part.dropped, part.disowned) for part in parts), strict=True)
        return cls(parts[0].kind, *(pl.concat(table) for table in tables))


def of_nodes(kind: NodeKind, held: list[HeldNode], wanted: pl.DataFrame) -> NodeChanges:
    """Compare nodes by their marks. The `values` of the held ones are those of the columns of `wanted`."""
    names = wanted.columns
    by_mark = {node.mark: node for node in reversed(held)}
    matches = [by_mark.get(mark) for mark in wanted[KEY_MARK]]
    updated = []
    for node, row in zip(matches, wanted.iter_rows(), strict=True):
        if node and (node.values != row or not node.is_live):
            values = {name: new for name, old, new in zip(names, node.values, row, strict=True) if old != new}
            updated.append({**node.reference, "values": values})
    matched = {node.node for node in matches if node}
    others = [node for node in held if node.node not in matched and node.fits]
    strippable = [names.index(name) for name in marks.values_of(kind)]
    retired = [node for node in others if node.is_live or any(node.values[at] is not None for at in strippable)]

    ids = pl.Series("node", [node and node.node for node in (*matches, *others)], pl.String)
    other_marks = pl.Series([marks.checksum(node.mark) for node in others], dtype=pl.Int64)
    ends = ids.to_frame().with_columns(mark=pl.concat([wanted[ID_MARK], other_marks]))
    created = wanted.with_row_index("row").filter(ids.head(len(wanted)).is_null())
    return NodeChanges(kind, ends, created, updated, [node.reference for node in retired])


def of_edges(kind: EdgeKind, held: pl.DataFrame, wanted: pl.DataFrame) -> EdgeChanges:
    """Compare edges by their ends. Of several between the same ends, ours is one that has the wanted values, if any."""
    names = list(kind.properties)
    is_right = pl.all_horizontal(pl.col(name).eq_missing(pl.col(f"{name}_held")) for name in names)
    compared = (
        held.rename({name: f"{name}_held" for name in names})
        .join(wanted.with_columns(is_wanted=pl.lit(True)), on=_ENDS, how="left", maintain_order="left")
        .with_columns(pl.col("is_wanted").is_not_null(), is_right=is_right)
        .sort("is_right", descending=True, maintain_order=True)
    )
    is_ours = pl.struct(_ENDS).is_first_distinct() | pl.col("target").is_null()
    ours, copies = compared.filter(is_ours), compared.filter(~is_ours)
    return EdgeChanges(
        kind,
        created=wanted.join(held, on=_ENDS, how="anti", maintain_order="left"),
        updated=ours.filter(pl.col("is_wanted") & ~pl.col("is_right")).select("edge", ID_MARK, *names),
        dropped=ours.filter(~pl.col("is_wanted")).select("edge", ID_MARK),
        disowned=copies.select("edge", ID_MARK),
    )
