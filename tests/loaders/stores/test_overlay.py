"""Saved expansions, predictions and structure scores, which change without a reload."""

from dataclasses import replace
from itertools import pairwise

import pytest

from .graphs import contents, document, expected, former, graph, overlaid, overlay, sample

SAVED = [("fire", ["a"], "auto", ["b", "c"], "2024-01-01")]
ON_B, ON_C = ("fire", "b", 1, 0.5, "b", 1, "a"), ("fire", "c", 2, 0.25, "c", 2, "b")
FOUND = (
    "MATCH (e:Expansion {workspace: $w})-[f:FOUND|FORMER_FOUND]->(t) RETURN t.text, labels(t), f.note ORDER BY t.text"
)


def path(*texts, **changes):
    edges = [(a, b, 1) for a, b in pairwise(texts)]
    return replace(graph(edges, documents=[document("d"), document("e")]), overlay=overlay(**changes))


def test_rows_for_absent_nodes_are_ignored(store_of):
    absent = ("fire", "x", 4, 0.1, "x", 1, "a")
    tables = path("a", "b", expansions=SAVED, found=[ON_B, absent], predictions=[("gone", "spam", 1.0)])
    assert contents(store_of(tables)) == expected(path("a", "b", expansions=SAVED, found=[ON_B]))


@pytest.mark.neo4j
def test_publishing_changes_the_overlay_and_replaces_no_node(server, analyst):
    ids = "MATCH (n:Term|Document {workspace: $w}) RETURN elementId(n) AS id ORDER BY id"
    server.publish(overlaid(sample()).overlay)
    assert server.loaded_build() is None
    server.load(sample())
    before = analyst(ids)
    for changes in (overlaid(sample()).overlay, overlay("2", predictions=[("h8", "ham", None)]), overlay("3")):
        server.publish(changes)
        assert contents(server) == expected(replace(sample(), overlay=changes))
    assert analyst(ids) == before


@pytest.mark.neo4j
def test_what_analysts_add_to_an_expansion_outlasts_saving_and_reloading(server, analyst):
    both = {"expansions": SAVED, "found": [ON_B, ON_C]}
    server.load(path("a", "b", "c", **both))
    analyst("MATCH (e:Expansion {workspace: $w})-[f]->({text: 'c'}) SET e:Reviewed, f.note = 'mine'")
    analyst("CREATE (:Expansion {workspace: $w, name: 'fire', own: true})")
    server.publish(overlay("2", **both))
    assert analyst(FOUND) == [("b", ["Term"], None), ("c", ["Term"], "mine")]
    server.load(path("a", "z", **both))
    assert analyst(FOUND) == [("c", ["FormerTerm"], "mine")]
    assert analyst("MATCH (t:FormerTerm {workspace: $w}) RETURN t.text") == [("c",)]
    server.load(path("a", "c", "b", **both))
    assert analyst(FOUND) == [("b", ["Term"], None), ("c", ["Term"], "mine")]
    assert analyst("MATCH (e:Expansion:Reviewed {workspace: $w}) RETURN e.build") == [("current",)]
    server.drop()
    assert analyst("MATCH (n {workspace: $w}) RETURN n.own") == [(True,)]


@pytest.mark.neo4j
@pytest.mark.parametrize("absent", [{}, {"expansions": SAVED, "found": [ON_B]}], ids=["expansion", "edge"])
def test_additions_wait_for_an_expansion_or_its_term_to_return(server, analyst, absent):
    both = {"expansions": SAVED, "found": [ON_B, ON_C]}
    tables = path("a", "b", "c", **both)
    server.load(tables)
    analyst("MATCH (e:Expansion {workspace: $w})-[f]->(c {text: 'c'}) SET e.note = 1, f.note = 2 CREATE (c)-[:IN]->(e)")
    server.publish(overlay("2", **absent))
    server.load(path("c", "b", "a", **absent))
    assert contents(server)["edges"] == expected(path("c", "b", "a", **absent))["edges"]
    assert former(analyst, "Expansion") == ([] if absent else [{"name": "fire", "note": 1}])
    [(waiting,)] = analyst("MATCH ({workspace: $w})-[f:FORMER_FOUND]->() RETURN keys(f)")
    assert set(waiting) == {"note", "termweave", "termweave_id"}
    server.publish(overlay("3", **both))
    returned = "MATCH (c)-[:IN]->(e:Expansion {workspace: $w})-[f]->(c) RETURN e.seeds, e.note, type(f), f.rank, f.note"
    assert analyst(returned) == [(["a"], 1, "FOUND", 2, 2)]


@pytest.mark.neo4j
def test_a_reload_does_not_take_earlier_predictions_for_an_analysts(server):
    server.load(path("a", "b", predictions=[("d", "spam", 0.5)], structure=[("a", "name", 0.5, 0.5)]))
    later = path("a", "c", predictions=[("e", "ham", 0.25)])
    server.load(later)
    assert contents(server) == expected(later)
