"""What can be rebuilt is rebuilt. Anything else gets one message."""

import os
import shutil
import subprocess
import sys

import pytest
from corpora import build_files

from termweave.service import Workspace, WorkspaceError
from termweave.service.storage.seals import is_whole

COUNT = "MATCH (t:Term) RETURN count(t) AS terms"


def cut_short(file):
    os.truncate(file, file.stat().st_size // 2)


def overwrite(file):
    content = bytearray(file.read_bytes())
    content[-1] ^= 1
    file.write_bytes(content)


@pytest.mark.parametrize("damage", [cut_short, overwrite, os.unlink])
def test_damage_to_any_file_of_a_build_is_noticed(topics, damage):
    (build,) = topics.path.glob("builds/*")
    for file in sorted(build.iterdir()):
        content = file.read_bytes()
        assert is_whole(build)
        seal = (build / "seal.json").stat()
        os.utime(build / "seal.json", ns=(seal.st_atime_ns, seal.st_mtime_ns - 10**8))  # As if a tick had passed.
        damage(file)
        assert not is_whole(build), file.name
        file.write_bytes(content)


def test_builds_caches_and_derived_files_are_made_again(topics):
    def answers(workspace):
        return workspace.expand(["rocket"]).rows(), workspace.rank("pagerank").rows(), workspace.query(COUNT)

    expected, files = answers(topics), build_files(topics.path)
    topics.close()
    for places in (["derived"], ["builds", "cache"]):
        for name in places:
            for file in filter(os.path.isfile, (topics.path / name).rglob("*")):
                cut_short(file)
        with Workspace(topics.path) as workspace:
            assert answers(workspace) == expected
    assert build_files(topics.path) == files


def test_a_build_that_is_damaged_while_it_is_open_is_made_again(topics):
    topics.status()
    cut_short(next(topics.path.glob("builds/*/terms.parquet")))
    assert len(topics.rank(top=3)) == 3


@pytest.mark.parametrize("name", ["texts", "occurrences"])
def test_damaged_documents_are_one_message(topics, name):
    cut_short(next(topics.path.glob(f"documents/{name}-*")))
    shutil.rmtree(topics.path / "builds")
    for command in (topics.documents, lambda: topics.build(window=3)):
        with pytest.raises(WorkspaceError, match="is missing or damaged"):
            command()


# Runs each command where no file may grow past a limit, which fails a write as a full disk does.
FULL_DISK = """
import resource, signal, sys
from termweave.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
workspace, out = sys.argv[1:]

def run(command):
    sys.argv = ["termweave", *command.split(), "-w", workspace]
    try:
        main()
    except SystemExit as stop:
        return stop.code

assert not run(f"classify train --out {out}/model --method linear")
for limit in (300, 20_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
    for command in ["build --window 3", f"export-graph {out}/graph.gexf", f"export-graph {out}/graph --format neo4j"]:
        assert run(command) == 1, command
resource.setrlimit(resource.RLIMIT_FSIZE, (300, resource.RLIM_INFINITY))
predict = f"classify predict {out}/model --write"
for command in ["rank --method pagerank", f"export-graph {out}/p --format parquet", predict]:
    assert run(command) == 1, command
"""


def test_a_full_disk_is_one_message_and_leaves_nothing_behind(topics, tmp_path):
    (out := tmp_path / "out").mkdir()
    done = subprocess.run([sys.executable, "-B", "-c", FULL_DISK, topics.path, out], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Error: ") == done.stderr.count("File too large") == 9
    assert [path.name for path in out.iterdir()] == ["model"]
    assert not list(topics.path.rglob("*draft*"))
    assert len(topics.search("rocket")) == 20
