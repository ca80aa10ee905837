import shutil

import pytest

from termweave.service import Workspace

RECORD = ("kind", "subject", "accepted", "author", "time", "undone_by", "undone_time")


@pytest.fixture
def colleague(space, tmp_path):
    with Workspace(shutil.copytree(space.path, tmp_path / "colleague")) as workspace:
        yield workspace


@pytest.mark.parametrize("form", ["csv", "json", "table"])
def test_a_list_of_verdicts_can_be_fed_to_another_workspace(space, colleague, cli, tmp_path, form):
    space.judge("space", [("document", "space-1", True, "first", "2024-03-01T10:00:00+00:00")])
    space.judge("space", [("term", "orbit", True), ("document", "music-1", False)], author="second reviewer")
    space.undo("space", author="first")
    file = tmp_path / f"verdicts.{form.replace('table', 'txt')}"
    file.write_text(cli("judge", "--name", "space", "--list", "--format", form, "--workspace", space.path).out)
    for _ in range(2):
        assert cli("judge", "--name", "space", "--file", file, "--workspace", colleague.path).status == 0
    ours, theirs = (one.judgements("space", history=True).select(RECORD) for one in (space, colleague))
    assert theirs.equals(ours)


def test_a_disagreement_is_shown_until_it_is_settled(space):
    name = space.search("rocket")["id"][0]
    space.judge("space", [("document", name, False)], author="first")
    space.judge("space", [("document", "music-1", True), ("document", "music-1", False)], author="first")
    assert space.judge("space", [("document", name, True)], author="second")["disputed"].to_list() == [True]
    assert space.disputes("space").select("subject", "author", "accepted").rows() == [
        (name, "first", False),
        (name, "second", True),
    ]
    assert space.results("space").filter("disputed")["id"].to_list() == [name]
    space.judge("space", [("document", name, False)], author="lead", settle=True)
    assert space.disputes("space").is_empty()
    assert name not in space.results("space")["id"]


def test_an_older_verdict_from_a_colleague_does_not_overrule_a_newer_one(space, colleague):
    colleague.judge("space", [("document", "space-1", False, "first", "2020-01-01T00:00:00+00:00")])
    space.judge("space", [("document", "space-1", True)], author="second")
    space.judge("space", colleague.judgements("space"))
    assert space.judgements("space").select("author", "accepted", "disputed").rows() == [("second", True, True)]
