"""Neo4j's guard on analysts' queries, and the hand-over to py2neo."""

import sys

import pytest

from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.stores.server import guard

from .graphs import graph, sample, to_networkx

pytestmark = pytest.mark.neo4j

CSV = "LOAD CSV FROM 'file:///absent.csv' AS row RETURN row"
SEEN_IN_THE_PLAN = [
    CSV,
    f"CALL () {{ {CSV} }} RETURN row",
    "WITH 1 AS x " + CSV.replace("LOAD", "\\u004cOAD"),
    "CALL gds.graph.drop('absent', false)",
    "CALL `gds`.graph . /**/ `drop`('absent', false)",
    "CALL db.clearQueryCaches",
    "SHOW USERS",
    "SHOW SETTINGS",
    "SHOW TRANSACTIONS",
    "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
]
SEEN_IN_THE_TEXT = [
    "RETURN gds.graph.project('never', 1, 2)",
    "RETURN gds.graph.pr\\u006fject('never', 1, 2)",
    "RETURN '\\u0027 AS a, gds.graph.project(\\u0027never', 1, 2)",
    f"UNWIND [1] AS x RETURN CASE x WHEN 1 THEN COLLECT {{ {CSV} }} END",
    "UNWIND [1] AS x RETURN CASE x WHEN 1 THEN EXISTS { CALL gds.graph.drop('absent') YIELD graphName RETURN 1 } END",
    "USE system SHOW USERS",
]


@pytest.fixture
def loaded(server):
    server.load(graph([("a", "b", 1)]))
    return server


def test_a_query_cannot_read_files_or_act_on_the_server(loaded):
    for cypher in SEEN_IN_THE_PLAN + SEEN_IN_THE_TEXT:
        with pytest.raises(InputError, match="only read"):
            loaded.query(cypher, {}, timeout=30)


def test_the_plan_alone_is_enough_for_clauses_and_procedures(loaded, monkeypatch):
    monkeypatch.setattr(guard, "check_text", lambda cypher: None)
    for cypher in SEEN_IN_THE_PLAN:
        with pytest.raises(InputError, match="only read"):
            loaded.query(cypher, {}, timeout=30)


def test_procedures_and_functions_that_only_read_are_allowed(loaded):
    def ask(cypher):
        return loaded.query(cypher, {}, timeout=30)

    assert {"label": "Term"} in ask("CALL db.labels()")
    assert {"name": "termweave_Term_text"} in ask("SHOW INDEXES YIELD name")
    assert ask("RETURN date.truncate('year', date('2020-05-05')) AS day") == [{"day": "2020-01-01"}]
    assert ask("RETURN gds.similarity.jaccard([1], [1]) AS same") == [{"same": 1.0}]
    assert ask("WITH {n: 1.5} AS m WHERE m.n > 1.0 AND (m.n < 2) RETURN m.n IN ([1.5]) AS yes") == [{"yes": True}]


def test_a_neighbourhood_is_what_py2neo_reads_from_the_server(server, analyst, neo4j_server, workspace):
    from py2neo import Graph, Subgraph

    def shape(subgraph):
        nodes = {node["text"]: (set(node.labels), dict(node)) for node in subgraph.nodes}
        return nodes, {(r.start_node["text"], r.end_node["text"]): dict(r) for r in subgraph.relationships}

    server.load(sample())
    near = to_networkx(sample())["term1"]
    strongest, *rest = sorted(near, key=lambda text: (-near[text]["weight"], text))
    analyst("MATCH (t:Term {workspace: $w, text: $text}) SET t:Excluded", text=strongest)
    theirs = Graph(neo4j_server.uri, auth=(neo4j_server.username, neo4j_server.password))
    cypher = "MATCH (a:Term {workspace: $w})-[r:CO_OCCURS]->(b) WHERE a.text IN $t AND b.text IN $t RETURN a, r, b"
    read = theirs.run(cypher, w=workspace, t=["term1", *rest[:5]]).to_subgraph()
    ours = server.neighbourhood("term1", top=5)
    assert isinstance(ours, Subgraph)
    assert shape(ours) == shape(read)
    theirs.service.connector.close()


def test_a_neighbourhood_needs_a_known_term_and_py2neo(loaded, monkeypatch):
    with pytest.raises(InputError, match="no term 'z'"):
        loaded.neighbourhood("z")
    monkeypatch.setitem(sys.modules, "py2neo", None)
    with pytest.raises(StoreError, match=r"termweave\[py2neo\]"):
        loaded.neighbourhood("a")
