"""Run the examples of the cookbook and of structure.md."""

import re
import shlex
import uuid
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest

from termweave.cypher import library
from termweave.service import Workspace
from termweave.service.demo import ingest_demo

DOCS = Path(__file__).parents[3] / "docs"
COOKBOOK = (DOCS / "cookbook.md").read_text(encoding="utf-8")
READING, _, WRITING = COOKBOOK.partition("## Adding to the graph")


def blocks(text, language):
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert found
    return found


def commands(text):
    return [shlex.split(line)[1:] for block in blocks(text, "sh") for line in block.splitlines()]


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    """The demo's stories, with made-up dates, authors, sources, links, labels and predictions."""
    demo, workspace = (Workspace(tmp_path_factory.mktemp("news") / uuid.uuid4().hex) for _ in range(2))
    ingest_demo(demo)
    days = [date(2001, 10, 1) + timedelta(row % 90) for row in range(len(demo.documents()))]
    label = pl.when(pl.col("text").str.contains("fire")).then(pl.lit("emergency")).otherwise(pl.lit("other"))
    number = pl.int_range(pl.len())
    site = pl.when(label == "emergency").then(pl.lit("fire-appeal.example.org")).otherwise(pl.lit("news.example.com"))
    text, author = pl.format("{} See {}", "text", site), pl.format("desk-{}", number % 4)
    made_up = {"date": pl.Series(days), "label": label, "author": author, "source": pl.format("wire-{}", number % 3)}
    workspace.add(demo.documents().select("id", text=text, **made_up))
    workspace.annotate(workspace.documents().select("hash", predicted=pl.lit("emergency"), confidence=0.5))
    workspace.build(epochs=3)
    return workspace


def test_the_docs_show_every_named_query():
    assert set(re.findall(r"query --name (\S+)", COOKBOOK)) == set(library())


@pytest.mark.parametrize("store", ["embedded", pytest.param("neo4j", marks=pytest.mark.neo4j)])
def test_every_example_of_the_cookbook_gives_rows(news, run, store, request, monkeypatch):
    if store == "neo4j":
        server = request.getfixturevalue("neo4j_server")
        monkeypatch.setenv("TERMWEAVE_NEO4J_URI", server.uri)
        monkeypatch.setenv("NEO4J_PASSWORD", server.password)
        run(news.path, "build")
    for command in [*commands(READING), *(["query", cypher] for cypher in blocks(READING, "cypher"))]:
        assert run(news.path, *command), command
    if store == "neo4j":
        for cypher in blocks(WRITING, "cypher"):
            assert server.driver.execute_query(cypher, workspace=news.path.name).records, cypher


@pytest.mark.neo4j
def test_the_cookbooks_case_goes_from_a_seed_to_an_identifier_to_its_authors(news, run, neo4j_server, monkeypatch):
    monkeypatch.setenv("TERMWEAVE_NEO4J_URI", neo4j_server.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.password)
    run(news.path, "build")
    case = COOKBOOK.partition("## From a seed to an identifier")[2].partition("\n## ")[0]
    _, identifiers, authors, written, *_ = (run(news.path, *command, "--format", "json") for command in commands(case))
    assert identifiers[0]["identifier"] == "fire-appeal.example.org"
    documents = news.documents()
    posted = documents.filter(pl.col("text").str.contains("fire-appeal"))["author"].value_counts()
    assert {row["author"]: row["posts"] for row in authors} == dict(posted.rows())
    assert len(written) == len(documents.filter(author="desk-0"))


def test_every_example_of_structure_gives_rows_or_files(news, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in commands((DOCS / "structure.md").read_text(encoding="utf-8")):
        assert run(news.path, *command) or Path(command[1]).exists(), command
