"""Replace a workspace's graph: stage the new one, swap it in with one transaction, then clear the old one."""

from contextlib import suppress

from termweave.loaders.errors import StoreError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.overlay import PARTS, Overlay
from termweave.loaders.stores.schema import EDGE_KINDS, NODE_KINDS
from termweave.loaders.stores.server import additions, leftovers, overlay, staging
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.indexes import ensure_indexes
from termweave.loaders.stores.server.scores import fingerprint
from termweave.loaders.stores.server.state import Lease, State, StateNode


def load(node: StateNode, name: str, tables: GraphTables, progress: Progress, *, purge: bool) -> bool:
    """Put `tables` in place, and return whether the database lacked them."""
    ensure_indexes(node.connection)
    lease = Lease(node, name)
    leftovers.clear(lease, progress)
    needed = not lease.write(lambda tx, state: _holds(tx, state, tables))
    if needed:
        try:
            staging.stage(lease, tables, progress)
            node.publish(lambda tx: _swap(tx, lease, tables))
        except Exception:
            # An interrupt does not wait for this. The next load clears whatever is left.
            with suppress(StoreError):
                leftovers.clear(lease, silent)
            raise
        leftovers.clear(lease, progress)
    else:
        # They were not counted, so the next `publish` must bring back any that an analyst deleted.
        lease.write(lambda tx, _: node.update(tx, expansions=None))
    lease.write(lambda tx, _: _finish(tx, lease, purge=purge))
    return needed


def drop(node: StateNode) -> None:
    """Remove the graph, the former nodes and the workspace's record."""
    if state := node.get():
        lease = Lease(node, state.name)
        leftovers.clear(lease, silent)
        node.publish(lambda tx: _swap(tx, lease, None))
        leftovers.clear(lease, silent)
        lease.write(lambda tx, _: additions.delete_former(tx, lease.workspace, purge=True))
        lease.write(lambda tx, _: node.delete(tx))


def _holds(tx: Transaction, state: State, tables: GraphTables) -> bool:
    if state.build != tables.build:
        return False
    counts = [("count_nodes", {"label": kind.label}, kind.table) for kind in NODE_KINDS]
    counts += [("count_edges", {"label": kind.source.label, "type": kind.type}, kind.table) for kind in EDGE_KINDS]
    return all(tx.run(name, parts, **state.marks)[0][0] == tables.size(table) for name, parts, table in counts)


def _swap(tx: Transaction, lease: Lease, tables: GraphTables | None) -> None:
    state = lease.check(tx)
    if tables:
        staging.verify(tx, state.name, tables)
    for kind in NODE_KINDS:
        tx.run("retire", {"label": kind.label}, **state.marks)
        tx.run("promote", {"label": kind.label}, workspace=state.name)
    build = tables.build if tables else None
    additions.carry_over(tx, state.name, build)
    staged = tables.overlay if tables else Overlay()
    overlay.write_expansions(tx, {"workspace": state.name, "build": build}, staged)
    versions = {part: staged.versions.get(part) for part in PARTS}
    lease.node.update(tx, build=build, scored_without=fingerprint([]), **versions)


def _finish(tx: Transaction, lease: Lease, *, purge: bool) -> None:
    additions.delete_former(tx, lease.workspace, purge=purge)
    lease.node.update(tx, loading=None)
