"""Bring a workspace's graph in step with a build, by writing only what differs."""

from collections.abc import Callable
from datetime import UTC, datetime

from termweave.loaders.errors import StoreError
from termweave.loaders.progress import Progress
from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.overlay import PUBLISHED
from termweave.loaders.stores.server import comparing, former, overlay
from termweave.loaders.stores.server.connection import Transaction, is_out_of_memory
from termweave.loaders.stores.server.indexes import ensure_indexes
from termweave.loaders.stores.server.lease import Lease
from termweave.loaders.stores.server.ownership import OwnedState
from termweave.loaders.stores.server.state import State
from termweave.loaders.stores.server.writing import Writer
from termweave.loaders.stores.statements import Statements

MOST_AT_ONCE = 500_000
"""Changes in one transaction. The server holds them all in its heap, and twice as many did not fit in 3 GB."""


def load(node: OwnedState, tables: GraphTables, progress: Progress) -> int:
    """Put `tables` in place, and return how many of the build's nodes and edges that changed."""
    ensure_indexes(node.connection)
    node.create()
    lease = Lease(node)
    nodes, edges = comparing.compare(node.connection, lease.workspace, tables, progress)
    size = sum(map(len, nodes)) + sum(map(len, edges))

    def complete(tx: Transaction, state: State) -> None:
        overlay.write_expansions(tx, state.name, tables.overlay)
        former.merge(tx, state.name, _replaced_hashes(tables))
        former.tidy(tx, state.name)
        versions = {part: tables.overlay.versions.get(part) for part in PUBLISHED}
        loaded = datetime.now(UTC).isoformat(timespec="seconds")
        unsteered = Statements().fingerprint
        lease.end(tx, state, build=tables.build, partial=None, loaded=loaded, scored_without=unsteered, **versions)

    change(lease, lambda writer: writer.write(nodes, edges), complete, size=size, progress=progress)
    return size


def change(
    lease: Lease,
    write: Callable[[Writer], None],
    complete: Callable[[Transaction, State], None],
    *,
    size: int,
    progress: Progress,
) -> None:
    """Make `size` changes and then `complete` them, in one transaction if the graph has readers and they fit in one.

    Otherwise the graph is marked as partial while they go in by batches.
    """

    def at_once(tx: Transaction, state: State) -> None:
        write(Writer.within(tx, progress, size))
        complete(tx, state)

    if lease.state.is_whole and size <= MOST_AT_ONCE:
        try:
            return lease.publish(at_once)
        except StoreError as error:
            if not is_out_of_memory(error):
                raise
    lease.publish(lambda tx, state: lease.node.update(tx, state, partial=True))
    write(Writer(lease.lanes, progress, size))
    return lease.publish(complete)


def _replaced_hashes(tables: GraphTables) -> dict[str, str]:
    """For each hash that the build lacks, the one in it that replaced it, directly or through other readings."""
    present = set(tables.documents["hash"]) if len(tables.replacements) else set()
    final = {new: new for new in tables.replacements["new"] if new in present}
    pending = [(old, new) for old, new in tables.replacements.select("old", "new").iter_rows() if old not in present]
    while reached := {old: final[new] for old, new in pending if new in final and old not in final}:
        final |= reached
    return final
