"""Run an analyst's own Cypher."""

from collections.abc import Mapping
from typing import Any

from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.stores import answers
from termweave.loaders.stores.server import guard
from termweave.loaders.stores.server.connection import Connection, Transaction, neo4j_code
from termweave.loaders.stores.server.values import plain_row


def query(
    connection: Connection, cypher: str, parameters: Mapping[str, Any], workspace: str, timeout: float
) -> list[dict[str, Any]]:
    """The rows of one read-only statement, as plain JSON."""
    guard.check_text(cypher)
    bound = answers.bind(cypher, parameters, workspace, timeout)

    def run(tx: Transaction) -> list[dict[str, Any]]:
        guard.check_plan(tx, cypher, bound)
        result = tx.raw.run(cypher, bound)
        columns, rows = result.keys(), []
        for record in result:
            rows.append(dict(zip(columns, plain_row(record), strict=True)))
            answers.check_size(len(rows))
        return rows

    try:
        return connection.read(run, timeout=timeout)
    except StoreError as error:
        code = neo4j_code(error)
        if "TimedOut" in code or code.endswith("LockClientStopped"):
            raise answers.timed_out(timeout) from error
        if code.startswith(("Neo.ClientError.Statement.", "Neo.ClientError.Procedure.")):
            raise InputError(f"Neo4j cannot run this query: {getattr(error.__cause__, 'message', code)}") from error
        raise
    except (OverflowError, ValueError) as error:
        raise InputError(f"A value cannot be passed to or from Neo4j: {error}") from error
