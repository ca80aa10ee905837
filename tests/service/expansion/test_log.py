"""Judgements are kept in a log that no build blocks."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from termweave.service import Workspace

FORMAT_1 = Path(__file__).parents[2] / "stored/format1"


def test_verdicts_are_recorded_while_another_process_builds(topics):
    topics.expand(["rocket"], name="e")
    topics.add([{"id": "new", "text": "The comet is near the planet."}])
    analyst, answers = Workspace(topics.path), []

    def meanwhile(step, done, total):
        if step == "Counting pairs":
            with ThreadPoolExecutor(1) as thread:
                verdicts = [("document", "new", True), ("term", "Orbit", True), ("document", "music-1", True)]
                answers.append(thread.submit(analyst.judge, "e", verdicts).result(timeout=5))
                answers.append(thread.submit(analyst.undo, "e").result(timeout=5))

    Workspace(topics.path, progress=meanwhile).build()
    assert len(answers) == 2
    assert topics.judgements("e")["subject"].to_list() == ["new", "orbit"]
    assert "orbit" in topics.expand(name="e")["query"]


def test_the_log_only_grows_and_keeps_events_of_other_kinds(topics):
    topics.expand(["rocket"], name="e")
    topics.judge("e", [("document", "space-1", True)])
    log = topics.path / "judgements/e.jsonl"
    log.write_text(log.read_text() + '{"event": "bookmark"}\n')
    before = log.read_bytes()
    topics.judge("e", [("document", "space-2", True)])
    topics.undo("e", [1])
    assert log.read_bytes().startswith(before)
    assert topics.judgements("e")["subject"].to_list() == ["space-2"]


def test_a_line_that_a_kill_cut_short_counts_for_nothing(topics):
    topics.expand(["rocket"], name="e")
    topics.judge("e", [("document", "space-1", True)])
    topics.judge("e", [("document", "space-2", True), ("document", "space-3", True)])
    log = topics.path / "judgements/e.jsonl"
    log.write_bytes(log.read_bytes()[:-30])
    topics.judge("e", [("document", "space-4", True)])
    assert topics.judgements("e").select("number", "subject").rows() == [(1, "space-1"), (2, "space-4")]


def test_analysts_who_judge_at_once_lose_nothing(topics):
    topics.expand(["rocket"], name="e")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: Workspace(topics.path).judge("e", [("document", f"space-{n}", True)]), range(20)))
    assert topics.judgements("e")["number"].to_list() == list(range(1, 21))


def test_format_1_moves_its_judgements_to_the_log_at_the_first_verdict(tmp_path):
    workspace = Workspace(shutil.copytree(FORMAT_1, tmp_path / "w"))
    before = workspace.judgements("space", history=True)
    workspace.judge("space", [("document", "space-3", True)])
    assert json.loads((workspace.path / "manifest.json").read_text())["format"] == 2
    workspace.expand(name="space")
    assert "judgements" not in json.loads((workspace.path / "expansions/space.json").read_text())
    assert workspace.judgements("space", history=True).head(-1).equals(before)
