"""Write a new LadybugDB file, or bring the overlay in one up to date."""

import json
from collections.abc import Collection, Sequence
from itertools import groupby
from pathlib import Path

import polars as pl

from termweave.loaders.errors import StoreError
from termweave.loaders.stores import schema
from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.embedded.engine import QUERY_MEMORY
from termweave.loaders.stores.embedded.tables import Tables, editing
from termweave.loaders.stores.overlay import Overlay
from termweave.loaders.stores.schema import EXPANSION, OURS, TERM, EdgeKind

# COPY holds all that it is given in memory, but each further COPY into a table rewrites what is there.
_EDGES_PER_COPY = 3_000_000
_BYTES_PER_EDGE = 200
_MEMORY = 256 << 20
_OURS = {OURS: schema.TRUTH}


def write_embedded(path: Path, tables: GraphTables, name: str) -> None:
    """Write `tables` to the new file `path`, as the graph of the workspace `name`. A failure leaves no file."""
    if path.exists():
        raise StoreError(f"{path} already exists. Write the graph to a new file and rename it into place.")
    overlay = tables.overlay
    nodes = {kind.label: kind.rows(tables, name) for kind in schema.NODE_KINDS}
    # A node has one label here, so a property stands for the label Excluded.
    nodes[TERM.label] = nodes[TERM.label].join(overlay.exclusions, on=TERM.key, how="left", maintain_order="left")
    state = {"name": [name], "build": [tables.build], "versions": [json.dumps(overlay.versions)]}
    memory = _MEMORY + 4 * sum(int(rows.estimated_size()) for rows in nodes.values())
    try:
        with editing(path, memory + _BYTES_PER_EDGE * _EDGES_PER_COPY) as file:
            file.add_nodes("TermweaveWorkspace", "name", pl.DataFrame(state))
            for kind in schema.NODE_KINDS:
                file.add_nodes(kind.label, kind.key, nodes[kind.label])
            for edges in schema.EDGE_KINDS:
                _add_built_edges(file, edges, edges.rows(tables), nodes)
            _replace_expansions(file, overlay, name)
            _replace_keyed_edges(file, schema.STATED_EDGE_KINDS, overlay, ours=False)
    except BaseException:
        for suffix in ("", ".wal", ".shadow", ".tmp"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        raise


def update_embedded(path: Path, overlay: Overlay, name: str, parts: Collection[str], versions: dict[str, str]) -> None:
    """Write some `parts` of the overlay into the file where it lies, which then holds these `versions`.

    Nothing may read the file meanwhile, and after a failure it is of no use.
    """
    with editing(path, QUERY_MEMORY) as file:
        if "expansions" in parts:
            _replace_expansions(file, overlay, name)
        for kind in schema.NODE_KINDS:
            if kind.overlay and kind.overlay in parts:
                file.set_properties(kind, getattr(overlay, kind.overlay))
        if "statements" in parts:
            file.set_properties(TERM, overlay.exclusions)
            _replace_keyed_edges(file, schema.STATED_EDGE_KINDS, overlay, ours=False)
        file.run("write_versions", {"versions": json.dumps(versions)})


def _add_built_edges(file: Tables, kind: EdgeKind, edges: pl.LazyFrame, nodes: dict[str, pl.DataFrame]) -> None:
    file.create_edges([kind], {**kind.properties, **_OURS})
    sources, targets = (nodes[end.label][end.key] for end in (kind.source, kind.target))
    for start in range(0, edges.select(pl.len()).collect().item(), _EDGES_PER_COPY):
        part = edges.slice(start, _EDGES_PER_COPY).collect()
        keyed = part.with_columns(source=sources.gather(part["source"]), target=targets.gather(part["target"]))
        file.add_edges(kind, keyed.with_columns(pl.lit(True).alias(OURS)))


def _replace_expansions(file: Tables, overlay: Overlay, name: str) -> None:
    for table in (*(kind.type for kind in schema.SAVED_EDGE_KINDS), EXPANSION.label):
        file.run("drop_table", table=table)
    file.add_nodes(EXPANSION.label, EXPANSION.key, schema.expansion_rows(overlay, name))
    _replace_keyed_edges(file, schema.SAVED_EDGE_KINDS, overlay, ours=True)


def _replace_keyed_edges(file: Tables, kinds: Sequence[EdgeKind], overlay: Overlay, *, ours: bool) -> None:
    marks = _OURS if ours else {}
    for table, group in groupby(kinds, key=lambda kind: kind.type):
        alike = list(group)
        file.run("drop_table", table=table)
        file.create_edges(alike, {**alike[0].properties, **marks})
        for kind in alike:
            edges = kind.keyed_rows(overlay).with_columns(pl.lit(True).alias(mark) for mark in marks)
            for end, nodes in (("source", kind.source), ("target", kind.target)):
                edges = edges.filter(pl.col(end).is_in(file.held(nodes, edges[end]).implode()))
            file.add_edges(kind, edges)
