"""Take removed documents and words out of a graph, or the whole graph out of the database."""

from termweave.loaders.progress import silent
from termweave.loaders.stores.overlay import PARTS, Overlay
from termweave.loaders.stores.schema import DOCUMENT, NODE_KINDS, TERM
from termweave.loaders.stores.server import additions, leftovers, loading, overlay
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.lease import Lease
from termweave.loaders.stores.server.state import StateNode

_DETAILS = dict.fromkeys(DOCUMENT.properties.keys() - {DOCUMENT.key})


def forget(node: StateNode, documents_kept: list[str], terms: list[str]) -> None:
    """Take them out of sight in one transaction, then delete them in batches."""
    if node.get() is None:
        return
    lease = Lease(node)

    def hide(tx: Transaction) -> None:
        state = lease.check(tx)
        tx.run("retire", additions.parts(DOCUMENT.label), kept=documents_kept, **state.marks)
        tx.run("clear_details", nulls=_DETAILS, **state.marks)
        additions.carry_over(tx, state.marks, {})
        overlay.write_expansions(tx, state.marks, Overlay())
        tx.run("discard_terms", terms=terms, **state.marks)
        tx.run("clear_properties", {"label": TERM.label}, nulls={"community_name": None}, **state.marks)
        node.update(tx, state, scored_without=None, **dict.fromkeys(PARTS))

    leftovers.clear(lease, silent)
    node.publish(hide)
    loading.finish(lease, silent)


def drop(node: StateNode) -> None:
    """Remove the graph, the former nodes and the workspace's record."""
    if node.get() is None:
        return
    lease = Lease(node)

    def hide(tx: Transaction) -> None:
        state = lease.check(tx)
        for kind in NODE_KINDS:
            tx.run("retire", additions.parts(kind.label), kept=[], **state.marks)
        overlay.write_expansions(tx, state.marks, Overlay())
        node.update(tx, state, build=None)

    leftovers.clear(lease, silent)
    node.publish(hide)
    leftovers.clear(lease, silent)
    lease.write(lambda tx, state: additions.delete_former(tx, state.marks, everything=True))
    lease.write(lambda tx, state: tx.run("delete_state", id=state.workspace_id))
