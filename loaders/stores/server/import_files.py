"""Write a graph as files for `neo4j-admin database import`, which fills a stopped server's database in one pass."""

import gzip
import secrets
from dataclasses import asdict
from pathlib import Path

import polars as pl

from termweave.loaders.stores import schema
from termweave.loaders.stores.base import GraphTables, Home
from termweave.loaders.stores.server.scores import fingerprint

ARGUMENTS = "import.args"
_SEPARATOR = "\x1f"
_TYPES: dict[pl.DataType, str] = {
    schema.TEXT: "string",
    schema.INTEGER: "long",
    schema.REAL: "double",
    schema.TEXTS: "string[]",
    schema.TIME: "localdatetime",
    pl.Boolean(): "boolean",
}


def write_import_files(folder: Path, tables: GraphTables, *, workspace_id: str, name: str, home: Home) -> None:
    """Fill `folder` with what a load would leave in the database, the workspace's record included."""
    nodes, edges = schema.whole_graph(tables, name)
    state = {"workspace_id": workspace_id, "name": name, "build": tables.build, "scored_without": fingerprint([])}
    state |= tables.overlay.versions | asdict(home)
    version = {"workspace_id": workspace_id, "counter": 2 * secrets.randbits(48)}
    nodes += [
        schema.Nodes("TermweaveWorkspace", "name", pl.DataFrame([state])),
        schema.Nodes("TermweaveVersion", "workspace_id", pl.DataFrame([version])),
    ]
    arguments = ["--id-type=integer", "--multiline-fields=true", "--legacy-style-quoting=false"]
    arguments.append(f"--array-delimiter=U+{ord(_SEPARATOR):04X}")
    for labelled in nodes:
        file = _write(
            folder, labelled.label, labelled.rows.lazy().with_row_index(), {f":ID({labelled.label})": "index"}
        )
        arguments.append(f"--nodes={labelled.label}={file}")
    for typed in edges:
        ends = {f":START_ID({typed.source.label})": "source", f":END_ID({typed.target.label})": "target"}
        arguments.append(f"--relationships={typed.type}={_write(folder, typed.type, typed.rows, ends)}")
    (folder / ARGUMENTS).write_text("".join(f"{argument}\n" for argument in arguments), encoding="utf-8")


def _write(folder: Path, name: str, rows: pl.LazyFrame, ids: dict[str, str]) -> str:
    """Write one table, and return its file's name.

    The importer has no escape that would disarm a formula, so text goes into a file that no spreadsheet opens.
    """
    columns = rows.drop(ids.values()).collect_schema()
    properties = {f"{column}:{_TYPES[dtype]}": _field(column, dtype) for column, dtype in columns.items()}
    table = rows.select(**ids, **properties)
    if schema.TEXT not in columns.values():
        table.sink_csv(folder / f"{name}.csv", quote_style="non_numeric")
        return f"{name}.csv"
    text = table.collect().write_csv(quote_style="non_numeric", datetime_format="%Y-%m-%dT%H:%M:%S%.6f")
    (folder / f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    return f"{name}.gz"


def _field(name: str, dtype: pl.DataType) -> pl.Expr:
    if dtype != schema.TEXTS:
        return pl.col(name)
    return pl.col(name).list.eval(pl.element().str.replace_all(_SEPARATOR, " ")).list.join(_SEPARATOR)
