"""Write a graph as GraphML or GEXF. Lines are made by column, as NetworkX's writers take minutes on a whole corpus."""

from collections.abc import Callable
from typing import BinaryIO

import polars as pl

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_ROWS = 200_000


def write_graphml(nodes: pl.DataFrame, edges: pl.DataFrame, file: BinaryIO) -> None:
    """A node's id and `label` are its term. Nulls are left out."""
    nodes = nodes.select("term", pl.col("term").alias("label"), pl.exclude("term"))
    own = {"node": nodes.drop("term").schema, "edge": edges.drop("source", "target").schema}
    keys = [
        f'<key id="{name}" for="{kind}" attr.name="{name}" attr.type="{_type(dtype)}"/>'
        for kind, schema in own.items()
        for name, dtype in schema.items()
    ]
    node, edge = (_values(schema, lambda name: f'<data key="{name}">{{}}</data>') for schema in own.values())
    _put(file, _DECLARATION, '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">', *keys)
    _put(file, '<graph edgedefault="undirected">')
    _put_rows(file, nodes, pl.format('<node id="{}">{}</node>', "term", node))
    _put_rows(file, edges, pl.format('<edge source="{}" target="{}">{}</edge>', "source", "target", edge))
    _put(file, "</graph>", "</graphml>")


def write_gexf(nodes: pl.DataFrame, edges: pl.DataFrame, file: BinaryIO) -> None:
    """Write GEXF 1.2, which every Gephi reads. A node's id and label are its term. Nulls are left out."""
    own = {"node": nodes.drop("term").schema, "edge": edges.drop("source", "target", "weight").schema}
    _put(file, _DECLARATION, '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">')
    _put(file, '<graph defaultedgetype="undirected" mode="static">')
    for kind, schema in own.items():
        declared = (f'<attribute id="{name}" title="{name}" type="{_type(dtype)}"/>' for name, dtype in schema.items())
        _put(file, f'<attributes class="{kind}">', *declared, "</attributes>")
    node, edge = (_values(schema, lambda name: f'<attvalue for="{name}" value="{{}}"/>') for schema in own.values())
    _put(file, "<nodes>")
    _put_rows(file, nodes, pl.format('<node id="{}" label="{}"><attvalues>{}</attvalues></node>', "term", "term", node))
    _put(file, "</nodes>", "<edges>")
    line = '<edge id="{}" source="{}" target="{}" weight="{}"><attvalues>{}</attvalues></edge>'
    _put_rows(file, edges.with_row_index(), pl.format(line, "index", "source", "target", "weight", edge))
    _put(file, "</edges>", "</graph>", "</gexf>")


def _type(dtype: pl.DataType) -> str:
    return "long" if dtype.is_integer() else "double" if dtype.is_float() else "string"


def _values(schema: pl.Schema, pattern: Callable[[str], str]) -> pl.Expr:
    return pl.concat_str((pl.format(pattern(name), name) for name in schema), ignore_nulls=True)


def _put(file: BinaryIO, *lines: str) -> None:
    file.write("".join(f"{line}\n" for line in lines).encode())


def _put_rows(file: BinaryIO, table: pl.DataFrame, line: pl.Expr) -> None:
    escaped = pl.col(pl.String).str.replace_all(_NOT_XML, "\ufffd").str.replace_many(_ESCAPES)
    for rows in table.iter_slices(_ROWS):
        _put(file, rows.with_columns(escaped).select(line.str.join("\n")).item())
