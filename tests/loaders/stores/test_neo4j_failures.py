"""Loads that die, and servers that cannot be used."""

import re
import socket
import time
import traceback

import pytest

from termweave.cypher import library, statement
from termweave.cypher.files import FOLDER
from termweave.loaders.errors import StoreError
from termweave.loaders.stores.server import Neo4jStore, connection
from termweave.loaders.stores.statements import Statement

from .graphs import HOME, contents, expected, overlaid, sample
from .proxy import Relay

needs_server = pytest.mark.neo4j


@pytest.fixture
def annotated(server, analyst):
    server.load(sample())
    analyst("MATCH (t:Term {workspace: $w, text: 'term1'}) SET t:Excluded")
    return server


def assert_recovers(store, analyst):
    assert analyst("MATCH (t:Excluded {workspace: $w}) RETURN t:Term, t.text") == [(True, "term1")]
    assert store.statements().excluded == ("term1",)
    store.load(sample(1))
    assert contents(store) == expected(sample(1))
    assert analyst("MATCH (n {workspace: $w}) RETURN count(n), sum(toInteger(n:Excluded))") == [(52, 1)]
    assert analyst("MATCH (n:TermweaveWriter {workspace_id: $w}) RETURN n") == []


@needs_server
@pytest.mark.parametrize(
    ("fatal", "moment", "seed"),
    [
        ("create_edges", "open", 0),
        ("delete_former", "open", 0),
        ("make_version_odd", "committed", 0),
        ("create_edges", "committed", 1),
    ],
)
def test_a_killed_reload_leaves_a_whole_graph(annotated, analyst, kill, fatal, moment, seed):
    kill(fatal, moment)
    assert contents(annotated) == expected(sample(seed))
    assert_recovers(annotated, analyst)


@needs_server
@pytest.mark.parametrize("fatal", ["drop_edges", "create_edges"])
def test_a_killed_large_reload_is_marked_and_finished_by_the_next(annotated, analyst, kill, fatal):
    kill(fatal, "batched")
    with pytest.raises(StoreError, match=r"not whole.*termweave build"):
        contents(annotated)
    assert_recovers(annotated, analyst)


@needs_server
@pytest.mark.parametrize("cut_at", [b"CREATE (a)-[:MENTIONS", b"counter + 1"])
def test_a_server_that_is_lost_leaves_the_previous_graph(
    annotated, open_server, analyst, neo4j_server, cut_at, monkeypatch
):
    monkeypatch.setattr(connection, "_RETRY_SECONDS", 0)
    with Relay(neo4j_server.uri, cut_at=cut_at) as relay, pytest.raises(StoreError, match="Cannot reach"):
        open_server(relay.uri).load(sample(1))
    assert contents(annotated) == expected(sample())
    assert_recovers(annotated, analyst)


@needs_server
@pytest.mark.parametrize("first_load", [True, False])
def test_a_load_goes_on_when_its_connections_are_cut(server, open_server, neo4j_server, first_load):
    """To the driver, this is as when a leader steps down: the transaction is lost, and a new connection works."""
    if not first_load:
        server.load(sample())
    with Relay(neo4j_server.uri, cut_at=b"CREATE (a)-[:MENTIONS", recovers=True) as relay:
        open_server(relay.uri).load(sample(1))
    assert relay.cuts == 1
    assert contents(server) == expected(sample(1))


@needs_server
@pytest.mark.parametrize("defence", ["_LIFETIME_SECONDS", "_IDLE_SECONDS"])
def test_a_connection_that_a_firewall_forgot_does_not_fail_the_next_call(
    annotated, open_server, neo4j_server, monkeypatch, defence
):
    monkeypatch.setattr(connection, defence, 0.2)
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 1)
    with Relay(neo4j_server.uri) as relay:
        store = open_server(relay.uri)
        relay.forget_connections()
        time.sleep(0.3)
        assert store.query("RETURN 1 AS one", {}, timeout=30) == [{"one": 1}]


@needs_server
def test_the_server_finds_nothing_deprecated_in_any_statement(server, neo4j_server, monkeypatch):
    used, run = {}, connection.Transaction.run

    def noting(self, name, parts=None, /, **values):
        used[name] = statement(name, "neo4j", **(parts or {})), values
        return run(self, name, parts, **values)

    monkeypatch.setattr(connection.Transaction, "run", noting)
    for tables in (sample(size=14), overlaid(sample(1))):
        server.load(tables)
    server.steer([Statement("same_as", "term1", "new"), Statement("excluded", "term2")])
    server.centrality(None)
    server.forget(documents_kept=[], erased={"Term": ["term1"]})
    server.drop()
    statements = [*used.values(), *((query.text("neo4j"), {}) for query in library().values())]
    with neo4j_server.driver.session(notifications_min_severity="INFORMATION") as session:
        for cypher, values in [("MATCH (n) RETURN id(n)", {}), *statements]:
            notes = session.run(f"EXPLAIN {cypher}", values).consume().gql_status_objects
            assert any(note.raw_classification == "DEPRECATION" for note in notes) == ("RETURN id(n)" in cypher), cypher
    assert not [file for file in FOLDER.rglob("*.cypher") if re.search(r"\bid\(", file.read_text(encoding="utf-8"))]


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
