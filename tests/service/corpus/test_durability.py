"""Whatever stops a writer, the workspace opens in its old or its new state."""

import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import polars as pl
import pytest
from readers.samples import save

from termweave.loaders.errors import WorkspaceError
from termweave.loaders.readers.options import ReadOptions
from termweave.service import Workspace
from termweave.service.corpus.ingest import ingest
from termweave.service.corpus.stored import Corpus
from termweave.service.storage import folder as folder_module
from termweave.service.storage.folder import Folder

# For each amount in turn, copies a workspace and forks a writer that is killed just before that many changes to it,
# or that can write no file larger than that. Stops at the first writer that succeeds.
WRITERS = """
import os, resource, shutil, signal, sys
from pathlib import Path
from termweave.loaders.errors import TermweaveError
from termweave.loaders.readers.options import ReadOptions
from termweave.service import Workspace
from termweave.service.corpus import ingest, writing
from termweave.service.storage.folder import Folder

start, action, path, fault = sys.argv[1:]
writing.PART_SIZE = 8_000

def count_down(event, args):
    global amount
    changes = event in ("os.rename", "os.chmod") or event == "open" and args[2] & os.O_CREAT
    changes = changes or event == "os.remove" and os.path.exists(args[0])
    if changes and str(args[0]).startswith(workspace) and (amount := amount - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

for amount in range(1000) if fault == "kill" else range(500, 100_000, 1000):
    workspace = shutil.copytree(start, f"{start}-{amount}")
    if os.fork() == 0:
        if fault == "kill":
            sys.addaudithook(count_down)
        else:
            resource.setrlimit(resource.RLIMIT_FSIZE, (amount, amount))
        try:
            if action == "ingest":
                ingest.ingest(Folder(Path(workspace)), [Path(path)], ReadOptions())
            else:
                Workspace(workspace).remove(path)
        except TermweaveError as error:
            os._exit(3 if str(error).startswith("Could not write") else 4)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    print(status, workspace, flush=True)
    if status == 0:
        break
"""
REFUSED = 3


def posts(path, numbers):
    return save(path, "id,text\n0,\n" + "".join(f"{n},{sha256(bytes([n])).hexdigest()}\n" for n in numbers))


def state(path):
    """Everything that a reader can see, having opened every file. No workspace yet is the same as an empty one."""
    if not (path / "manifest.json").exists():
        return None, [], [], []
    folder = Folder(path)
    corpus = Corpus(folder, folder.manifest())
    texts = sorted(row for part in corpus.parts for row in pl.read_parquet(part).rows())
    occurrences = corpus.with_texts(corpus.occurrences, "text").drop("part").rows()
    return folder.manifest().corpus, texts, occurrences, corpus.skipped.rows()


def act(path, action, file):
    if action == "ingest":
        ingest(Folder(path), [file], ReadOptions())
    else:
        Workspace(path).remove(str(file))


@pytest.mark.parametrize("job", ["create", "ingest", "remove"])
@pytest.mark.parametrize(("fault", "status", "least"), [("kill", -signal.SIGKILL, 12), ("full", REFUSED, 3)])
def test_a_kill_or_a_full_disk_at_any_point_leaves_the_old_or_the_new_state(tmp_path, job, fault, status, least):
    first, second = posts(tmp_path / "a.csv", range(100)), posts(tmp_path / "b.csv", range(50, 250))
    start, action = tmp_path / "start", "remove" if job == "remove" else "ingest"
    start.mkdir()
    if job != "create":
        ingest(Folder(start), [first, second] if job == "remove" else [first], ReadOptions())
    act(shutil.copytree(start, tmp_path / "end"), action, second)
    old, new = state(start), state(tmp_path / "end")
    assert old != new

    command = [sys.executable, "-B", "-c", WRITERS, start, action, second, fault]
    run = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
    ends = [(int(code), Path(path)) for code, path in (line.split(" ", 1) for line in run.stdout.splitlines())]
    assert [code for code, _ in ends] == [status] * (len(ends) - 1) + [0], run.stderr
    assert len(ends) > least
    for code, path in ends:
        assert state(path) in {0: [new], REFUSED: [old], -signal.SIGKILL: [old, new]}[code]
        if state(path) == old:
            act(path, action, second)
            assert state(path) == new
            assert not list(path.rglob("*draft*"))


def test_writers_at_once_take_turns(tmp_path):
    files = [posts(tmp_path / f"{n}.csv", range(10 * n, 10 * n + 20)) for n in range(4)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda file: act(tmp_path / "shared", "ingest", file), files))
    ingest(Folder(tmp_path / "alone"), files, ReadOptions())
    assert state(tmp_path / "shared") == state(tmp_path / "alone")


def test_a_writer_that_has_waited_too_long_gets_a_message(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_module, "LOCK_SECONDS", 0.05)
    with Folder(tmp_path / "w").writing(create=True), ThreadPoolExecutor(1) as thread:
        second = thread.submit(act, tmp_path / "w", "ingest", posts(tmp_path / "a.csv", [1]))
        with pytest.raises(WorkspaceError, match="Another termweave is writing"):
            second.result()
