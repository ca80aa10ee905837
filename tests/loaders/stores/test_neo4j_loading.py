"""Loading, sharing a database, and keeping analysts' work."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.server import comparing, held, loading, marks, writing
from termweave.loaders.stores.server.connection import Connection

from .graphs import contents, document, expected, former, graph, labels, overlaid, sample

pytestmark = pytest.mark.neo4j

A, B, C = (f"({text}:Term {{workspace: $w, text: '{text}'}})" for text in "abc")
D = "(d:Document {workspace: $w, hash: 'd'})"
FULL = graph([("a", "b", 1), ("b", "c", 2)], documents=[document("d")], mentions=[("d", "a", 1)])
REORDERED = graph([("a", "b", 5), ("b", "c", 6)], texts=list("cba"), documents=[document("d")])
WITHOUT_A = graph([("b", "c", 3)])
SAMPLE_LABELS = {"Term": 21, "Document": 10, "Identifier": 9, "Author": 5, "Source": 7}


@pytest.mark.parametrize("most_at_once", [0, 10_000], ids=["batches", "one transaction"])
def test_a_reload_gives_the_same_graph_and_leaves_nothing_behind(server, analyst, monkeypatch, most_at_once):
    monkeypatch.setattr(writing, "BATCH", 20)
    monkeypatch.setattr(comparing, "EDGES_AT_ONCE", 60)
    monkeypatch.setattr(loading, "MOST_AT_ONCE", most_at_once)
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
    assert labels(analyst) == SAMPLE_LABELS


def test_a_reload_writes_only_what_changed_and_keeps_every_identity(server, analyst):
    identities = """MATCH (n {workspace: $w}) RETURN elementId(n) UNION
        MATCH ({workspace: $w})-[r]->() RETURN elementId(r) AS `elementId(n)`"""
    server.load(FULL)
    before = set(analyst(identities))
    grown = graph([("a", "b", 1), ("b", "c", 3), ("c", "z", 1)], documents=[document("d")], mentions=[("d", "a", 1)])
    assert server.load(grown) == 3  # A weight, a term and its edge.
    assert contents(server) == expected(grown)
    assert len(set(analyst(identities)) - before) == 2
    assert set(analyst(identities)) > before


@settings(max_examples=8, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.integers(0, 1000), st.integers(5, 15))
def test_any_reload_equals_a_load_from_nothing(server, seed, size):
    tables = overlaid(sample(seed, size))
    server.load(tables)
    assert contents(server) == expected(tables)
    assert not server.load(tables)


@pytest.mark.parametrize("damage", [f"MATCH {A} DETACH DELETE a", f"MATCH {B}-[r]->() DELETE r"])
def test_a_damaged_graph_is_loaded_again(server, analyst, damage):
    server.load(FULL)
    analyst(damage)
    assert server.load(FULL)
    assert contents(server) == expected(FULL)


CHANGES = [
    "MATCH (:Term {workspace: $w})-[r:CO_OCCURS]->() WITH r LIMIT 1 SET r.weight = 99999",
    "MATCH (:Term {workspace: $w})-[r:CO_OCCURS]->() WITH r LIMIT 1 SET r.npmi = r.npmi + 1e-12",
    "MATCH (:Term {workspace: $w})-[r:SIMILAR_TO]->() WITH r LIMIT 1 SET r.similarity = 'high'",
    "MATCH (:Document {workspace: $w})-[r:MENTIONS]->() WITH r LIMIT 1 REMOVE r.count",
    """MATCH (a:Term {workspace: $w})-[r:CO_OCCURS]->(), (a)-[s:CO_OCCURS]->() WHERE r.weight < s.weight
       WITH r, s, r.weight AS low LIMIT 1 SET r.weight = s.weight SET s.weight = low""",
    """MATCH (a:Term {workspace: $w, text: 'term1'}), (b:Term {workspace: $w, text: 'term7'})
       WITH a, b, a.eigenvector AS first SET a.eigenvector = b.eigenvector SET b.eigenvector = first""",
    "MATCH (t:Term {workspace: $w, text: 'term1'}) SET t.text = 'renamed'",
    "MATCH (t:Term {workspace: $w, text: 'term1'}) SET t.build = 'mine'",
    "MATCH (t:Term {workspace: $w, text: 'term1'}) SET t.pagerank = [1] REMOVE t.termweave_id",
    "MATCH (d:Document {workspace: $w, hash: 'h1'}) SET d.date = date(), d.predicted = 'x' REMOVE d.title",
    "MATCH (:Author {workspace: $w})-[r]->() WHERE r.first IS NOT NULL SET r.first = datetime(r.first), r.copies = 1.0",
    "MATCH (e:Expansion {workspace: $w})-[f]->() SET e.seeds = ['x'], f.rank = 0",
]


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_to_our_own_properties_is_overwritten(server, analyst, change):
    tables = overlaid(sample())
    server.load(tables)
    analyst(change)
    assert contents(server) != expected(tables) or "build" in change
    server.load(tables)
    assert contents(server) == expected(tables)
    assert labels(analyst) == SAMPLE_LABELS | {"Expansion": 3}
    assert len(server.terms(None)) == 21
    assert not server.load(tables)


def test_scores_computed_from_changed_weights_do_not_outlast_a_load(server, analyst):
    server.load(FULL)
    before = server.terms(None)
    analyst(f"MATCH {A}-[r:CO_OCCURS]-{B} SET r.weight = 99999")
    assert not server.centrality(None).equals(before)
    analyst(f"MATCH {A}-[r:CO_OCCURS]-{B} SET r.weight = 1")
    server.load(FULL)
    assert server.terms(None).equals(before)


def reading(*hashes, replacements=()):
    tables = graph([("a", "b", 1)], documents=[*map(document, hashes)], mentions=[(key, "a", 1) for key in hashes])
    return replace(tables, replacements=pl.DataFrame(list(replacements), tables.replacements.schema, orient="row"))


@pytest.mark.parametrize("between", [[], ["other"], ["new"]], ids=["live", "dormant", "same build"])
def test_additions_follow_a_document_that_is_read_again(server, analyst, between):
    server.load(reading("d"))
    analyst(f"MATCH {D}-[r]->{A} SET d:Read, d.note = 'x', r.sure = true CREATE (a)-[:SEE]->(d)")
    for key in between:
        server.load(reading(key))
    server.load(reading("new", replacements=[("d", "skipped"), ("skipped", "new"), ("new", "d")]))
    found = analyst(f"MATCH {A}-[:SEE]->(d:Document:Read)-[r:MENTIONS]->(a) RETURN d.hash, d.note, r.sure")
    assert found == [("new", "x", True)]
    assert labels(analyst) == {"Term": 2, "Document": 1, "Read": 1}


def test_two_documents_that_become_one_keep_both_notes(server, analyst):
    server.load(reading("d", "e"))
    analyst("MATCH (d:Document {workspace: $w})-[r]->() SET d.note = 'on ' + d.hash, r.note = d.hash")
    server.load(reading("e", replacements=[("d", "e")]))
    [(values, on_edges)] = analyst("MATCH (d:Document {workspace: $w})-[r]->() RETURN properties(d), collect(r.note)")
    assert sorted(value for key, value in values.items() if key.startswith("note")) == ["on d", "on e"]
    assert sorted(on_edges) == ["d", "e"]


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
    server.load(WITHOUT_A)
    server.forget(documents_kept=[], erased={"Term": ["a"]})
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


def test_terms_and_documents_that_vanish_get_their_additions_back(server, analyst):
    server.load(FULL)
    analyst(f"""MATCH {A}-[r:CO_OCCURS]-{B}, {D}
        SET a:Excluded, a.note = 'noise', r.checked = true, d:Read CREATE (b)-[:ALIAS]->(a), (d)-[:ABOUT]->(b)""")
    for tables in (WITHOUT_A, graph([("b", "c", 4)])):
        server.load(tables)
        assert labels(analyst) == {"Term": 2, "FormerTerm": 1, "Excluded": 1, "FormerDocument": 1, "Read": 1}
        assert former(analyst, "Term") == [{"text": "a", "note": "noise"}]
        assert former(analyst, "Document") == [{"hash": "d"}]
    server.load(FULL)
    assert contents(server)["edges"] == expected(FULL)["edges"]
    assert analyst(f"MATCH {B}-[:ALIAS]->{A}-[r:CO_OCCURS]-(b) RETURN a.note, r.checked") == [("noise", True)]
    assert analyst(f"MATCH {D}-[:ABOUT]->{B} RETURN d:Read") == [(True,)]
    assert labels(analyst) == {"Term": 3, "Document": 1, "Excluded": 1, "Read": 1}


def once_compared(action):
    """A progress function that acts once, when a load has read the whole graph and not yet written."""
    pending = [action]
    return lambda step, done, total: step == comparing.STEP and done == total and pending and pending.pop()()


def test_an_addition_that_is_made_during_a_load_is_kept(server, analyst):
    server.load(FULL)
    server.load(
        WITHOUT_A, once_compared(lambda: analyst(f"MATCH {A}-[r:CO_OCCURS]-() SET a.note = 'late', r.note = 1"))
    )
    server.load(FULL)
    assert analyst(f"MATCH {A}-[r:CO_OCCURS]-() RETURN a.note, r.note") == [("late", 1)]


@pytest.mark.parametrize("most_at_once", [0, 10_000], ids=["batches", "one transaction"])
def test_a_newer_load_takes_over(server, open_server, analyst, monkeypatch, most_at_once):
    monkeypatch.setattr(loading, "MOST_AT_ONCE", most_at_once)
    server.load(WITHOUT_A)
    overtaking = [FULL]

    def overtake(step, done, total):
        is_due = step == comparing.STEP if most_at_once else step == writing.STEP and done > 20
        if is_due and overtaking:
            open_server().load(overtaking.pop())

    with pytest.raises(StoreError, match="newer load"):
        server.load(sample(), overtake)
    assert contents(server) == expected(FULL)
    assert labels(analyst) == {"Term": 3, "Document": 1}


def test_an_edge_that_is_added_between_a_loads_two_reads_misleads_nothing(server, analyst, monkeypatch):
    edge_values, pending = held.edge_values, [f"MATCH {A}, {C} CREATE (a)-[:CO_OCCURS {{weight: 9, npmi: 0.5}}]->(c)"]

    def then_add(tx, kind, sources):
        seen = edge_values(tx, kind, sources)
        if pending:
            analyst(pending.pop())
        return seen

    before, after = (
        graph([("a", "b", 1), ("a", "c", 1), ("a", "d", 1), ("a", "e", 1)][at:], texts=list("abcde")) for at in (0, 1)
    )
    server.load(before)
    monkeypatch.setattr(held, "edge_values", then_add)
    server.load(after)
    assert contents(server)["edges"] == sorted([*expected(after)["edges"], ("CO_OCCURS", "a", "c", 9, 0.5)], key=repr)


def test_only_the_edges_that_differ_are_read_in_full(server, analyst, monkeypatch):
    edges, read = held.edges, []
    monkeypatch.setattr(held, "edges", lambda *arguments: read.append(edges(*arguments)) or read[-1])
    server.load(sample())
    [(changed,)] = analyst("MATCH (:Term {workspace: $w})-[r {weight: 1}]->() SET r.weight = 99 RETURN count(r)")
    assert server.load(sample()) == sum(map(len, read)) == changed > 5


def test_terms_that_share_a_checksum_are_told_apart(server, monkeypatch):
    monkeypatch.setattr(marks, "checksum", lambda mark: ord(mark[-1]) % 4)
    for seed in range(2):
        server.load(sample(seed))
        assert contents(server) == expected(sample(seed))


def test_a_load_whose_nodes_are_taken_away_fails_and_changes_nothing(server, analyst):
    server.load(FULL)
    grown = graph([("a", "b", 1), ("a", "c", 1), ("b", "c", 2)], documents=[document("d")], mentions=[("d", "a", 2)])
    with pytest.raises(StoreError, match="Load it again"):
        server.load(grown, once_compared(lambda: analyst(f"MATCH {C} SET c = {{taken: $w}} REMOVE c:Term")))
    assert analyst("MATCH (n {taken: $w}) RETURN COUNT { (n)--() }") == [(1,)]
    assert server.loaded_build() == FULL.build
    server.load(grown)
    assert contents(server) == expected(grown)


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
