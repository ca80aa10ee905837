"""A workspace that a release wrote opens, whole, in every later one. Never write these folders again: add new ones."""

import shutil
from pathlib import Path

from corpora import topical

from termweave.service import Workspace


def test_format_1(tmp_path):
    workspace = Workspace(shutil.copytree(Path(__file__).with_name("format1"), tmp_path / "workspace"))
    texts = dict(workspace.documents().select("id", "text").iter_rows())
    assert texts == {record["id"]: record["text"] for record in topical(6)} | {"copy": texts["space-0"]}
    assert workspace.show("music-1").select("source", "author", "label", "row").row(0) == (
        "music-forum",
        "author-music-1",
        "music",
        20,
    )
    assert workspace.skipped()["row"].to_list() == [38]
    assert (workspace.settings.window, workspace.settings.stop_words) == (4, ("week",))

    assert workspace.expansions().select("name", "run", "judgements", "current").rows() == [
        ("space", 1, 0, True),
        ("space", 2, 2, True),
    ]
    history = workspace.judgements("space", history=True).select("subject", "accepted", "undone_by").rows()
    assert history == [("orbit", True, None), ("music-1", False, None), ("space-2", False, "analyst")]
    assert "orbit" in workspace.export("list", name="space@2").split()
    assert "orbit" in workspace.expand(name="space")["query"]
    predicted = workspace.query("MATCH (d:Document) WHERE d.predicted IS NOT NULL RETURN d.id AS id, d.confidence AS p")
    assert predicted == [{"id": "space-1", "p": 0.75}]
