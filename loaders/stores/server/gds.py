"""Eigenvector centrality by Neo4j's Graph Data Science plugin."""

import math
import secrets
from contextlib import suppress

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.server.connection import Connection, Transaction

# GDS's defaults leave errors of 4e-2, and a tolerance of 1e-7 leaves 5e-6.
_TOLERANCE = 1e-11
_MAX_ITERATIONS = 20_000
# What is left of a weaker component when the iteration stops. Its limit is 0.
_NOISE = 1e-8


def eigenvector(connection: Connection, rows: dict[str, int]) -> dict[int, float]:
    """The principal eigenvector, of length 1, of the graph on the terms that `rows` numbers. Absent rows score 0."""
    if not connection.read(lambda tx: tx.run("gds_installed")):
        raise StoreError("This Neo4j has no Graph Data Science plugin. Install it, or use --engine adjacency.")
    graph, sink = f"termweave-{secrets.token_hex(8)}", max(rows.values(), default=0) + 1

    def compute(tx: Transaction) -> dict[int, float]:
        tx.run("gds_drop", graph=graph)  # An earlier try may have left it.
        if not tx.run("gds_project", graph=graph, rows=rows, sink=sink)[0]["nodes"]:
            return {}
        if not tx.run("gds_eigenvector", graph=graph, tolerance=_TOLERANCE, iterations=_MAX_ITERATIONS)[0][0]:
            raise StoreError(f"GDS did not converge in {_MAX_ITERATIONS:,} iterations. Use --engine adjacency.")
        return {node: score for node, score in tx.run("gds_scores", graph=graph) if node != sink}

    try:
        scores = connection.write(compute)
    finally:
        with suppress(StoreError):
            connection.write(lambda tx: tx.run("gds_drop", graph=graph))
    length = math.hypot(*scores.values())
    return {node: score / length for node, score in scores.items() if score > _NOISE * length}
