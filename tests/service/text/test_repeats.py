import numpy as np
import polars as pl
from corpora import TOPICS, about, topical
from hypothesis import given
from hypothesis import strategies as st

from termweave.service.text.repeats import RUN_WORDS, find_repeats
from termweave.service.text.tokenise import tokenise

RELEASE = (
    "The board of the widget company announced a merger with the gadget company on {day}. The merger gives the widget "
    "and the gadget one factory and one chairman. Each shareholder of the widget company gets a dividend, and the "
    "chairman thanked every shareholder for their patience during the long review of the merger in {place}."
)


def frequencies(workspace):
    return dict(workspace.rank("tfidf", top=0).select("term", "frequency").iter_rows())


def test_a_release_reposted_with_edits_counts_once_and_search_finds_each(built):
    reposts = [RELEASE.format(day=f"day {number}", place=f"region {number % 7}") for number in range(200)]
    texts = [record["text"] for record in topical(20)] + reposts
    workspace = built(texts, phrases=False, min_documents=1)
    assert workspace.status()["near_duplicates"] == 199
    assert frequencies(workspace)["merger"] == 3
    for method in ("eigenvector", "tfidf"):
        assert not {"merger", "widget", "company", "day", "region"} & set(workspace.rank(method, top=10)["term"])
    found = workspace.search("merger", top=0)
    assert len(found) == 200
    assert found["near_duplicate_of"].value_counts(sort=True)["count"].to_list() == [199, 1]
    assert workspace.triage(["merger"], top=1)["copies"].item() == 200
    assert frequencies(built(texts, phrases=False, count_repeats=True))["merger"] == 600


def test_a_quoted_post_counts_for_its_author_and_the_reply_for_its_own_words(built):
    post = RELEASE.format(day="Monday", place="Oslo")
    quoted = "\n".join(f"> {post[at : at + 60]}" for at in [0]) + post[60:].replace(". ", ".\n> ")
    own = "I doubt it, since the regulator has not seen the paperwork, and the union has still to hold its ballot."
    workspace = built([f"{quoted}\n\n{own}", post], phrases=False)
    assert frequencies(workspace)["merger"] == 3
    mentions = "MATCH (d:Document)-[:MENTIONS]->(t:Term {text: $term}) RETURN d.id AS id"
    assert workspace.query(mentions, {"term": "merger"}) == [{"id": "1"}]
    assert workspace.query(mentions, {"term": "regulator"}) == [{"id": "0"}]


def test_a_footer_or_signature_counts_once_and_makes_no_query(built):
    records = topical(30)
    for record in records:
        record["text"] += "\nCopyright of the astronomy newsletter" if record["label"] == "space" else ""
    workspace = built(records, min_documents=1)
    assert frequencies(workspace)["copyright"] == 1
    terms = {path[-1] for paths in workspace.expand(["rocket"])["paths"].to_list() for path in paths}
    assert terms
    assert terms <= set(TOPICS["space"].split())


def test_one_text_from_two_sources_keeps_both(built):
    text = about("apple", "pear")
    workspace = built([{"id": "a", "source": "one", "text": text}, {"id": "b", "source": "two", "text": text}])
    assert frequencies(workspace) == {"apple": 1, "pear": 1}
    assert workspace.search("apple").select("id", "source").rows() == [("a", "one"), ("b", "two")]


@given(
    st.lists(st.lists(st.sampled_from(["a b c d e f g", "h i j k l", "m", "n"]), max_size=6), min_size=1, max_size=4)
)
def test_repeated_runs_match_a_direct_search(pieces):
    # A word of its own ends each document, so that no whole line repeats.
    documents = [[*" ".join(piece).split(), f"end{number}"] for number, piece in enumerate(pieces)]
    tokens = tokenise(pl.Series([" ".join(words) for words in documents]))
    expected, seen = [], set()
    for words in documents:
        runs = [tuple(words[at : at + RUN_WORDS]) for at in range(len(words) - RUN_WORDS + 1)]
        covered = {at + step for at, run in enumerate(runs) if run in seen for step in range(RUN_WORDS)}
        expected += [at in covered for at in range(len(words))]
        seen.update(runs)
    assert find_repeats(tokens, np.arange(len(tokens.spellings)), np.arange(len(documents))).tokens.tolist() == expected
