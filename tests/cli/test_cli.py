import csv
import io
import json
import re
import shlex
import subprocess
import sys

import pytest
import typer
from corpora import about, topical

from termweave.cli import app
from termweave.cli.overview import SECTIONS


@pytest.fixture
def on(cli, topics):
    return lambda *words, **options: cli(*words, "-w", topics.path, **options)


def test_run_then_question_the_result(cli, tmp_path, monkeypatch):
    source = tmp_path / "posts.jsonl"
    source.write_text("\n".join(map(json.dumps, topical())))
    monkeypatch.setenv("TERMWEAVE_WORKSPACE", str(tmp_path / "case"))
    done = cli("run", source, "--seed", "rocket", "--format", "json")
    assert "Tagging..." in done.err
    assert len(cli("search", done.rows[0]["query"], "--top", 0, "--format", "json").rows) == done.rows[0]["hits"]
    status = cli("status", "--format", "json").rows[0]
    assert cli("query", "MATCH (t:Term) RETURN count(t) AS n", "--format", "json").rows == [{"n": status["terms"]}]
    assert cli(
        "query", "RETURN $a + 1 AS a, $b AS b", "--param", "a=2", "--param", "b=x=y", "--format", "json"
    ).rows == [{"a": 3, "b": "x=y"}]
    assert topical()[0]["text"] in cli("show", "space-0").out
    assert "rocket > " in cli("expand", "rocket", "--model", 4, "--depth", 3).out


def test_the_demo_prints_queries_on_its_topics_and_next_commands_that_run(cli, tmp_path, topics, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = cli("demo", "-w", "my demo", "--format", "json")
    assert len(done.rows) >= 5
    assert all(row["new"] for row in done.rows)
    for seed, word in {"bushfire": "fire", "bowler": "cricket", "economy": "economic", "taliban": "afghan"}.items():
        assert any(word in row["query"] for row in done.rows if row["seeds"] == seed), seed
    for line in re.findall(r"^  termweave (?!serve)(.*)", done.err, re.MULTILINE):
        step = cli(*shlex.split(line), stdin="y\n" + "n\n" * 40)
        assert step.status == 0, (line, step.err)
    assert "The search found at least" in (tmp_path / "fires.html").read_text()
    assert "holds other documents" in cli("demo", "-w", topics.path).err
    assert "already exists" in cli("demo", "--save", "fires.html").err


def test_settings_are_kept_and_a_stop_list_is_read_as_saved(on, topics, tmp_path):
    stop_list = tmp_path / "stop.txt"
    stop_list.write_text("# noise\r\nOrbit\r\n\r\n comets \r\n", encoding="utf-16")
    before = topics.status()["terms"]
    assert on("build", "--stop-words", stop_list, "--format", "json").rows[0]["terms"] == before - 2
    assert on("build", "--window", 3, "--format", "json").rows[0]["terms"] == before - 2
    for output in (on("expand", "rocket").out, on("rank", "--top", 0).out):
        assert "comet" not in output
        assert "orbit" not in output
        assert "crater" in output


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["expand", "rokcet"], "Did you mean: rocket"),
        (["expand"], "needs a seed"),
        (["expand", "rocket", "--depth", "3"], "Add --model"),
        (["expand", "--name", "nothing"], "No expansion is named"),
        (["expand", "rocket", "--exclude", "rockets"], "Exclude less"),
        (["rank", "--method", "jlh"], "Give it a --seed"),
        (["rank", "--engine", "gds"], "needs Neo4j"),
        (["rank", "--top", "-1"], "at least 0"),
        (["search", "rocket AND"], "ends where"),
        (["search", "rocket", "--since", "01/02/2024"], "Write it as"),
        (["show", "nobody"], "No document has the id"),
        (["build", "--pos", "NOUNS"], "--pos is one of"),
        (["build", "--stop-words", "missing.txt"], "missing.txt"),
        (["query", "CREATE (:Term {text: 'x'})"], "read"),
    ],
)
def test_a_failure_is_one_message(on, words, cause):
    failed = on(*words)
    assert (failed.status, failed.out) == (1, "")
    assert failed.err.splitlines()[-1].startswith("Error: ")
    assert cause in failed.err.splitlines()[-1]


def test_an_empty_corpus_and_a_missing_or_foreign_workspace(cli, tmp_path):
    (tmp_path / "empty.txt").write_text("")
    assert "no workspace at" in cli("status", "-w", tmp_path / "case").err
    assert "Nothing could be read" in cli("run", tmp_path / "empty.txt", "--seed", "a", "-w", tmp_path / "case").err
    assert "holds no documents" in cli("build", "-w", tmp_path / "case").err
    assert "holds other files" in cli("ingest", tmp_path / "empty.txt", "-w", tmp_path).err


def test_documents_cannot_steer_the_terminal_or_a_spreadsheet(cli, built):
    text = f"=HYPERLINK(1) \x1b]0;title\x07\x9b2J\u202e [bold]{about('apple')}"
    workspace = built([{"id": "@SUM(1)\x1b[2J", "title": "+cmd", "text": text}, {"id": "-7", "text": about("apple")}])
    for words in (["search", "apple"], ["show", "@SUM(1)\x1b[2J"], ["explain", "apple"], ["triage", "--seed", "apple"]):
        for form in ("table", "json", "csv"):
            out = cli(*words, "--format", form, "-w", workspace.path).out
            assert "[bold]" in out
            assert not set(out) & set("\x1b\x07\x9b\u202e")
    assert cli("show", "@SUM(1)\x1b[2J", "--format", "json", "-w", workspace.path).rows[0]["text"] == text
    rows = list(csv.DictReader(io.StringIO(cli("search", "apple", "--format", "csv", "-w", workspace.path).out)))
    assert sorted((row["id"][:3], row["title"]) for row in rows) == [("'@S", "'+cmd"), ("-7", "")]


