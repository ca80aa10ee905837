"""Reach a Neo4j database, run transactions on it, and turn each failure into one clear error."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError, TransientError

from termweave.cypher import statement
from termweave.loaders.errors import StoreError

T = TypeVar("T")

# Without a handler, the driver's own account of a failure would be printed beside ours.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

_URI = re.compile(r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?/?", re.IGNORECASE)
_OLDEST_VERSION = (5, 26)
_CONNECT_SECONDS = 5
# The server has no limit by default, so a client that vanished without a word would hold its locks for ever.
_TRANSACTION_SECONDS = 1800
_DEADLOCK_RETRIES = 3


class Transaction:
    """Runs the statements in cypher/neo4j/."""

    def __init__(self, raw: neo4j.Transaction) -> None:
        self.raw = raw

    def run(self, name: str, parts: dict[str, str] | None = None, /, **parameters: Any) -> list[neo4j.Record]:
        """The rows of the statement `name`, with `parts` in its placeholders."""
        return list(self.raw.run(statement(name, "neo4j", **(parts or {})), parameters))


class Connection:
    """One database. Nothing is retried but a deadlock, so an outage is reported at once."""

    def __init__(
        self, uri: str, username: str | None, password: str | None, database: str | None, driver: neo4j.Driver | None
    ) -> None:
        self._username = username or os.environ.get("NEO4J_USERNAME") or "neo4j"
        self._database = database or os.environ.get("NEO4J_DATABASE") or None
        self._borrowed = driver is not None
        self._place = f"Neo4j at {uri}" if _URI.fullmatch(uri) else "Neo4j"
        self._driver = driver or self._open(uri, password or os.environ.get("NEO4J_PASSWORD"))
        try:
            self._check()
        except BaseException:
            self.close()
            raise

    def read(self, work: Callable[[Transaction], T], *, timeout: float = _TRANSACTION_SECONDS) -> T:
        """Run `work` in one transaction that cannot change the database."""
        with self._explained(), self._transaction(neo4j.READ_ACCESS, timeout) as transaction:
            return work(transaction)

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction, and commit it."""
        with self._explained():
            retries = _DEADLOCK_RETRIES
            while True:
                try:
                    with self._transaction(neo4j.WRITE_ACCESS, _TRANSACTION_SECONDS) as transaction:
                        return work(transaction)
                except TransientError as error:
                    if error.code != "Neo.TransientError.Transaction.DeadlockDetected" or not retries:
                        raise
                    retries -= 1

    def close(self) -> None:
        """Close the driver, unless it is the caller's."""
        if not self._borrowed:
            self._driver.close()

    def _open(self, uri: str, password: str | None) -> neo4j.Driver:
        # A URI that is not understood may hold a password anywhere, so no message repeats it.
        if "@" in uri:
            raise StoreError("The Neo4j URI holds a user or password. Move them to NEO4J_USERNAME and NEO4J_PASSWORD.")
        problem = StoreError("The Neo4j URI is not valid. Write it like bolt://localhost:7687 or neo4j+s://HOST.")
        if not _URI.fullmatch(uri):
            raise problem
        try:
            return neo4j.GraphDatabase.driver(
                uri,
                auth=(self._username, password) if password else None,
                connection_timeout=_CONNECT_SECONDS,
                connection_acquisition_timeout=2 * _CONNECT_SECONDS,
                telemetry_disabled=True,
            )
        except (DriverError, ValueError):
            raise problem from None

    def _check(self) -> None:
        agent = self.read(lambda tx: tx.raw.run(statement("ping", "neo4j")).consume().server.agent)
        version = re.search(r"(\d+)\.(\d+)", agent)
        if version and (int(version[1]), int(version[2])) < _OLDEST_VERSION:
            raise StoreError(f"{self._place} is version {version[0]}. Upgrade it to 5.26 or later.")

    @contextmanager
    def _transaction(self, mode: str, timeout: float) -> Iterator[Transaction]:
        with (
            self._driver.session(
                database=self._database,
                default_access_mode=mode,
                # In a cluster, this makes each read see every earlier write.
                bookmark_manager=self._driver.execute_query_bookmark_manager,
                notifications_min_severity="OFF",
                fetch_size=20_000,
            ) as session,
            session.begin_transaction(timeout=timeout) as raw,
        ):
            yield Transaction(raw)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Neo4jError as error:
            raise StoreError(self._refusal(error)) from error
        except (DriverError, OSError) as error:
            cause = str(error).partition("\n")[0].rstrip(":.")
            raise StoreError(
                f"Cannot reach {self._place} ({cause}). Check that it is running and that the URI names its Bolt port."
            ) from error

    def _refusal(self, error: Neo4jError) -> str:
        code = error.code or ""
        if isinstance(error, AuthError) or code.endswith("AuthenticationRateLimit"):
            return f"{self._place} refused the password of {self._username!r}. Set NEO4J_USERNAME and NEO4J_PASSWORD."
        if code.endswith("DatabaseNotFound"):
            return f"{self._place} has no database {self._database!r}. Correct NEO4J_DATABASE, or unset it."
        if "Memory" in code:
            return f"{self._place} ran out of memory. Raise its server.memory.heap.max_size, or ask for less."
        return f"{self._place} refused a request: {error.message} ({code})"


def neo4j_code(error: StoreError) -> str:
    """The server's code for a failure, or "" if the server gave none."""
    return (error.__cause__.code or "") if isinstance(error.__cause__, Neo4jError) else ""
