"""What both stores must do alike."""

import json

import pytest

from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.stores import answers

from .graphs import HOSTILE, contents, document, expected, graph, overlaid, sample


def ask(store, cypher, **parameters):
    return store.query(cypher, parameters, timeout=30)


def test_every_value_comes_back_as_it_went_in(store):
    assert contents(store) == expected(overlaid(sample()))
    assert store.loaded_build() == sample().build
    assert ask(store, "RETURN $workspace AS name") == [{"name": store.name()}]


@pytest.mark.parametrize("tables", [graph([]), graph([], texts=["alone"]), graph([], documents=[document("d")])])
def test_tables_may_be_empty(store_of, tables):
    store = store_of(tables)
    assert contents(store) == expected(tables)


@pytest.mark.parametrize("text", HOSTILE)
def test_a_parameter_stays_text(store, text):
    cypher = "MATCH (t:Term {workspace: $workspace, text: $text}) RETURN t.text AS text"
    assert ask(store, cypher, text=text) == [{"text": text}]


def test_nodes_relationships_and_paths_have_one_shape(store_of):
    tables = graph([("a", "b", 2)])
    store = store_of(tables)
    marks = {"workspace": store.name(), "build": "current"}
    a, b = ({"labels": ["Term"], "properties": row | marks} for row in tables.terms.to_dicts())
    edge = {"type": "CO_OCCURS", "properties": {"weight": 2, "npmi": 0.25, "termweave": True}}
    edge |= {end: {"labels": ["Term"], "key": {"text": text}} for end, text in (("start", "a"), ("end", "b"))}
    start = "(b:Term {workspace: $workspace, text: 'b'})"
    assert ask(store, f"MATCH p = {start}-[r]-(a) RETURN a, r, p, [b] AS list") == [
        {"a": a, "r": edge, "p": {"nodes": [b, a], "relationships": [edge]}, "list": [b]}
    ]
    assert ask(store, f"MATCH p = {start}-[r*1..1]-(a) RETURN r, p") == [
        {"r": [edge], "p": {"nodes": [b, a], "relationships": [edge]}}
    ]


def test_values_are_plain_json(store):
    length = "duration('P1DT2H')" if store.dialect == "neo4j" else "interval('1 day 2 hours')"
    cypher = f"""UNWIND [1, 2] AS x WITH sum(x) AS total
        RETURN total, 0.0 / 0.0 AS nan, date('2020-01-02') AS day, {{a: [1.5]}} AS map, {length} AS length"""
    assert json.dumps(ask(store, cypher)) == json.dumps(
        [{"total": 3, "nan": None, "day": "2020-01-02", "map": {"a": [1.5]}, "length": "P1DT7200S"}]
    )


def test_a_sort_before_collect_is_kept(store):
    cypher = """MATCH (t:Term {workspace: $workspace}) WITH t ORDER BY t.frequency DESC LIMIT 2
        RETURN collect(t.text) AS top"""
    assert ask(store, cypher) == [{"top": ["term11", "term10"]}]


def test_words_in_strings_names_and_comments_are_not_code(store):
    cypher = "// LOAD CSV;\nRETURN 'CREATE; apoc.load.json(' AS `set` /* DELETE */ ;"
    assert ask(store, cypher) == [{"set": "CREATE; apoc.load.json("}]


@pytest.mark.parametrize(
    "cypher",
    [
        "CREATE (:Term {text: 'new'})",
        "MATCH (t:Term {workspace: $workspace}) SET t.frequency = 0",
        "MATCH (t:Term {workspace: $workspace}) DETACH DELETE t",
        "WITH 1 AS x MERGE (t:Term {text: 'new'}) RETURN t",
        "DROP TABLE MENTIONS",
    ],
)
def test_a_query_cannot_write(store, cypher):
    with pytest.raises(InputError, match="only read"):
        ask(store, cypher)


@pytest.mark.parametrize(
    ("cypher", "parameters", "message"),
    [
        (" // nothing", {}, "empty"),
        ("RETURN 1; RETURN 2", {}, "one at a time"),
        ("RETURN 'open", {}, "never closes"),
        ("RETURN '\udc80'", {}, "UTF-8"),
        ("MATCH (t RETURN t", {}, "cannot run"),
        ("RETURN 1 / 0", {}, "cannot run"),
        ("RETURN 1 AS a, 2 AS a", {}, "same name"),
        ("RETURN $absent", {}, "--param absent="),
        ("RETURN $workspace", {"workspace": "other"}, "another name"),
    ],
)
def test_a_bad_query_gets_a_clear_error(store, cypher, parameters, message):
    with pytest.raises(InputError, match=message):
        ask(store, cypher, **parameters)


def test_too_many_rows_are_refused_and_not_cut(store, monkeypatch):
    monkeypatch.setattr(answers, "MAX_ROWS", 5)
    assert len(ask(store, "UNWIND range(1, 5) AS x RETURN x")) == 5
    with pytest.raises(InputError, match="over 5 rows"):
        ask(store, "UNWIND range(1, 6) AS x RETURN x")


def test_a_slow_query_is_stopped_and_the_store_still_works(store):
    terms = ", ".join(f"({name}:Term)" for name in "abcdefgh")
    total = " + ".join(f"{name}.frequency" for name in "abcdefgh")
    with pytest.raises(StoreError, match=r"stopped after 0\.2 s"):
        store.query(f"MATCH {terms} RETURN max({total})", {}, timeout=0.2)
    assert ask(store, "RETURN 1 AS one") == [{"one": 1}]
    with pytest.raises(InputError, match="above 0"):
        store.query("RETURN 1", {}, timeout=0)
