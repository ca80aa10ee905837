"""The main job, from the command line, against a real server."""

import json
import socket
import uuid

import pytest
from corpora import topical

pytestmark = pytest.mark.neo4j


@pytest.fixture
def on(cli, neo4j_server, tmp_path, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.password)
    name = f"case{uuid.uuid4().hex}"
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, topical())))

    def run(*words, uri=neo4j_server.uri):
        return cli(*words, *(["--neo4j", uri] if uri else []), "-w", tmp_path / name, "--format", "json")

    run.cypher = lambda text: neo4j_server.driver.execute_query(text, workspace=name).records
    run.first = run("run", tmp_path / "posts.jsonl", "--seed", "rocket", "--name", "space").rows
    return run


def scores(result):
    return {row["term"]: row["score"] for row in result.rows}


def test_both_stores_and_engines_agree(on):
    assert on.first == on("expand", "rocket", uri=None).rows
    edges = """MATCH (a:Term {workspace: $workspace})-[r:CO_OCCURS]->(b:Term)
    RETURN a.text + b.text AS pair, r.weight ORDER BY pair"""
    assert on("query", edges).rows == on("query", edges, uri=None).rows != []
    expected = scores(on("rank", "--top", 0, uri=None))
    for engine in ("adjacency", "gds"):
        assert scores(on("rank", "--top", 0, "--engine", engine)) == pytest.approx(expected, abs=1e-6)
    found = on.cypher("MATCH (:Expansion {workspace: $workspace})-[:FOUND]->(t:Term) RETURN t.text")
    assert {row[0] for row in found} == {path[-1] for row in on.first for path in row["paths"]}


def test_an_excluded_term_leaves_every_result_and_stays_out(on):
    term = on.first[0]["paths"][0][-1]
    on.cypher(f"MATCH (t:Term {{workspace: $workspace, text: '{term}'}}) SET t:Excluded")
    assert on("replay", "space").rows == on.first
    for reload in (False, True):
        if reload:
            assert on("build", "--window", 4).status == 0
        for method in ("eigenvector", "tfidf", "word2vec", "jlh"):
            assert term not in scores(on("rank", "--method", method, "--seed", "rocket", "--top", 0))
        assert term not in scores(on("rank", "--top", 0))
        for model in ("auto", 1, 2, 3, 4):
            rows = on("expand", "rocket", "--model", model, "--top", 0, *(["--centres", 5] * (model != "auto"))).rows
            assert rows
            assert term not in {step for row in rows for path in row["paths"] for step in path}


def test_a_graph_that_is_behind_is_never_mixed_with_the_build(on):
    assert on("build", "--window", 2, uri=None).status == 0
    assert "Neo4j holds an earlier build" in on("expand", "rocket").err


def test_a_removed_source_leaves_the_graph(on, cli, neo4j_server, tmp_path):
    (path,) = tmp_path.glob("case*")
    assert cli("remove", "space-forum", "-w", path, "--neo4j", neo4j_server.uri).status == 0
    sources = {row[0] for row in on.cypher("MATCH (d:Document {workspace: $workspace}) RETURN d.source")}
    assert "general" in sources
    assert "space-forum" not in sources


def test_a_wrong_password_or_an_unreachable_server_is_one_message(on, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        unreachable = on("build", uri=f"bolt://127.0.0.1:{unused.getsockname()[1]}")
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    refused = on("build")
    for failed, cause in ((unreachable, "127.0.0.1"), (refused, "NEO4J_PASSWORD")):
        assert (failed.status, len(failed.err.splitlines())) == (1, 1)
        assert cause in failed.err
    assert "not-the-password" not in refused.err
