"""Write a new LadybugDB file with COPY."""

from pathlib import Path
from tempfile import TemporaryDirectory

import ladybug
import polars as pl

from termweave.cypher import statement
from termweave.loaders.errors import StoreError
from termweave.loaders.stores import schema
from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.embedded.engine import connect, run

_COLUMN_TYPES: dict[pl.DataType, str] = {
    schema.TEXT: "STRING",
    schema.INTEGER: "INT64",
    schema.REAL: "DOUBLE",
    schema.TEXTS: "STRING[]",
    schema.TIME: "TIMESTAMP",
    pl.Boolean(): "BOOLEAN",
}
# COPY holds all that it is given in memory, at some 200 bytes an edge.
_EDGES_PER_COPY = 1_000_000
_MEMORY = 256 << 20


def write_embedded(path: Path, tables: GraphTables, name: str) -> None:
    """Write `tables` to the new file `path`, as the graph of the workspace `name`. A failure leaves no file."""
    if path.exists():
        raise StoreError(f"{path} already exists. Write the graph to a new file and rename it into place.")
    memory = _MEMORY + 4 * sum(int(kind.rows(tables).estimated_size()) for kind in schema.NODE_KINDS)
    try:
        # Not beside `path`: COPY would read characters such as [ in the workspace's name as a pattern.
        with TemporaryDirectory(prefix="termweave-") as scratch, connect(path, read_only=False, memory=memory) as link:
            _write(_Tables(link, Path(scratch) / "rows.parquet"), tables, name)
    except BaseException as error:
        for suffix in ("", ".wal", ".shadow", ".tmp"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        if isinstance(error, RuntimeError | OSError):
            raise StoreError(f"Cannot write the graph to {path}: {error}. Check free disk space and memory.") from error
        raise


def _write(file: "_Tables", tables: GraphTables, name: str) -> None:
    file.add_nodes("TermweaveWorkspace", "name", pl.DataFrame({"name": [name], "build": [tables.build]}))
    for nodes in schema.NODE_KINDS:
        rows = nodes.rows(tables).with_columns(workspace=pl.lit(name), build=pl.lit(tables.build))
        file.add_nodes(nodes.label, nodes.key, rows)
    for edges in schema.EDGE_KINDS:
        file.add_edges(edges, tables)


class _Tables:
    """Creates tables, and fills them through one scratch Parquet file."""

    def __init__(self, connection: ladybug.Connection, scratch: Path) -> None:
        self._connection = connection
        self._scratch = scratch

    def add_nodes(self, label: str, key: str, rows: pl.DataFrame) -> None:
        self._run("create_node_table", label=label, key=key, columns=_columns(rows))
        # The engine takes the timestamps that Polars writes for plain integers, but it parses text.
        self._copy(label, rows.with_columns(pl.selectors.datetime().cast(pl.String)))

    def add_edges(self, kind: schema.EdgeKind, tables: GraphTables) -> None:
        rows = kind.rows(tables).with_columns(pl.lit(True).alias(schema.EDGE_MARK))
        columns = _columns(rows.drop("source", "target"))
        self._run(
            "create_edge_table", type=kind.type, source=kind.source.label, target=kind.target.label, columns=columns
        )
        sources, targets = (end.rows(tables)[end.key] for end in (kind.source, kind.target))
        for part in rows.iter_slices(_EDGES_PER_COPY):
            self._copy(
                kind.type,
                part.with_columns(source=sources.gather(part["source"]), target=targets.gather(part["target"])),
            )

    def _copy(self, table: str, rows: pl.DataFrame) -> None:
        if not rows.is_empty():
            rows.write_parquet(self._scratch, compression="uncompressed", statistics=False)
            self._run("copy", table=table, path=self._scratch.as_posix().replace("'", "\\'"))

    def _run(self, name: str, **parts: str) -> None:
        run(self._connection, statement(name, "embedded", **parts)).close()


def _columns(rows: pl.DataFrame) -> str:
    return ", ".join(f"`{name}` {_COLUMN_TYPES[dtype]}" for name, dtype in rows.schema.items())
