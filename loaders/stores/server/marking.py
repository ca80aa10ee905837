"""Mark a graph that version 0.1.0 or the offline importer wrote, in place, so that later copies are told from it."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np

from termweave.loaders.stores.server.additions import EDGE_KEYS
from termweave.loaders.stores.server.connection import Connection, Transaction
from termweave.loaders.stores.server.indexes import ensure_indexes

_EDGE_BATCH = 10_000
_LIKENESS = {
    "Term": "true",  # Each term is mentioned by a document.
    "Document": "[n.ids, n.source]",
    "Expansion": "[n.created, n.seeds, n.queries]",
    "FormerTerm": "n.text",
    "FormerDocument": "n.hash",
    "FormerExpansion": "n.name",
    "TermweaveStaged": "id(n)",
    "TermweaveRetired": "id(n)",
}
"""For each label, what a copy of a node would share with it."""


def mark(connection: Connection, key: str, marks: Mapping[str, str | None]) -> None:
    """Mark the nodes, their edges in batches, and last the state `key`. A kill leaves only work for the next call."""

    def run(name: str, parts: dict[str, str] | None = None, **parameters: Any) -> list[Any]:
        def locked(tx: Transaction) -> list[Any]:
            tx.run("lock_state", id=key)
            return tx.run(name, parts, id=key, **marks, **parameters)

        return connection.write(locked)

    ensure_indexes(connection)
    rows = [row for label, alike in _LIKENESS.items() for row in run("mark_nodes", {"label": label, "likeness": alike})]
    types = [*EDGE_KEYS, *(f"FORMER_{name}" for name in EDGE_KEYS)]
    batches = np.cumsum([row["edges"] + 1 for row in rows]) // _EDGE_BATCH
    for _, batch in groupby(zip(batches, rows, strict=True), key=lambda pair: pair[0]):
        run("mark_edges", nodes=[row["node"] for _, row in batch], types=types)
    run("mark_state")
