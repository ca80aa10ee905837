"""What needs a server of its own: one that `neo4j-admin database import` filled, with TLS and little memory."""

from contextlib import closing
from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import polars as pl
import pytest
import trustme
from cryptography.hazmat.primitives import serialization
from neo4j_jars import temporary_server

from termweave.loaders.errors import StoreError
from termweave.loaders.stores.server import Neo4jStore, writing
from termweave.loaders.stores.server.import_files import write_import_files

from .graphs import HOME, contents, expected, graph, overlaid, overlay, sample

pytestmark = pytest.mark.neo4j

FORMULAS = ["=1+1", "+1", "-1", "@SUM(1)", "\t=1"]
TABLES = replace(overlaid(sample()), documents=sample().documents.with_columns(title=pl.Series(FORMULAS * 2)))


@pytest.fixture(scope="module")
def other(tmp_path_factory, neo4j_server):  # The shared server is for its rule on when to skip.
    files, keys, authority = tmp_path_factory.mktemp("import"), tmp_path_factory.mktemp("tls"), trustme.CA()
    write_import_files(files, TABLES, workspace_id="id", name="it's", home=HOME)
    certificate = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    authority.cert_pem.write_to_path(keys / "authority.pem")
    certificate.cert_chain_pems[0].write_to_path(keys / "public.crt")
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (keys / "private.key").write_bytes(key.private_bytes(*pkcs8))
    settings = {
        "server.bolt.tls_level": "OPTIONAL",
        "dbms.ssl.policy.bolt.enabled": "true",
        "dbms.ssl.policy.bolt.base_directory": keys.as_posix(),
        "db.memory.transaction.max": "4m",
    }
    with temporary_server(files, settings) as (uri, password):

        def open_store(uri=uri, key="id"):
            return closing(Neo4jStore(uri, workspace_id=key, name="another", home=HOME, password=password))

        yield SimpleNamespace(uri=uri, open=open_store, files=files, authority=keys / "authority.pem")


def as_imported(graph):
    """The importer drops an empty list."""
    for label in ("Document", "Expansion"):
        graph[label] = {key: {k: v for k, v in node.items() if v != []} for key, node in graph[label].items()}
    return graph


def test_no_import_file_that_a_spreadsheet_opens_holds_text(other):
    for file in other.files.glob("*.csv"):
        assert pl.String not in pl.read_csv(file, try_parse_dates=True).dtypes
    assert {file.suffix for file in other.files.iterdir()} == {
        ".csv",
        ".gz",
        ".args",
        ".report",
    }  # The last is the importer's.


def test_an_imported_database_is_one_that_termweave_can_go_on_with(other):
    with other.open() as store:
        assert store.name() == "it's"
        assert contents(store) == as_imported(expected(TABLES))
        assert store.load(TABLES) == TABLES.documents["labels"].list.len().eq(0).sum()
        assert contents(store) == expected(TABLES)
        store.publish(overlay("2"))
        assert contents(store) == expected(replace(TABLES, overlay=overlay()))


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_tls_needs_a_trusted_certificate_for_the_servers_name(other, scheme, monkeypatch):
    secure = other.uri.replace("bolt:", f"{scheme}+s:")
    with pytest.raises(StoreError, match="SSL_CERT_FILE"):
        other.open(secure)
    with other.open(other.uri.replace("bolt:", f"{scheme}+ssc:")) as store:
        assert store.name() == "it's"
    monkeypatch.setenv("SSL_CERT_FILE", str(other.authority))
    with other.open(secure) as store:
        assert store.name() == "it's"
    with pytest.raises(StoreError, match="another name"):
        other.open(secure.replace("127.0.0.1", "localhost"))


def test_a_reload_that_the_servers_memory_cannot_hold_goes_in_by_batches(other, monkeypatch):
    monkeypatch.setattr(writing, "BATCH", 500)
    large = graph([(f"t{a}", f"t{b}", 1) for a, b in combinations(range(150), 2)])
    with other.open(key="large") as store:
        store.load(graph([("t0", "t1", 2)]))
        wholeness = []
        store.load(large, lambda step, *_: step == writing.STEP and wholeness.append(store.state().is_whole))
        assert (wholeness[0], wholeness[-1]) == (True, False)
        assert contents(store) == expected(large)
