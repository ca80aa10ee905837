import shlex
import subprocess
import sys
from itertools import combinations

import pytest

from termweave.service import InputError, TermweaveError, Workspace

from .posts import HOSTILE_ID, HOSTILE_SOURCE, MARKUP, RESPELLING, SEED, hostile_post, posts


def termweave(workspace, *words):
    command = [sys.executable, "-m", "termweave.cli", *words, "--workspace", workspace.path]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_report_shows_the_findings_and_loads_nothing(workspace, page, tmp_path):
    workspace.expand([SEED], name="garden")
    workspace.judge("garden", [("term", "compost", True), ("term", "onion", False)], author="first-shift")
    workspace.undo("garden", author="second-shift")
    rows = workspace.expand(name="garden")
    file = tmp_path / "case.html"
    termweave(workspace, "report", file, "--name", "garden", "--title", "Case 12")
    page.goto(file.as_uri())

    assert [request.url for request in page.asked] == [file.as_uri()]
    assert page.inner_text("h1") == "Case 12"
    assert page.locator("#corpus .counts .number").first.inner_text() == "161"
    assert page.locator("#expansion .query").all_inner_texts() == rows["query"].to_list()
    assert page.locator(".lead b").last.inner_text() == str(rows["new"].sum())
    assert page.locator("#judgements td:last-child").all_inner_texts() == ["in force", "undone by second-shift"]
    tfidf = page.locator(".rankings table", has_text="TF-IDF").locator(".wide").all_inner_texts()
    assert tfidf == workspace.rank("tfidf", seeds=[SEED], top=15)["term"].to_list()
    assert (
        page.locator("#trends figure").first.locator("rect:not(.gap)").count()
        == (workspace.trend(SEED)["documents"] > 0).sum()
    )
    assert page.locator("#trends figure").first.locator(".gap").count() == (workspace.trend(SEED)["total"] == 0).sum()
    assert page.locator("#evidence article").count() == len(rows)
    assert page.locator("#evidence mark").count() >= len(rows)
    assert SEED not in " ".join(page.locator("blockquote").all_inner_texts())
    assert page.locator(".network .seed text").text_content() == SEED


def test_labels_do_not_collide_and_a_phone_needs_no_sideways_scroll(workspace, page, tmp_path):
    page.goto(workspace.report(tmp_path / "corpus.html").as_uri())
    labels = page.eval_on_selector_all(".network text", "all => all.map(one => one.getBoundingClientRect().toJSON())")
    assert len(labels) >= 50
    for a, b in combinations(labels, 2):
        assert a["right"] < b["left"] or b["right"] < a["left"] or a["bottom"] < b["top"] or b["bottom"] < a["top"]
    fills = page.eval_on_selector_all(".network rect", "all => all.map(one => getComputedStyle(one).fill)")
    assert len(set(fills)) >= 4
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_hostile_text_stays_text(workspace, page, tmp_path):
    workspace.expand([SEED], name="garden")
    workspace.judge("garden", [("document", HOSTILE_ID, True)], author=f"{MARKUP}\u202e")
    page.goto(workspace.report(tmp_path / "case.html", name="garden", title=MARKUP, snippets=50).as_uri())
    assert page.inner_text("h1") == MARKUP
    assert HOSTILE_SOURCE in page.inner_text("#corpus")
    assert HOSTILE_ID in page.inner_text("#judgements")
    assert "<b>bold</b>" in page.inner_text("#evidence")
    assert "\u202e" not in page.content()
    assert page.locator("script, img, a, blockquote b").count() == 0

    # Were markup to get through, the policy would still stop it.
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran=1'}))")
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in page.faults.pop()


def test_a_fresh_workspace_repeats_the_report_from_its_file_alone(workspace, page, tmp_path, cli, monkeypatch):
    plain = workspace.expand([SEED], name="garden", exclude=["onion"], width="wide")
    rejected = plain["paths"][0][0][-1]
    workspace.judge("garden", [("term", rejected, False), ("document", "p1", True), ("document", "p4", False)])
    judged = workspace.preview("garden")[1]
    excluded, unrelated = [path[-1] for paths in judged["paths"].to_list() for path in paths if path[-1] != RESPELLING][
        :2
    ]
    workspace.steer("same_as", SEED, RESPELLING)
    workspace.steer("excluded", excluded)
    workspace.steer("unrelated_to", SEED, unrelated)
    page.goto(workspace.report(tmp_path / "report.html", name="garden").as_uri())
    assert all(word in page.inner_text("#repeat table") for word in (RESPELLING, excluded, unrelated))
    queries = page.locator("#expansion .query").all_inner_texts()
    assert queries != judged["query"].to_list() != plain["query"].to_list()

    monkeypatch.chdir(tmp_path)
    fresh = Workspace(tmp_path / "termweave-workspace", workers=1)
    fresh.add([hostile_post()], source=HOSTILE_SOURCE)
    fresh.add(posts(), source="forum")
    build, repeat = (shlex.split(line)[1:] for line in page.locator("pre").all_inner_texts())
    assert cli(*build).status == 0
    assert [row["query"] for row in cli(*repeat, "--format", "json").rows] == queries
    assert fresh.expansions().is_empty()


def test_repeating_is_never_silent_about_a_difference(workspace, tmp_path):
    workspace.expand([SEED], name="garden")
    workspace.judge("garden", [("term", "compost", True)])
    file = workspace.report(tmp_path / "case.html", name="garden")
    page = file.read_text(encoding="utf-8")
    changes = {
        ("accepted&#34;: true", "accepted&#34;: false"): "differs",
        ("window&#34;: 5", "window&#34;: 4"): "other settings. First run: termweave build .*--window 4",
        ("corpus&#34;: &#34;", "corpus&#34;: &#34;0"): "does not hold the report's documents",
        ('id="record"', 'id="other"'): "holds no record",
    }
    for change, cause in changes.items():
        file.write_text(page.replace(*change), encoding="utf-8")
        with pytest.raises(TermweaveError, match=cause):
            workspace.repeat(file)


def test_a_report_of_an_earlier_run_has_its_queries(workspace, tmp_path):
    first = workspace.expand([SEED], name="garden")
    workspace.judge("garden", [("term", first["paths"][0][0][-1], False)])
    workspace.steer("excluded", first["paths"][1][0][-1])
    assert not workspace.expand(name="garden").equals(first)
    assert workspace.repeat(workspace.report(tmp_path / "case.html", name="garden@1")).equals(first)


def test_every_column_of_the_report_is_explained(workspace, page, tmp_path):
    workspace.expand([SEED], name="garden")
    workspace.draw_audit("garden", size=4)
    page.goto(workspace.report(tmp_path / "case.html", name="garden").as_uri())
    for section in ("#audit", "#expansion", "#rankings"):
        columns = set(page.locator(f"{section} thead th").all_inner_texts()) - {"#", "Query"}
        assert columns == set(", ".join(page.locator(f"{section} .key dt").all_inner_texts()).split(", "))


def test_a_report_can_quote_nothing(workspace):
    assert "We saw" in workspace.report_html(seeds=[SEED])
    assert "We saw" not in workspace.report_html(seeds=[SEED], snippets=0)


def test_a_failure_leaves_files_alone(workspace, tmp_path):
    for name, choices, cause in (("posts.csv", {}, "ends in .html"), ("old.html", {"seeds": ["zzz"]}, "No document")):
        (tmp_path / name).write_text("kept")
        with pytest.raises(InputError, match=cause):
            workspace.report(tmp_path / name, **choices)
        assert (tmp_path / name).read_text() == "kept"
