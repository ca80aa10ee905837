"""Read the graph in a LadybugDB file."""

import json
import weakref
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from termweave.cypher import Dialect, statement
from termweave.loaders.stores import answers
from termweave.loaders.stores.embedded import engine, isolated
from termweave.loaders.stores.embedded.guard import read_only_statement


class EmbeddedStore:
    """The `Store` on a file that `write_embedded` made. It never changes the file.

    The engine gives wrong answers on a file that changed after it was opened. So each read runs within `reading`,
    which must keep writers out, and opens the file again if need be. Threads may share the store, as each read has its
    own connection. It closes when the last of them lets go of it.
    """

    dialect: Dialect = "embedded"

    def __init__(self, path: Path, reading: Callable[[], AbstractContextManager[object]] = nullcontext) -> None:
        self.path, self._reading = path.absolute(), reading
        with reading():
            self._file = _OpenFile(self.path)

    @property
    def versions(self) -> dict[str, str]:
        """Those of the `Overlay` that the file held when it was opened."""
        return self._file.versions

    def is_unchanged(self) -> bool:
        """Whether the file is still there as it was opened."""
        return _stamp(self.path) == self._file.stamp

    def name(self) -> str:
        """The `workspace` property of this graph's nodes."""
        return self._file.name

    def loaded_build(self) -> str:
        """The build that the file holds."""
        return self._file.build

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, timeout: float, trusted: bool = False
    ) -> list[dict[str, Any]]:
        """Run one read-only statement, with `$workspace` bound. Values are plain JSON types."""
        checked = read_only_statement(cypher)
        bound = answers.bind(cypher, parameters, self.name(), timeout)
        with self._reading():
            if not trusted:
                return isolated.answer(self.path, checked, bound, timeout)
            file = self._file
            if _stamp(self.path) not in (file.stamp, None):  # A deleted file stays as it was.
                file = self._file = _OpenFile(self.path)
            return engine.answer(file.database, checked, bound, timeout)

    def close(self) -> None:
        """Release the file now."""
        self._file.release()


class _OpenFile:
    def __init__(self, path: Path) -> None:
        self.stamp = _stamp(path)
        try:
            self.database = engine.open_file(path)
            self.release = weakref.finalize(self, self.database.close)
            with (
                engine.reading(self.database) as connection,
                engine.run(connection, statement("state", "embedded")) as result,
            ):
                state: list[Any] = result.get_all()
        except RuntimeError as error:
            raise engine.unreadable(path, error) from error
        self.name: str = state[0][0]
        self.build: str = state[0][1]
        self.versions: dict[str, str] = json.loads(state[0][2])


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
