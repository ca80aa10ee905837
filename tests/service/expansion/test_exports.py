"""Each format is run by the real tool. It must match the documents that `search` does, or count how it differs."""

import csv
import io
import json
import re
from dataclasses import replace
from itertools import product

import pytest
import yara
from corpora import about, topical
from elasticsearch.dsl import Search

from termweave.loaders.errors import InputError
from termweave.service import Workspace
from termweave.service.expansion import saved
from termweave.service.expansion.exports.export import Export
from termweave.service.expansion.exports.formats import WRITERS

AWKWARD = ["cmd.exe", "étoile", "solar wind", "+1sum"]
TARGETS = ["lucene", "elasticsearch", "yara"]
HOSTS = ["".join(letters) for letters in product("bdfgklmnprs", "aeiou", "bdfgk", "aeiou")][:1100]
TEXTS = [
    *map(about, ["Rockets", "C++", "C", "CMD.EXE", "ÉTOILE", "étoile", "solar\nwinds", "solar-wind", "1sum"]),
    *map(about, ["victim", "victim's", "Victims’", "VICTIM’S", "victim_id", "victimé", "évictim", "“victim”"]),
    *map(about, ["https://www.Wombats.example.org/a", "wombat", "solar\u00a0wind", "solar\n\nflare", "solar flare"]),
    *map(about, ["İstanbul", "İSTANBUL", "ΟΔΟΣ", "οδος", "x²", "²", 'say "hi\\there"', "hi there"]),
    *["Кот спит.", "Это КОТ.", "Вот «кот»", "Дом, который построил Джек.", "Скот пасётся.", "\ufeffкот"],
    *["They won the cup.", "They won't go.", "They won’t stay."],
    *["我们在北京学习中文。", "北京的天气很好，我们明天去上海。", "上海很大。"],
    *(f"kiwi {'and ' * gap}mango" for gap in range(6)),
    *(f"Mangoes, {'so — ' * gap}kiwis." for gap in range(6)),
    *(f"киви {'очень ' * gap}Манго" for gap in range(6)),
    *["kiwi's lemon", "kiwi and lime tree", "lime and kiwi and tree", "lime tree, or so it is said, by a kiwi"],
    " ".join(f"numbat.{host}.org" for host in HOSTS),
    "numbat.zzz.org",
]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("exports") / "workspace")
    extra = [{"id": f"extra-{at}", "text": text} for at, text in enumerate(TEXTS)]
    copy = {"id": "copy", "text": about("C")}
    workspace.add([*topical(), *extra, copy, {"id": "titled", "title": "A wombat", "text": "It digs."}])
    workspace.expand(["rocket"], exclude=["crater"], name="case-1")
    workspace.judge("case-1", [("term", term, True) for term in AWKWARD])
    return workspace


@pytest.fixture(scope="module")
def run_in(workspace, lucene):
    """Gives the ids that the real tool finds for each query of an export."""
    rows = workspace.documents().select("id", "title", "text").rows()
    copies = dict.fromkeys(workspace.search("C", top=0)["id"]).keys() - {row[0] for row in rows}
    rows += [(name, None, about("C")) for name in copies]
    ids, texts = [row[0] for row in rows], ["\n\n".join(filter(None, row[1:])) for row in rows]

    def run(target, export, field="text"):
        if target == "yara":
            rules = yara.compile(source=export)
            matched = [{match.rule for match in rules.match(data=text.encode())} for text in texts]
            return [
                {name for name, some in zip(ids, matched, strict=True) if rule.identifier in some} for rule in rules
            ]
        lucene.index(texts, field)
        lines = export.splitlines()
        if target == "elasticsearch":
            request = Search.from_dict(json.loads(export)).query
            lucene.search(classic(request))  # The clause limit is that of the whole request.
            lines = map(classic, getattr(request, "should", ()))
        return [{ids[place] for place in lucene.search(line)} for line in lines]

    return run


def classic(query):
    """Write Elasticsearch's query as the Lucene query that it stands for."""
    if query.name == "match_none":
        return "(*:* -*:*)"
    if query.name == "match_phrase":
        ((field, phrase),) = query.to_dict()["match_phrase"].items()
        return f"{re.escape(field)}:{json.dumps(phrase['query'], ensure_ascii=False)}~{phrase['slop']}"
    signed = (("+", query.must), ("", query.should), ("-", query.must_not))
    return "(" + " ".join(sign + classic(part) for sign, parts in signed for part in parts) + ")"


def exported(workspace, target, *queries, **columns):
    """Export a run whose rows are these queries."""
    run = saved.find_run(workspace._folder, "case-1")
    run = replace(run, spec=replace(run.spec, seeds=()), rows=[{"query": query, **columns} for query in queries])
    return WRITERS[target](Export(workspace._graph.snapshot(), "case", run))


def searched(workspace, *queries):
    return [set(workspace.search(query, top=0)["id"]) for query in queries]


def of_the_case(workspace):
    queries = ["rocket AND NOT crater", *workspace.expand(name="case-1")["query"]]
    assert len(queries) > len(AWKWARD) + 1
    return searched(workspace, *queries)


@pytest.mark.parametrize("target", TARGETS)
def test_an_expansion(workspace, run_in, target):
    assert run_in(target, workspace.export(target, name="case-1")) == of_the_case(workspace)


