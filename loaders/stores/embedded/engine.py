"""Open a LadybugDB file with safe settings, and run one statement on it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ladybug

from termweave.cypher import statement
from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.stores import answers
from termweave.loaders.stores.embedded.values import plain_row
from termweave.loaders.stores.tokens import tokenise

QUERY_MEMORY = 4 << 30
"""A ceiling: pages are taken only as a query needs them."""

# The engine's defaults are 80% of memory and 8 TB of address space.
_MAX_FILE_BYTES = 1 << 38


def open_file(path: Path, *, read_only: bool = True, memory: int = QUERY_MEMORY) -> ladybug.Database:
    """A database whose buffers may grow to `memory` bytes."""
    return ladybug.Database(path.absolute(), read_only=read_only, buffer_pool_size=memory, max_db_size=_MAX_FILE_BYTES)


@contextmanager
def reading(database: ladybug.Database, *, optimise: bool = False) -> Iterator[ladybug.Connection]:
    """A connection for one thread's use."""
    with ladybug.Connection(database) as connection:
        if not optimise:
            run(connection, statement("optimiser_off", "embedded")).close()
        yield connection


def run(
    connection: ladybug.Connection, cypher: str, parameters: Mapping[str, Any] | None = None
) -> ladybug.QueryResult:
    """Run a single statement."""
    result = connection.execute(cypher, dict(parameters or {}))
    assert not isinstance(result, list)
    return result


def answer(
    database: ladybug.Database, cypher: str, parameters: Mapping[str, Any], timeout: float
) -> list[dict[str, Any]]:
    """The rows of a statement that has passed the guard, as plain JSON."""
    try:
        with reading(database, optimise=needs_optimiser(cypher)) as connection:
            connection.set_query_timeout(math.ceil(timeout * 1000))
            with run(connection, cypher, parameters) as result:
                answers.check_size(result.get_num_tuples())
                columns = result.get_column_names()
                if len(set(columns)) < len(columns):
                    raise InputError("Two of the query's columns have the same name. Rename one with AS.")
                return [dict(zip(columns, plain_row(row), strict=True)) for row in result]
    except (RuntimeError, ValueError, OverflowError, MemoryError) as error:
        if str(error).startswith("Interrupted"):
            raise answers.timed_out(timeout) from error
        if isinstance(error, MemoryError) or str(error).startswith(("Buffer manager", "std::bad_alloc")):
            raise out_of_memory() from error
        raise InputError(f"The embedded store cannot run this query: {error}") from error


def needs_optimiser(cypher: str) -> bool:
    """Without it, a search for paths starts from every node. It stays off if there is an earlier sort to lose."""
    words = [token.text.upper() for token in tokenise(cypher) if token.kind == "word"]
    return "SHORTEST" in words and ("ORDER" not in words or "RETURN" not in words[words.index("ORDER") :])


def out_of_memory() -> StoreError:
    """The error for a query that grew too large."""
    return StoreError(f"The query needs over {QUERY_MEMORY >> 30} GB. Narrow it, or run it on Neo4j.")


def unreadable(path: Path, error: Exception) -> StoreError:
    """The error for a file that is missing or damaged."""
    return StoreError(f"Cannot read the graph in {path}: {error} Delete that file and run `termweave build`.")
