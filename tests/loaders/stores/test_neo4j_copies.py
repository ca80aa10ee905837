"""Copies of a workspace's folder, and analysts' copies of our nodes and edges."""

from dataclasses import replace

import pytest

from termweave.cypher import library
from termweave.loaders.errors import StoreError
from termweave.loaders.stores.base import Home

from .graphs import HOME, contents, document, expected, graph, labels, overlay
from .named_answers import TABLES
from .test_named import run

pytestmark = pytest.mark.neo4j

ELSEWHERE = Home(HOME.host, "copy", "other inode")
NEWER = graph([("a", "b", 1)], documents=[document("d")])
OLDER = graph([("a", "c", 1)])
NOTES = "MATCH (n:Term|Document {workspace: $w}) RETURN count(n.note)"


@pytest.fixture
def original(server, analyst):
    server.load(NEWER)
    analyst("MATCH (n {workspace: $w}) SET n.note = 1")
    return server


def test_a_copy_costs_the_original_nothing(original, open_server, analyst, workspace):
    copy = open_server(home=ELSEWHERE, released_build=NEWER.build)
    assert (copy.is_copy(), original.is_copy(), copy.loaded_build(), copy.keys()) == (True, False, None, {})
    copy.publish(overlay(expansions=[("job", [], "auto", [], "")]))
    copy.forget(documents_kept=[], erased={"Term": ["a"]})
    copy.drop()
    copy.load(OLDER)
    assert copy.name().startswith(f"{workspace}-")
    assert not copy.is_copy()
    assert contents(copy) == expected(OLDER)
    copy.drop()
    assert original.loaded_build() == NEWER.build
    assert labels(analyst) == {"Term": 2, "Document": 1}
    assert analyst(NOTES) == [(3,)]


def test_the_graph_follows_a_folder_that_moves_one_step_at_a_time(original, open_server):
    home = HOME
    for part in ("path", "inode", "host"):
        home = replace(home, **{part: "new"})
        assert not open_server(home=home).load(NEWER)
    assert original.is_copy()


def test_a_folder_takes_over_on_purpose_unless_that_loses_work(original, open_server, analyst, workspace):
    moved = open_server(home=ELSEWHERE)
    moved.load(OLDER)
    name = moved.name()
    analyst("MATCH (:Term {workspace: $name})-[r]->() SET r.note = 1", name=name)
    with pytest.raises(StoreError, match="termweave unload"):
        moved.take_over()
    assert (moved.name(), original.name()) == (name, workspace)
    analyst("MATCH (:Term {workspace: $name})-[r]->() REMOVE r.note", name=name)
    for _ in range(2):
        moved.take_over()
        assert (moved.name(), original.is_copy()) == (workspace, True)
    assert analyst("MATCH (n) WHERE $name IN [n.workspace, n.name] RETURN n", name=name) == []
    moved.load(OLDER)
    moved.load(NEWER)
    assert analyst(NOTES) == [(3,)]


def test_a_load_stops_when_its_graph_is_taken_over(original, open_server):
    moved = open_server(home=ELSEWHERE)
    with pytest.raises(StoreError, match="took over"):
        original.load(OLDER, lambda *step: moved.take_over())
    assert moved.loaded_build() == NEWER.build


def test_copied_nodes_are_the_analysts_own(server, analyst):
    server.load(graph([], texts=["former"]))
    analyst("MATCH (t:Term {workspace: $w}) SET t.note = 1")
    server.load(TABLES)
    answers = {name: run(server, name, top=0) for name in library()}, server.terms(None).rows(), server.keys()
    for label, key in (("Term", "text"), ("Document", "hash"), ("Expansion", "name"), ("FormerTerm", "text")):
        analyst(f"""MATCH (n:{label} {{workspace: $w}}) WITH collect(n) AS nodes UNWIND nodes AS n
            CREATE (c:{label}), (other:Case)
            SET c = n {{.*, {key}: n.{key} + ' mine', own: $w}}, other = n {{.*, own: $w}}
            FOREACH (r IN [(n)-[r]->() | r] | FOREACH (b IN [endNode(r)] |
                CREATE (c)-[copy:$(type(r))]->(b) SET copy = properties(r)))""")
    analyst("MATCH (n:FormerTerm {own: $w}) REMOVE n.note")
    copies = """MATCH (n {own: $w}) RETURN elementId(n) AS id, labels(n), properties(n),
        COLLECT { MATCH (n)-[r]->(b) RETURN [type(r), b.text, r.weight, r.rank] AS edge ORDER BY edge } ORDER BY id"""
    before = analyst(copies)
    assert (
        {name: run(server, name, top=0) for name in library()},
        server.terms(None).rows(),
        server.keys(),
    ) == answers
    assert not server.load(TABLES)
    server.load(replace(TABLES, build="next", overlay=overlay()))
    server.forget(documents_kept=[], erased={"Term": ["former mine"]})
    assert analyst(copies) == before
    server.drop()
    assert [row[:3] for row in analyst(copies)] == [row[:3] for row in before]


def test_copied_edges_are_the_analysts_own(server, analyst):
    server.load(TABLES)
    analyst("""MATCH (a {workspace: $w})-[r]->(b) WITH collect([a, r, b]) AS edges UNWIND edges AS edge
        WITH edge[0] AS a, edge[1] AS r, edge[2] AS b CREATE (a)-[copy:$(type(r))]->(b) SET copy = properties(r)""")
    doubled = sorted(2 * expected(TABLES)["edges"], key=repr)
    for build in ("second", "third"):
        server.load(replace(TABLES, build=build))
        assert contents(server)["edges"] == doubled
    server.load(replace(TABLES, co_occurs=TABLES.co_occurs.clear()))
    assert set(contents(server)["edges"]) == set(doubled)


def test_an_edge_that_is_copied_to_other_ends_is_the_analysts_own(server, analyst):
    server.load(graph([("a", "b", 1)], texts=list("abc")))
    analyst("""MATCH (a:Term {workspace: $w})-[r]->(b), (c:Term {workspace: $w, text: 'c'})
        CREATE (b)-[back:CO_OCCURS]->(a), (a)-[on:CO_OCCURS]->(c) SET back = properties(r), on = properties(r)""")
    server.load(graph([], texts=list("abc")))
    assert [edge[1:3] for edge in contents(server)["edges"]] == [("a", "c"), ("b", "a")]


def test_a_copy_does_not_stand_in_the_way_of_a_new_term(original, analyst):
    analyst("MATCH (a:Term {workspace: $w, text: 'a'}) CREATE (c:Term) SET c = a {.*, text: 'c', own: true}")
    original.load(OLDER)
    found = analyst("MATCH (c:Term {workspace: $w, text: 'c'}) RETURN c.own AS own, COUNT { (c)--() } ORDER BY own")
    assert found == [(True, 0), (None, 1)]
    analyst("MATCH (c:Term {workspace: $w, own: true}) DELETE c")  # Other tests bring back format 1's constraint.
