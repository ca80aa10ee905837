"""The constraints and indexes that the graph needs."""

from collections.abc import Iterator

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.schema import NODE_KINDS, NODE_MARKS
from termweave.loaders.stores.server.connection import Connection, Transaction, neo4j_code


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
    for kind in NODE_KINDS:
        for indexed in ("workspace", *kind.indexed):
            yield "create_index", {"label": kind.label, "property": indexed}
        yield _unique(kind.label, *NODE_MARKS, kind.key)
        yield "create_index", {"label": f"Former{kind.label}", "property": kind.key}
    yield "create_index", {"label": "Expansion", "property": "name"}
    yield "create_index", {"label": "FormerExpansion", "property": "name"}
    yield _unique("TermweaveWorkspace", "workspace_id")
    yield _unique("TermweaveWorkspace", "name")
    yield _unique("TermweaveVersion", "workspace_id")


def _unique(label: str, *properties: str) -> tuple[str, dict[str, str]]:
    listed = ", ".join(f"n.{name}" for name in properties)
    return "create_constraint", {"name": f"{label}_{properties[-1]}_unique", "label": label, "properties": listed}
