"""Give back what analysts added to nodes and edges that had left the graph."""

from termweave.loaders.stores.schema import DOCUMENT, NODE_KINDS
from termweave.loaders.stores.server import marks
from termweave.loaders.stores.server.connection import Transaction

_LABELS = "|".join(kind.former for kind in marks.ALL_NODE_KINDS)
_TYPES = "|".join(dict.fromkeys(f"FORMER_{kind.type}" for kind in marks.ALL_EDGE_KINDS))
_UNDIRECTED = [kind.type for kind in marks.ALL_EDGE_KINDS if not kind.directed]


def merge(tx: Transaction, workspace: str, hashes: dict[str, str]) -> None:
    """Move the additions on former nodes to the live nodes that replace them.

    `hashes` gives the document that replaces each one whose hash has changed.
    """
    for kind in NODE_KINDS:
        parts, renamed = marks.parts(kind), hashes if kind is DOCUMENT else {}
        moves: dict[str, str] = dict(tx.run("replaced_nodes", parts, workspace=workspace, renamed=renamed))
        if moves:
            tx.run("move_additions", parts, moves=moves, ours=marks.keys_of(kind))
            tx.run("move_edges", moves=moves)


def tidy(tx: Transaction, workspace: str) -> None:
    """Move the additions on former edges to those that have returned, and delete the former nodes that hold none."""
    tx.run("restore_edges", {"types": _TYPES}, workspace=workspace, undirected=_UNDIRECTED)
    tx.run("delete_former", {"labels": _LABELS}, workspace=workspace, marks=marks.NODE_MARKS)
