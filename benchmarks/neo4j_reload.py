"""Time a reload of Neo4j after 1% more documents against the first load, and check the graph that it leaves.

    python benchmarks/neo4j_reload.py CORPUS.jsonl.gz

Only the loads are timed, not the builds. The same build then goes into a second, empty graph, and the exit status is 1
unless the two hold the same values. The share is that of the quicker of the two loads from nothing.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import neo4j
import polars as pl

from termweave.loaders.stores.base import GraphTables, Home
from termweave.loaders.stores.schema import EDGE_KINDS, NODE_KINDS
from termweave.loaders.stores.server import Neo4jStore
from termweave.service import Workspace


def tables_after(workspace: Workspace, records: pl.DataFrame, source: str) -> GraphTables:
    workspace.add(records, source=source)
    workspace.build(encoder="none")
    graph = workspace._graph
    tables = graph.tables(graph.snapshot())
    in_memory = {kind.table: getattr(tables, kind.table).collect().lazy() for kind in EDGE_KINDS}
    return GraphTables(**vars(tables) | in_memory)


def exported(driver: neo4j.Driver, name: str) -> list[pl.DataFrame]:
    """Every node and edge of a graph, with all properties but the marks."""

    def rows(cypher: str) -> pl.DataFrame:
        pieces = driver.execute_query(cypher, name=name).records
        return pl.DataFrame({"row": [row for (piece,) in pieces for row in piece]}).sort("row")

    def text(*values: str) -> str:
        listed = " + ".join(f"coalesce({each}, false)" for each in values)
        return f"reduce(text = '', value IN [] + {listed} | text + '|' + toString(value))"

    tables = []
    for nodes in NODE_KINDS:
        row = text(*(f"n.{name}" for name in (*nodes.properties, *nodes.overlaid)))
        tables.append(rows(f"MATCH (n:{nodes.label} {{workspace: $name}}) RETURN [{row}]"))
    for edges in EDGE_KINDS:
        row = text(f"a.{edges.source.key}", f"b.{edges.target.key}", *(f"r.{name}" for name in edges.properties))
        pattern = f"(a:{edges.source.label} {{workspace: $name}})-[r:{edges.type}]->(b)"
        tables.append(rows(f"MATCH {pattern} WITH a, collect({row}) AS edges RETURN edges"))
    return tables


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
    from neo4j_jars import temporary_server

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    options = parser.parse_args()
    records = pl.read_ndjson(options.corpus, infer_schema_length=None)
    is_new = pl.int_range(pl.len()) % 101 == 0
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch, "case")) as workspace:
        before = tables_after(workspace, records.filter(~is_new), "old")
        after = tables_after(workspace, records.filter(is_new), "new")
    with temporary_server() as (uri, password), neo4j.GraphDatabase.driver(uri, auth=("neo4j", password)) as driver:

        def load(name: str, tables: GraphTables) -> dict[str, float]:
            store = Neo4jStore(uri, workspace_id=name, name=name, home=Home(name, name, name), driver=driver)
            start = time.perf_counter()
            written = store.load(tables)
            return {"written": written, "seconds": round(time.perf_counter() - start, 1)}

        loads = {"first": load("grown", before), "reload": load("grown", after), "from_nothing": load("fresh", after)}
        is_same = all(a.equals(b) for a, b in zip(exported(driver, "grown"), exported(driver, "fresh"), strict=True))
    first = min(loads["first"]["seconds"], loads["from_nothing"]["seconds"])
    print(json.dumps(loads | {"share": round(loads["reload"]["seconds"] / first, 2), "same_graph": is_same}))
    sys.exit(not is_same)


if __name__ == "__main__":
    main()
