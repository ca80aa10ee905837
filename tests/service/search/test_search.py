from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.service import InputError, Workspace
from termweave.service.search.indexing import index_texts

DOCUMENTS = {
    "title": {"title": "OIL Barrels", "text": "Card prices fell.", "date": "2024-01-31T23:30", "label": "Oil"},
    "barrel": {"text": "She sold one barrel of oil, and quickly.", "date": "2024-02-01", "source": "Wire"},
    "cards": {"text": "Stolen credit\ncards were sold at https://shop.example.org/mice for CVE-2021-44228."},
    "apart": {"text": "He has no credit. Cards and barrelhouse music amuse him."},
    "long": {"text": "word " * 50 + "a \x1b[31mneedle\x1b[0m, needle here " + "word " * 50},
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("search") / "workspace")
    workspace.add({"id": name} | fields for name, fields in DOCUMENTS.items())
    return workspace


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("barrel", "barrel title"),
        ('"BARRELS"', "barrel title"),
        ("sell", "barrel cards"),
        ("sells", "barrel cards"),
        ("quickly", "barrel"),
        ('"credit card"', "cards"),
        ('"barrels card"', ""),
        ('"barrel of oil"', "barrel"),
        ("credit card", "apart cards"),
        ("oil NOT sold", "title"),
        ("NOT (oil OR credit)", "long"),
        ("music OR oil AND price", "apart title"),
        ("cve-2021-44228", "cards"),
        ("CVE-2021-4422", ""),
        ("example.org AND mouse", "cards"),
        ("zebra", ""),
    ],
)
def test_matches(workspace, query, ids):
    assert sorted(workspace.search(query, top=0)["id"]) == ids.split()


def test_filters(workspace):
    def ids(**filters):
        return workspace.search("oil", **filters)["id"].to_list()

    assert ids(until=date(2024, 1, 31)) == ids(label="oil") == ["title"]
    assert ids(since=date(2024, 2, 1)) == ids(source="wire") == ["barrel"]


def test_pages_follow_each_other(workspace, cli):
    every = workspace.search("NOT zebra", top=0)["id"].to_list()
    pages = [workspace.search("NOT zebra", top=2, offset=offset)["id"].to_list() for offset in (0, 2, 4, 10**30)]
    assert pages == [every[:2], every[2:4], every[4:], []]
    printed = cli("search", "NOT zebra", "--offset", 3, "--top", 0, "--workspace", workspace.path, "--format", "json")
    assert [row["id"] for row in printed.rows] == every[3:]
    with pytest.raises(InputError, match="offset"):
        workspace.search("oil", offset=-1)


@pytest.mark.parametrize("query", ["need*", "neadle~1", "=needle", '"needle here"~1', "text:needle"])
def test_every_kind_of_term_is_shown_in_the_snippet(workspace, query):
    assert "needle" in workspace.search(query)["snippet"].item()


def test_a_snippet_is_the_text_around_the_match(workspace):
    assert workspace.search("quickly")["snippet"].item() == DOCUMENTS["barrel"]["text"]
    snippet = workspace.search("needle")["snippet"].item()
    assert snippet[0] == snippet[-1] == "…"
    assert ", needle here word" in snippet


def test_a_query_without_a_word_is_refused(workspace):
    with pytest.raises(InputError, match="no word to search for"):
        workspace.search("oil AND ???")


RUNS = st.lists(st.sampled_from("abc"), max_size=8)


@given(
    st.lists(RUNS, min_size=1, max_size=5),
    st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=4), max_size=5),
)
def test_phrase_counts_match_a_direct_search(documents, phrases):
    index = index_texts(pl.Series([" ".join(words) for words in documents]))
    expected = [
        [sum(words[at : at + len(run)] == run for at in range(len(words))) for words in documents] for run in phrases
    ]
    assert index.count([" ".join(run) for run in phrases]).toarray().tolist() == expected
