"""A removal leaves none of the text, and loses no work without asking."""

import shutil
import signal
import subprocess
import sys

import pytest
from corpora import about
from folders import files_with

from termweave.service import InputError, LossError, Workspace, classification

SECRETS = [
    {"id": f"secret-{n}", "text": about("quorzle", "rocket", noun)}
    for n, noun in enumerate(["orbit", "comet", "planet"])
]


@pytest.fixture
def case(topics):
    """Work on the secrets, none of which holds their word."""
    topics.add(SECRETS, source="secrets")
    topics.expand(["violin"], name="e")
    topics.judge("e", [("document", "secret-0", False), ("term", "piano", True)])
    return topics


def test_work_without_removed_text_lies_dormant_and_returns(case, cli):
    before = case.judgements("e"), case.expand(name="e")
    assert cli("remove", "secrets", "-w", case.path) == (0, "", "Removed 3 record(s).\n")
    assert files_with("quorzle", case.path) == []
    assert case.expand(name="e").height
    case.add(SECRETS, source="secrets")
    assert case.judgements("e").equals(before[0])
    assert case.expand(name="e").equals(before[1])
    assert "secret-0" not in case.triage(name="e", top=0)["id"]


def test_work_that_holds_removed_text_goes_only_with_consent(case, cli):
    case.judge("e", [("term", "quorzle", True)])
    assert "quorzle" in case.export("list", name="e")
    assert files_with("quorzle", case.path / "judgements")
    for answer in ("", "n\n"):
        refused = cli("remove", "secrets", "-w", case.path, stdin=answer)
        assert refused.status == 1
        assert "1 verdict(s) on terms; 1 saved row(s). Nothing was changed. Add --yes" in refused.err
    assert len(case.search("quorzle")) == 3
    assert cli("remove", "secrets", "-w", case.path, stdin="y\n").status == 0
    assert files_with("quorzle", case.path) == []
    assert case.judgements("e")["kind"].to_list() == ["document", "term"]
    assert "quorzle" not in case.export("list", name="e@2")


def test_the_folder_around_the_user_is_removed_unasked_only_if_it_was_ingested(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("The rocket.")
    workspace = Workspace("w")
    workspace.ingest("a.txt")
    with pytest.raises(LossError, match=r"1 record\(s\), which is all that lies under \."):
        workspace.remove(".")
    workspace.ingest(".")
    assert workspace.remove(".") == 1


def test_classifiers_inside_go_and_files_outside_are_named(case, cli, tmp_path):
    options = classification.TrainOptions(method="linear")
    labelled = [{"text": row["text"], "label": "secret"} for row in SECRETS]
    others = [{"text": about(*nouns), "label": nouns[0]} for nouns in (("oven", "flour"), ("mast", "quorzle"))]
    (case.path / "models").mkdir()
    classification.train(labelled + others[:1], options).save(case.path / "models/learnt.model")
    classification.train(others, options).save(case.path / "models/unrelated.model")
    assert cli("classify", "train", "--method", "linear", "--out", tmp_path / "my.model", "-w", case.path).status == 0
    case.report(tmp_path / "report.html")
    assert "1 classifier(s)" in cli("remove", "secrets", "-w", case.path).err
    done = cli("remove", "secrets", "--yes", "-w", case.path)
    assert [path.name for path in case.path.glob("models/*")] == ["unrelated.model"]
    assert f"{tmp_path / 'my.model'}, {tmp_path / 'report.html'}." in done.err


def test_a_removal_needs_no_rebuild(case, monkeypatch):
    case.judge("e", [("term", "quorzle", True)])
    case.expand(name="e")
    monkeypatch.setattr("termweave.service.build.builder.write_build", None)
    assert case.remove("secrets", yes=True) == 3
    assert files_with("quorzle", case.path) == []
    with pytest.raises(InputError, match="has no source"):
        case.remove("secrets")


# Copies a workspace, and forks a removal that is killed just before some change to it, until one succeeds.
KILLS = """
import os, shutil, signal, sys
from termweave.service import Workspace

def count_down(event, args):
    global changes
    if event in ("os.rename", "os.remove") and str(args[0]).startswith(path) and (changes := changes - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

for changes in range(1000):
    path = shutil.copytree(sys.argv[1], f"{sys.argv[1]}-{changes}")
    if os.fork() == 0:
        sys.addaudithook(count_down)
        Workspace(path).remove("secrets", yes=True)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    print(status, path, flush=True)
    if status == 0:
        break
"""


def test_a_killed_removal_can_be_run_again(case):
    case.judge("e", [("term", "quorzle", True)])
    case.expand(name="e")
    done = subprocess.run([sys.executable, "-c", KILLS, case.path], capture_output=True, text=True, check=True)
    *killed, _ = (line.split(" ", 1) for line in done.stdout.splitlines())
    assert len(killed) > 10
    for status, path in killed:
        assert int(status) == -signal.SIGKILL
        workspace = Workspace(path)
        is_finished = not workspace._folder.manifest().removing and len(workspace.documents()) == 360
        if not is_finished:
            workspace.remove("secrets", yes=True)
        assert files_with("quorzle", workspace.path) == []
        assert workspace.judgements("e")["kind"].to_list() == ["document", "term"]
        assert len(workspace.documents()) == 360
        shutil.rmtree(path)
