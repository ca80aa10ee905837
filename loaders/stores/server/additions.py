"""Count what analysts added, and move it from the retired nodes to the nodes that replace them."""

from collections.abc import Mapping
from typing import Any

import neo4j

from termweave.loaders.stores.overlay import EXPANSIONS, FOUND
from termweave.loaders.stores.schema import DOCUMENT, EDGE_KINDS, EDGE_MARK, ID_MARK, NODE_KINDS, NODE_MARKS
from termweave.loaders.stores.server.connection import Transaction

_EDGE_MARKS = [EDGE_MARK, ID_MARK]
_NODE_MARKS = [*NODE_MARKS, *_EDGE_MARKS, "termweave_label"]
_EDGE_VALUES = {kind.type: list(kind.properties) for kind in EDGE_KINDS} | {"FOUND": list(FOUND)}
_NODE_VALUES = {kind.label: [*kind.properties, *kind.overlaid] for kind in NODE_KINDS} | {"Expansion": list(EXPANSIONS)}
EDGE_KEYS = {name: values + _EDGE_MARKS for name, values in _EDGE_VALUES.items()}
"""Our own properties on each of our types. Any other is an analyst's."""


def carry_over(tx: Transaction, marks: Mapping[str, str | None], hashes: dict[str, str]) -> None:
    """Move labels, properties and relationships onto the build. Running it again moves only what was added since.

    `hashes` gives the document that replaces each one whose hash has changed.
    """
    renamed = {kind.label: hashes if kind is DOCUMENT else {} for kind in NODE_KINDS}
    for label, keys in renamed.items():
        tx.run("retire_returned", parts(label), renamed=keys, **marks)
    edges = tx.run("analysts_edges", ours=EDGE_KEYS, **marks)
    linked = list({edge[end] for edge in edges for end in ("source", "target")})
    replacements: dict[str, str | None] = {}
    for label, keys in renamed.items():
        replacements |= _move_node_additions(tx, label, linked=linked, renamed=keys, **marks)
    if edges:
        tx.run("move_edges", moves=[_edge_move(edge, replacements) for edge in edges])
        for own in EDGE_KINDS:
            tx.run("restore_edges", {"type": own.type, "arrow": ">" if own.directed else ""}, **marks)


def delete_former(tx: Transaction, marks: Mapping[str, str | None], *, everything: bool = False) -> None:
    """Delete the former nodes that hold no additions, or all of them."""
    for label in _NODE_VALUES:
        tx.run("delete_former", parts(label), everything=everything, **marks)


def count(tx: Transaction, workspace: str, label: str, keys: list[str] | None) -> int:
    """Count the additions on the nodes of `label`, live or former, that have these `keys`, or on all if None."""
    ours = {"ours": _NODE_VALUES[label] + _NODE_MARKS, "edges": EDGE_KEYS, "edge_marks": _EDGE_MARKS}
    return int(tx.run("count_additions", parts(label), workspace=workspace, keys=keys, **ours)[0][0])


def has_any(tx: Transaction, workspace: str) -> bool:
    """Whether analysts added anything to the graph."""
    return any(count(tx, workspace, label, None) for label in _NODE_VALUES)


def parts(label: str) -> dict[str, str]:
    """The placeholders of a statement about one kind of node. Its key is its first property."""
    return {"label": label, "key": _NODE_VALUES[label][0], "former": f"Former{label}"}


def _move_node_additions(tx: Transaction, label: str, **values: Any) -> dict[str, str | None]:
    values["ours"] = _NODE_VALUES[label] + _NODE_MARKS
    replacements: dict[str, str | None] = dict(tx.run("replacements", parts(label), **values))
    if vanished := [old for old, new in replacements.items() if new is None]:
        replacements |= dict(tx.run("create_former", parts(label), nodes=vanished, workspace=values["workspace"]))
    if moves := [{"old": old, "replacement": new} for old, new in replacements.items()]:
        tx.run("move_additions", parts(label), moves=moves, ours=values["ours"])
    return replacements


def _edge_move(edge: neo4j.Record, replacements: dict[str, str | None]) -> dict[str, Any]:
    """One of our own edges is here for the properties added to it. They travel on an edge of type FORMER_<type>."""
    ours = edge["marked"] and edge["type"] in _EDGE_VALUES
    return {
        "edge": edge["edge"],
        "marked": edge["marked"],
        "source": replacements.get(edge["source"], edge["source"]),
        "target": replacements.get(edge["target"], edge["target"]),
        "type": f"FORMER_{edge['type']}" if ours else edge["type"],
        "drop": _EDGE_VALUES[edge["type"]] if ours else [],
    }
