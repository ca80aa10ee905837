"""A Neo4j graph that a release wrote opens, whole, in every later one. Never write graph1 again: add a new sample."""

import uuid
from dataclasses import replace
from types import SimpleNamespace

import polars as pl
import pytest

from termweave.loaders.stores.base import GraphTables, Home
from termweave.loaders.stores.overlay import EXPANSIONS, FOUND_ROWS, PREDICTIONS, STRUCTURE, Overlay
from termweave.loaders.stores.schema import EDGE_KINDS, NODE_KINDS
from termweave.loaders.stores.server import Neo4jStore

from .graphs import restore

pytestmark = pytest.mark.neo4j


@pytest.fixture
def released(neo4j_server):
    name = uuid.uuid4().hex
    graph = restore(neo4j_server.driver, "graph1", workspace_id=name, name=name)

    def folder(called=name, released_build=None):
        home = Home("host", called, called)
        options = {"home": home, "released_build": released_build, "driver": neo4j_server.driver}
        return Neo4jStore(neo4j_server.uri, workspace_id=name, name=called, **options)

    def run(cypher):
        return [tuple(row) for row in neo4j_server.driver.execute_query(cypher, w=name).records]

    return SimpleNamespace(name=name, graph=graph, build=graph["build"], folder=folder, run=run)


def tables_of(graph):
    """The tables that the sample was loaded from."""
    nodes = [properties for _, properties in graph["nodes"]]

    def positions(label):
        return [at for at, (labels, _) in enumerate(graph["nodes"]) if label in labels]

    def frame(label, schema):
        return pl.DataFrame([nodes[at] for at in positions(label)], schema=schema)

    tables = {kind.table: frame(kind.label, kind.properties) for kind in NODE_KINDS}
    for kind in EDGE_KINDS:
        sources, targets = positions(kind.source.label), positions(kind.target.label)
        rows = [
            {"source": sources.index(a), "target": targets.index(b), **values}
            for a, name, b, values in graph["edges"]
            if name == kind.type
        ]
        tables[kind.table] = pl.LazyFrame(rows, {"source": pl.Int64, "target": pl.Int64, **kind.properties}).sort(
            "source"
        )
    found = [
        {"name": nodes[a]["name"], "term": nodes[b]["text"], **values}
        for a, name, b, values in graph["edges"]
        if name == "FOUND"
    ]
    overlay = Overlay(
        expansions=frame("Expansion", EXPANSIONS),
        found=pl.DataFrame(found, FOUND_ROWS),
        predictions=frame("Document", PREDICTIONS),
        structure=frame("Term", STRUCTURE),
    )
    return GraphTables(graph["build"], overlay=overlay, **tables)


def whole(run):
    """Every node and edge, without the marks that a load changes."""

    def bare(properties):
        return sorted(item for item in properties.items() if item[0] not in {"build", "termweave_id", "termweave_key"})

    nodes = run("MATCH (n {workspace: $w}) RETURN labels(n), properties(n)")
    edges = run("""MATCH (a)-[r]->(b) WHERE $w IN [a.workspace, b.workspace]
        RETURN [n IN [a, b] | coalesce(n.text, n.hash, n.name, n.title)], type(r), properties(r)""")
    # A FORMER_CO_OCCURS edge has no direction.
    return sorted(repr((sorted(names), *rest, bare(properties))) for names, *rest, properties in nodes + edges)


def test_graph_1_opens_and_loses_nothing_to_a_load(released):
    before, store, tables = whole(released.run), released.folder(), tables_of(released.graph)
    assert len(before) == 74 + 36 + 2 + len(released.graph["edges"])
    assert (store.name(), store.loaded_build()) == (released.name, released.build)
    assert set(store.terms(None)["text"]) == set(tables.terms["text"]) - {"story"}
    assert store.additions_on({"Term": ["week"]}) == 3
    assert not store.load(tables)
    assert whole(released.run) == before
    store.load(replace(tables, build="next"))
    assert whole(released.run) == before
    store.drop()
    assert whole(released.run) == []


def test_copies_made_in_graph_1_are_the_analysts_own(released):
    for label, key in (("Term", "text"), ("Document", "hash"), ("Expansion", "name")):
        released.run(f"""MATCH (n:{label} {{workspace: $w}}) WITH n LIMIT 1
            CREATE (c:{label}) SET c = n {{.*, {key}: 'mine'}}""")
    released.run("""MATCH (a:Term {workspace: $w})-[r:CO_OCCURS]->(b) WITH a, r, b LIMIT 1
        CREATE (a)-[c:CO_OCCURS]->(b) SET c = properties(r)""")
    before, store = whole(released.run), released.folder()
    store.load(replace(tables_of(released.graph), build="next"))
    assert whole(released.run) == before
    assert "mine" not in store.keys()["Term"]


def test_what_a_killed_load_left_in_graph_1_is_cleared_and_its_additions_are_kept(released):
    before = whole(released.run)
    released.run("""MATCH (t:Term {workspace: $w, text: 'orbit'})
        CREATE (old:TermweaveRetired), (new:TermweaveStaged), (new)-[:CO_OCCURS {weight: 1, termweave: true}]->(old)
        SET old = {workspace: $w, text: 'orbit', build: 'old', frequency: 1, termweave_label: 'Term', late: 1},
            new = {workspace: $w, text: 'unfinished', build: 'new', frequency: 1, termweave_label: 'Term'}""")
    released.folder().load(tables_of(released.graph))
    assert released.run("MATCH (t:Term {workspace: $w, late: 1}) REMOVE t.late RETURN t.text") == [("orbit",)]
    assert whole(released.run) == before


def test_graph_1_belongs_to_the_folder_of_its_name(released):
    assert released.folder("stale", "another build").is_copy()
    renamed = released.folder("renamed", released.build)
    assert renamed.loaded_build() == released.build
    assert released.folder("second", released.build).is_copy()
    assert released.folder().loaded_build() == released.build
    assert renamed.is_copy()
    renamed.take_over()
    assert released.folder().is_copy()
