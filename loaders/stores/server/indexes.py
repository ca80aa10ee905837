"""The constraints and indexes that the graph needs."""

from collections.abc import Iterator

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.server.connection import Connection, Transaction, neo4j_code
from termweave.loaders.stores.server.marks import ALL_NODE_KINDS, KEY_MARK


def ensure_indexes(connection: Connection) -> None:
    """Create those that are missing."""

    def create(tx: Transaction) -> None:
        for name, parts in _definitions():
            tx.run(name, parts)

    try:
        connection.write(create)
    except StoreError as error:
        # IF NOT EXISTS does not cover another workspace's first load creating them at the same moment.
        if ".Schema." not in neo4j_code(error):
            raise
        connection.write(create)


def _definitions() -> Iterator[tuple[str, dict[str, str]]]:
    for kind in ALL_NODE_KINDS:
        for indexed in ("workspace", kind.key, *kind.indexed):
            yield "create_index", {"label": kind.label, "property": indexed}
        yield "create_index", {"label": kind.former, "property": kind.key}
        yield _unique(kind.label, kind.key, KEY_MARK)
    yield _unique("TermweaveWorkspace", "workspace_id")
    yield _unique("TermweaveWorkspace", "name")
    yield _unique("TermweaveVersion", "workspace_id")


def _unique(label: str, *properties: str) -> tuple[str, dict[str, str]]:
    listed = ", ".join(f"n.{name}" for name in properties)
    return "create_constraint", {"name": f"{label}_{properties[-1]}_unique", "label": label, "properties": listed}
