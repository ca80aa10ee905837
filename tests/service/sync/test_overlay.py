"""Predictions and saved expansions reach the graph through the workspace."""

import polars as pl
import pytest
from analysis.posts import fill

from termweave.service import InputError, Workspace

PREDICTED = """MATCH (d:Document {workspace: $workspace}) WHERE d.predicted IS NOT NULL
    RETURN d.id AS id, d.predicted AS predicted, d.confidence AS confidence ORDER BY id"""


def verdicts(workspace, **by_id):
    rows = workspace.documents().filter(pl.col("id").is_in(list(by_id)))
    return rows.select("hash", predicted=pl.col("id").replace_strict(by_id), confidence=0.5)


def predicted(workspace):
    return {row["id"]: (row["predicted"], row["confidence"]) for row in workspace.query(PREDICTED)}


def test_predictions_replace_earlier_ones_outlast_a_build_and_return_with_their_document(workspace):
    fill(workspace, [{"id": "extra", "text": "The piano is in the garden."}], source="extra").build()
    workspace.annotate(verdicts(workspace, p0="old"))
    assert predicted(workspace) == {"p0": ("old", 0.5)}
    table = verdicts(workspace, p1="music", extra="private")
    assert workspace.annotate(pl.concat([table, table, table.head(1).with_columns(hash=pl.lit("unknown"))])) == 2
    assert predicted(workspace) == {"p1": ("music", 0.5), "extra": ("private", 0.5)}
    workspace.remove("extra")
    assert list(workspace.path.glob("derived/*")) == []
    assert predicted(workspace) == {"p1": ("music", 0.5)}
    fill(workspace, [{"id": "extra", "text": "The piano is in the garden."}], source="extra").build()
    assert predicted(workspace) == {"p1": ("music", 0.5), "extra": ("private", 0.5)}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"hash": ["a"], "label": ["x"], "confidence": [1]}, "lack predicted"),
        ({"hash": ["a"], "predicted": ["x"], "confidence": ["high"]}, "a number"),
        ({"hash": ["a", "a"], "predicted": ["x", "y"], "confidence": [1, 1]}, "two different"),
    ],
)
def test_bad_predictions_are_refused(built, columns, message):
    with pytest.raises(InputError, match=message):
        built.annotate(pl.DataFrame(columns))


def test_a_saved_expansion_is_in_the_graph(workspace):
    assert workspace.named_query("expansions") == []
    rows = workspace.expand(["piano"], top=2, name="keys")
    (row,) = workspace.named_query("expansions")
    assert (row["name"], row["seeds"], row["model"], row["queries"]) == ("keys", ["piano"], "auto", len(rows))
    tree = workspace.named_query("expansion-tree", {"name": "keys"})
    assert tree
    assert all(row["term"] in row["query"] for row in tree)


@pytest.mark.neo4j
def test_a_build_brings_neo4j_what_was_saved_without_it_or_deleted_in_it(on_neo4j, neo4j_server):
    Workspace(on_neo4j.path).expand(["piano"], top=2, name="keys")
    for _ in range(2):
        assert on_neo4j.named_query("expansions") == []
        on_neo4j.build()
        assert [row["name"] for row in on_neo4j.named_query("expansions")] == ["keys"]
        neo4j_server.driver.execute_query("MATCH (e:Expansion {workspace: $w}) DETACH DELETE e", w=on_neo4j.path.name)


def test_the_embedded_file_is_rewritten_only_for_cypher_that_needs_it(copy):
    def files():
        return [path.stat().st_mtime_ns for path in copy.rglob("*.lbug*")]

    workspace = Workspace(copy)
    workspace.build()
    assert files() == []
    workspace.named_query("top-terms")
    before = files()
    workspace.expand(["piano"], model=1, name="keys")
    workspace.annotate(verdicts(workspace, p0="garden"))
    workspace.structure_scores("pagerank")
    for each in (workspace, Workspace(copy)):
        each.rank()
        each.named_query("neighbours", {"term": "piano"})
    assert files() == before
    assert workspace.named_query("predicted-documents", {"label": "garden"})[0]["id"] == "p0"
    (after,) = files()
    assert [after] != before
    assert predicted(Workspace(copy)) == {"p0": ("garden", 0.5)}
    assert files() == [after]


def test_a_damaged_embedded_file_is_written_again(copy):
    Workspace(copy).named_query("top-terms")
    next(copy.rglob("*.lbug")).write_text("damaged")
    assert len(Workspace(copy).named_query("top-terms", {"top": 3})) == 3