def test_judging_at_the_prompt(on, topics):
    on("expand", "bank", "--name", "bank")
    first = topics.next_to_judge("bank")["id"].item()
    done = on("judge", "--name", "bank", "--author", "reviewer", stdin="what\nm\ny\nn\nu\ns\nN\n")
    assert "Saved 2 judgement(s)" in done.err
    assert topics.show(first)["text"].item() in done.out
    history = on("judge", "--name", "bank", "--list", "--format", "json").rows
    assert [(row["accepted"], row["undone_by"]) for row in history] == [
        (True, None),
        (False, "reviewer"),
        (False, None),
    ]
    assert history[0]["subject"] == first
    assert history[1]["subject"] != history[2]["subject"]
    on("judge", "--name", "bank", "--kind", "term", stdin="n\nq\n")
    assert topics.judgements("bank")["kind"][-1] == "term"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id,term,verdict\nspace-1,,accept\n,orbit,reject\nspace-2,,\n", "utf-8"),
        ('Review of May\r\n\r\nID; Term ;Verdict;Note\r\nspace-1;;YES;"a; b"\r\n;;\r\n;Orbits;no\r\n', "utf-16"),
    ],
)
def test_judging_from_a_file(on, tmp_path, text, encoding):
    on("expand", "rocket", "--name", "space")
    (tmp_path / "verdicts.csv").write_bytes(text.encode(encoding))
    rows = on("judge", "--name", "space", "--file", tmp_path / "verdicts.csv", "--format", "json").rows
    assert [(row["kind"], row["subject"], row["accepted"]) for row in rows] == [
        ("document", "space-1", True),
        ("term", "orbit", False),
    ]
    (tmp_path / "verdicts.csv").write_text("id,verdict\nspace-1,maybe\n")
    assert "line 2: the verdict 'maybe'" in on("judge", "--name", "space", "--file", tmp_path / "verdicts.csv").err


def test_saved_runs_batches_and_evaluation(on, tmp_path):
    (tmp_path / "seeds.txt").write_text("rocket\n\noven, dough\n")
    batch = on("expand", "--batch", tmp_path / "seeds.txt", "--name", "weekly", "--format", "json").rows
    assert {row["seeds"] for row in batch} == {"rocket", "oven, dough"}
    assert on("replay", "weekly.rocket", "--format", "json").rows[0]["query"] == batch[0]["query"]
    assert {row["change"] for row in on("compare", "weekly.rocket", "weekly.oven_dough", "--format", "json").rows} == {
        "new",
        "gone",
    }
    assert on("export", "--name", "weekly.rocket", "--format", "yara").out.startswith(
        "rule termweave_weekly_rocket_seeds"
    )
    assert len(on("expansions", "--delete", "weekly.rocket", "--yes", "--format", "json").rows) == 1
    (tmp_path / "topics.csv").write_text("Seed;Label\nrocket;space\noven;baking\n")
    rows = on(
        "evaluate",
        "--topics",
        tmp_path / "topics.csv",
        "--method",
        "auto",
        "--plot",
        tmp_path / "f1.png",
        "--format",
        "json",
    ).rows
    assert [(row["method"], row["seeds"]) for row in rows] == [("auto", 2)]
    assert (tmp_path / "f1.png").read_bytes().startswith(b"\x89PNG")


def test_export_writes_the_files_of_the_offline_importer(on, tmp_path):
    assert on("export", "--format", "neo4j", "--out", tmp_path / "import").status == 0
    edges = on("status", "--format", "json").rows[0]["edges"]
    assert len((tmp_path / "import/CO_OCCURS.csv").read_text().splitlines()) == 1 + edges
    assert "--out DIR" in on("export", "--format", "neo4j").err
    assert "Leave out --out" in on("export", "--seed", "rocket", "--out", tmp_path / "rules").err


def test_gds_needs_neo4j(on):
    assert "needs Neo4j" in on("rank", "--engine", "gds").err


def test_dates_are_refused_where_no_document_has_one(cli, built):
    path = built([about("apple", "pear")]).path
    for command in (["search", "apple"], ["triage", "--seed", "apple"]):
        assert "No document has a date" in cli(*command, "--since", "2024-01-01", "-w", path).err


def test_help_lists_every_command_in_one_section(cli):
    commands = typer.main.get_command(app).commands
    grouped = [name for names in SECTIONS.values() for name in names]
    assert sorted(grouped) == sorted(commands), "Give each command its section in cli/overview.py."
    assert re.findall(r"^  (\w[\w-]*)  ", cli("--help").out, re.MULTILINE) == grouped


def test_help_imports_no_heavy_library():
    program = "import sys; from termweave.cli import app; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "typer" in loaded
    assert not loaded & {"numpy", "polars", "scipy", "spacy", "neo4j", "fastapi", "aiohttp"}
