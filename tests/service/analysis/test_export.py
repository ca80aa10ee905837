"""Exports, read back by the tools that they are for."""

import io
from itertools import combinations

import networkx as nx
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.service import InputError
from termweave.service.analysis import gephi

from .posts import posts

READERS = {"graphml": nx.read_graphml, "gexf": nx.read_gexf}
TEXT = st.text(st.sampled_from("a <>&\"'\n\r\t{}]é🙂;#"), min_size=1)


def contents(graph):
    nodes = {term: {k: v for k, v in data.items() if k != "label"} for term, data in graph.nodes(data=True)}
    return nodes, {frozenset((a, b)): (data["weight"], data["npmi"]) for a, b, data in graph.edges(data=True)}


def test_the_frames_hold_the_cooccurrences_of_the_words(built):
    expected = nx.Graph()
    for words in (post["words"] for post in posts()):
        for (i, a), (j, b) in combinations(enumerate(words), 2):
            if j - i < 3 and a != b:
                expected.add_edge(a, b, weight=expected.get_edge_data(a, b, {"weight": 0})["weight"] + 1)
    assert nx.utils.edges_equal(built.to_networkx().edges(data="weight"), expected.edges(data="weight"))
    assert len(built.frames(min_weight=8).edges) == sum(weight >= 8 for *_, weight in expected.edges(data="weight"))


@pytest.mark.parametrize("name", READERS)
def test_networkx_reads_back_what_it_is_given_directly(built, run, tmp_path, name, monkeypatch):
    monkeypatch.setattr(gephi, "_ROWS", 7)
    path = tmp_path / f"graph.{name.upper()}"
    for arguments, options in (([], {}), (["--term", "piano", "--top", 4], {"terms": ["piano"], "top": 4})):
        run(built.path, "export-graph", path, *arguments)
        graph = READERS[name](path)
        assert contents(graph) == contents(built.to_networkx(**options))
        assert not graph.is_directed()
        assert graph.nodes["piano"]["label"] == "piano"
    assert list(tmp_path.iterdir()) == [path]


@given(TEXT, st.sampled_from(list(READERS)))
def test_text_stays_text(text, name):
    nodes = pl.DataFrame({"term": [text, "b\x00"], "community_name": [text, None]})
    edges = pl.DataFrame({"source": [text], "target": ["b\x00"], "weight": [2], "npmi": [1e-7]})
    getattr(gephi, f"write_{name}")(nodes, edges, file := io.BytesIO())
    found = contents(READERS[name](io.BytesIO(file.getvalue())))
    assert found == ({text: {"community_name": text}, "b\ufffd": {}}, {frozenset((text, "b\ufffd")): (2, 1e-7)})


def test_parquet_holds_the_frames(built, tmp_path):
    built.export_graph(tmp_path, "parquet")
    assert pl.read_parquet(tmp_path / "nodes.parquet").equals(built.frames().nodes)
    assert pl.read_parquet(tmp_path / "edges.parquet").equals(built.frames().edges)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("graph.xml", {}, "End it in .graphml"),
        ("", {"format": "gexf"}, "is a folder"),
        ("", {"format": "parquet"}, "already exists"),
        ("mine", {"format": "neo4j"}, "already exists"),
        ("new", {"format": "neo4j", "top": 5}, "whole graph"),
        ("absent/graph.gexf", {}, "no folder"),
        ("graph.gexf", {"terms": ["pianno"]}, "Did you mean: piano"),
    ],
)
def test_a_bad_request_loses_nothing(built, tmp_path, name, options, message):
    (tmp_path / "mine").write_text("mine")
    with pytest.raises(InputError, match=message):
        built.export_graph(tmp_path / name, **options)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mine", "mine")]
