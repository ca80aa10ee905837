"""Long documents, widths, word families, growing corpora, and the figures that are shown."""

import logging
import random

import polars as pl
import pytest
from corpora import TOPICS, about, topical

from termweave.service import InputError

FIGURES = [f"{share}{end}" for share in ("precision", "new_precision") for end in ("", "_low", "_high")]


def terms(rows):
    return {path[-1] for paths in rows["paths"] for path in paths}


def test_a_topic_inside_long_documents_is_found_and_shown_at_its_passage(built):
    posts = [record["text"] for record in topical(120)]
    random.Random(0).shuffle(posts)
    workspace = built(["\n\n".join(posts[at : at + 12]) for at in range(0, len(posts), 12)], encoder="none")
    rows = workspace.expand(["rocket"])
    assert terms(rows)
    assert terms(rows) <= set(TOPICS["space"].split())
    assert rows["hits"].to_list() == [len(workspace.search(query, top=0)) for query in rows["query"]]
    for snippet in workspace.triage(["rocket"], top=10)["snippet"]:
        assert any(word in snippet for word in TOPICS["space"].split())
        assert not any(word in snippet for word in TOPICS["baking"].split())


def test_a_wider_width_finds_at_least_as_much_and_is_saved(topics):
    # One story in six is of both space and sailing, and so lies at the topic's edge.
    space, sailing = (TOPICS[label].split() for label in ("space", "sailing"))
    chance = random.Random(0)
    mixed = [about(*chance.sample(space[1:], 2), *chance.sample(sailing, 2)) for _ in range(72)]
    topics.add([{"id": f"mixed-{at}", "text": text} for at, text in enumerate(mixed)], source="mixed")
    found = [topics.expand(["rocket"], width=width)["new"].sum() for width in ("narrow", "medium", "wide")]
    assert found == sorted(found)
    assert found[0] < found[2]
    topics.expand(["rocket"], width="wide", name="space")
    assert set(topics.expand(name="space")["width"]) == {"wide"}
    with pytest.raises(InputError, match="narrow, medium"):
        topics.expand(["rocket"], width="huge")


def test_seeds_that_find_their_whole_topic_are_told_so(topics, caplog):
    with caplog.at_level(logging.WARNING, "termweave"):
        assert topics.expand(TOPICS["space"].split()[:9], width="narrow").is_empty()
    assert "nearly all" in caplog.text


def test_the_seeds_own_family_comes_first(built):
    records = topical()
    for record in [record for record in records[:60] if "rocket" not in record["text"]][:6]:
        record["text"] += " The rocketry was new."
    assert built(records).expand(["rocket"])["query"][0] == "rocketry"


def test_a_saved_expansion_keeps_its_queries_when_documents_arrive(topics):
    before = topics.expand(["rocket"], name="space")
    topics.add([record | {"id": f"more-{record['id']}"} for record in topical(1, seed=5)], source="more")
    after = topics.expand(name="space")
    assert set(before["query"]) <= set(after["query"])
    assert topics.replay("space").equals(after)
    assert topics.expand(name="space").equals(after)
    assert len(topics.expansions()) == 2


def test_precision_waits_for_verdicts_and_then_has_an_interval(topics):
    assert topics.expand(["rocket"], name="space").select(FIGURES).null_count().row(0) == (
        len(topics.expand(["rocket"])),
    ) * len(FIGURES)
    assert topics.triage(["rocket"], by="source")["relevant"].is_null().all()
    for _ in range(20):
        (asked,) = topics.next_to_judge("space")["id"]
        topics.judge("space", [("document", asked, asked.startswith("space"))])
    shown = topics.expand(name="space").drop_nulls("precision")
    assert len(shown)
    assert shown.select(pl.col("precision").is_between("precision_low", "precision_high").all()).item()
    for query, low, high in shown.select("query", "precision_low", "precision_high").iter_rows():
        assert low <= (topics.search(query, top=0)["label"] == "space").mean() <= high
