"""Open a LadybugDB file with safe settings, and run one statement on it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ladybug

ENGINE_VERSION: str = ladybug.Database.get_version()
"""A file written by another version may not open."""

# The engine's defaults are 80% of memory and 8 TB of address space.
_MAX_FILE_BYTES = 1 << 38


@contextmanager
def connect(path: Path, *, read_only: bool, memory: int) -> Iterator[ladybug.Connection]:
    """A connection whose buffers may grow to `memory` bytes."""
    with (
        ladybug.Database(
            path.absolute(), read_only=read_only, buffer_pool_size=memory, max_db_size=_MAX_FILE_BYTES
        ) as database,
        ladybug.Connection(database) as connection,
    ):
        yield connection


def run(
    connection: ladybug.Connection, cypher: str, parameters: Mapping[str, Any] | None = None
) -> ladybug.QueryResult:
    """Run a single statement."""
    result = connection.execute(cypher, dict(parameters or {}))
    assert not isinstance(result, list)
    return result
