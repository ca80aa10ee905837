"""Forgetting documents and words without a rebuild."""

from dataclasses import replace

import pytest

from termweave.loaders.stores.named import run_named

from .graphs import contents, document, expected, former, graph, labels, overlay

pytestmark = pytest.mark.neo4j

KEPT = [document("d", original="secret-1"), document("e", id="secret-2", ids=["secret-2", "e"], source="secret.csv")]
GONE = document("x", id="secret-1", title="a secret", author="secret", source="secret.csv")
EDGES = [("a", "b", 1), ("a", "secret", 2)]
BEFORE = replace(
    graph(EDGES, documents=[*KEPT, GONE], mentions=[("d", "a", 1), ("x", "a", 1), ("x", "secret", 1)]),
    overlay=overlay(
        expansions=[("job", ["secret"], "auto", ["a OR secret"], "")],
        found=[("job", "a", 1, 0.5, "a OR secret", 1, "secret")],
        structure=[("a", "a, secret", 0.5, 0.5)],
    ),
)
AFTER = graph(EDGES[:1], documents=[document("d"), document("e")], mentions=[("d", "a", 1)])
WORDS = ["secret", "secret old"]


@pytest.fixture
def annotated(server, analyst):
    server.load(graph([("secret old", "unrelated", 1)]))
    analyst("MATCH (t:Term {workspace: $w}) SET t.note = 1")
    server.load(BEFORE)
    analyst("""MATCH (s:Term {workspace: $w, text: 'secret'})-[r:CO_OCCURS]-(a)<-[m]-(x:Document {hash: 'x'}),
            (e:Expansion)-[f]->(a)
        SET s:Excluded, r.note = 2, x.note = 3, m.note = 4, e.note = 5, f.note = 6
        CREATE (s)-[:LIKE {how: 7}]->(a), (x)-[:ABOUT]->(a)""")
    return server


def everything(analyst):
    return repr(analyst("MATCH (n {workspace: $w}) RETURN properties(n), [(n)-[r]-() | properties(r)]"))


def assert_only_the_words_are_lost(server, analyst):
    assert "secret" not in everything(analyst)
    assert server.keys()["Term"] == ["a", "b", "unrelated"]
    assert former(analyst, "Document") == [{"hash": "x", "note": 3}]
    assert former(analyst, "Term") == [{"text": "unrelated", "note": 1}]
    server.load(BEFORE)
    assert contents(server)["edges"] == expected(BEFORE)["edges"]
    assert analyst("""MATCH (e:Expansion {workspace: $w})-[f:FOUND]->(a)<-[m:MENTIONS]-(x:Document)-[:ABOUT]->(a)
        RETURN x.note, m.note, e.note, f.note""") == [(3, 4, 5, 6)]
    assert server.additions_on({"Term": WORDS}) == 0


def test_what_would_be_lost_is_counted(annotated):
    assert annotated.keys()["Term"] == ["a", "b", "secret", "secret old", "unrelated"]
    assert [annotated.additions_on({"Term": terms}) for terms in ([], ["b"], ["secret"], WORDS)] == [0, 0, 3, 4]


def test_forgetting_leaves_a_readable_graph_that_the_next_load_completes(annotated, analyst):
    for _ in range(2):
        annotated.forget(documents_kept={"d", "e"}, erased={"Term": WORDS})
        assert "secret" not in everything(analyst)
    assert annotated.terms(None)["text"].to_list() == ["a", "b"]
    assert [row["id"] for row in run_named(annotated, "term-documents", {"term": "a"}, timeout=30)] == ["d"]
    annotated.load(AFTER)
    assert contents(annotated) == expected(AFTER)
    assert_only_the_words_are_lost(annotated, analyst)


def test_a_workspace_that_is_emptied_keeps_what_holds_no_removed_text(annotated, analyst):
    annotated.forget(documents_kept=[], erased={"Term": WORDS})
    annotated.load(graph([]))
    assert labels(analyst) == {"FormerTerm": 2, "FormerDocument": 1, "FormerExpansion": 1}
    annotated.load(AFTER)
    assert_only_the_words_are_lost(annotated, analyst)


@pytest.mark.parametrize("death", [("erase_nodes", "open"), ("drop_edges", "batched"), ("erase_nodes", "batched")])
def test_a_killed_removal_can_be_run_again(annotated, analyst, kill, death):
    kill(*death, *WORDS)
    assert "secret" in everything(analyst)
    annotated.forget(documents_kept=[], erased={"Term": WORDS})
    assert_only_the_words_are_lost(annotated, analyst)


def test_the_leftovers_of_a_killed_load_are_listed_and_cleared(server, analyst, kill):
    kill("create_edges", "committed")
    assert "term1" in server.keys()["Term"]
    server.forget(
        documents_kept=[], erased={label: keys for label, keys in server.keys().items() if label != "Document"}
    )
    assert labels(analyst) == {}
