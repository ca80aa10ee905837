import pytest

from termweave.service import Workspace

from .posts import SEED, posts

pytestmark = pytest.mark.neo4j


@pytest.fixture
def workspace(workspace, neo4j_server):
    with Workspace(workspace.path, neo4j=neo4j_server.uri, password=neo4j_server.password, workers=1) as on_neo4j:
        on_neo4j.build()
        yield on_neo4j
        on_neo4j.unload()


def test_the_service_follows_the_graph_in_neo4j(workspace, client, neo4j_server, caplog):
    def drawn():
        return [node["term"] for node in client.get(f"/api/network?term={SEED}").json()["nodes"]]

    term = drawn()[1]
    name = client.get("/api/status").json()["neo4j_workspace"]
    neo4j_server.driver.execute_query(
        "MATCH (t:Term {workspace: $name, text: $term}) SET t:Excluded", name=name, term=term
    )
    assert term not in drawn()
    assert f"Terms that analysts excluded</th><td><b><bdi>{term}<" in client.get(f"/api/report?seed={SEED}").text

    workspace.add(posts(4, start=160), source="later")
    assert client.get(f"/api/expand?seed={SEED}").status_code == 200
    assert "Neo4j holds an earlier build" in caplog.text
    assert term not in drawn()
