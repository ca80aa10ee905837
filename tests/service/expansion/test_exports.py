"""Each format is read by its real parser, and must match the documents that `search` does."""

import csv
import io
import json
import re

import pytest
import yara
from corpora import about, topical
from elasticsearch.dsl import Search
from luqum import tree
from luqum.parser import parser

from termweave.service import Workspace

AWKWARD = ["c++", "cmd.exe", "étoile", "solar wind", "+1sum"]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("exports") / "workspace")
    extra = [
        about("Rockets", "orbits"),
        about("C++"),
        about("CMD.EXE"),
        about("ÉTOILE"),
        about("étoile"),
        about("solar\nwinds"),
        about("1sum"),
    ]
    workspace.add([*topical(), *({"id": f"extra-{at}", "text": text} for at, text in enumerate(extra))])
    workspace.expand(["rocket"], exclude=["crater"], name="case-1")
    workspace.judge("case-1", [("term", term, True) for term in AWKWARD])
    return workspace


def expected(workspace):
    queries = ["rocket AND NOT crater", *workspace.expand(name="case-1")["query"]]
    assert len(queries) > len(AWKWARD) + 1
    return [set(workspace.search(query, top=0)["id"]) for query in queries]


def texts(workspace):
    return dict(workspace.documents().select("id", "text").iter_rows())


def holds(text, phrase):
    return bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", " ".join(text.lower().split())))


def test_lucene(workspace):
    def matches(node, text):
        if isinstance(node, tree.Phrase):
            return holds(text, node.unescaped_value[1:-1])
        answers = [matches(child, text) for child in node.children]
        return {tree.AndOperation: all, tree.OrOperation: any, tree.Group: all, tree.Not: lambda one: not one[0]}[
            type(node)
        ](answers)

    queries = [parser.parse(line) for line in workspace.export("lucene", name="case-1").splitlines()]
    assert [{name for name, text in texts(workspace).items() if matches(query, text)} for query in queries] == expected(
        workspace
    )


def test_elasticsearch(workspace):
    def matches(query, text):
        if query.name == "multi_match":
            return holds(text, query.query)
        should = not query.should or any(matches(part, text) for part in query.should)
        return (
            should
            and all(matches(part, text) for part in query.must)
            and not any(matches(part, text) for part in query.must_not)
        )

    clauses = Search.from_dict(json.loads(workspace.export("elasticsearch", name="case-1"))).query.should
    assert [{name for name, text in texts(workspace).items() if matches(query, text)} for query in clauses] == expected(
        workspace
    )


def test_yara(workspace):
    rules = yara.compile(source=workspace.export("yara", name="case-1"))
    matched = {
        name: {match.rule for match in rules.match(data=text.encode())} for name, text in texts(workspace).items()
    }
    assert [{name for name in matched if rule.identifier in matched[name]} for rule in rules] == expected(workspace)


def test_csv_keeps_text_as_text(workspace):
    rows = list(csv.DictReader(io.StringIO(workspace.export("csv", name="case-1"))))
    assert [int(row["hits"]) for row in rows] == [len(ids) for ids in expected(workspace)[1:]]
    assert "'+1sum AND NOT crater" in [row["query"] for row in rows]


def test_the_list_has_the_spellings_of_the_text_and_no_excluded_term(workspace):
    lines = workspace.export("list", name="case-1").splitlines()
    assert {"rocket", "rockets", "solar winds", "c++"} <= set(lines)
    assert "crater" not in lines
    assert "c++" not in workspace.export("list", name="case-1@1").splitlines()
