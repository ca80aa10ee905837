import os
import signal
import subprocess
import sys
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from termweave.loaders.stores.embedded.store import EmbeddedStore
from termweave.loaders.stores.embedded.writer import write_embedded
from termweave.loaders.stores.server import Neo4jStore

from .graphs import HOME, overlaid, sample

BOTH = ["embedded", pytest.param("neo4j", marks=pytest.mark.neo4j)]


def unique():
    return f"w{uuid.uuid4().hex}"


@pytest.fixture
def workspace():
    """A workspace id and name that no other test has."""
    return unique()


@pytest.fixture
def open_server(neo4j_server, workspace):
    """Opens a Neo4jStore, by default on this test's workspace."""
    with ExitStack() as stack:

        def open_store(uri=neo4j_server.uri, **options):
            defaults = {"workspace_id": workspace, "name": workspace, "home": HOME, "password": neo4j_server.password}
            return stack.enter_context(closing(Neo4jStore(uri, **defaults | options)))

        yield open_store


@pytest.fixture
def server(open_server):
    return open_server()


@pytest.fixture
def analyst(neo4j_server, workspace):
    """Runs any Cypher, as an analyst would in Neo4j Browser, with `$w` bound to the workspace."""

    def run(cypher, **parameters):
        return [tuple(row) for row in neo4j_server.driver.execute_query(cypher, w=workspace, **parameters).records]

    return run


@pytest.fixture
def kill(neo4j_server, workspace):
    """Runs killed_load.py on this test's workspace, to its death."""

    def run(*arguments):
        command = [sys.executable, Path(__file__).with_name("killed_load.py"), neo4j_server.uri, workspace, *arguments]
        ended = subprocess.run(command, env={**os.environ, "NEO4J_PASSWORD": neo4j_server.password})
        assert ended.returncode == -signal.SIGKILL

    return run


def loaded(request, tables, folder):
    name = unique()
    if request.param == "embedded":
        write_embedded(folder / name, tables, name)
        store = EmbeddedStore(folder / name)
    else:
        server = request.getfixturevalue("neo4j_server")
        store = Neo4jStore(server.uri, workspace_id=name, name=name, home=HOME, driver=server.driver)
        store.load(tables)
    request.addfinalizer(store.close)
    return store


@pytest.fixture(params=BOTH)
def store_of(request, tmp_path):
    """Gives each kind of store in turn, holding the tables given."""
    return lambda tables: loaded(request, tables, tmp_path)


@pytest.fixture(params=BOTH, scope="session")
def store(request, tmp_path_factory):
    """Each kind of store in turn, holding `overlaid(sample())`. Tests must not change it."""
    return loaded(request, overlaid(sample()), tmp_path_factory.mktemp("store"))
