"""The files for `neo4j-admin database import`, through that tool."""

from contextlib import closing
from dataclasses import replace

import pytest
from neo4j_jars import temporary_server

from termweave.loaders.stores.server import Neo4jStore
from termweave.loaders.stores.server.import_files import write_import_files

from .graphs import contents, expected, overlaid, overlay, sample


def as_imported(graph):
    """The importer drops an empty list."""
    for label in ("Document", "Expansion"):
        graph[label] = {key: {k: v for k, v in node.items() if v != []} for key, node in graph[label].items()}
    return graph


@pytest.mark.neo4j
@pytest.mark.usefixtures("neo4j_server")  # For its rule on when to skip.
def test_an_imported_database_is_one_that_termweave_can_go_on_with(tmp_path):
    tables = overlaid(sample())
    write_import_files(tmp_path, tables, workspace_id="id", name="it's")
    with (
        temporary_server(tmp_path) as (uri, password),
        closing(Neo4jStore(uri, workspace_id="id", name="another", password=password)) as store,
    ):
        assert store.name() == "it's"
        assert contents(store) == as_imported(expected(tables))
        assert store.load(tables) is False
        store.publish(overlay("2"))
        assert contents(store) == as_imported(expected(replace(tables, overlay=overlay())))