SAME = {
    "possessives and longer tokens": ["victim", "wombat", "kiwi AND NOT victim", "victim AND NOT id"],
    "case and whole words": ["İstanbul", "οδος", "кот", "étoile", "won"],
    "phrases": ['"solar wind"', "cmd.exe", '"hi\\there"'],
    "no spaces": ["北京", "上海 AND NOT 北京"],
    "near": [
        *(f"kiwi NEAR/{gap} mango" for gap in (0, 1, 3, 40)),
        "манго NEAR/2 киви",
        'kiwi NEAR/2 (lemon OR "lime tree" OR mango) AND NOT so',
        "rocket NEAR/4 (orbit OR comet)",
        "rocket NEAR/3 rocket",
        "北京 NEAR/40 上海",
    ],
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("kind", SAME)
def test_the_tool_finds_what_search_does(workspace, run_in, caplog, target, kind):
    expected = searched(workspace, *SAME[kind])
    assert all(expected)
    assert run_in(target, exported(workspace, target, *SAME[kind])) == expected
    assert "On this corpus" not in caplog.text


@pytest.mark.parametrize("target", TARGETS)
def test_what_the_tool_cannot_say_is_counted(workspace, run_in, caplog, target):
    queries = ["C", "C++", '"solar flare"', "² AND the", "kiwi AND NOT ²", '"lime tree" NEAR/1 tree', "rocket"]
    export = exported(workspace, target, *queries)
    counts = [
        (len(expected - found), len(expected), len(found - expected))
        for expected, found in zip(searched(workspace, *queries), run_in(target, export), strict=True)
    ]
    differing = {rank: count for rank, count in enumerate(counts, 1) if count[0] or count[2]}
    assert 1 in differing
    assert len(queries) not in differing
    told = r"misses (\d+) of the (\d+) hits of search and adds (\d+)"
    warned = [tuple(map(int, figures)) for figures in re.findall(rf"{told} for query (\d+)", caplog.text)]
    assert warned == [(*count, rank) for rank, count in differing.items()]
    if target == "yara":
        metas = [rule.meta for rule in yara.compile(source=export)]
        assert [(meta["missed"], meta["search_hits"], meta["added"]) for meta in metas] == counts
    if target == "elasticsearch":
        assert [tuple(map(int, figures)) for figures in re.findall(told, export)] == list(differing.values())


@pytest.mark.parametrize("target", ["lucene", "elasticsearch"])
def test_the_clause_limit_drops_spellings_that_find_nothing_more(workspace, run_in, caplog, target):
    queries = ["numbat AND NOT kiwi", "victim"]
    assert run_in(target, exported(workspace, target, *queries)) == searched(workspace, *queries)
    assert "To keep within Lucene's 1,024 clauses" in caplog.text


@pytest.mark.parametrize("target", TARGETS)
def test_nothing_to_look_for(workspace, run_in, target):
    assert run_in(target, exported(workspace, target, "½")) == [set()]
    assert run_in(target, exported(workspace, target)) == []


def test_more_terms_than_clauses(workspace):
    with pytest.raises(InputError, match="1,100 terms"):
        exported(workspace, "elasticsearch", *HOSTS)


@pytest.mark.parametrize("target", ["lucene", "elasticsearch"])
def test_another_field(workspace, run_in, target):
    export = workspace.export(target, name="case-1", field="message.body-text")
    assert run_in(target, export, "message.body-text") == of_the_case(workspace)
    assert not any(run_in(target, export))


@pytest.mark.parametrize("field", ["", "*", "a b", "a:b OR c", "NOT"])
def test_a_field_is_one_name(workspace, field):
    with pytest.raises(InputError, match="one field"):
        workspace.export("lucene", name="case-1", field=field)


def test_yara_ignores_case_that_the_corpus_never_had(workspace):
    rules = yara.compile(source=exported(workspace, "yara", "кот", "étoile"))
    assert [len(rules.match(data=text.encode())) for text in ("кОт", "ÉtOiLe", "коты́", "котÉtoile")] == [1, 1, 0, 0]


def test_yara_does_not_warn_of_slow_strings(workspace):
    export = exported(workspace, "yara", *(query for queries in SAME.values() for query in queries))
    assert yara.compile(source=export).warnings == []


def test_the_rules_of_several_exports_compile_together(workspace):
    for name in ("case.1", "case_1"):
        workspace.expand(["rocket"], exclude=["crater"], name=name)
    topics = [{"name": name} for name in ("case-1@1", "case.1", "case_1")]
    topics += [{"seeds": ["rocket"]}, {"seeds": ["rocket"], "exclude": ["comet"]}]
    exports = [workspace.export("yara", **topic) for topic in topics]
    exports += [exported(workspace, "yara", query) for query in ("кот", "киви")]
    together = yara.compile(source="\n".join(exports))
    assert len(list(together)) == sum(len(list(yara.compile(source=export))) for export in exports)


def test_csv_keeps_text_as_text(workspace):
    rows = list(csv.DictReader(io.StringIO(workspace.export("csv", name="case-1"))))
    assert [int(row["hits"]) for row in rows] == [len(ids) for ids in of_the_case(workspace)[1:]]
    assert "'+1sum AND NOT crater" in [row["query"] for row in rows]


def test_csv_has_every_column_of_the_rows(workspace):
    (row,) = csv.DictReader(io.StringIO(exported(workspace, "csv", "rocket", precision=None, width="wide")))
    assert (row["precision"], row["width"], row["spellings"]) == ("", "wide", "rocket; rockets")


def test_the_list_has_the_spellings_of_the_text_and_no_excluded_term(workspace):
    lines = workspace.export("list", name="case-1").splitlines()
    assert {"rocket", "rockets", "solar winds", "cmd.exe"} <= set(lines)
    assert "crater" not in lines
    assert "cmd.exe" not in workspace.export("list", name="case-1@1").splitlines()
    assert "İstanbul" in exported(workspace, "list", "İstanbul").splitlines()
