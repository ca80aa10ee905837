"""Loads that die, and servers that cannot be used."""

import socket
import traceback

import pytest

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.server import Neo4jStore, connection

from .graphs import HOME, contents, expected, sample
from .proxy import relay

needs_server = pytest.mark.neo4j


@pytest.fixture
def annotated(server, analyst):
    server.load(sample())
    analyst("MATCH (t:Term {workspace: $w, text: 'term1'}) SET t:Excluded")
    return server


def assert_whole_and_recovers(store, analyst, seed):
    assert contents(store) == expected(sample(seed))
    assert analyst("MATCH (t:Excluded {workspace: $w}) RETURN t:Term, t.text") == [(True, "term1")]
    store.load(sample(1))
    assert contents(store) == expected(sample(1))
    assert analyst("MATCH (n {workspace: $w}) RETURN count(n), sum(toInteger(n:Excluded))") == [(31, 1)]


@needs_server
@pytest.mark.parametrize(
    ("statement", "moment", "seed"),
    [
        ("stage_edges", "committed", 0),
        ("move_additions", "open", 0),
        ("make_version_odd", "committed", 0),
        ("promote", "committed", 1),
        ("delete_edges", "committed", 1),
    ],
)
def test_a_killed_load_leaves_a_whole_graph(annotated, analyst, kill, statement, moment, seed):
    kill(statement, moment)
    assert_whole_and_recovers(annotated, analyst, seed)


@needs_server
@pytest.mark.parametrize("cut_at", [b"CREATE (a)-[r:MENTIONS", b"REMOVE n:TermweaveStaged", b"counter + 1"])
def test_a_cut_connection_leaves_the_previous_graph(annotated, open_server, analyst, neo4j_server, cut_at):
    with relay(neo4j_server.uri, cut_at=cut_at) as uri, pytest.raises(StoreError, match="Cannot reach"):
        open_server(uri).load(sample(1))
    assert_whole_and_recovers(annotated, analyst, 0)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_an_unreachable_server_gets_one_message(scheme, listening, monkeypatch):
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 0.1)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        with pytest.raises(StoreError, match=r"^Cannot reach Neo4j at .*running.*$"):
            Neo4jStore(
                f"{scheme}://127.0.0.1:{port.getsockname()[1]}", workspace_id="w", name="w", home=HOME, password="x"
            )


@pytest.mark.parametrize(
    "uri", ["", "localhost", "http://localhost:7474", "bolt://u:s3cret@localhost", "bolt://u:s3cret", "bolt://?s3cret"]
)
def test_a_bad_uri_is_refused_and_not_repeated(uri):
    with pytest.raises(StoreError, match="Neo4j URI") as raised:
        Neo4jStore(uri, workspace_id="w", name="w", home=HOME)
    assert "s3cret" not in "".join(traceback.format_exception(raised.value))


@needs_server
@pytest.mark.parametrize("password", ["not-the-s3cret", None])
def test_a_wrong_or_missing_password_is_named_and_not_repeated(open_server, password, monkeypatch):
    monkeypatch.delenv("NEO4J_PASSWORD", raising=False)
    with pytest.raises(StoreError, match="NEO4J_PASSWORD") as raised:
        open_server(password=password)
    assert "s3cret" not in "".join(traceback.format_exception(raised.value))


@needs_server
def test_the_environment_names_the_password_and_database(open_server, neo4j_server, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.password)
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    with pytest.raises(StoreError, match="no database 'absent'"):
        open_server(password=None)


@needs_server
def test_reading_before_the_first_load_says_to_build(server):
    with pytest.raises(StoreError, match="termweave build"):
        server.terms(None)


@needs_server
def test_a_callers_driver_stays_open(open_server, neo4j_server, analyst):
    open_server(driver=neo4j_server.driver).close()
    assert analyst("RETURN 1") == [(1,)]
