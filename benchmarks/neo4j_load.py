"""Time termweave's Neo4j load against the usual recipe, on one generated graph.

    python benchmarks/neo4j_load.py --terms 20000 --pairs 2400000

The usual recipe sends rows to UNWIND, 10,000 a batch, matches both ends by indexed text and MERGEs the edge.
Each contender gets a new local server, warmed up by a small load of its own kind. termweave's time includes its
constraints and its checks. With --alone, the recipe is left out.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import neo4j
import numpy as np
import polars as pl

from termweave.loaders.stores.base import GraphTables, Home
from termweave.loaders.stores.schema import EDGE_KINDS, NODE_KINDS

RECIPE_BATCH = 10_000


def zipf_graph(terms: int, pairs: int, seed: int = 0) -> GraphTables:
    """Terms and `pairs` co-occurrence edges whose ends are drawn with a chance of 1 / rank."""
    if pairs > terms * (terms - 1) // 8:
        raise SystemExit(f"{terms} terms are too few for {pairs} pairs. Raise --terms.")
    random = np.random.default_rng(seed)
    chance = random.permutation(1 / np.arange(1, terms + 1))
    edges = pl.DataFrame(schema={"source": pl.Int64, "target": pl.Int64, "weight": pl.Int64})
    while len(edges) < pairs:
        a, b = random.choice(terms, (2, pairs), p=chance / chance.sum())
        drawn = pl.DataFrame({"source": np.minimum(a, b), "target": np.maximum(a, b), "weight": np.ones_like(a)})
        edges = pl.concat([edges, drawn.filter(a != b)]).group_by("source", "target").sum()
    edges = edges.sort("source", "target").sample(pairs, seed=seed).sort("source", "target")
    counts = random.integers(1, 1000, terms)
    nodes = {"frequency": counts, "documents": counts, "tfidf": chance, "eigenvector": chance, "community": counts % 9}
    absent = {kind.table: pl.DataFrame(schema=kind.properties) for kind in NODE_KINDS if kind.table != "terms"}
    ends = {"source": pl.Int64, "target": pl.Int64}
    absent |= {
        kind.table: pl.LazyFrame(schema=ends | kind.properties) for kind in EDGE_KINDS if kind.table != "co_occurs"
    }
    return GraphTables(
        build=f"zipf-{terms}-{pairs}-{seed}",
        terms=pl.DataFrame({"text": [f"term{row:07}" for row in range(terms)], **nodes}),
        co_occurs=edges.with_columns(npmi=random.uniform(-1, 1, pairs)).lazy(),
        **absent,
    )


def load_by_recipe(driver: neo4j.Driver, tables: GraphTables, label: str) -> None:
    with driver.session(database="neo4j") as session:
        session.run(f"CREATE CONSTRAINT FOR (t:{label}) REQUIRE t.text IS UNIQUE").consume()
        for part in tables.terms.iter_slices(RECIPE_BATCH):
            merge = f"UNWIND $rows AS row MERGE (t:{label} {{text: row.text}}) SET t += row"
            session.run(merge, rows=part.to_dicts()).consume()
        text = tables.terms["text"]
        for part in tables.co_occurs.collect().iter_slices(RECIPE_BATCH):
            rows = part.with_columns(source=text.gather(part["source"]), target=text.gather(part["target"]))
            merge = f"""UNWIND $rows AS row
                MATCH (a:{label} {{text: row.source}}) MATCH (b:{label} {{text: row.target}})
                MERGE (a)-[r:CO_OCCURS]->(b) SET r.weight = row.weight, r.npmi = row.npmi"""
            session.run(merge, rows=rows.to_dicts()).consume()


def load_by_termweave(driver: neo4j.Driver, tables: GraphTables, name: str) -> None:
    from termweave.loaders.stores.server import Neo4jStore

    Neo4jStore("bolt://127.0.0.1", workspace_id=name, name=name, home=Home(name, name, name), driver=driver).load(
        tables
    )


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
    from neo4j_jars import temporary_server

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--terms", type=int, default=20_000)
    parser.add_argument("--pairs", type=int, default=2_400_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--alone", action="store_true")
    options = parser.parse_args()
    warm_up, tables = zipf_graph(2000, 50_000, options.seed), zipf_graph(options.terms, options.pairs, options.seed)
    seconds = {}
    contenders = {"termweave": load_by_termweave} | ({} if options.alone else {"recipe": load_by_recipe})
    for name, load in contenders.items():
        with temporary_server() as (uri, password), neo4j.GraphDatabase.driver(uri, auth=("neo4j", password)) as driver:
            load(driver, warm_up, "WarmUp")
            start = time.perf_counter()
            load(driver, tables, "Timed")
            seconds[name] = time.perf_counter() - start
            loaded = driver.execute_query("MATCH ()-[r:CO_OCCURS]->() RETURN count(r)").records[0][0]
            if loaded != warm_up.size("co_occurs") + options.pairs:
                raise SystemExit(f"{name} left {loaded} edges, which is not the number it was given.")
    figures = {f"{name}_seconds": round(value, 1) for name, value in seconds.items()}
    if not options.alone:
        figures["ratio"] = round(seconds["recipe"] / seconds["termweave"], 2)
    print(json.dumps(vars(options) | figures))


if __name__ == "__main__":
    main()
