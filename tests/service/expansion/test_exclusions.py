"""An exclusion holds in every figure, until the analyst drops it."""

import re

import pytest

from termweave.service import InputError

WITHOUT = {"seeds": ["rocket"], "exclude": ["comet"]}


def hits(workspace, query):
    return len(workspace.search(query, top=0))


def test_evidence_trends_and_the_network_count_what_the_query_finds(topics):
    expected = hits(topics, "orbit NOT comet")
    assert expected < hits(topics, "orbit")
    evidence = topics.explain("orbit", **WITHOUT, snippets=0)
    assert evidence["hits"] == evidence["with_seeds"] + evidence["new"] == len(evidence["snippets"]) == expected
    assert evidence["spellings"] == [{"spelling": "orbit", "count": 2 * expected}]
    assert [link["hits"] for link in evidence["links"]] == [hits(topics, link["query"]) for link in evidence["links"]]
    assert all("NOT comet" in link["query"] for link in evidence["links"])
    assert topics.trend("orbit", exclude=["comet"])["documents"].sum() == expected
    nodes, edges = topics.network(["rocket", "orbit"], exclude=["comet"])
    assert "comet" not in nodes["term"]
    assert nodes.filter(term="orbit")["documents"].item() == expected
    whole = {(a, b): weight for a, b, weight, _ in topics.frames().edges.rows()}
    assert any(weight < whole[a, b] for a, b, weight, _ in edges.rows())


@pytest.mark.parametrize("method", ["eigenvector", "tfidf", "word2vec", "jlh"])
def test_rankings_leave_out_the_term_and_its_documents(topics, method):
    ranking = topics.rank(method, **WITHOUT, top=0)
    assert "comet" not in ranking["term"]
    assert ranking.filter(term="orbit")["documents"].item() == hits(topics, "orbit NOT comet")


def test_the_report_ranks_and_draws_no_excluded_term(topics):
    page = topics.report_html(**WITHOUT)
    for section in ("network", "rankings", "trends"):
        assert "comet" not in re.search(rf'<section id="{section}".*?</section>', page, re.DOTALL)[0]


@pytest.mark.parametrize("model", ["auto", 1, 2, 3, 4])
def test_no_query_needs_an_excluded_term(topics, model):
    topics.expand(["rocket"], name="e", model=model)
    topics.judge("e", [("term", "comet", True)])
    rows = topics.expand(name="e", exclude=["comet"], top=0)
    assert all(query.count("comet") == 1 for query in rows["query"])
    with pytest.raises(InputError, match="cannot be accepted"):
        topics.judge("e", [("term", "comets", True)])


def test_a_further_exclusion_adds_to_the_saved_ones(topics, caplog):
    topics.expand(**WITHOUT, name="e")
    assert topics.expand(name="e", exclude=["crater"])["query"][0].endswith("AND NOT comet AND NOT crater")
    assert "NOT comet" not in topics.expand(["rocket"], name="e", exclude=["crater"])["query"][0]
    assert "no longer excludes: comet" in caplog.text


def test_a_stopped_word_leaves_the_export_even_if_it_was_accepted(topics):
    topics.expand(["rocket"], name="e")
    topics.judge("e", [("term", "orbit", True)])
    assert "orbit" in topics.export("list", name="e").split()
    topics.build(stop_words=["orbits"])
    assert not topics.expansions()["current"].any()
    assert "orbit" not in topics.export("list", name="e").split()
    assert topics.expansions()["current"].to_list() == [False, False, True]
