"""The files for `neo4j-admin database import`, through that tool."""

from contextlib import closing
from dataclasses import replace

import polars as pl
import pytest
from neo4j_jars import temporary_server

from termweave.loaders.stores.server import Neo4jStore
from termweave.loaders.stores.server.import_files import write_import_files

from .graphs import HOME, contents, expected, overlaid, overlay, sample

FORMULAS = ["=1+1", "+1", "-1", "@SUM(1)", "\t=1"]


def as_imported(graph):
    """The importer drops an empty list."""
    for label in ("Document", "Expansion"):
        graph[label] = {key: {k: v for k, v in node.items() if v != []} for key, node in graph[label].items()}
    return graph


@pytest.mark.neo4j
@pytest.mark.usefixtures("neo4j_server")  # For its rule on when to skip.
def test_an_imported_database_is_one_that_termweave_can_go_on_with(tmp_path):
    tables = overlaid(sample())
    tables = replace(tables, documents=tables.documents.with_columns(title=pl.Series(FORMULAS * 2)))
    write_import_files(tmp_path, tables, workspace_id="id", name="it's", home=HOME)
    for file in tmp_path.glob("*.csv"):
        assert all(dtype != pl.String for dtype in pl.read_csv(file, try_parse_dates=True).dtypes)
    assert {file.suffix for file in tmp_path.iterdir()} == {".csv", ".gz", ".args"}
    with (
        temporary_server(tmp_path) as (uri, password),
        closing(Neo4jStore(uri, workspace_id="id", name="another", home=HOME, password=password)) as store,
    ):
        assert store.name() == "it's"
        assert contents(store) == as_imported(expected(tables))
        assert store.load(tables) == 1  # The importer dropped some documents' empty lists.
        assert contents(store) == expected(tables)
        store.publish(overlay("2"))
        assert contents(store) == expected(replace(tables, overlay=overlay()))
