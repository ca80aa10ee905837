"""Create, fill and change the tables of a LadybugDB file that is open for writing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ladybug
import polars as pl

from termweave.cypher import statement
from termweave.loaders.errors import StoreError
from termweave.loaders.stores import schema
from termweave.loaders.stores.embedded.engine import open_file, run
from termweave.loaders.stores.schema import EdgeKind, NodeKind

_COLUMN_TYPES: dict[pl.DataType, str] = {
    schema.TEXT: "STRING",
    schema.INTEGER: "INT64",
    schema.REAL: "DOUBLE",
    schema.TEXTS: "STRING[]",
    schema.TIME: "TIMESTAMP",
    schema.TRUTH: "BOOLEAN",
}


@contextmanager
def editing(path: Path, memory: int) -> Iterator["Tables"]:
    """Open a file, or make it. Its buffers may grow to `memory` bytes."""
    try:
        # Not beside `path`: COPY would read characters such as [ in the workspace's name as a pattern.
        with (
            TemporaryDirectory(prefix="termweave-") as scratch,
            open_file(path, read_only=False, memory=memory) as database,
            ladybug.Connection(database) as connection,
        ):
            yield Tables(connection, Path(scratch) / "rows.parquet")
    except (RuntimeError, OSError) as error:
        raise StoreError(f"Cannot write the graph to {path}: {error}. Check free disk space and memory.") from error


class Tables:
    """Rows go in through one scratch Parquet file."""

    def __init__(self, connection: ladybug.Connection, scratch: Path) -> None:
        self._connection = connection
        self._scratch = scratch

    def add_nodes(self, label: str, key: str, rows: pl.DataFrame) -> None:
        """Create a table of nodes, and fill it."""
        self.run("create_node_table", label=label, key=key, columns=", ".join(_columns(rows.schema)))
        self._run_on(rows, "copy", table=label)

    def create_edges(self, kinds: Sequence[EdgeKind], properties: Mapping[str, pl.DataType]) -> None:
        """Create the table of some kinds of edge that have one type."""
        ends = [f"FROM {kind.source.label} TO {kind.target.label}" for kind in kinds]
        self.run("create_edge_table", type=kinds[0].type, columns=", ".join([*ends, *_columns(properties)]))

    def add_edges(self, kind: EdgeKind, rows: pl.DataFrame) -> None:
        """Add edges whose `source` and `target` are keys."""
        self._run_on(rows, "copy_edges", table=kind.type, source=kind.source.label, target=kind.target.label)

    def held(self, kind: NodeKind, keys: pl.Series) -> pl.Series:
        """Those of some keys that nodes have."""
        rows = self._run_on(keys.unique().to_frame("key"), "keys", label=kind.label, key=kind.key)
        return pl.Series([key for (key,) in rows], dtype=pl.String)

    def set_properties(self, kind: NodeKind, table: pl.DataFrame) -> None:
        """Give the nodes that `table` names its other columns, and take those from all other nodes."""
        names, parts = [name for name in table.columns if name != kind.key], {"label": kind.label, "key": kind.key}
        has_any = " OR ".join(f"n.{name} IS NOT NULL" for name in names)
        rows = self.run("read_properties", any=has_any, properties=", ".join(f"n.{name}" for name in names), **parts)
        held = pl.DataFrame(rows, table.select(kind.key, *names).schema, orient="row")
        cleared = held.select(kind.key).join(table, on=kind.key, how="anti")
        changed = table.join(held, on=table.columns, how="anti", nulls_equal=True)
        updates = pl.concat([changed, cleared], how="diagonal").rename({kind.key: "key"})
        self._run_on(updates, "write_properties", properties=", ".join(f"n.{name} = {name}" for name in names), **parts)

    def run(self, name: str, parameters: Mapping[str, Any] | None = None, /, **parts: str) -> list[Any]:
        """The rows of one of the statements in cypher/embedded/."""
        with run(self._connection, statement(name, "embedded", **parts), parameters) as result:
            return list(result.get_all())

    def _run_on(self, rows: pl.DataFrame, name: str, /, **parts: str) -> list[Any]:
        if rows.is_empty():
            return []
        # The engine takes the timestamps that Polars writes for plain integers, but it parses text.
        written = rows.with_columns(pl.selectors.datetime().cast(pl.String))
        written.write_parquet(self._scratch, compression="uncompressed", statistics=False)
        return self.run(name, path=self._scratch.as_posix().replace("'", "\\'"), **parts)


def _columns(columns: Mapping[str, pl.DataType]) -> list[str]:
    return [f"`{name}` {_COLUMN_TYPES[dtype]}" for name, dtype in columns.items()]
