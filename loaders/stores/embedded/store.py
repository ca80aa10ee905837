"""Read the graph in a LadybugDB file."""

import json
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from termweave.cypher import Dialect, statement
from termweave.loaders.errors import StoreError
from termweave.loaders.stores import answers, scores
from termweave.loaders.stores.base import Solver
from termweave.loaders.stores.embedded import engine, isolated
from termweave.loaders.stores.embedded.guard import read_only_statement


class EmbeddedStore:
    """The `Store` on a file that `write_embedded` made. It never changes the file.

    Threads may share it, as each read has its own connection. It closes when the last of them lets go of it.
    """

    dialect: Dialect = "embedded"

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        try:
            self._database = engine.open_file(path)
        except RuntimeError as error:
            raise engine.unreadable(path, error) from error
        self._release = weakref.finalize(self, self._database.close)
        ((name, build, versions),) = self._read("state")
        self._marks: dict[str, str] = {"workspace": name, "build": build}
        self.versions: dict[str, str] = json.loads(versions)
        """Those of the `Overlay` that the file holds."""
        self._solved: dict[Solver, pl.DataFrame] = {}

    def name(self) -> str:
        """The `workspace` property of this graph's nodes."""
        return self._marks["workspace"]

    def loaded_build(self) -> str:
        """The build that the file holds."""
        return self._marks["build"]

    def terms(self, solve: Solver) -> pl.DataFrame:
        """`text` and `eigenvector` of every term, by text. Nothing can be excluded in a read-only file."""
        return scores.included(scores.term_table(self._read("terms", **self._marks)))

    def centrality(self, solve: Solver | None) -> pl.DataFrame:
        """As `terms`, computed on the file's edges. They never change, so it is computed once."""
        if solve is None:
            raise StoreError("The gds engine needs Neo4j. Name a server with --neo4j, or use --engine adjacency.")
        if solve not in self._solved:
            terms = scores.term_table(self._read("terms", **self._marks))
            found = scores.solve_adjacency(terms, self._read("adjacency", **self._marks), solve)
            self._solved[solve] = scores.included(scores.with_scores(terms, found))
        return self._solved[solve]

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, timeout: float, trusted: bool = False
    ) -> list[dict[str, Any]]:
        """Run one read-only statement, with `$workspace` bound. Values are plain JSON types."""
        checked = read_only_statement(cypher)
        bound = answers.bind(cypher, parameters, self.name(), timeout)
        if trusted:
            return engine.answer(self._database, checked, bound, timeout)
        return isolated.answer(self.path, checked, bound, timeout)

    def close(self) -> None:
        """Release the file now."""
        self._release()

    def _read(self, name: str, **parameters: str) -> list[Any]:
        try:
            with (
                engine.reading(self._database) as connection,
                engine.run(connection, statement(name, self.dialect), parameters) as result,
            ):
                return result.get_all()
        except RuntimeError as error:
            raise engine.unreadable(self.path, error) from error
