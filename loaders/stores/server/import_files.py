"""Write a graph as files for `neo4j-admin database import`, which fills a stopped server's database in one pass."""

import gzip
import secrets
from dataclasses import asdict
from pathlib import Path

import polars as pl

from termweave.loaders.stores import schema
from termweave.loaders.stores.base import GraphTables, Home
from termweave.loaders.stores.overlay import PUBLISHED
from termweave.loaders.stores.schema import EXPANSION, EdgeKind
from termweave.loaders.stores.server import marks
from termweave.loaders.stores.server.marks import ID_MARK
from termweave.loaders.stores.server.state import FORMAT
from termweave.loaders.stores.statements import Statements

ARGUMENTS = "import.args"
_SEPARATOR = "\x1f"
_TIME_FORMAT = "%Y-%m-%dT%H:%M:%S%.6f"
_TYPES: dict[pl.DataType, str] = {
    schema.TEXT: "string",
    schema.INTEGER: "long",
    schema.REAL: "double",
    schema.TEXTS: "string[]",
    schema.TIME: "localdatetime",
    schema.TRUTH: "boolean",
}


def write_import_files(folder: Path, tables: GraphTables, *, workspace_id: str, name: str, home: Home) -> None:
    """Fill `folder` with what a load would leave in the database, the workspace's record included."""
    nodes = {kind.label: marks.marked(kind.rows(tables, name), kind.key, name) for kind in schema.NODE_KINDS}
    nodes[EXPANSION.label] = marks.marked(schema.expansion_rows(tables.overlay, name), EXPANSION.key, name)
    state = {"workspace_id": workspace_id, "name": name, "format": FORMAT, "build": tables.build}
    state |= {part: version for part, version in tables.overlay.versions.items() if part in PUBLISHED}
    state |= {"scored_without": Statements().fingerprint, **asdict(home)}
    version = {"workspace_id": workspace_id, "counter": 2 * secrets.randbits(48)}
    records = {"TermweaveWorkspace": pl.DataFrame([state]), "TermweaveVersion": pl.DataFrame([version])}

    arguments = ["--id-type=integer", "--multiline-fields=true", "--legacy-style-quoting=false"]
    arguments.append(f"--array-delimiter=U+{ord(_SEPARATOR):04X}")
    for label, rows in (nodes | records).items():
        file = _write(folder, label, rows.lazy().with_row_index(), {f":ID({label})": "index"})
        arguments.append(f"--nodes={label}={file}")
    for kind in marks.ALL_EDGE_KINDS:
        ends = {f":START_ID({kind.source.label})": "source", f":END_ID({kind.target.label})": "target"}
        stem = f"{kind.type}-{kind.target.label}" if kind.type == "JUDGED" else kind.type
        file = _write(folder, stem, _marked_edges(kind, tables, nodes), ends)
        arguments.append(f"--relationships={kind.type}={file}")
    (folder / ARGUMENTS).write_text("".join(f"{argument}\n" for argument in arguments), encoding="utf-8")


def _marked_edges(kind: EdgeKind, tables: GraphTables, nodes: dict[str, pl.DataFrame]) -> pl.LazyFrame:
    sources, targets = nodes[kind.source.label], nodes[kind.target.label]
    if kind.source is EXPANSION:
        edges = kind.keyed_rows(tables.overlay).lazy()
        for end, keys in (("source", sources[kind.source.key]), ("target", targets[kind.target.key])):
            edges = edges.join(keys.to_frame(end).with_row_index().lazy(), on=end).drop(end).rename({"index": end})
    else:
        edges = kind.rows(tables)
    mark = pl.lit(sources[ID_MARK]).gather("source") - pl.lit(targets[ID_MARK]).gather("target")
    return edges.with_columns(pl.lit(True).alias(schema.OURS), mark.alias(ID_MARK))


def _write(folder: Path, name: str, rows: pl.LazyFrame, ids: dict[str, str]) -> str:
    """Write one table, and return its file's name.

    The importer has no escape that would disarm a formula, so text goes into a file that no spreadsheet opens.
    """
    columns = rows.drop(ids.values()).collect_schema()
    properties = {f"{column}:{_TYPES[dtype]}": _field(column, dtype) for column, dtype in columns.items()}
    table = rows.select(**ids, **properties)
    if schema.TEXT not in columns.values():
        table.sink_csv(folder / f"{name}.csv", quote_style="non_numeric", datetime_format=_TIME_FORMAT)
        return f"{name}.csv"
    text = table.collect().write_csv(quote_style="non_numeric", datetime_format=_TIME_FORMAT)
    (folder / f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    return f"{name}.gz"


def _field(name: str, dtype: pl.DataType) -> pl.Expr:
    if dtype != schema.TEXTS:
        return pl.col(name)
    return pl.col(name).list.eval(pl.element().str.replace_all(_SEPARATOR, " ")).list.join(_SEPARATOR)
