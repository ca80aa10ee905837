"""Predictions and saved expansions reach the graph through the workspace."""

import polars as pl
import pytest
from analysis.posts import fill

from termweave.service import InputError, StoreError, Workspace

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
    assert not [path for path in workspace.path.glob("derived/*") if not path.name.startswith(workspace._builds.name())]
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


def test_verdicts_are_in_the_graph(workspace):
    def judged():
        rows = workspace.named_query("verdicts", {"name": "keys"})
        return {row["id"]: (row["accepted"], row["author"], row["disputed"]) for row in rows}

    workspace.expand(["piano"], top=2, name="keys")
    workspace.judge("keys", [("document", "p0", False), ("term", "flute", True), ("document", "p1", True)], author="a")
    assert judged() == {"p0": (False, "a", False), "p1": (True, "a", False)}
    on_terms = "MATCH (:Expansion {workspace: $workspace})-[j:JUDGED]->(t:Term) RETURN t.text AS t, j.accepted AS yes"
    assert workspace.query(on_terms) == [{"t": "flute", "yes": True}]
    workspace.undo("keys", author="a")
    workspace.judge("keys", [("document", "p0", True)], author="b")
    assert judged() == {"p0": (True, "b", True)}


@pytest.mark.neo4j
def test_a_verdict_is_kept_when_the_server_is_not_to_be_had(on_neo4j, caplog):
    on_neo4j.expand(["piano"], top=2, name="keys")
    Workspace(on_neo4j.path, neo4j=on_neo4j._graph.place.uri, password="wrong").judge(
        "keys", [("document", "p0", True)]
    )
    assert "That is recorded" in caplog.text
    on_neo4j.judge("keys", [("document", "p1", True)])
    assert len(on_neo4j.named_query("verdicts", {"name": "keys"})) == 2


def test_the_embedded_file_is_written_for_the_first_cypher_and_then_changed_in_place(copy):
    def files():
        return [(path.stat().st_ino, path.stat().st_mtime_ns) for path in copy.rglob("*.lbug*")]

    workspace, other = Workspace(copy), Workspace(copy)
    workspace.build()
    assert files() == []
    opened_before = other._graph.store()
    (before,) = files()
    workspace.expand(["piano"], model=1, name="keys")
    workspace.annotate(verdicts(workspace, p0="garden"))
    workspace.structure_scores("pagerank")
    for each in (workspace, Workspace(copy)):
        each.rank()
        each.named_query("neighbours", {"term": "piano"})
    assert files() == [before]
    assert workspace.named_query("predicted-documents", {"label": "garden"})[0]["id"] == "p0"
    assert predicted(Workspace(copy)) == {"p0": ("garden", 0.5)}
    assert opened_before.query(PREDICTED, {}, timeout=30, trusted=True)[0]["id"] == "p0"
    (after,) = files()
    assert after != before
    assert after[0] == before[0]
    assert [row["name"] for row in other.named_query("expansions")] == ["keys"]
    assert files() == [after]


def test_an_update_of_the_embedded_file_that_fails_midway_costs_only_a_rewrite(copy, monkeypatch):
    def fail(*args):
        raise OSError("No space left on device")

    workspace = Workspace(copy)
    workspace.named_query("expansions")
    workspace.expand(["piano"], model=1, name="keys")
    monkeypatch.setattr("termweave.loaders.stores.embedded.tables.Tables.add_nodes", fail)
    with pytest.raises(StoreError, match="disk space"):
        workspace.named_query("expansions")
    monkeypatch.undo()
    assert [row["name"] for row in workspace.named_query("expansions")] == ["keys"]


def test_a_damaged_embedded_file_is_written_again(copy):
    Workspace(copy).named_query("top-terms")
    next(copy.rglob("*.lbug")).write_text("damaged")
    assert len(Workspace(copy).named_query("top-terms", {"top": 3})) == 3
