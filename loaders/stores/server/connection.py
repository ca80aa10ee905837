"""Reach a Neo4j database, run transactions on it, and turn each failure into one clear error."""

import logging
import os
import re
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import AuthError, ConnectionAcquisitionTimeoutError, DriverError, Neo4jError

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
_RETRY_SECONDS = 20
"""Long enough for a cluster to elect a leader."""
_LIFETIME_SECONDS = 60
"""Firewalls and load balancers forget an idle connection after some minutes, often without a word to either end."""
_IDLE_SECONDS = 5
"""After this long, a connection is tested before it is used."""


class Transaction:
    """Runs the statements in cypher/neo4j/."""

    def __init__(self, raw: neo4j.ManagedTransaction) -> None:
        self.raw = raw

    def run(self, name: str, parts: dict[str, str] | None = None, /, **parameters: Any) -> list[neo4j.Record]:
        """The rows of the statement `name`, with `parts` in its placeholders."""
        return list(self.raw.run(statement(name, "neo4j", **(parts or {})), parameters))


class Connection:
    """One database.

    The driver repeats a transaction that met a deadlock, a lost connection or a change of leader, so `work` must be
    safe to run again. It never repeats one whose commit may have arrived. A server that cannot be reached at the start
    is reported at once.
    """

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
        return self._retrying(lambda session: session.execute_read(self._unit(work, timeout)), _RETRY_SECONDS)

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction, and commit it."""
        unit = self._unit(work, _TRANSACTION_SECONDS)
        return self._retrying(lambda session: session.execute_write(unit), _RETRY_SECONDS)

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
                max_connection_lifetime=_LIFETIME_SECONDS,
                liveness_check_timeout=_IDLE_SECONDS,
                telemetry_disabled=True,
            )
        except (DriverError, ValueError):
            raise problem from None

    def _check(self) -> None:
        ping = self._unit(
            lambda tx: tx.raw.run(statement("ping", "neo4j")).consume().server.agent, _TRANSACTION_SECONDS
        )
        agent = self._retrying(lambda session: session.execute_read(ping), seconds=0)
        version = re.search(r"(\d+)\.(\d+)", agent)
        if version and (int(version[1]), int(version[2])) < _OLDEST_VERSION:
            raise StoreError(f"{self._place} is version {version[0]}. Upgrade it to 5.26 or later.")

    def _unit(self, work: Callable[[Transaction], T], timeout: float) -> Callable[[neo4j.ManagedTransaction], T]:
        @neo4j.unit_of_work(timeout=timeout)
        def unit(raw: neo4j.ManagedTransaction) -> T:
            try:
                return work(Transaction(raw))
            except Neo4jError as error:
                if "Memory" in (error.code or ""):  # The driver would ask for as much again.
                    raise StoreError(self._refusal(error)) from error
                raise

        return unit

    def _retrying(self, execute: Callable[[neo4j.Session], T], seconds: float) -> T:
        deadline = time.monotonic() + seconds
        with self._explained():
            while True:
                try:
                    with self._session(seconds) as session:
                        return execute(session)
                except ConnectionAcquisitionTimeoutError:
                    # The driver gives up when its test of an idle connection gets no answer. Nothing was sent yet.
                    if time.monotonic() > deadline:
                        raise

    def _session(self, retry_seconds: float) -> neo4j.Session:
        return self._driver.session(
            database=self._database,
            # In a cluster, this makes each read see every earlier write.
            bookmark_manager=self._driver.execute_query_bookmark_manager,
            notifications_min_severity="OFF",
            fetch_size=20_000,
            max_transaction_retry_time=retry_seconds,
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Neo4jError as error:
            raise StoreError(self._refusal(error)) from error
        except (DriverError, OSError) as error:
            raise StoreError(self._outage(error)) from error

    def _outage(self, error: Exception) -> str:
        if "CERTIFICATE_VERIFY_FAILED" in "".join(traceback.format_exception(error)):
            return (
                f"The certificate of {self._place} is not trusted, or is for another name. "
                "If a private authority signed it, set SSL_CERT_FILE to that authority's certificate."
            )
        cause = str(error).partition("\n")[0].rstrip(":.")
        return (
            f"Cannot reach {self._place} ({cause}). Check that it is running, that the URI names its Bolt port, "
            "and that the scheme ends in +s only if it uses TLS."
        )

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


def is_out_of_memory(error: StoreError) -> bool:
    """Whether the server refused a transaction for its size."""
    return "Memory" in neo4j_code(error)
