"""Communities, drawings, PageRank and betweenness."""

import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from termweave.service import InputError
from termweave.service.graph import communities, importance

from .posts import TOPICS

EDGES = st.lists(st.tuples(st.integers(0, 39), st.integers(0, 39), st.integers(1, 50)), max_size=90)
SHOWN = "MATCH (t:Term {workspace: $workspace}) RETURN t.text AS text, t.%s AS value"


def both_forms(edges):
    graph = nx.empty_graph(40)
    graph.add_weighted_edges_from(edge for edge in edges if edge[0] != edge[1])
    return graph, csr_array(nx.to_numpy_array(graph))


def backbone(graph, strongest):
    """Each term's strongest edges by npmi * ln(1 + weight)."""
    kept = nx.empty_graph(graph.nodes)
    for term in graph:
        ties = {other: edge["npmi"] * math.log1p(edge["weight"]) for other, edge in graph[term].items()}
        kept.add_edges_from((term, n) for n in sorted(ties, key=ties.get, reverse=True)[:strongest] if ties[n] > 0)
    return kept


def shown(workspace, name):
    return {row["text"]: row["value"] for row in workspace.query(SHOWN % name)}


@given(EDGES)
def test_pagerank_agrees_with_networkx(edges):
    graph, matrix = both_forms(edges)
    expected = nx.pagerank(graph, tol=1e-14, max_iter=1000)
    assert importance.pagerank(matrix).tolist() == pytest.approx(list(expected.values()), abs=1e-10)


@given(EDGES)
def test_betweenness_agrees_with_networkx(edges):
    graph, matrix = both_forms(edges)
    expected = nx.betweenness_centrality(graph)
    assert importance.betweenness(matrix).tolist() == pytest.approx(list(expected.values()), abs=1e-10)


def test_betweenness_from_a_sample_of_sources_is_close_and_does_not_depend_on_batches(monkeypatch):
    matrix = nx.to_scipy_sparse_array(nx.barabasi_albert_graph(400, 3, seed=1))
    exact, sampled = importance.betweenness(matrix), importance.betweenness(matrix, most_sources=150)
    assert 0 < np.abs(exact - sampled).max() < 0.25 * exact.max()
    assert sampled.sum() == pytest.approx(exact.sum(), rel=0.03)
    monkeypatch.setattr(importance, "_CELLS", 1000)
    assert importance.betweenness(matrix, most_sources=150) == pytest.approx(sampled, abs=1e-11)


def test_scores_are_computed_once_and_written_to_the_graph(workspace, monkeypatch):
    monkeypatch.setattr(communities, "STRONGEST", 3)
    graph = workspace.to_networkx()
    assert set(shown(workspace, "pagerank").values()) == {None}
    expected = {
        "pagerank": nx.pagerank(graph, tol=1e-14, max_iter=1000),
        "betweenness": nx.betweenness_centrality(backbone(graph, 3)),
    }
    for method, scores in expected.items():
        assert dict(workspace.structure_scores(method).rows()) == pytest.approx(scores, abs=1e-9)
    monkeypatch.delattr("termweave.service.graph.importance.importance")
    for method, scores in expected.items():
        assert workspace.structure_scores(method)["score"][0] == pytest.approx(max(scores.values()))
        assert shown(workspace, method) == pytest.approx(scores, abs=1e-9)
        assert dict(workspace.to_networkx().nodes(data=method)) == pytest.approx(scores, abs=1e-9)


def test_communities_are_the_topics_and_their_names_are_on_the_nodes(workspace):
    found = workspace.communities(top=0)
    for words in TOPICS.values():
        ((_, name, _, terms),) = (row for row in found.rows() if set(words) <= set(row[3]))
        assert name == ", ".join(terms[:3])
        assert {shown(workspace, "community_name")[word] for word in words[:2]} == {name}
    assert len(found) == 2
    assert len(workspace.communities(top=1)) == 1


def test_a_drawing_holds_the_given_terms_first_and_their_associates(built):
    nodes, edges = built.network(["Guitars", "absent", "tomato", "guitar"], top=6)
    assert nodes.columns == ["term", "community", "community_name", "documents", "eigenvector"]
    assert nodes["term"].to_list()[:2] == ["guitar", "tomato"]
    assert len(nodes) == 6
    assert "fungus" in nodes["term"]
    assert nodes["term"].is_in(TOPICS["music"]).sum() == 3
    assert {*edges["source"], *edges["target"]} == set(nodes["term"])
    assert [len(table) for table in built.network(["absent"])] == [0, 0]


def test_a_drawing_is_pruned_but_not_cut_apart(built):
    whole, drawn = built.to_networkx(), built.to_networkx(top=0)
    assert set(drawn) == set(whole)
    assert nx.is_connected(drawn)
    assert len(drawn.edges) < min(2 * len(drawn), len(whole.edges) / 2)
    assert all(whole.edges[a, b] == edge for a, b, edge in drawn.edges(data=True))
    assert built.network(top=4).nodes["community"].value_counts()["count"].to_list() == [2, 2]


@pytest.mark.neo4j
def test_an_excluded_term_is_left_out_of_everything(on_neo4j, neo4j_server):
    graph, core = on_neo4j.to_networkx(), on_neo4j.communities()["terms"][0][0]
    on_neo4j.structure_scores("pagerank")
    exclude = "MATCH (t:Term {workspace: $name}) WHERE t.text IN $texts SET t:Excluded"
    neo4j_server.driver.execute_query(exclude, name=on_neo4j.path.name, texts=[core, "fungus"])
    graph.remove_nodes_from([core, "fungus"])
    expected = nx.pagerank(graph, tol=1e-14, max_iter=1000)
    assert dict(on_neo4j.structure_scores("pagerank").rows()) == pytest.approx(expected, abs=1e-9)
    assert shown(on_neo4j, "pagerank") == pytest.approx(expected | {core: None, "fungus": None}, abs=1e-9)
    assert nx.utils.edges_equal(on_neo4j.to_networkx().edges, graph.edges)
    assert set(on_neo4j.network(top=0).nodes["term"]) == set(graph)
    assert not {core, "fungus"} & {*on_neo4j.network([core, "tomato"]).nodes["term"], *on_neo4j.rising()["term"]}
    on_neo4j.build(window=4)
    assert core not in str(on_neo4j.communities().rows()) + str(shown(on_neo4j, "community_name").values())
    with pytest.raises(InputError, match="is excluded"):
        on_neo4j.shift("fungus")
