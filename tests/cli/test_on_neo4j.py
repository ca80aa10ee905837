"""The main job, from the command line, against a real server."""

import json
import os
import shutil
import socket
import uuid
from functools import partial
from pathlib import Path

import pytest
from corpora import about, topical
from folders import files_with
from stored.graphs import restore

from termweave.service import InputError, StoreError, Workspace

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


def test_a_graph_that_is_behind_gives_its_statements_and_nothing_else(on):
    assert on("build", "--window", 2, uri=None).status == 0
    on.cypher("MATCH (t:Term {workspace: $workspace, text: 'orbit'}) SET t:Excluded")
    for command in (["expand", "rocket"], ["rank"]):
        answered = on(*command)
        assert "Neo4j holds an earlier build" in answered.err
        assert answered.rows == on(*command, uri=None).rows
        assert "orbit" not in answered.out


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


NOTES = "MATCH (n {workspace: $workspace}) WHERE n.note IS NOT NULL RETURN n.note ORDER BY n.note"
SECRETS = [
    {"id": f"secret-{n}", "author": "secret-author", "text": f"{about('quorzle', 'rocket', noun)} See secret-site.org"}
    for n, noun in enumerate(["orbit", "comet"])
]


@pytest.fixture
def noted(on, neo4j_server, tmp_path):
    """A workspace with notes on a secret document and its word, on a former term, and on an expansion."""
    (path,) = tmp_path.glob("case*")
    with Workspace(path, neo4j=neo4j_server.uri) as workspace:
        workspace.add(SECRETS, source="secrets")
        workspace.build()
        for note, node in {
            "document": "Document {id: 'secret-0'}",
            "expansion": "Expansion",
            "former": "Term {text: 'violin'}",
            "word": "Term {text: 'quorzle'}",
        }.items():
            on.cypher(f"MATCH (n:{node}) WHERE n.workspace = $workspace SET n.note = '{note}'")
        workspace.build(stop_words=["violin"])
        yield workspace


def notes(on):
    return [row[0] for row in on.cypher(NOTES)]


def on_server(on, word):
    return word in str(
        on.cypher("MATCH (n {workspace: $workspace}) RETURN properties(n), [(n)-[r]->() | properties(r)]")
    )


def test_a_removal_finds_the_server_and_asks_before_it_erases_a_note(on, noted, cli):
    assert "1 label(s), note(s) and link(s) on terms" in cli("remove", "secrets", "-w", noted.path).err
    assert on_server(on, "quorzle")
    assert on_server(on, "'text': 'secret-site.org'")
    assert cli("remove", "secrets", "--yes", "-w", noted.path).status == 0
    assert not on_server(on, "quorzle")
    assert not on_server(on, "secret")
    assert notes(on) == ["document", "expansion", "former"]
    noted.add(SECRETS, source="secrets")
    noted.build()
    assert noted.query("MATCH (d:Document {id: 'secret-0', workspace: $workspace}) RETURN d.note AS n") == [
        {"n": "document"}
    ]
    assert files_with(os.environ["NEO4J_PASSWORD"], noted.path) == []


