"""Take removed documents and words out of a graph, or the whole graph out of the database."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from termweave.loaders.progress import silent
from termweave.loaders.stores.overlay import PUBLISHED, Overlay
from termweave.loaders.stores.schema import DOCUMENT, EDGE_KINDS, TERM, TEXT, NodeKind
from termweave.loaders.stores.server import former, held, loading, marks, overlay, writing
from termweave.loaders.stores.server.connection import Connection, Transaction
from termweave.loaders.stores.server.held import HeldNode
from termweave.loaders.stores.server.lease import Lease
from termweave.loaders.stores.server.marks import ID_MARK
from termweave.loaders.stores.server.state import State, StateNode
from termweave.loaders.stores.server.writing import Writer

Keys = Mapping[str, Collection[str]]
"""For some labels, the keys of some nodes."""

_DETAILS = dict.fromkeys(DOCUMENT.properties.keys() - {DOCUMENT.key})
_NODES_AT_ONCE = 1_000
_EDGES = pl.Schema(
    {
        "edge": pl.String,
        "type": pl.String,
        ID_MARK: pl.Int64,
        "other": pl.String,
        "fits": pl.Boolean,
        "added": pl.Int64,
    }
)


class Inventory:
    """All our nodes in one graph, live and former."""

    def __init__(self, connection: Connection, workspace: str) -> None:
        self._connection, self._workspace = connection, workspace
        self.nodes = {kind.label: self._read(kind) for kind in marks.ALL_NODE_KINDS}

    def chosen(self, keys: Keys) -> dict[str, list[HeldNode]]:
        """The nodes that have these keys."""
        wanted = {label: set(each) for label, each in keys.items()}
        return {label: [node for node in self.nodes[label] if node.key in wanted[label]] for label in wanted}

    def edges_at(self, nodes: Sequence[HeldNode]) -> pl.DataFrame:
        """Each edge at these nodes, with whether it `is_ours` and how many properties analysts `added` to it."""
        pieces = [_EDGES.to_frame()]
        for start in range(0, len(nodes), _NODES_AT_ONCE):
            rows = self._run("edges_at", nodes[start : start + _NODES_AT_ONCE], marks.EDGE_KEYS)
            pieces.append(pl.DataFrame(rows, _EDGES, orient="row"))
        ours = pl.Series([node.node for each in self.nodes.values() for node in each], dtype=pl.String)
        edges = pl.concat(pieces).unique("edge", maintain_order=True)
        return edges.with_columns(is_ours=pl.col("fits") & pl.col("other").is_in(ours.implode()))

    def additions(self, nodes: Mapping[str, Sequence[HeldNode]]) -> int:
        """Count the labels, properties and links that analysts added to these nodes and their edges."""
        kinds = (kind for kind in marks.ALL_NODE_KINDS if nodes.get(kind.label))
        on_nodes = sum(self._run("count_additions", nodes[kind.label], marks.keys_of(kind))[0][0] for kind in kinds)
        edges = self.edges_at([node for each in nodes.values() for node in each])
        return int(on_nodes + edges.select(pl.when("is_ours").then("added").otherwise(1).sum()).item())

    def _read(self, kind: NodeKind) -> list[HeldNode]:
        details = {"id": TEXT, "source": TEXT} if kind is DOCUMENT else {}
        nodes = self._connection.read(lambda tx: held.nodes(tx, self._workspace, kind, details))
        return [node for node in nodes if node.fits]

    def _run(self, name: str, nodes: Sequence[HeldNode], ours: object) -> list[tuple[int, ...]]:
        ids = [node.node for node in nodes]
        return list(map(tuple, self._connection.read(lambda tx: tx.run(name, nodes=ids, ours=ours))))


def forget(node: StateNode, documents_kept: Collection[str], erased: Keys) -> None:
    """Erase some nodes, make the documents that are not kept former, and clear whatever may quote them."""
    if node.get() is None:
        return
    lease, kept = Lease(node), set(documents_kept)
    inventory = Inventory(node.connection, lease.workspace)
    documents = [document for document in inventory.nodes[DOCUMENT.label] if document.key not in kept]
    doomed = [node for each in inventory.chosen(erased).values() for node in each]
    edges = inventory.edges_at([*documents, *doomed]).filter("is_ours")

    def write(writer: Writer) -> None:
        for kind in EDGE_KINDS:
            writer.drop(kind, edges.filter(type=kind.type).select("edge", ID_MARK))
        writer.each_node("erase_nodes", {}, [node.reference for node in doomed])

    def complete(tx: Transaction, state: State) -> None:
        ids, sources = (list({document.values[at] for document in documents} - {None}) for at in range(2))
        Writer.within(tx).retire(DOCUMENT, [document.reference for document in documents])
        tx.run("clear_details", workspace=state.name, ids=ids, sources=sources, nulls=_DETAILS)
        tx.run("clear_properties", marks.parts(TERM), workspace=state.name, nulls={"community_name": None})
        overlay.write_expansions(tx, state.name, Overlay())
        former.tidy(tx, state.name)
        lease.end(tx, state, partial=lease.state.partial or None, scored_without=None, **dict.fromkeys(PUBLISHED))

    loading.change(lease, write, complete, size=len(edges) + len(documents) + len(doomed), progress=silent)


def drop(node: StateNode) -> None:
    """Remove the graph, the former nodes and the workspace's record."""
    if node.get() is None:
        return
    lease = Lease(node)
    lease.publish(lambda tx, state: node.update(tx, state, build=None))
    nodes = [each for kind in Inventory(node.connection, lease.workspace).nodes.values() for each in kind]
    # A node may have more edges than one transaction could delete, so they go first.
    for start in range(0, len(nodes), _NODES_AT_ONCE):
        _erase_edges(lease, nodes[start : start + _NODES_AT_ONCE])
    Writer(lease.lanes).each_node("erase_nodes", {}, [each.reference for each in nodes])

    def delete_record(tx: Transaction, state: State) -> None:
        lease.end(tx, state)
        tx.run("delete_state", id=state.workspace_id)

    lease.publish(delete_record)


def _erase_edges(lease: Lease, nodes: Sequence[HeldNode]) -> None:
    rows, erased = [node.reference for node in nodes], writing.BATCH
    while erased == writing.BATCH:
        [(erased,)] = lease.lanes[0](lambda tx: tx.run("erase_edges", rows=rows, limit=writing.BATCH))
