"""Change saved expansions, predictions and structure scores in place, without a reload."""

import polars as pl

from termweave.loaders.stores.overlay import EXPANSIONS, FOUND, Overlay
from termweave.loaders.stores.schema import NODE_KINDS, NodeKind
from termweave.loaders.stores.server import additions, staging
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.state import Marks, StateNode


def write(tx: Transaction, node: StateNode, overlay: Overlay) -> None:
    """Replace the expansions, and each table of properties that `overlay` has another version of."""
    state = node.lock(tx)
    if state is None or state.build is None:
        return
    write_expansions(tx, state.marks, overlay)
    node.update(tx, state, expansions=overlay.versions.get("expansions"))
    for kind in NODE_KINDS:
        if (version := overlay.versions.get(kind.overlay)) and version != getattr(state, kind.overlay):
            _write_properties(tx, state.marks, kind, getattr(overlay, kind.overlay))
            node.update(tx, state, **{kind.overlay: version})


def write_expansions(tx: Transaction, marks: Marks, overlay: Overlay) -> None:
    """Nodes and edges that stay are updated, not replaced, so they keep what analysts added. The rest lie dormant."""
    found = overlay.found.join(overlay.expansions, on="name", how="semi")
    terms = dict(found.group_by("name").agg("term").iter_rows())
    details = dict.fromkeys([*EXPANSIONS, "build"])
    del details["name"]
    tx.run("park_found", terms=terms, ours=additions.EDGE_KEYS["FOUND"], nulls=dict.fromkeys(FOUND), **marks)
    tx.run("park_expansions", names=overlay.expansions["name"].to_list(), nulls=details, **marks)
    tx.run("write_expansions", rows=overlay.expansions.select(*EXPANSIONS).to_dicts(), **marks)
    tx.run("write_found", rows=found.select("name", "term", properties=pl.struct(*FOUND)).to_dicts(), **marks)
    tx.run("restore_edges", {"type": "FOUND", "arrow": ">"}, **marks)
    additions.delete_former(tx, marks)


def _write_properties(tx: Transaction, marks: Marks, kind: NodeKind, table: pl.DataFrame) -> None:
    parts = {"label": kind.label, "key": kind.key}
    tx.run("clear_properties", parts, nulls=dict.fromkeys(kind.overlaid), **marks)
    for rows in table.select(key=kind.key, properties=pl.struct(*kind.overlaid)).iter_slices(staging.NODE_BATCH):
        tx.run("write_properties", parts, rows=rows.to_dicts(), **marks)
