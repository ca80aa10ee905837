"""Replace a workspace's graph: stage the new one, swap it in with one transaction, then clear the old one."""

from contextlib import suppress

from termweave.loaders.errors import StoreError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.overlay import PARTS
from termweave.loaders.stores.schema import NODE_KINDS
from termweave.loaders.stores.server import additions, comparing, leftovers, overlay, staging
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.server.indexes import ensure_indexes
from termweave.loaders.stores.server.lease import Lease
from termweave.loaders.stores.server.scores import fingerprint
from termweave.loaders.stores.server.state import Marks, State, StateNode


def load(node: StateNode, tables: GraphTables, progress: Progress) -> bool:
    """Put `tables` in place, and return whether that took new nodes."""
    ensure_indexes(node.connection)
    node.create()
    lease = Lease(node)
    leftovers.clear(lease, progress)
    needed = lease.build != tables.build or not node.publish(lambda tx: _repair(tx, lease, tables))
    if needed:
        try:
            staging.stage(lease, tables, progress)
            node.publish(lambda tx: _swap(tx, lease, tables))
        except Exception:
            # An interrupt does not wait for this. The next load clears whatever is left.
            with suppress(StoreError):
                leftovers.clear(lease, silent)
            raise
    finish(lease, progress)
    return needed


def finish(lease: Lease, progress: Progress) -> None:
    """Delete the nodes that were taken out of sight, and give up the lease."""
    leftovers.clear(lease, progress)
    lease.write(lambda tx, state: additions.delete_former(tx, state.marks))
    lease.write(lambda tx, state: lease.node.update(tx, state, loading=None))


def _repair(tx: Transaction, lease: Lease, tables: GraphTables) -> bool:
    """Bring the graph in step where it stands, if it has all the build's nodes and edges, and tell whether it has."""
    state = lease.check(tx)
    ids = comparing.repair_nodes(tx, state.marks, tables)
    lease.node.update(tx, state, scored_without=None, structure=None)  # Those for excluded terms were just overwritten.
    if ids is None or not comparing.holds_edges(tx, state.marks, tables, ids):
        return False
    _complete(tx, lease, state, tables)
    return True


def _swap(tx: Transaction, lease: Lease, tables: GraphTables) -> None:
    state = lease.check(tx)
    staging.verify(tx, state.name, tables)
    for kind in NODE_KINDS:
        tx.run("retire", additions.parts(kind.label), workspace=state.name, kept=[])
        tx.run("promote", {"label": kind.label}, workspace=state.name)
    _complete(tx, lease, state, tables)


def _complete(tx: Transaction, lease: Lease, state: State, tables: GraphTables) -> None:
    """Give the build's nodes their additions and expansions, and record that they hold the build's own scores."""
    marks: Marks = {"workspace": state.name, "build": tables.build}
    additions.carry_over(tx, marks, _replaced_hashes(tables))
    overlay.write_expansions(tx, marks, tables.overlay)
    versions = {part: tables.overlay.versions.get(part) for part in PARTS}
    lease.node.update(tx, state, build=tables.build, scored_without=fingerprint([]), **versions)


def _replaced_hashes(tables: GraphTables) -> dict[str, str]:
    """For each hash that the build lacks, the one in it that replaced it, directly or through other readings."""
    present = set(tables.documents["hash"])
    final = {new: new for new in tables.replacements["new"] if new in present}
    pending = [(old, new) for old, new in tables.replacements.select("old", "new").iter_rows() if old not in present]
    while reached := {old: final[new] for old, new in pending if new in final and old not in final}:
        final |= reached
    return final
