"""A real Dask scheduler with several workers on loopback gives what a local run gives."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from corpora import build_files, topical
from distributed import Client

from termweave.service import InputError, TermweaveError, Workspace
from termweave.service.classification import TrainOptions, classifier, train
from termweave.service.compute import arrays, cluster
from termweave.service.corpus import writing
from termweave.service.text import sampling

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def started(folder, workers):
    """The workers run in another folder, and the last of them has two threads."""
    with ExitStack() as stack:

        def dask(*words):
            command = [sys.executable, "-m", "dask", *map(str, words), *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        file = folder / "scheduler.json"
        scheduler = dask("scheduler", "--port", 0, "--scheduler-file", file)
        for number in range(workers):
            dask("worker", "--scheduler-file", file, "--no-nanny", "--nthreads", 1 + (number == workers - 1))
        client = stack.enter_context(Client(scheduler_file=str(file), timeout=120, set_as_default=False))
        if workers:
            client.wait_for_workers(workers, timeout=120)
        yield SimpleNamespace(address=client.scheduler.address, client=client, scheduler=scheduler)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with started(tmp_path_factory.mktemp("dask"), 5) as running:
        yield running


@pytest.fixture(autouse=True)
def _many_shards(monkeypatch):
    monkeypatch.setattr(writing, "PART_SIZE", 3_000)
    monkeypatch.setattr(sampling, "_SHARD_TOKENS", 100)
    monkeypatch.setattr(arrays, "BLOCK", 200)
    monkeypatch.setattr(classifier, "_CHARACTERS_AT_ONCE", 10_000)


@pytest.fixture
def pile(tmp_path):
    (folder := tmp_path / "pile").mkdir()
    records = topical()
    (folder / "posts.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records[20:]))
    for record in records[:20]:
        (folder / f"{record['id']}.html").write_text(f"<html><body><p>{record['text']}</p></body></html>")
    return folder


@contextmanager
def killing_a_worker(client):
    """Freeze every worker, kill the first that is given a task, and wake the rest: Dask need not use any one worker."""
    pids = client.run(os.getpid)
    for pid in pids.values():
        os.kill(pid, signal.SIGSTOP)
    lost, done = [], threading.Event()

    def watch():
        while not (lost or done.wait(0.01)):
            lost.extend(worker for worker, tasks in client.processing().items() if tasks)
        for worker, pid in pids.items():
            os.kill(pid, signal.SIGKILL if worker in lost[:1] else signal.SIGCONT)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
    assert lost


def tasks_run(client):
    return set(client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.task_prefixes)))


def test_the_commands_print_what_a_local_run_prints(dask, cli, pile, tmp_path):
    model = tmp_path / "topics.model"
    train(topical(10), TrainOptions(method="linear")).save(model)
    printed = []
    for name, where in (("local", ["--workers", 1]), ("cluster", ["--scheduler", dask.address])):
        options = ["-w", tmp_path / name, "--format", "json", *where]
        expansion = cli("run", pile, "--seed", "rocket", *options).rows
        printed.append((expansion, cli("classify", "predict", model, pile, *options).rows))
    assert all(printed[0])
    assert printed[0] == printed[1]
    assert build_files(tmp_path / "local") == build_files(tmp_path / "cluster")
    assert tasks_run(dask.client) >= {"finish", "tokenise_part", "tag", "count_windows", "train", "predict"}


def test_a_build_survives_a_killed_worker(dask, pile, tmp_path):
    local = Workspace(tmp_path / "local", workers=1)
    local.ingest(pile)
    local.build()
    with ExitStack() as stack:
        steps = set()

        def progress(step, done, total):
            if step == "Tagging" and step not in steps:
                stack.enter_context(killing_a_worker(dask.client))
            steps.add(step)

        remote = Workspace(tmp_path / "cluster", scheduler=dask.address, progress=progress)
        remote.ingest(pile)
        remote.build()
    assert "Tagging" in steps
    assert build_files(remote.path) == build_files(local.path)


def test_predictions_with_a_sentence_encoder_survive_a_killed_worker(dask):
    model = train(topical(5))
    assert model.encoder
    with killing_a_worker(dask.client):
        remote = model.predict(topical(), top=3, scheduler=dask.address)
    assert remote.equals(model.predict(topical(), top=3))
    assert remote.equals(model.predict(topical(), top=3, workers=2))


def test_a_worker_with_other_versions_is_refused(dask, pile, tmp_path, monkeypatch):
    ours = cluster.versions() | {"spacy": "0.1"}
    monkeypatch.setattr(cluster, "versions", lambda: ours)
    with pytest.raises(InputError, match="another version of spacy"):
        Workspace(tmp_path / "workspace", scheduler=dask.address).ingest(pile)


def test_an_address_without_a_scheduler_is_one_message(cli, pile, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{closed.getsockname()[1]}", "nonsense://127.0.0.1", "127.0.0.1:port"):
            status, out, err = cli("ingest", pile, "--scheduler", address, "-w", tmp_path / "workspace")
            assert (status, out) == (1, "")
            assert err.startswith("Error: Cannot reach a Dask scheduler")


def test_no_worker_and_a_lost_scheduler_are_errors(tmp_path, monkeypatch):
    with started(tmp_path, 0) as dask:
        monkeypatch.setattr(cluster, "WAIT_SECONDS", 1)
        with pytest.raises(InputError, match="has no worker"), cluster.connect(dask.address):
            pass
    monkeypatch.undo()
    (tmp_path / "scheduler.json").unlink()
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 3)
    with started(tmp_path, 1) as dask:
        dask.client.close()
        threading.Timer(2, dask.scheduler.kill).start()
        with pytest.raises(TermweaveError, match="has gone"), cluster.connect(dask.address) as pool:
            list(pool.map(time.sleep, [0.5] * 100))
