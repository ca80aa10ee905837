"""Loading, sharing a database, and keeping analysts' work."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.server import leftovers, staging
from termweave.loaders.stores.server.connection import Connection

from .graphs import contents, document, expected, graph, sample

pytestmark = pytest.mark.neo4j

A, B, C = (f"({text}:Term {{workspace: $w, text: '{text}'}})" for text in "abc")
D = "(d:Document {workspace: $w, hash: 'd'})"
FULL = graph([("a", "b", 1), ("b", "c", 2)], documents=[document("d")], mentions=[("d", "a", 1)])
REORDERED = graph([("a", "b", 5), ("b", "c", 6)], texts=list("cba"), documents=[document("d")])
WITHOUT_A = graph([("b", "c", 3)])


def labels(analyst):
    return dict(analyst("MATCH (n {workspace: $w}) UNWIND labels(n) AS label RETURN label, count(*)"))


def test_a_reload_gives_the_same_graph_and_leaves_nothing_behind(server, analyst, monkeypatch):
    monkeypatch.setattr(staging, "NODE_BATCH", 8)
    monkeypatch.setattr(staging, "EDGE_BATCH", 60)
    assert (server.name(), server.loaded_build()) == (None, None)
    steps = []
    assert server.load(sample(), lambda *step: steps.append(step))
    assert len(steps) > 8
    assert steps[-1][1] == steps[-1][2]
    assert server.load(sample(1, size=20))
    assert contents(server) == expected(sample(1, size=20))
    assert server.load(sample())
    assert not server.load(sample())
    assert contents(server) == expected(sample())
    assert labels(analyst) == {"Term": 21, "Document": 10}


@pytest.mark.parametrize("damage", [f"MATCH {A} DETACH DELETE a", f"MATCH {B}-[r]->() DELETE r"])
def test_a_damaged_graph_is_loaded_again(server, analyst, damage):
    server.load(FULL)
    analyst(damage)
    assert server.load(FULL)
    assert contents(server) == expected(FULL)


def test_a_term_is_found_by_index(server, analyst, neo4j_server):
    server.load(sample())
    analyst("CALL db.awaitIndexes()")
    plan = neo4j_server.driver.execute_query("EXPLAIN MATCH (t:Term {text: 'x'}) RETURN t").summary.plan
    assert "NodeIndexSeek" in str(plan)


def test_workspaces_of_one_name_share_a_database(server, open_server, workspace):
    other = open_server(workspace_id=f"other {workspace}")
    server.load(sample())
    other.load(sample())
    other.load(sample(1))
    assert server.name() == workspace
    assert other.name().startswith(f"{workspace}-")
    assert (contents(server), contents(other)) == (expected(sample()), expected(sample(1)))
    other.drop()
    assert (other.name(), other.loaded_build()) == (None, None)
    assert contents(server) == expected(sample())


def test_foreign_nodes_are_never_touched(server, analyst):
    analyst("""CREATE (:Term {workspace: $w, text: 'a', own: $w})-[:CO_OCCURS {weight: 1}]->
        (:Term:Excluded {workspace: $w, text: 'a', own: $w}), (:Document {workspace: $w, build: 7, own: $w}),
        (:FormerTerm {workspace: $w, text: 'a', own: $w})""")
    everything = (
        "MATCH (n {own: $w}) RETURN elementId(n) AS id, labels(n), properties(n), COUNT { (n)--() } ORDER BY id"
    )
    before = analyst(everything)
    server.load(FULL)
    assert server.centrality(None)["text"].to_list() == ["a", "b", "c"]
    analyst(f"MATCH {C} SET c.note = 1")
    server.load(WITHOUT_A, purge=True)
    server.drop()
    assert analyst(everything) == before
    assert analyst("MATCH (n) WHERE $w IN [n.workspace, n.workspace_id] RETURN count(n)") == [(4,)]


def test_additions_survive_a_reload(server, analyst):
    server.load(FULL)
    analyst(f"""MATCH {A}-[ours:CO_OCCURS]-{B}, {D}
        SET a:Excluded:`Odd label`, a.note = 'noise', a.`odd key` = [1, 2], d:Read, d.seen = date('2020-01-02'),
            ours.checked = true
        CREATE (mine:Case {{text: $w}}), (mine)-[:ABOUT {{why: 'x'}}]->(a), (b)-[:IN]->(mine), (d)-[:IN]->(mine),
               (b)-[:ALIAS]->(a), (a)-[:SELF]->(a), (a)-[:CO_OCCURS {{weight: 9, npmi: 0.5}}]->(b),
               (d)-[:MENTIONS {{count: 7}}]->(b)""")
    nodes = f"MATCH {A}, {D} RETURN a:Excluded:`Odd label`, a.note, a.`odd key`, d:Read, toString(d.seen)"
    edges = """MATCH (a)-[r]->(b) WHERE $w IN [a.workspace, b.workspace] AND r.termweave IS NULL
        RETURN coalesce(a.text, a.hash) AS a, type(r) AS type, b.text, properties(r) ORDER BY a, type"""
    before = analyst(edges)
    assert len(before) == 7
    assert not server.load(FULL)
    for tables, weight in ((REORDERED, 5), (FULL, 1)):
        server.load(tables)
        assert analyst(nodes) == [(True, "noise", [1, 2], True, "2020-01-02")]
        assert analyst(edges) == before
        assert analyst(f"MATCH {A}-[r {{checked: true}}]-{B} RETURN type(r), r.weight") == [("CO_OCCURS", weight)]
        assert labels(analyst) == {"Term": 3, "Document": 1, "Excluded": 1, "Odd label": 1, "Read": 1}


def test_a_term_that_vanishes_gets_its_additions_back(server, analyst, workspace):
    server.load(FULL)
    analyst(f"""MATCH {A}-[r:CO_OCCURS]-{B}, {D}
        SET a:Excluded, a.note = 'noise', r.checked = true, d:Read CREATE (b)-[:ALIAS]->(a), (d)-[:ABOUT]->(b)""")
    for tables in (WITHOUT_A, graph([("b", "c", 4)])):
        server.load(tables)
        assert labels(analyst) == {"Term": 2, "FormerTerm": 1, "Excluded": 1}
        assert analyst("MATCH (f:FormerTerm {workspace: $w}) RETURN properties(f)") == [
            ({"workspace": workspace, "termweave": True, "text": "a", "note": "noise"},)
        ]
    server.load(FULL)
    assert contents(server)["edges"] == expected(FULL)["edges"]
    assert analyst(f"MATCH {B}-[:ALIAS]->{A}-[r:CO_OCCURS]-(b) RETURN a.note, r.checked") == [("noise", True)]
    assert labels(analyst) == {"Term": 3, "Document": 1, "Excluded": 1}


def test_purge_deletes_former_terms_even_when_the_load_is_skipped(server, analyst):
    server.load(FULL)
    analyst(f"MATCH {A} SET a.note = 'private'")
    server.load(WITHOUT_A)
    assert not server.load(WITHOUT_A, purge=True)
    assert labels(analyst) == {"Term": 2}


def test_an_addition_that_lands_on_a_retired_node_is_kept(server, analyst):
    def late(step, done, total):
        if step == leftovers.STEP:
            analyst("MATCH (a:TermweaveRetired {workspace: $w, text: 'a'}) SET a.note = 'late'")

    server.load(FULL)
    server.load(REORDERED, late)
    assert analyst(f"MATCH {A} RETURN a.note") == [("late",)]


def test_a_newer_load_takes_over(server, open_server, analyst):
    def overtake(step, done, total):
        if done:
            open_server().load(FULL)

    with pytest.raises(StoreError, match="newer load"):
        server.load(sample(), overtake)
    assert contents(server) == expected(FULL)
    assert labels(analyst) == {"Term": 3, "Document": 1}


def test_a_load_whose_nodes_are_taken_away_fails_and_cleans_up(server, analyst):
    def meddle(step, done, total):
        analyst("""MATCH (n:TermweaveStaged {workspace: $w, text: 'term1'})
            REMOVE n:TermweaveStaged SET n = {taken: $w}""")

    server.load(FULL)
    with pytest.raises(StoreError, match="previous graph is intact"):
        server.load(sample(), meddle)
    assert analyst("MATCH (n {taken: $w}) RETURN COUNT { (n)--() }") == [(0,)]
    assert contents(server) == expected(FULL)
    assert labels(analyst) == {"Term": 3, "Document": 1}


def test_a_reader_never_sees_a_mix(server, open_server):
    builds = [
        graph([], texts=[f"{prefix}{index}" for index in range(size)]) for prefix, size in (("a", 1000), ("b", 900))
    ]
    server.load(builds[0])
    reader, finished = open_server(), threading.Event()

    def read():
        seen = set()
        # The filter passes every term, slowly, so that the reader is nearly always in the middle of the graph.
        cypher = """MATCH (t:Term {workspace: $workspace}) WHERE none(x IN range(1, 2000) WHERE x = -t.frequency)
            AND 'Term' IN labels(t) RETURN left(t.text, 1) AS prefix, count(*) AS terms"""
        while not finished.is_set():
            seen.add(tuple(tuple(row.values()) for row in reader.query(cypher, {}, timeout=30)))
        return seen

    with ThreadPoolExecutor() as pool:
        reading = pool.submit(read)
        try:
            for turn in range(1, 6):
                server.load(builds[turn % 2])
        finally:
            finished.set()
    assert reading.result()
    assert reading.result() <= {(("a", 1000),), (("b", 900),)}


def test_a_reader_waits_for_a_swap_that_is_about_to_commit(server, open_server, analyst, monkeypatch):
    server.load(FULL)
    reader, write, readings = open_server(), Connection.write, []

    def start_reading_once_odd(self, work):
        result = write(self, work)
        if not readings and analyst("MATCH (v:TermweaveVersion {workspace_id: $w}) RETURN v.counter % 2") == [(1,)]:
            readings.append(pool.submit(reader.terms, None))
            wait(readings, timeout=1)
        return result

    monkeypatch.setattr(Connection, "write", start_reading_once_odd)
    with ThreadPoolExecutor() as pool:
        server.load(WITHOUT_A)
    assert readings[0].result()["text"].to_list() == ["b", "c"]
