"""Only what is termweave's own, and superseded, is ever deleted."""

import shutil
import stat
from pathlib import Path

import pytest

from termweave.service import Workspace, WorkspaceError

FORMAT_1 = Path(__file__).parents[2] / "stored/format1"
MORE = [{"id": "new", "text": "The comet is near the planet."}]


def test_a_users_own_files_stay(topics):
    places = ["documents", "builds", "cache", "derived", "expansions", "."]
    own = [topics.path / place / name for place in places for name in ("notes.txt", "texts-0123.parquet")]
    for file in own:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    topics.add(MORE)
    topics.expand(["rocket"], name="e")
    topics.remove("general", yes=True)
    topics.build()
    assert [file.read_text() for file in own] == ["mine"] * len(own)


@pytest.mark.parametrize("fault", ["older", "cut short", "missing"])
def test_a_manifest_that_is_older_or_damaged_costs_no_document(topics, fault):
    manifest = topics.path / "manifest.json"
    older = manifest.read_bytes()
    topics.add(MORE)
    manifest.write_bytes(older if fault == "older" else older[:40])
    if fault == "missing":
        manifest.unlink()
    topics.add([{"id": "last", "text": "The yacht is in the harbour."}])
    assert len(topics.documents()) == 362
    assert len(topics.show("new")) == 1


def test_a_backup_copied_over_the_folder_deletes_nothing_newer(topics, tmp_path, caplog):
    backup = shutil.copytree(topics.path, tmp_path / "backup")
    topics.add(MORE)
    newer = set(topics.path.glob("documents/*.parquet"))
    shutil.copytree(backup, topics.path, dirs_exist_ok=True)
    topics.build()
    assert all(file.exists() for file in newer)
    topics.remove("general")
    assert "Left: these files may hold words" in caplog.text


def test_without_a_spare_an_older_manifest_is_one_message_and_deletes_nothing(tmp_path):
    workspace = Workspace(shutil.copytree(FORMAT_1, tmp_path / "w"))
    (occurrences,) = workspace.path.glob("documents/occurrences-*")
    occurrences.rename(occurrences.with_name("occurrences-ffffffffffff.parquet"))
    before = set(workspace.path.glob("documents/*.parquet"))
    with pytest.raises(WorkspaceError, match="Nothing was deleted"):
        workspace.add(MORE)
    assert set(workspace.path.glob("documents/*.parquet")) == before


def test_what_is_written_outside_is_as_private_as_the_workspace(topics, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    topics.report(out / "report.html", seeds=["rocket"])
    topics.evaluate([(["rocket"], "space")], methods=["jlh"]).plot(out / "plot.png")
    for format in ("gexf", "graphml", "parquet", "neo4j"):
        topics.export_graph(out / format, format)
    written = [*out.rglob("*"), *topics.path.rglob("*")]
    assert len(list(out.iterdir())) == 6
    assert [path for path in written if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
