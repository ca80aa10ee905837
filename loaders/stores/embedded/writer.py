"""Write a new LadybugDB file with COPY."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import ladybug
import polars as pl

from termweave.cypher import statement
from termweave.loaders.errors import StoreError
from termweave.loaders.stores import schema
from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.embedded.engine import open_file, run

_COLUMN_TYPES: dict[pl.DataType, str] = {
    schema.TEXT: "STRING",
    schema.INTEGER: "INT64",
    schema.REAL: "DOUBLE",
    schema.TEXTS: "STRING[]",
    schema.TIME: "TIMESTAMP",
    pl.Boolean(): "BOOLEAN",
}
# COPY holds all that it is given in memory, but each further COPY into a table rewrites what is there.
_EDGES_PER_COPY = 3_000_000
_BYTES_PER_EDGE = 200
_MEMORY = 256 << 20


def write_embedded(path: Path, tables: GraphTables, name: str) -> None:
    """Write `tables` to the new file `path`, as the graph of the workspace `name`. A failure leaves no file."""
    if path.exists():
        raise StoreError(f"{path} already exists. Write the graph to a new file and rename it into place.")
    nodes, edges = schema.whole_graph(tables, name)
    state = {"name": [name], "build": [tables.build], "versions": [json.dumps(tables.overlay.versions)]}
    memory = _MEMORY + 4 * sum(int(kind.rows.estimated_size()) for kind in nodes)
    memory += _BYTES_PER_EDGE * _EDGES_PER_COPY
    try:
        # Not beside `path`: COPY would read characters such as [ in the workspace's name as a pattern.
        with (
            TemporaryDirectory(prefix="termweave-") as scratch,
            open_file(path, read_only=False, memory=memory) as database,
            ladybug.Connection(database) as connection,
        ):
            file = _Tables(connection, Path(scratch) / "rows.parquet")
            for labelled in (schema.Nodes("TermweaveWorkspace", "name", pl.DataFrame(state)), *nodes):
                file.add_nodes(labelled)
            for typed in edges:
                file.add_edges(typed)
    except BaseException as error:
        for suffix in ("", ".wal", ".shadow", ".tmp"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        if isinstance(error, RuntimeError | OSError):
            raise StoreError(f"Cannot write the graph to {path}: {error}. Check free disk space and memory.") from error
        raise


class _Tables:
    """Creates tables, and fills them through one scratch Parquet file."""

    def __init__(self, connection: ladybug.Connection, scratch: Path) -> None:
        self._connection = connection
        self._scratch = scratch

    def add_nodes(self, nodes: schema.Nodes) -> None:
        self._run("create_node_table", label=nodes.label, key=nodes.key, columns=_columns(nodes.rows.schema))
        # The engine takes the timestamps that Polars writes for plain integers, but it parses text.
        self._copy(nodes.label, nodes.rows.with_columns(pl.selectors.datetime().cast(pl.String)))

    def add_edges(self, kind: schema.Edges) -> None:
        columns = _columns(kind.rows.drop("source", "target").collect_schema())
        self._run(
            "create_edge_table", type=kind.type, source=kind.source.label, target=kind.target.label, columns=columns
        )
        sources, targets = (end.rows[end.key] for end in (kind.source, kind.target))
        for start in range(0, kind.rows.select(pl.len()).collect().item(), _EDGES_PER_COPY):
            part = kind.rows.slice(start, _EDGES_PER_COPY).collect()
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


def _columns(columns: pl.Schema) -> str:
    return ", ".join(f"`{name}` {_COLUMN_TYPES[dtype]}" for name, dtype in columns.items())
