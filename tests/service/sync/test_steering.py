"""What analysts state, in Cypher or by command, steers rankings and expansions on either store."""

import uuid
from dataclasses import replace

import networkx as nx
import pytest
from corpora import TOPICS, about
from folders import files_with
from hypothesis import given
from hypothesis import strategies as st

from termweave.loaders.stores.statements import Statements
from termweave.service import InputError, Workspace
from termweave.service.search.query import parse, phrases
from termweave.service.storage.folder import Folder

SPACE = set(TOPICS["space"].split())
LINKS = """MATCH (a:Term {workspace: $workspace})-[:SAME_AS]-(b:Term) WHERE a.text < b.text
    RETURN a.text AS a, b.text AS b"""


@pytest.fixture
def on_server(topics, neo4j_server):
    folder = Folder(topics.path.rename(topics.path.with_name(uuid.uuid4().hex)))
    folder.commit(replace(folder.manifest(), id=folder.path.name))
    with Workspace(folder.path, neo4j=neo4j_server.uri, password=neo4j_server.password) as workspace:
        workspace.cypher = lambda text: neo4j_server.driver.execute_query(text, w=folder.path.name)
        yield workspace


def words(rows):
    return {word for query in rows["query"] for word in phrases(parse(query))}


def hits(workspace, query):
    return len(workspace.search(query, top=0))


@given(st.lists(st.tuples(*[st.sampled_from("abcdefgh")] * 2)))
def test_groups_are_the_components_of_the_links(pairs):
    components = nx.connected_components(nx.Graph(pairs))
    groups = Statements.of(("same_as", *pair) for pair in pairs).groups
    assert groups == sorted(tuple(sorted(group)) for group in components if len(group) > 1)


def test_terms_that_are_the_same_rank_as_if_they_had_been_one_word(tmp_path):
    texts = [
        about(*nouns.split()) for nouns in ("car road fuel", "van road", "car van tyre", "car fuel fuel", "road tyre")
    ]
    steered, rewritten = Workspace(tmp_path / "steered"), Workspace(tmp_path / "rewritten")
    for workspace, word in ((steered, "van"), (rewritten, "car")):
        workspace.add({"text": text.replace("van", word)} for text in texts)
        workspace.build(phrases=False, encoder="none", count_repeats=True, epochs=1)
    steered.steer("same_as", "vans", "car")
    for choices in ({}, {"seeds": ["tyre"]}, {"method": "pagerank"}, {"method": "jlh", "seeds": ["fuel"]}):
        ours, theirs = (each.rank(top=0, **choices) for each in (steered, rewritten))
        assert ours.drop("score").equals(theirs.drop("score"))
        assert ours["score"].to_list() == pytest.approx(theirs["score"].to_list())
    assert steered.rank(seeds=["van"]).equals(steered.rank(seeds=["car"]))
    assert hits(steered, "van") == 2


def test_terms_that_are_the_same_are_one_seed_and_one_part_of_a_query(topics):
    before = topics.expand(["rocket"], name="space")
    first = before["paths"][0][0][-1]
    topics.steer("same_as", "Rockets", "booster")
    topics.steer("same_as", first, "pebble")
    assert topics.replay("space").equals(before)
    for model in ("auto", "2"):
        rows = topics.expand(["rocket"], name="space", model=model, top=0)
        assert rows["query"].equals(topics.expand(["booster"], model=model, top=0)["query"])
        for query, count in rows.select("query", "hits").rows():
            assert count == hits(topics, query)
            assert (first in phrases(parse(query))) == ("pebble" in phrases(parse(query)))
    rows = topics.expand(["rocket"], name="space", width="wide")
    assert not {"rocket", "booster"} & words(rows)
    assert rows["new"][0] == hits(topics, f"({rows['query'][0]}) NOT rocket NOT booster")
    assert set(topics.search("booster", top=0)["id"]) <= set(topics.results("space")["id"])
    assert "booster" in topics.export("lucene", name="space")
    topics.steer("same_as", "booster", "rocket", undo=True)
    assert topics.replay("space").equals(rows)


def test_an_unrelated_term_leaves_only_that_seeds_expansions(topics):
    term = min(words(topics.expand(["rocket"])) & words(topics.expand(["comet"])))
    topics.steer("unrelated_to", term, "rocket")
    for model in ("auto", "4"):
        assert term not in words(topics.expand(["Rockets"], model=model, top=0))
    assert term in words(topics.expand(["comet"]))
    assert term in topics.rank(top=0)["term"]


