"""Results depend on the documents and the settings alone, and survive a kill."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from corpora import about, build_files, topical

from termweave.service import Workspace, WorkspaceError
from termweave.service.compute import arrays


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_hash_seed_and_workers_change_nothing(tmp_path):
    source = write(tmp_path / "posts.jsonl", topical())
    outputs = []
    for workers in ("1", "2"):
        command = [
            "run",
            source,
            "--seed",
            "rocket",
            "--workers",
            workers,
            "-w",
            tmp_path / workers,
            "--format",
            "json",
        ]
        environment = os.environ | {"PYTHONHASHSEED": workers, "POLARS_MAX_THREADS": workers}
        outputs.append(subprocess.check_output([sys.executable, "-m", "termweave.cli", *command], env=environment))
    assert json.loads(outputs[0])
    assert outputs[0] == outputs[1]
    assert build_files(tmp_path / "1") == build_files(tmp_path / "2")


def test_the_order_of_ingest_changes_nothing(tmp_path):
    records = topical(10)
    a, b = write(tmp_path / "a.jsonl", records[:35]), write(tmp_path / "b.jsonl", records[25:])
    builds = []
    for number, calls in enumerate(([[a], [b]], [[b], [a]], [[a, b]], [[a], [a], [b]])):
        workspace = Workspace(tmp_path / str(number))
        for paths in calls:
            workspace.ingest(*paths)
        workspace.build()
        builds.append(build_files(workspace.path))
    assert builds[1:] == builds[:1] * 3


@pytest.mark.parametrize("scope", ["window", "sentence"])
def test_the_size_of_blocks_changes_nothing(built, monkeypatch, scope):
    texts = [record["text"] for record in topical(10)]
    texts += [
        f"{text}\n> {texts[at - 1]}\nThe fuel tank leaked by {about('day')}" for at, text in enumerate(texts[::3])
    ]
    whole = built([*texts, "?!", texts[0] + " Yes."], scope=scope)
    assert whole.status()["near_duplicates"]
    assert "fuel tank" in built(texts, count_repeats=True).rank("tfidf", top=0)["term"]
    for settings in ({"count_repeats": False}, {"count_repeats": True}):
        monkeypatch.undo()
        whole.build(**settings)
        monkeypatch.setattr(arrays, "BLOCK", 17)
        cut = built([*texts, "?!", texts[0] + " Yes."], scope=scope, **settings)
        assert build_files(cut.path) == build_files(whole.path)


# Builds, and kills itself just before one of its changes to the workspace.
KILLER = """
import itertools, os, signal, sys
from termweave.service import Workspace

source, step = sys.argv[1], int(sys.argv[2])
steps = itertools.count()

def die_at_step(event, arguments):
    writing = event == "open" and isinstance(arguments[1], str) and "w" in arguments[1]
    if (writing or event in ("os.rename", "os.mkdir", "shutil.rmtree")) and source in str(arguments[0]):
        if event == "os.rename" or step < 0:
            if next(steps) == abs(step) - 1:
                os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die_at_step)
Workspace(source).build(window=2)
"""


@pytest.mark.parametrize("step", [*range(-2, -40, -6), 1, 2, 3])
def test_a_killed_build_leaves_the_old_state_or_the_new(topics, step):
    """A positive step counts renames, which are the commits; a negative one counts every write."""
    old, documents = topics.status(), topics.documents()
    killed = subprocess.run([sys.executable, "-c", KILLER, str(topics.path), str(step)], check=False)
    assert killed.returncode == -signal.SIGKILL
    reopened = Workspace(topics.path)
    status = reopened.status()
    assert reopened.documents().equals(documents)
    assert (status == old) == (reopened.settings.window == 5)
    assert reopened.query("MATCH ()-[r:CO_OCCURS]->() RETURN count(r) AS n") == [{"n": status["edges"]}]
    assert reopened.build(window=2)["edges"] < old["edges"]
    assert len(list(reopened.path.glob("builds/*"))) == 1


def test_a_full_disk_during_a_build_loses_nothing(topics):
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
    program = f"{limited}; from termweave.cli import main; main()"
    old = topics.status()
    failed = subprocess.run(
        [sys.executable, "-Bc", program, "build", "--window", "2", "-w", topics.path],
        capture_output=True,
        text=True,
        check=False,
    )
    assert failed.returncode == 1
    assert "Free some space" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert topics.status() == old


def test_new_documents_are_built_before_they_are_searched(topics):
    topics.add([{"id": "late", "text": "A zeppelin passed."}], source="late")
    assert topics.status()["terms"] is None
    assert topics.search("zeppelin")["id"].to_list() == ["late"]


def test_a_build_can_be_deleted(topics):
    rows = topics.expand(["rocket"])
    shutil.rmtree(topics.path / "builds")
    assert Workspace(topics.path).expand(["rocket"]).equals(rows)


def test_files_are_private_and_a_newer_format_is_refused(topics):
    topics.expand(["rocket"], name="space")
    topics.query("RETURN 1 AS one")
    assert not [path for path in (topics.path, *topics.path.rglob("*")) if path.stat().st_mode & 0o077]
    manifest = topics.path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99, "more": True}))
    with pytest.raises(WorkspaceError, match=r"format 99.*Upgrade"):
        topics.status()
