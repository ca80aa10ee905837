"""What is particular to the LadybugDB file."""

from contextlib import closing
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.stores.embedded import engine, isolated, writer
from termweave.loaders.stores.embedded.guard import read_only_statement
from termweave.loaders.stores.embedded.store import EmbeddedStore
from termweave.loaders.stores.embedded.writer import write_embedded

from .graphs import contents, expected, sample

TRICKY = st.lists(
    st.sampled_from(["'", '"', "`", "\\", "/*", "*/", "*", "/", "//", "\n", "\r", ";", " ", "LOAD FROM ", "é", "$x"])
).map("".join)


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    path = tmp_path_factory.mktemp("embedded") / "graph"
    write_embedded(path, sample(), "name")
    with closing(EmbeddedStore(path)) as store:
        yield store


def literal(text, quote):
    return quote + text.replace("\\", "\\\\").replace(quote, f"\\{quote}") + quote


def test_one_file_is_written_in_parts_and_can_be_renamed(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_EDGES_PER_COPY", 50)
    folder = tmp_path / "it's [a] *case*"
    folder.mkdir()
    write_embedded(folder / "new", sample(), "o'name")
    with closing(EmbeddedStore((folder / "new").rename(folder / "graph"))) as store:
        assert contents(store) == expected(sample())
        assert [path.name for path in folder.iterdir()] == ["graph"]


def test_a_failed_write_leaves_no_file_and_an_existing_file_is_kept(tmp_path):
    twice = replace(sample(), terms=pl.concat([sample().terms] * 2))
    with pytest.raises(StoreError, match="Cannot write"):
        write_embedded(tmp_path / "graph", twice, "name")
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "graph").write_text("mine")
    with pytest.raises(StoreError, match="already exists"):
        write_embedded(tmp_path / "graph", sample(), "name")
    assert (tmp_path / "graph").read_text() == "mine"


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 1000], ids=["absent", "empty", "other"])
def test_an_unreadable_file_gets_a_clear_error(tmp_path, content):
    if content is not None:
        (tmp_path / "graph").write_bytes(content)
    with pytest.raises(StoreError, match="termweave build"):
        EmbeddedStore(tmp_path / "graph")


@pytest.mark.parametrize(
    "cypher",
    [
        "LOAD FROM '{folder}/in.csv' RETURN *",
        "WITH 1 AS x lOaD/**/FROM '{folder}/in.csv' RETURN *",
        "UNWIND [1] AS x\u00a0LOAD FROM '{folder}/in.csv' RETURN *",
        "CALL read_csv_serial('{folder}/in.csv') RETURN *",
        "CALL show_tables() WITH name CALL file_info() RETURN *",
        "CALL enable_plan_optimizer=true",
        "COPY (MATCH (t:Term) RETURN t.text) TO '{folder}/out.csv'",
        "EXPORT DATABASE '{folder}/out'",
        "PROFILE EXPORT DATABASE '{folder}/out'",
        "ATTACH '{folder}/in.csv' AS other (dbtype lbug)",
    ],
)
def test_a_query_cannot_reach_files_or_settings(embedded, tmp_path, cypher):
    (tmp_path / "in.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="only read"):
        embedded.query(cypher.format(folder=tmp_path), {}, timeout=10)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.parametrize("value", ["(" * 2000 + "1" + ")" * 2000, "1+" * 50_000 + "1"], ids=["deep", "long"])
def test_a_query_that_would_crash_the_engine_is_refused(embedded, value):
    with pytest.raises(InputError, match="Simplify"):
        embedded.query(f"RETURN {value}", {}, timeout=10)


def test_a_huge_list_is_stopped_at_the_memory_limit(embedded, monkeypatch):
    monkeypatch.setattr(engine, "QUERY_MEMORY", 300 << 20)
    with pytest.raises(StoreError, match="needs over"):
        embedded.query("RETURN size(range(1, 100000000)) AS size", {}, timeout=30)
    assert embedded.query("RETURN size(range(1, 1000)) AS size", {}, timeout=30) == [{"size": 1000}]


def test_a_query_that_the_engine_does_not_interrupt_is_stopped(embedded, monkeypatch):
    monkeypatch.setattr(isolated, "_GRACE_SECONDS", 0)
    with pytest.raises(StoreError, match="stopped after"):
        embedded.query("RETURN levenshtein(repeat('a', 300000), repeat('b', 300000))", {}, timeout=0.5)


def test_the_optimiser_is_on_only_for_paths_and_never_before_a_sort_that_it_would_lose():
    path = "MATCH (a)-[* SHORTEST 1..4]-(b)"
    assert engine.needs_optimiser(f"{path} RETURN b ORDER BY b.text")
    assert not engine.needs_optimiser(f"{path} WITH b ORDER BY b.text LIMIT 2 RETURN collect(b.text)")
    assert not engine.needs_optimiser("RETURN 'shortest'")


def test_the_catalogue_can_be_read(embedded):
    assert {"name": "CO_OCCURS"} in embedded.query("CALL show_tables() RETURN name", {}, timeout=10)


@given(TRICKY, st.sampled_from("'\""))
def test_the_guard_and_the_engine_agree_on_where_a_string_ends(embedded, text, quote):
    assert embedded.query(f"RETURN {literal(text, quote)} AS text", {}, timeout=10, trusted=True) == [{"text": text}]


@given(TRICKY, TRICKY, st.sampled_from(["'{}'", '"{}"', "1 AS `{}`", "1 /*{}*/", "1 //{}\n", "1 {}"]))
def test_no_quoting_lets_a_file_be_read(embedded, tmp_path_factory, before, after, wrapping):
    path = tmp_path_factory.getbasetemp() / "private.csv"
    path.write_text("hidden\n")
    alias = "" if "AS" in wrapping else " AS x"
    cypher = f"WITH {wrapping.format(before)}{alias} LOAD FROM '{path}' RETURN * //{after}"
    try:
        rows = embedded.query(cypher, {}, timeout=10, trusted=True)
    except InputError:
        return
    assert "hidden" not in str(rows)


def test_comments_never_reach_the_engine():
    assert read_only_statement("RETURN 1 /* a **/ , 2 /* */ // end").split() == ["RETURN", "1", ",", "2"]
