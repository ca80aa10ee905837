from itertools import combinations

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from termweave.service.analysis.network import Network
from termweave.service.report.layout import arrange


def network(terms, pairs):
    nodes = pl.DataFrame({"term": pl.Series(terms, dtype=pl.String)}).with_row_index("documents", 1)
    nodes = nodes.with_columns(community=pl.col("documents") % 11, community_name=pl.lit("name"))
    ends = sorted({(terms[a], terms[b]) for a, b in pairs if a < b < len(terms)})
    return Network(nodes, pl.DataFrame(ends, {"source": pl.String, "target": pl.String}, orient="row"))


@given(
    terms=st.lists(st.text(min_size=1, max_size=40), max_size=60, unique=True),
    pairs=st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=80),
    width=st.integers(200, 1200),
    height=st.integers(200, 900),
)
def test_boxes_stay_on_the_page_and_apart(terms, pairs, width, height):
    drawing = arrange(network(terms, pairs), width, height)
    boxes = drawing.nodes.select("x", "y", "width", "height").rows()
    for x, y, across, down in boxes:
        assert across / 2 <= x <= width - across / 2
        assert down / 2 <= y <= height - down / 2
    for a, b in combinations(boxes, 2):
        assert abs(a[0] - b[0]) > (a[2] + b[2]) / 2 or abs(a[1] - b[1]) > (a[3] + b[3]) / 2
    assert {*drawing.edges["source"], *drawing.edges["target"]} <= {*drawing.nodes["term"]}


def test_a_chain_is_drawn_in_order():
    drawing = arrange(network([f"t{at}" for at in range(8)], [(at, at + 1) for at in range(7)]), 900, 300)
    assert len(drawing.nodes) == 8
    assert drawing.nodes["x"].is_sorted() or drawing.nodes["x"].is_sorted(descending=True)


def test_paths_bring_the_seed_to_the_middle():
    terms = [f"t{at}" for at in range(13)]
    drawing = arrange(network(terms, []), 800, 800, [["t0", term] for term in (*terms[1:], "absent")])
    assert len(drawing.steps) == 12
    assert drawing.nodes.select((pl.col("x") - 400) ** 2 + (pl.col("y") - 400) ** 2).to_series().arg_min() == 0
