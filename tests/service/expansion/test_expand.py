import re

import pytest
from corpora import TOPICS, about, topical

from termweave.service import InputError, ModelOptions


def labels(workspace, rows, seed):
    """The labels of what an expansion adds to its seed."""
    union = " OR ".join(f"({query})" for query in rows["query"])
    return workspace.search(f"({union}) AND NOT {seed}", top=0)["label"].to_list()


@pytest.mark.parametrize("model", ["auto", 1, 2, 3, 4])
def test_each_query_matches_its_hits_and_new_documents(topics, model):
    topics.add([record | {"id": f"copy-{record['id']}"} for record in topical()[:30]], source="copies")
    rows = topics.expand(["rocket"], model=model, options=ModelOptions(centres=5))
    assert 0 < len(rows) <= 20
    assert rows["score"].is_sorted(descending=True)
    known = set(topics.search("rocket", top=0)["id"])
    for row in rows.to_dicts():
        found = set(topics.search(row["query"], top=0)["id"])
        assert (row["hits"], row["new"]) == (len(found), len(found - known))
        assert len(re.findall(r"\b(AND|OR)\b", row["query"])) <= 2
        assert {path[0] for path in row["paths"]} == {"rocket"}
        known |= found


@pytest.mark.parametrize("label", ["space", "baking", "sailing", "music"])
def test_the_default_finds_the_rest_of_the_topic_and_then_stops(topics, label):
    seed = TOPICS[label].split()[0]
    rows = topics.expand([seed], top=0)
    found = labels(topics, rows, seed)
    assert set(found) == {label}
    assert len(found) >= 0.95 * (60 - len(topics.search(seed, top=0)))
    assert len(rows) < 10
    assert rows["new"].min() > 0


def test_a_shorter_list_is_the_head_of_a_longer_one(topics):
    assert topics.expand(["rocket"], top=2).equals(topics.expand(["rocket"]).head(2))


def test_an_excluded_term_leaves_out_the_other_sense(topics):
    assert set(labels(topics, topics.expand(["bank"]), "bank")) == {"money", "rivers"}
    rows = topics.expand(["bank"], exclude=["otter"])
    assert set(labels(topics, rows, "bank")) == {"money"}
    assert all(query.endswith("AND NOT otter") for query in rows["query"])


def test_excluding_a_word_of_the_topic_keeps_the_topic(topics):
    found = labels(topics, topics.expand(["rocket"], exclude=["crater"]), "rocket")
    assert set(found) == {"space"}
    assert len(found) >= 0.9 * (60 - len(topics.search("rocket OR crater", top=0)))


def test_several_seeds_and_phrase_seeds(topics):
    assert set(labels(topics, topics.expand(["rocket", "violin"]), "(rocket OR violin)")) == {"space", "music"}
    assert set(labels(topics, topics.expand(["the oven"]), '"the oven"')) == {"baking"}


def test_a_seed_is_matched_in_any_form_and_a_misspelt_one_gets_suggestions(topics):
    assert topics.expand(["ROCKETS"])["query"].equals(topics.expand(["rocket"])["query"])
    with pytest.raises(InputError, match=r"No document holds 'rokcet'\. Did you mean: rocket"):
        topics.expand(["rokcet"])
    with pytest.raises(InputError, match="No document holds 'zzzzqq'"):
        topics.rank("jlh", seeds=["zzzzqq"])


@pytest.mark.parametrize("method", ["eigenvector", "tfidf", "word2vec", "jlh"])
def test_each_ranking_puts_the_seeds_topic_first(topics, method):
    assert set(topics.rank(method, seeds=["oven"], top=5)["term"]) <= set(TOPICS["baking"].split())


def test_a_seed_that_is_no_term_still_has_neighbours(built):
    records = topical()
    records[0]["text"] += " It launched quickly."
    assert set(built(records).rank("word2vec", seeds=["launch"], top=3)["term"]) <= set(TOPICS["space"].split())


@pytest.mark.parametrize(
    "texts", [["apple"], [about("apple", "pear")], [about("apple", "pear"), about("pear", "plum"), "😀"]]
)
@pytest.mark.parametrize("model", ["auto", 1, 2, 3, 4])
def test_the_smallest_corpora_give_rows_that_hold(built, texts, model):
    workspace = built(texts)
    rows = workspace.expand(["apple"], model=model)
    assert rows["hits"].to_list() == [len(workspace.search(query)) for query in rows["query"]]
    assert dict(workspace.triage(["apple"]).select("id", "seed").iter_rows()) == {
        str(at): at == 0 for at in range(len(texts))
    }


def test_queries_chosen_on_a_sample_keep_to_the_topic_and_count_every_hit(topics, monkeypatch):
    whole = topics.expand(["rocket"])
    monkeypatch.setattr("termweave.service.expansion.cover._SAMPLE_MATCHES", 1)
    monkeypatch.setattr("termweave.service.expansion.cover._SAMPLE_WORTH", 15)
    topics.close()
    sampled = topics.expand(["rocket"])
    assert not sampled.equals(whole)
    assert sampled["new"].sum() >= 0.8 * whole["new"].sum()
    for query, hits in sampled.select("query", "hits").iter_rows():
        assert topics.search(query, top=0)["label"].to_list() == ["space"] * hits
