"""Centrality on the database's own edges, by each engine."""

import pytest

from termweave.cypher import statement
from termweave.loaders.errors import StoreError
from termweave.loaders.stores.server import connection, gds
from termweave.service.graph.centrality import eigenvector_centrality as solve

from .graphs import graph, reference_scores, sample

TRIANGLE = [("0", "1", 10), ("1", "2", 10), ("0", "2", 10)]
GRAPHS = {
    "path": graph([("alpha", "beta", 1), ("beta", "gamma", 1)]),
    "equal components": graph([("alpha", "beta", 1), ("gamma", "delta", 1)]),
    "triangle and hub": graph([*TRIANGLE, ("2", "3", 1), *(("3", leaf, 6) for leaf in "4567")]),
    "weaker component and lone term": graph([*TRIANGLE, ("3", "4", 15)], texts=list("012345")),
    "tied components of two shapes": graph([*TRIANGLE, *(("3", leaf, 10) for leaf in "4567")]),
    "random": sample(3, size=60),
}
ENGINES = pytest.mark.parametrize("engine", [solve, None], ids=["adjacency", "gds"])


def near(scores):
    return pytest.approx(scores, abs=1e-6)


def stored(analyst):
    return dict(analyst("MATCH (t:Term {workspace: $w}) RETURN t.text, t.eigenvector"))


def projections(analyst):
    return analyst("CALL gds.graph.list() YIELD graphName WHERE graphName STARTS WITH 'termweave' RETURN graphName")


@pytest.mark.neo4j
@pytest.mark.parametrize("tables", [graph([]), sample()])
def test_terms_gives_the_stored_scores_without_solving(server, tables):
    server.load(tables)
    assert server.terms(None).rows() == tables.terms.select("text", "eigenvector").sort("text").rows()


@pytest.mark.neo4j
@pytest.mark.parametrize("name", GRAPHS)
def test_every_engine_agrees_with_networkx(server, name):
    server.load(GRAPHS[name])
    for engine in (solve, None):
        assert dict(server.centrality(engine).rows()) == near(reference_scores(GRAPHS[name]))


@pytest.mark.neo4j
@pytest.mark.parametrize("texts", [[], ["a", "b"]])
def test_without_edges_every_term_scores_zero(server, texts):
    server.load(graph([], texts=texts))
    for engine in (solve, None):
        assert server.centrality(engine).rows() == [(text, 0) for text in texts]


@pytest.mark.neo4j
@ENGINES
def test_scores_are_the_eigenvector_and_are_written_back(server, analyst, engine):
    server.load(GRAPHS["triangle and hub"])
    scores = server.centrality(engine)
    assert scores["eigenvector"].round(3).to_list() == [0.576, 0.576, 0.578, 0.045, 0.013, 0.013, 0.013, 0.013]
    assert stored(analyst) == dict(scores.rows())
    assert projections(analyst) == []


@pytest.mark.neo4j
@ENGINES
def test_excluded_terms_are_left_out_and_score_zero(server, analyst, engine):
    server.load(sample())
    analyst("MATCH (t:Term {workspace: $w, text: 'term1'}) SET t:Excluded")
    reference = reference_scores(sample(), without=["term1"])
    assert dict(server.centrality(engine).rows()) == near(reference)
    assert stored(analyst) == near({**reference, "term1": 0})


@pytest.mark.neo4j
@ENGINES
def test_analysts_edges_count_only_between_our_terms_and_with_a_weight(server, analyst, engine):
    server.load(graph([("a", "b", 1), ("b", "c", 1)]))
    analyst("""MATCH (a:Term {workspace: $w, text: 'a'}), (b:Term {workspace: $w, text: 'b'})
        CREATE (b)-[:CO_OCCURS {weight: 2.0}]->(a), (a)-[:CO_OCCURS]->(b), (a)-[:CO_OCCURS {weight: 'high'}]->(b),
               (a)-[:CO_OCCURS {weight: 9}]->(a), (a)-[:CO_OCCURS {weight: 9}]->(:Term {text: 'mine'})""")
    assert dict(server.centrality(engine).rows()) == near(reference_scores(graph([("a", "b", 3), ("b", "c", 1)])))


@pytest.mark.neo4j
def test_terms_renews_scores_once_whenever_exclusions_change(server, analyst):
    def scores(solver):
        return dict(server.terms(solver).rows())

    def never(adjacency):
        raise AssertionError("The stored scores were good.")

    server.load(sample())
    analyst("MATCH (t:Term {workspace: $w, text: 'term1'}) SET t:Excluded")
    assert scores(solve) == scores(never) == near(reference_scores(sample(), without=["term1"]))
    server.load(sample(1))
    assert scores(solve) == scores(never) == near(reference_scores(sample(1), without=["term1"]))
    analyst("MATCH (t:Term {workspace: $w}) REMOVE t:Excluded")
    assert scores(solve) == scores(never) == near(reference_scores(sample(1)))


@pytest.mark.neo4j
def test_scores_of_a_replaced_build_are_not_written(server, open_server, analyst):
    server.load(sample())
    pending = [sample(1)]

    def overtaken(adjacency):
        if pending:
            open_server().load(pending.pop())
        return solve(adjacency)

    assert dict(server.centrality(overtaken).rows()) == stored(analyst) == near(reference_scores(sample(1)))


@pytest.mark.neo4j
def test_gds_that_does_not_converge_writes_nothing(server, analyst, monkeypatch):
    server.load(sample())
    before = stored(analyst)
    monkeypatch.setattr(gds, "_MAX_ITERATIONS", 2)
    with pytest.raises(StoreError, match="did not converge"):
        server.centrality(None)
    assert stored(analyst) == before
    assert projections(analyst) == []


@pytest.mark.neo4j
def test_a_server_without_the_procedure_names_the_other_engine(server, monkeypatch):
    def renamed(*names, **parts):
        return statement(*names, **parts).replace("gds.", "absent.")

    server.load(sample())
    monkeypatch.setattr(connection, "statement", renamed)
    with pytest.raises(StoreError, match=r"no Graph Data Science.*--engine adjacency"):
        server.centrality(None)