def test_a_removal_that_cannot_reach_the_server_says_so_and_is_finished_later(
    on, noted, cli, neo4j_server, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.delenv("NEO4J_PASSWORD")
        done = cli("remove", "secrets", "-w", noted.path)
    assert done.status == 0
    assert f"Left: the removed text is still in the graph at {neo4j_server.uri}" in done.err
    assert files_with("quorzle", noted.path) == []
    assert "A removal is not finished" in on("build").err
    assert "word" in notes(on)
    assert cli("remove", "secrets", "--yes", "-w", noted.path).status == 0
    assert not on_server(on, "quorzle")
    assert "has no source" in cli("remove", "secrets", "-w", noted.path).err


def test_a_removal_whose_rebuild_fails_has_erased_the_text_and_can_be_run_again(on, noted, monkeypatch):
    def fail(*args, **kwargs):
        raise InputError("No tagger.")

    with monkeypatch.context() as patch:
        patch.setattr("termweave.service.build.builder.write_build", fail)
        with pytest.raises(InputError, match="have left the folder"):
            noted.remove("secrets", yes=True)
    assert not on_server(on, "quorzle")
    assert noted.remove("secrets") == 0
    assert len(noted.rank(top=3)) == 3


def test_a_copy_costs_the_original_nothing_and_a_move_keeps_the_graph(on, noted, neo4j_server, tmp_path):
    copy = Workspace(shutil.copytree(noted.path, tmp_path / "backup"), neo4j=neo4j_server.uri)
    before = on.cypher("MATCH (n {workspace: $workspace}) RETURN elementId(n) AS id, properties(n) ORDER BY id")
    with pytest.raises(StoreError, match="This folder is a copy"):
        copy.expand(["violin"], name="other")
    Workspace(copy.path).remove("secrets", yes=True)
    assert copy.build()["neo4j_workspace"].startswith("backup-")
    copy.delete_expansion("space")
    copy.unload()
    assert on.cypher("MATCH (n {workspace: $workspace}) RETURN elementId(n) AS id, properties(n) ORDER BY id") == before

    name = noted.path.name
    moved = Workspace(noted.path.rename(tmp_path / "moved"), neo4j=neo4j_server.uri)
    assert moved.status()["neo4j_workspace"] == name
    assert copy.build(take_over=True)["neo4j_workspace"] == name
    assert len(notes(on)) == 4


def test_exclusions_on_the_server_hold_without_it(on, cli, tmp_path):
    (path,) = tmp_path.glob("case*")
    term = on.first[0]["paths"][0][-1]
    on.cypher(f"MATCH (t:Term {{workspace: $workspace, text: '{term}'}}) SET t:Excluded")
    rows, central = on("expand", "--name", "space").rows, scores(on("rank", "--top", 0))
    assert term not in cli("export", "--name", "space", "--format", "list", "-w", path).out.split()
    assert len(on("expansions", uri=None).rows) == 2
    assert on("expand", "rocket", uri=None).rows == rows
    assert scores(on("rank", "--top", 0, uri=None)) == pytest.approx(central, abs=1e-9)


def test_a_changed_weight_is_overwritten_by_the_next_build(on):
    before = scores(on("rank", "--top", 0))
    on.cypher(
        "MATCH (:Term {workspace: $workspace, text: 'oven'})-[r:CO_OCCURS]-() WITH r LIMIT 1 SET r.weight = 99999"
    )
    assert scores(on("rank", "--top", 0)) != pytest.approx(before, abs=1e-3)
    assert on("build").status == 0
    assert scores(on("rank", "--top", 0)) == pytest.approx(before, abs=1e-9)


def test_a_colleague_with_only_the_server_lists_queries_ranks_and_steers(on, cli, neo4j_server, tmp_path, monkeypatch):
    (path,) = tmp_path.glob("case*")
    monkeypatch.chdir(tmp_path.parent)

    def colleague(*words, name=path.name):
        return cli(*words, "--neo4j", neo4j_server.uri, *(["-w", name] if name else []), "--format", "json")

    (listed,) = (row for row in colleague("workspaces", name=None).rows if row["name"] == path.name)
    assert (listed["documents"], listed["expansions"], listed["whole"]) == (360, 1, True)
    assert colleague("steer", "same-as", "oven", "flour").rows == [
        {"kind": "same_as", "term": "flour", "other": "oven"}
    ]
    colleague("steer", "exclude", "week")
    for words in (
        ["query", "MATCH (a:Author {workspace: $workspace}) RETURN a.name ORDER BY a.name"],
        ["query", "--name", "term-spread", "--param", "term=rocket"],
        ["steer", "list"],
    ):
        assert colleague(*words).rows == on(*words).rows != []
    for choice in (
        ["--engine", "gds"],
        *(["--method", name] for name in ("eigenvector", "tfidf", "pagerank", "betweenness")),
    ):
        theirs, owners, offline = (run("rank", "--top", 0, *choice) for run in (colleague, on, partial(on, uri=None)))
        assert scores(theirs) == pytest.approx(scores(owners), abs=1e-6)
        assert "gds" in choice or scores(theirs) == pytest.approx(scores(offline), abs=1e-6)
        counts = ({row["term"]: (row["documents"], row["frequency"]) for row in each.rows} for each in (theirs, owners))
        assert next(counts) == next(counts)
    assert "need the workspace's folder" in colleague("rank", "--seed", "rocket").err
    assert path.name in colleague("rank", name="misspelt").err
    assert not Path(path.name).exists()


def test_a_released_workspace_opens_with_its_released_graph(neo4j_server, tmp_path):
    name = uuid.uuid4().hex
    path = shutil.copytree(Path(__file__).parents[1] / "stored/format1", tmp_path / name)
    manifest = json.loads((path / "manifest.json").read_text())
    (path / "manifest.json").write_text(json.dumps(manifest | {"id": name}))
    restore(neo4j_server.driver, "graph1", workspace_id=name, name=name)
    added = """MATCH (n {workspace: $workspace}) WHERE n.note IS NOT NULL OR n:Excluded
    RETURN coalesce(n.text, n.hash, n.name) AS subject, n.note AS note, n:Excluded AS excluded ORDER BY subject"""

    def on_server_ids():
        noted = "MATCH (n {workspace: $name}) WHERE n.note IS NOT NULL RETURN elementId(n)"
        return {row[0] for row in neo4j_server.driver.execute_query(noted, name=name).records}

    with Workspace(path, neo4j=neo4j_server.uri, password=neo4j_server.password) as workspace:
        before = workspace.query(added)
        assert len(before) > 3
        identities = on_server_ids()
        assert workspace.build()["neo4j_workspace"] == name
        assert workspace.query(added) == before
        assert workspace.statements().rows() == [("excluded", "story", None)]
        assert workspace.named_query("author-documents", {"author": "author-music-1"})
        assert on_server_ids() >= identities
