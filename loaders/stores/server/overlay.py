"""Change saved expansions, verdicts, predictions and structure scores, without a reload."""

from dataclasses import replace

import polars as pl

from termweave.loaders.stores.overlay import Overlay
from termweave.loaders.stores.schema import EXPANSION, NODE_KINDS, SAVED_EDGE_KINDS, EdgeKind, NodeKind, expansion_rows
from termweave.loaders.stores.server import changes, former, held, marks
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.state import StateNode
from termweave.loaders.stores.server.writing import Writer

_FOUND_NODES = pl.Schema({"key": pl.String, "node": pl.String, "mark": pl.Int64})


def write(tx: Transaction, node: StateNode, overlay: Overlay) -> None:
    """Write each part that `overlay` has another version of. A load that is under way will write them itself."""
    state = node.lock(tx)
    if state is None or not state.is_whole:
        return
    newer = {part: version for part, version in overlay.versions.items() if version != getattr(state, part, version)}
    if "expansions" in newer:
        write_expansions(tx, state.name, overlay)
        former.tidy(tx, state.name)
    for kind in NODE_KINDS:
        if kind.overlay in newer:
            tx.run("clear_properties", marks.parts(kind), workspace=state.name, nulls=dict.fromkeys(kind.overlaid))
            write_properties(tx, state.name, kind, getattr(overlay, kind.overlay))
    node.update(tx, state, **newer)


def write_expansions(tx: Transaction, workspace: str, overlay: Overlay) -> None:
    """Write what differs in the expansions and their edges."""
    writer = Writer.within(tx)
    wanted = marks.marked(expansion_rows(overlay, workspace), EXPANSION.key, workspace)
    writer.write_nodes(changes.of_nodes(EXPANSION, held.nodes(tx, workspace, EXPANSION, wanted.schema), wanted))
    for kind in SAVED_EDGE_KINDS:
        edges = kind.keyed_rows(overlay).filter(pl.col("source").is_in(wanted[EXPANSION.key].implode()))
        differences = changes.of_edges(kind, held.saved_edges(tx, workspace, kind), edges)
        created, sources, targets = _numbered(tx, workspace, kind, differences.created)
        writer.write_edges(replace(differences, created=created), sources, targets)


def write_properties(tx: Transaction, workspace: str, kind: NodeKind, table: pl.DataFrame) -> None:
    """Set the columns of `table` on the nodes that its key names."""
    rows = table.select(key=kind.key, properties=pl.struct(pl.exclude(kind.key))).to_dicts()
    Writer.within(tx).each_node("write_properties", marks.parts(kind), rows, workspace=workspace)


def _numbered(
    tx: Transaction, workspace: str, kind: EdgeKind, edges: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Look up the ends of some edges. Return the edges that have both, by row number, and the sources and targets."""
    ends = []
    for end, nodes in (("source", kind.source), ("target", kind.target)):
        keys = edges[end].unique().to_list()
        rows = tx.run("find_nodes", marks.parts(nodes), workspace=workspace, keys=keys) if keys else []
        found = pl.DataFrame(list(map(tuple, rows)), _FOUND_NODES, orient="row")
        edges = edges.join(found.select(pl.col("key").alias(end)).with_row_index(), on=end, maintain_order="left")
        edges = edges.drop(end).rename({"index": end})
        ends.append(found)
    return edges, ends[0], ends[1]
