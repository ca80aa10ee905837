import csv
import io

import pytest
from corpora import about

from termweave.service import InputError


def judge_truly(workspace, ids):
    workspace.judge("space", [("document", name, name.startswith("space")) for name in ids])


def test_a_sample_is_blind_repeatable_and_can_grow(space):
    sample = space.draw_audit("space", size=40)
    assert sample.columns == ["id", "title", "text", "hash", "verdict"]
    assert space.draw_audit("space", size=40).equals(sample)
    judge_truly(space, sample["id"][:10])
    assert space.next_to_judge("space", order="audit", top=0).equals(sample[10:])
    assert set(sample["id"]) < set(space.draw_audit("space", size=60)["id"])
    assert space.audit("space")["number"] == 1
    assert set(space.draw_audit("space", size=40, seed=1)["id"]) != set(sample["id"])
    assert "Earlier audits of this search: 1." in space.audit("space")["statement"]


def test_the_bounds_hold_the_truth_and_a_census_gives_it(space):
    found = space.results("space")["label"]
    recall = (found == "space").sum() / 60
    assert 0.3 < recall < 1
    judge_truly(space, space.draw_audit("space", size=100)["id"])
    audit = space.audit("space", want=0.9 * recall)
    assert audit["recall_low"] < recall
    assert audit["missed_high"] > 60 * (1 - recall)
    assert not audit["changed"]
    assert 0 < audit["more_verdicts"] <= 260
    assert space.audit("space", want=1)["more_verdicts"] is None

    space.draw_audit("space", size=1_000)
    judge_truly(space, space.next_to_judge("space", order="audit", top=0)["id"])
    audit = space.audit("space")
    assert (audit["recall"], audit["recall_low"]) == pytest.approx((recall, recall), abs=0.001)
    assert audit["precision"] == pytest.approx((found == "space").mean(), abs=0.001)
    assert audit["missed"] == audit["missed_high"] == round(60 * (1 - recall))


def test_an_unfinished_audit_gives_no_estimate(space):
    judge_truly(space, space.draw_audit("space", size=40)["id"][:30])
    audit = space.audit("space")
    assert (audit["unjudged"], audit["recall"], audit["precision"], audit["missed"]) == (10, None, None, None)
    assert "10 of the sample have no verdict" in audit["statement"]


def test_an_audit_says_when_the_set_has_changed(space):
    judge_truly(space, space.draw_audit("space", size=40)["id"])
    before = space.audit("space")
    space.add([{"id": "late", "text": about("rocket", "comet", "friend")}], source="late")
    after = space.audit("space")
    assert (after["changed"], after["documents_added"], after["joined_the_set"]) == (True, 1, 1)
    assert after["recall_low"] == before["recall_low"]
    assert "has changed since" in after["statement"]


def test_a_biased_sample_gives_no_recall(space):
    judge_truly(space, space.triage(name="space", top=42)["id"])
    with pytest.raises(InputError, match="has no audit"):
        space.audit("space")
    assert space.evaluate(name="space").summary["recall"].is_null().all()


def test_an_audit_through_a_spreadsheet_reaches_the_report(space, cli, tmp_path):
    common = ("--name", "space", "--workspace", space.path)
    rows = list(csv.DictReader(io.StringIO(cli("audit", "draw", "--size", 30, "--format", "csv", *common).out)))
    with (sheet := tmp_path / "sample.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | {"verdict": "yes" if row["id"].startswith("space") else "no"} for row in rows)
    assert cli("judge", "--file", sheet, *common).status == 0
    (audit,) = cli("audit", "report", "--format", "json", *common).rows
    assert (audit["sample"], audit["unjudged"]) == (30, 0)
    assert f"It missed at most {audit['missed_high']} of them" in space.report_html(name="space")


def test_judging_the_sample_leaves_the_audited_queries_in_the_report_and_the_export(space):
    space.expand(["rocket"], name="space")  # Only the default model uses verdicts on documents.
    audited = space.export("list", name="space")
    # Verdicts that would move the topic, were they to steer it.
    sample = space.draw_audit("space", size=60)["id"]
    space.judge("space", [("document", name, name.startswith("baking")) for name in sample])
    assert "have not been audited" not in space.report_html(name="space")
    assert space.export("list", name="space") == audited

    space.judge("space", [("term", "violin", True)])
    assert "have not been audited" in space.report_html(name="space")
    assert "violin" in space.export("list", name="space")