def test_statements_by_command_are_in_the_embedded_graph(topics):
    assert topics.query(LINKS) == []
    topics.steer("same_as", "rocket", "booster")
    topics.steer("excluded", "week")
    assert topics.query(LINKS) == [{"a": "booster", "b": "rocket"}]
    assert "week" not in [row["term"] for row in topics.named_query("top-terms", {"top": 0})]
    assert topics.steer("excluded", "week", undo=True).rows() == [("same_as", "booster", "rocket")]
    assert "week" in [row["term"] for row in topics.named_query("top-terms", {"top": 0})]


@pytest.mark.parametrize(
    ("arguments", "undo", "message"),
    [
        (("same_as", "rocket", "rockets"), False, "one term already"),
        (("same_as", "rocket", "rokket"), False, "Did you mean: rocket"),
        (("same_as", "rocket"), False, "about two"),
        (("excluded", " "), False, "1 to 500"),
        (("like", "rocket", "comet"), False, "same_as"),
        (("excluded", "rocket"), True, "not been stated"),
    ],
)
def test_a_bad_statement_is_refused(topics, arguments, undo, message):
    with pytest.raises(InputError, match=message):
        topics.steer(*arguments, undo=undo)
    assert topics.statements().is_empty()


@pytest.mark.neo4j
def test_cypher_and_commands_state_the_same_and_neither_loses_the_others(on_server):
    offline = Workspace(on_server.path)
    offline.steer("same_as", "rocket", "booster")
    on_server.build()
    assert on_server.query(LINKS) == [{"a": "booster", "b": "rocket"}]
    term = min(words(on_server.expand(["rocket"], name="space")))
    on_server.cypher(f"""MATCH (a:Term {{workspace: $w, text: 'booster'}}), (b:Term {{workspace: $w, text: '{term}'}})
        MERGE (b)-[:UNRELATED_TO]->(a) MERGE (b)-[:SAME_AS]->(:Term {{text: 'near'}})""")
    offline.steer("excluded", "saw")  # No term, so it has no node yet.
    rows = on_server.expand(name="space")
    assert term not in words(rows)
    assert len(on_server.statements()) == 4
    assert offline.expand(["rocket"]).equals(rows)
    offline.steer("same_as", "rocket", "booster", undo=True)
    on_server.build(window=4)
    assert {"a": "booster", "b": "rocket"} not in on_server.query(LINKS)
    assert len(on_server.statements()) == 3
    on_server.build(window=5)
    assert on_server.replay("space").equals(rows)


@pytest.mark.parametrize("store", ["topics", pytest.param("on_server", marks=pytest.mark.neo4j)])
def test_cypher_gives_the_seeds_or_the_focus(store, request):
    workspace = request.getfixturevalue(store)
    workspace.build()
    terms = "MATCH (t:Term {workspace: $workspace}) WHERE t.text IN ['rocket', 'comet'] RETURN t"
    assert workspace.expand(seeds_from=terms, name="seeds").equals(workspace.expand(["comet", "rocket"]))
    written = "MATCH (:Author {workspace: $workspace, name: 'author-space-1'})-[:WROTE]->(d:Document) RETURN d"
    rows = workspace.expand(focus_from=written, name="focus", width="wide")
    assert set() < words(rows) <= SPACE
    assert rows["new"][0] == hits(workspace, f"({rows['query'][0]}) NOT author:author-space-1")
    assert set(workspace.rank("jlh", focus_from=f"{written}.id", top=5)["term"]) <= SPACE
    assert workspace.replay("focus").equals(rows)
    assert workspace.triage(name="focus", new=True, top=5)["id"].str.starts_with("space").all()
    assert workspace.explain(rows["paths"][0][0][-1], name="focus")["with_seeds"]
    assert len(workspace.expand(name="focus", model=4))
    assert set(workspace.export("list", name="focus").split()) >= words(workspace.preview("focus")[1])
    for choices, message in (
        ({"seeds_from": "RETURN 1"}, "nothing else"),
        ({"focus_from": terms}, "Document nodes"),
        ({"seeds_from": terms.replace("'rocket', 'comet'", "'absent'")}, "returns nothing"),
        ({"seeds_from": terms, "seeds": ["orbit"]}, "only one of"),
        ({"focus_from": "MATCH (d:Document) DETACH DELETE d"}, "only read"),
    ):
        with pytest.raises(InputError, match=message):
            workspace.expand(**choices)


def test_a_removed_word_leaves_the_statements_and_the_runs_that_used_it(topics):
    topics.add([{"text": about("quorzle", noun)} for noun in ("orbit", "comet")], source="secrets")
    term = min(words(topics.expand(["rocket"])))
    topics.steer("same_as", "quorzle", term)
    topics.steer("same_as", "oven", "flour")
    assert "quorzle" in words(topics.expand(["rocket"], name="space"))
    topics.expand([term], name="seeded")
    topics.remove("secrets", yes=True)
    assert files_with("quorzle", topics.path) == []
    assert topics.statements().rows() == [("same_as", "flour", "oven")]
