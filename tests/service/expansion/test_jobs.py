import json

import pytest
from corpora import TOPICS, about
from folders import files_with

from termweave.service import InputError, Workspace, WorkspaceError


def terms(rows):
    return {path[-1] for paths in rows["paths"].to_list() for path in paths}


def test_judged_terms_steer_the_next_run_and_can_be_undone(topics):
    first = topics.expand(["rocket"], name="space")
    rejected = sorted(terms(first))[0]
    recorded = topics.judge(
        "space", [("term", f"{rejected.upper()}S", False), ("term", "violin", True)], author="reviewer"
    )
    assert recorded.select("subject", "author").rows() == [(rejected, "reviewer"), ("violin", "reviewer")]
    assert recorded["time"].str.to_datetime(time_zone="UTC").is_not_null().all()
    steered = terms(topics.expand(name="space"))
    assert rejected not in steered
    assert "violin" in steered
    assert steered & set(TOPICS["music"].split()[1:])
    assert rejected not in terms(topics.expand(name="space", model=4, top=0))
    assert topics.expand(["rocket"]).equals(first)

    assert topics.undo("space", author="lead")["subject"].item() == "violin"
    topics.undo("space", [1])
    assert topics.expand(["rocket"], name="space").equals(first)
    assert topics.judgements("space").is_empty()
    assert topics.judgements("space", history=True)["undone_by"][1] == "lead"
    with pytest.raises(InputError, match="no such judgement"):
        topics.undo("space")


def test_a_few_answers_drop_the_wrong_sense(topics):
    topics.expand(["bank"], name="bank")
    asked = []
    for _ in range(12):
        asked.append(topics.next_to_judge("bank")["id"].item())
        topics.judge("bank", [("document", asked[-1], asked[-1].startswith("money"))])
    assert len(set(asked)) == 12
    found = terms(topics.expand(name="bank"))
    assert found & set(TOPICS["money"].split())
    assert not found & set(TOPICS["rivers"].split())
    assert set(topics.triage(name="bank", new=True, top=30)["label"]) == {"money"}


def test_a_later_verdict_overrules_and_a_bad_one_records_nothing(topics):
    topics.expand(["rocket"], name="space")
    topics.judge("space", [("document", "space-1", True), ("document", "space-1", False)])
    assert topics.judgements("space")["accepted"].to_list() == [False]
    for bad in (("document", "nowhere", True), ("term", "zzzzqq", True)):
        with pytest.raises(InputError, match="No document"):
            topics.judge("space", [("term", "orbit", True), bad])
    with pytest.raises(InputError, match="kind"):
        topics.judge("space", [("doc", "space-2", True)])
    assert len(topics.judgements("space", history=True)) == 2


def test_a_run_replays_exactly_or_says_what_changed(topics):
    rows = topics.expand(["rocket"], name="space")
    topics.judge("space", [("term", sorted(terms(rows))[0], False), ("document", "music-1", False)])
    steered = topics.expand(name="space")
    topics.expand(name="space")
    assert topics.expansions()["run"].to_list() == [1, 2]
    reopened = Workspace(topics.path)
    assert reopened.replay("space@1").equals(rows)
    assert reopened.replay("space").equals(steered)

    topics.build(window=3)
    with pytest.raises(WorkspaceError, match="window was 5"):
        topics.replay("space")
    topics.build(window=5)
    assert topics.replay("space").equals(steered)

    file = topics.path / "expansions" / "space.json"
    saved = json.loads(file.read_text())
    saved["runs"][0]["rows"][0]["hits"] += 1
    file.write_text(json.dumps(saved))
    with pytest.raises(WorkspaceError, match="replay differs"):
        topics.replay("space@1")

    topics.add([{"text": about("rocket", "zeppelin")}])
    with pytest.raises(WorkspaceError, match="corpus has changed"):
        topics.replay("space")
    assert topics.expansions()["current"].to_list() == [False, False]


def test_compare_shows_what_is_new(topics):
    old, new = terms(topics.expand(["rocket"], name="a")), terms(topics.expand(["rocket", "violin"], name="a"))
    changes = topics.compare("a")
    by_change = {change: set(changes.filter(change=change)["term"]) for change in ("new", "gone", "kept")}
    equivalent = set(changes.filter(change="equivalent")["term"])
    assert equivalent <= set(TOPICS["space"].split())
    assert by_change == {"new": new - old - equivalent, "gone": old - new - equivalent, "kept": old & new}
    assert changes["change"][0] == "new"
    assert set(topics.compare("a@1", "a@2").filter(change="gone")["term"]) == by_change["new"]


def test_compare_tells_apart_equal_runs_of_the_same_second(topics, monkeypatch):
    monkeypatch.setattr("termweave.service.expansion.runs.now", lambda: "2024-01-01T00:00:00+00:00")
    for seed in ("rocket", "violin", "rocket"):
        topics.expand([seed], name="a")
    assert topics.compare("a").equals(topics.compare("a@3", "a@2"))
    with pytest.raises(InputError, match="no earlier run"):
        topics.compare("a@1")


def test_a_saved_expansion_is_in_the_graph_until_it_is_deleted(topics):
    rows = topics.expand(["rocket"], name="space")
    cypher = """MATCH (e:Expansion {name: 'space'})-[f:FOUND]->(t:Term)
    RETURN e.seeds AS seeds, t.text AS term, f.query AS query"""
    found = topics.query(cypher)
    assert {row["term"] for row in found} == terms(rows)
    assert all(row["seeds"] == ["rocket"] and row["term"] in row["query"] for row in found)
    topics.delete_expansion("space")
    assert topics.query(cypher) == []


def test_a_batch_goes_on_past_an_unknown_seed(topics):
    rows = topics.expand_batch([["rocket"], ["zzzzqq"], ["oven", "the dough"]], name="weekly", top=2)
    assert rows["seeds"].to_list() == ["rocket", "rocket", "zzzzqq", "oven, the dough", "oven, the dough"]
    assert rows["error"].is_not_null().to_list() == [False, False, True, False, False]
    assert topics.expansions()["name"].to_list() == ["weekly.oven_the-dough", "weekly.rocket"]


@pytest.mark.parametrize("name", ["../outside", "", ".hidden", "a@b"])
def test_a_name_is_never_a_path(topics, name):
    with pytest.raises(InputError, match="cannot name an expansion"):
        topics.expand(["rocket"], name=name)


def test_removing_a_source_leaves_nothing_of_it_in_saved_expansions(topics):
    topics.add(
        [{"id": f"secret-{n}", "text": about("rocket", "zorbulon", word)} for n, word in enumerate(["orbit", "comet"])],
        source="leak",
    )
    topics.expand(["rocket"], name="space")
    topics.judge("space", [("term", "zorbulon", True), ("document", "secret-0", True), ("document", "space-1", True)])
    assert "zorbulon" in terms(topics.expand(name="space"))
    topics.query("RETURN 1 AS one")
    assert files_with("secret-", topics.path / "documents")
    dormant = topics.show("secret-0")["hash"].item()
    topics.remove("leak", yes=True)
    assert topics.judgements("space", history=True)["subject"].to_list() == [dormant, "space-1"]
    assert files_with("zorbulon", topics.path) == files_with("secret-", topics.path) == []
