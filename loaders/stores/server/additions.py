"""Move what analysts added from the retired nodes to the nodes that replace them."""

from typing import Any

import neo4j

from termweave.loaders.stores.schema import EDGE_KINDS, NODE_KINDS, NODE_MARKS, NodeKind
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.state import Marks

_OUR_EDGES = {kind.type: list(kind.properties) for kind in EDGE_KINDS}


def carry_over(tx: Transaction, workspace: str, build: str | None) -> None:
    """Move labels, properties and relationships onto `build`. Running it again moves only what was added since."""
    marks = {"workspace": workspace, "build": build}
    for kind in NODE_KINDS:
        if kind.former_label:
            tx.run("retire_returned", _parts(kind), **marks)
    widths = {name: len(properties) + 1 for name, properties in _OUR_EDGES.items()}
    edges = tx.run("analysts_edges", workspace=workspace, widths=widths)
    linked = list({edge[end] for edge in edges for end in ("source", "target")})
    heirs: dict[str, str | None] = {}
    for kind in NODE_KINDS:
        heirs |= _move_node_additions(tx, kind, marks, linked)
    if edges:
        tx.run("move_edges", moves=[_edge_move(edge, heirs) for edge in edges])
        for own in EDGE_KINDS:
            tx.run("restore_edges", {"type": own.type, "arrow": ">" if own.directed else ""}, workspace=workspace)


def delete_former(tx: Transaction, workspace: str, *, purge: bool) -> None:
    """Delete the former nodes that hold no additions, or all of them if `purge`."""
    for kind in NODE_KINDS:
        if kind.former_label:
            tx.run("delete_former", _parts(kind), workspace=workspace, purge=purge)


def _move_node_additions(tx: Transaction, kind: NodeKind, marks: Marks, linked: list[str]) -> dict[str, str | None]:
    ours = [*kind.properties, *kind.overlaid, *NODE_MARKS, "termweave_label"]
    heirs: dict[str, str | None] = dict(tx.run("heirs", _parts(kind), ours=ours, linked=linked, **marks))
    vanished = [old for old, heir in heirs.items() if heir is None]
    if vanished and kind.former_label:
        heirs |= dict(tx.run("create_former", _parts(kind), nodes=vanished, **marks))
    if heirs:
        tx.run("move_additions", moves=[{"old": old, "heir": heir} for old, heir in heirs.items()], ours=ours)
    return heirs


def _edge_move(edge: neo4j.Record, heirs: dict[str, str | None]) -> dict[str, Any]:
    """One of our own edges is here for the properties added to it. They travel on an edge of type FORMER_<type>."""
    ours = edge["marked"] and edge["type"] in _OUR_EDGES
    return {
        "edge": edge["edge"],
        "source": heirs.get(edge["source"], edge["source"]),
        "target": heirs.get(edge["target"], edge["target"]),
        "type": f"FORMER_{edge['type']}" if ours else edge["type"],
        "drop": _OUR_EDGES[edge["type"]] if ours else [],
    }


def _parts(kind: NodeKind) -> dict[str, str]:
    return {"label": kind.label, "key": kind.key, "former": kind.former_label or ""}
