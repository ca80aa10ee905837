"""Each named query, on both stores, against an answer computed in Python."""

import io
import re
import zipfile

import pytest

from termweave.cypher import library
from termweave.loaders.errors import InputError
from termweave.loaders.stores import browser
from termweave.loaders.stores.embedded.writer import update_embedded
from termweave.loaders.stores.named import for_browser, run_named
from termweave.loaders.stores.server.values import plain
from termweave.loaders.stores.statements import Statement

from . import named_answers
from .graphs import HOSTILE, overlay
from .named_answers import OTHER, SPECIAL, TABLES, TERM


def answer(name):
    return getattr(named_answers, name.replace("-", "_"))()


def values(name):
    given = {
        "term": TERM,
        "other": OTHER,
        "name": TERM,
        "label": TERM,
        "id": TERM,
        "author": TERM,
        "identifier": TERM,
        "min_documents": 2,
    }
    return {key: value for key, value in given.items() if key in library()[name].parameters} | SPECIAL.get(name, {})


def run(store, name, **parameters):
    return run_named(store, name, values(name) | parameters, timeout=30)


@pytest.mark.parametrize("name", library())
def test_rows_match_python(store, name):
    rows = answer(name)
    assert len(rows) > 2
    assert run(store, name, top="0") == rows
    assert run(store, name) == rows[: library()[name].parameters["top"].default]
    assert run(store, name, top="2") == rows[:2]


def test_excluded_terms_are_left_out(store_of):
    store, stated = store_of(TABLES), []

    def exclude(text):
        statement = Statement("excluded", text)
        if store.dialect == "neo4j":
            store.steer([statement], [other for other in stated if other != statement])
        else:
            update_embedded(store.path, overlay(statements=[statement]), store.name(), ["statements"], {})
        stated[:] = [statement]

    for name in library():
        if excluded := answer(name)[0].get("term"):
            exclude(excluded)
            rows = run(store, name, top=0)
            if name == "bridge-terms":  # Its other rows lose their edges to the term.
                assert excluded not in [row["term"] for row in rows]
            else:
                assert rows == [row for row in answer(name) if excluded not in (row["term"], row.get("other"))]
    through = answer("paths")[0]["path"].split(" > ")[1]
    exclude(through)
    assert run(store, "paths") == named_answers.paths(without=[through])
    assert sum(row["size"] for row in run(store, "communities")) == len(TABLES.terms) - 1


@pytest.mark.neo4j
def test_every_favourite_for_neo4j_browser_runs(server, neo4j_server):
    server.load(TABLES)
    server.steer([Statement("same_as", "term1", "term2")])
    favourites = zipfile.Path(io.BytesIO(browser.files(server.name())["termweave-queries.zip"]), "termweave/")
    assert {file.stem for file in favourites.iterdir()} == {*library(), *library("browser")}
    for file in favourites.iterdir():
        cypher = file.read_text(encoding="utf-8")
        given = {"other": OTHER} | SPECIAL.get(file.stem, {})
        needed = {name: given.get(name, TERM) for name in re.findall(r":param (\w+)", cypher)}
        assert neo4j_server.driver.execute_query(cypher, needed).records, file.stem


@pytest.mark.neo4j
def test_each_query_can_be_pasted_with_its_values(server, neo4j_server):
    def pasted(name, **changes):
        cypher = for_browser(name, values(name) | changes | {"top": 0}, server.name())
        return neo4j_server.driver.execute_query(cypher).records

    server.load(TABLES)
    for name in library():
        assert [plain(row[0]) for row in pasted(name)] == [next(iter(row.values())) for row in run(server, name, top=0)]
    for text in HOSTILE:
        assert [row.data() for row in pasted("neighbours", term=text)] == run(server, "neighbours", term=text, top=0)


def test_a_term_has_no_path_to_itself_or_to_a_stranger(store):
    assert run(store, "paths", other=TERM) == run(store, "paths", other="absent") == []


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("nearby", {}, "Choose from: .*neighbours"),
        ("neighbours", {}, "--param term="),
        ("neighbours", {"term": "a", "limit": 1}, "no parameter 'limit'. It takes: term, top"),
        ("top-terms", {"top": "many"}, "whole number"),
        ("top-terms", {"top": "-1"}, "whole number"),
        ("top-terms", {"top": 2.5}, "whole number"),
    ],
)
def test_a_bad_request_names_the_remedy(name, parameters, message):
    with pytest.raises(InputError, match=message):
        run_named(None, name, parameters, timeout=30)
