"""Read the graph in a LadybugDB file."""

import json
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from termweave.cypher import Dialect, statement
from termweave.loaders.stores import answers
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
            self._release = weakref.finalize(self, self._database.close)
            with (
                engine.reading(self._database) as connection,
                engine.run(connection, statement("state", self.dialect)) as result,
            ):
                state: list[Any] = result.get_all()
        except RuntimeError as error:
            raise engine.unreadable(path, error) from error
        self._name: str = state[0][0]
        self._build: str = state[0][1]
        self.versions: dict[str, str] = json.loads(state[0][2])
        """Those of the `Overlay` that the file holds."""

    def name(self) -> str:
        """The `workspace` property of this graph's nodes."""
        return self._name

    def loaded_build(self) -> str:
        """The build that the file holds."""
        return self._build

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
