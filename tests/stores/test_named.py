"""Each named query, on both stores, against an answer computed in Python."""

import pytest

from termweave.cypher import library
from termweave.loaders.errors import InputError
from termweave.loaders.stores.named import run_named

from .graphs import expected, sample, to_networkx

TERM, OTHER = "it's", "term3"
NETWORK, CONTENTS = to_networkx(sample()), expected(sample())


def by(score, rows):
    return sorted(rows, key=lambda row: (-row[score], row.get("term"), row.get("id"), row.get("hash")))


def top_terms():
    fields = ("eigenvector", "frequency", "documents")
    return by("eigenvector", ({"term": text} | {k: row[k] for k in fields} for text, row in CONTENTS["Term"].items()))


def neighbours():
    return by("weight", ({"term": text, **edge} for text, edge in NETWORK[TERM].items()))


def associates():
    return by("npmi", (row for row in neighbours() if row["weight"] >= 3 and row["npmi"] > 0))


def similar():
    edges = (edge for edge in CONTENTS["edges"] if edge[:2] == ("SIMILAR_TO", TERM))
    return by("similarity", ({"term": text, "similarity": value} for _, _, text, value in edges))


def shared_neighbours():
    shared = (
        (n, NETWORK[TERM][n]["weight"], NETWORK[OTHER][n]["weight"]) for n in NETWORK[TERM] if n in NETWORK[OTHER]
    )
    return by("weight", ({"term": n, "weight": min(a, b), "term_weight": a, "other_weight": b} for n, a, b in shared))


def edge_documents():
    counts = {edge[1:3]: edge[3] for edge in CONTENTS["edges"] if edge[0] == "MENTIONS"}
    rows = [
        {name: fields.get(name) for name in ("id", "title", "date", "hash")}
        | {"mentions": min(a, b), "term_count": a, "other_count": b}
        for key, fields in CONTENTS["Document"].items()
        if (a := counts.get((key, TERM))) and (b := counts.get((key, OTHER)))
    ]
    return by("mentions", rows)


def answer(name):
    """The function above that has the query's name gives its answer."""
    return globals()[name.replace("-", "_")]()


def run(store, name, **parameters):
    terms = {key: value for key, value in {"term": TERM, "other": OTHER}.items() if key in library()[name].parameters}
    return run_named(store, name, terms | parameters, timeout=30)


@pytest.mark.parametrize("name", library())
def test_rows_match_python(store, name):
    rows = answer(name)
    assert len(rows) > 2
    assert run(store, name) == run(store, name, top="0") == rows
    assert run(store, name, top="2") == rows[:2]


@pytest.mark.neo4j
def test_excluded_terms_are_left_out(server, analyst):
    server.load(sample())
    for name in library():
        if excluded := answer(name)[0].get("term"):
            analyst("MATCH (t:Term {workspace: $w, text: $text}) SET t:Excluded", text=excluded)
            assert run(server, name) == answer(name)[1:]
            analyst("MATCH (t:Term {workspace: $w}) REMOVE t:Excluded")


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
