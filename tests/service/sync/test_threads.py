"""One Workspace, many threads, and another process that keeps rebuilding it."""

import gc
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from analysis.posts import fill

from termweave.service import Workspace

REBUILDS = """
import sys
from termweave.service import Workspace

for window in (4, 5):
    Workspace(sys.argv[1], neo4j=sys.argv[2] or None).build(window=window)
"""
TOTAL = "MATCH (:Term {workspace: $workspace})-[r:CO_OCCURS]->() RETURN sum(r.weight) AS total"
READS = (
    lambda w: w.query(TOTAL),
    lambda w: w.named_query("neighbours", {"term": "piano"}),
    lambda w: w.named_query("bridges", {"min_weight": 1}),
    lambda w: [table.rows() for table in w.network(["piano"])],
    lambda w: w.structure_scores("pagerank").rows(),
    lambda w: w.trend("piano").rows(),
)


@pytest.fixture(scope="module")
def whole_answers(built, tmp_path_factory):
    """What each read gives on each of the builds."""
    workspace, answers = fill(Workspace(tmp_path_factory.mktemp("whole") / "w")), []
    for window in (3, 4, 5):
        workspace.build(**vars(built.settings) | {"window": window})
        answers.append([read(workspace) for read in READS])
    return answers


def rounded(value):
    if isinstance(value, list | tuple):
        return [rounded(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value


def test_every_answer_is_that_of_one_whole_build(workspace, whole_answers, request):
    server = request.getfixturevalue("neo4j_server") if "neo4j_workspace" in workspace.status() else None
    command = [sys.executable, "-c", REBUILDS, workspace.path, server.uri if server else ""]

    def keep_reading(index):
        allowed, seen = [rounded(answers[index]) for answers in whole_answers], []
        while True:
            last = writer.poll() is not None
            seen.append(allowed.index(rounded(READS[index](workspace))))
            if last:
                return seen
            with suppress(subprocess.TimeoutExpired):
                writer.wait(1 if index == 0 else 0.3)  # The first read starts a process.

    environment = os.environ | ({"NEO4J_PASSWORD": server.password} if server else {})
    with subprocess.Popen(command, env=environment) as writer, ThreadPoolExecutor(12) as threads:
        seen = list(threads.map(keep_reading, [*range(len(READS)), 1, 1, 2, 3]))
    assert writer.returncode == 0
    assert all(builds == sorted(builds) for builds in seen)
    assert all((builds[0], builds[-1]) == (0, 2) for builds in seen[:5])


def test_closing_does_not_disturb_running_queries(workspace):
    expected = READS[1](workspace)

    def read_or_close(number):
        return workspace.close() if number % 5 == 0 else READS[1](workspace)

    with ThreadPoolExecutor(6) as threads:
        assert [rows for rows in threads.map(read_or_close, range(40)) if rows is not None] == [expected] * 32


def test_threads_share_one_rebuild_of_a_stale_workspace(copy, caplog):
    workspace = fill(Workspace(copy), [{"text": "The piano is in the kitchen."}], source="more")
    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda _: workspace.named_query("neighbours", {"term": "kitchen"}), range(6)))
    assert [[row["term"] for row in rows] for rows in answers] == [["piano"]] * 6
    assert caplog.text.count("Building first") == 1


def test_nothing_of_an_earlier_build_stays_open(copy):
    reader, writer, earlier, files = Workspace(copy), Workspace(copy), [], []
    for window in range(4, 7):
        writer.build(window=window)
        for read in READS[1:]:
            read(reader)
        gc.collect()
        assert not any(reference() for reference in earlier)
        earlier += map(weakref.ref, (*reader._builds.open(), reader._graph.store()))
        files.append(psutil.Process().num_fds())
    assert files[-1] <= files[0]
    assert {path.name.partition("-")[0] for path in copy.glob("derived/*")} == {reader._builds.name()}
