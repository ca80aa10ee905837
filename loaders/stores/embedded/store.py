"""Read the graph in a LadybugDB file."""

import math
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl

from termweave.cypher import Dialect, statement
from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.stores import answers, scores
from termweave.loaders.stores.base import Solver
from termweave.loaders.stores.embedded.engine import connect, run
from termweave.loaders.stores.embedded.guard import read_only_statement
from termweave.loaders.stores.embedded.values import plain

# A ceiling: pages are taken only as a query needs them.
_MEMORY = 4 << 30


class EmbeddedStore:
    """The `Store` on a file that `write_embedded` made. It never changes the file."""

    dialect: Dialect = "embedded"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._open = ExitStack()
        try:
            self._connection = self._open.enter_context(connect(path, read_only=True, memory=_MEMORY))
            run(self._connection, statement("optimiser_off", self.dialect)).close()
            ((name, build),) = run(self._connection, statement("state", self.dialect))
        except (RuntimeError, ValueError) as error:
            self.close()
            raise self._unreadable(error) from error
        self._marks: dict[str, str] = {"workspace": name, "build": build}

    def name(self) -> str:
        """The `workspace` property of this graph's nodes."""
        return self._marks["workspace"]

    def loaded_build(self) -> str:
        """The build that the file holds."""
        return self._marks["build"]

    def terms(self, solve: Solver) -> pl.DataFrame:
        """`text` and `eigenvector` of every term, by text. Nothing can be excluded in a read-only file."""
        return scores.included(scores.term_table(self._read("terms")))

    def centrality(self, solve: Solver | None) -> pl.DataFrame:
        """As `terms`, computed now on the file's edges."""
        if solve is None:
            raise StoreError("The gds engine needs Neo4j. Name a server with --neo4j, or use --engine adjacency.")
        terms = scores.term_table(self._read("terms"))
        return scores.included(scores.with_scores(terms, scores.solve_adjacency(terms, self._read("adjacency"), solve)))

    def query(self, cypher: str, parameters: Mapping[str, Any], *, timeout: float) -> list[dict[str, Any]]:
        """Run one read-only statement, with `$workspace` bound. Values are plain JSON types."""
        checked = read_only_statement(cypher)
        bound = answers.bind(cypher, parameters, self.name(), timeout)
        self._connection.set_query_timeout(math.ceil(timeout * 1000))
        try:
            with run(self._connection, checked, bound) as result:
                answers.check_size(result.get_num_tuples())
                columns = result.get_column_names()
                if len(set(columns)) < len(columns):
                    raise InputError("Two of the query's columns have the same name. Rename one with AS.")
                return [dict(zip(columns, map(plain, row), strict=True)) for row in result]
        except (RuntimeError, ValueError, OverflowError) as error:
            if str(error).startswith("Interrupted"):
                raise answers.timed_out(timeout) from error
            if str(error).startswith("Buffer manager"):
                raise StoreError(f"The query needs over {_MEMORY >> 30} GB. Narrow it, or run it on Neo4j.") from error
            raise InputError(f"The embedded store cannot run this query: {error}") from error
        finally:
            self._connection.set_query_timeout(0)

    def close(self) -> None:
        """Release the file."""
        self._open.close()

    def _read(self, name: str) -> list[Any]:
        try:
            with run(self._connection, statement(name, self.dialect), self._marks) as result:
                return result.get_all()
        except RuntimeError as error:
            raise self._unreadable(error) from error

    def _unreadable(self, error: Exception) -> StoreError:
        return StoreError(f"Cannot read the graph in {self._path}: {error} Delete that file and run `termweave build`.")
