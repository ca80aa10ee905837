import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.loaders.errors import InputError
from termweave.service import Workspace
from termweave.service.analysis.aliases.contexts import log_ratios

TOPICS = {
    "garden": "soil compost spade trowel mulch border lawn hedge frost shed greenhouse seedling blossom petal manure",
    "kitchen": "oven flour butter pan sauce recipe onion garlic dough knife salt pepper kettle spoon biscuit",
    "railway": "train platform ticket signal carriage track station engine tunnel timetable driver fare bridge wagon",
    "music": "guitar chord melody drum concert piano rhythm choir violin tempo singer stage ballad trumpet",
    "harbour": "boat anchor sail tide dock crew mast rope ferry cargo wave buoy captain deck",
}
FRAMES = ("planted fresh {} bulbs", "a red {} bloomed", "dig each {} deeply", "pick yellow {} stems", "wild {} bulbs")
PLANTED = {"zorvik": 12, "tu1ip": 5, "kettle": 14, "ann-blo": 12}


def post(chance, topic, word=None):
    parts = [f"the {one} and {other}" for one, other in (chance.sample(TOPICS[topic].split(), 2) for _ in range(4))]
    if word:
        parts[1:1] = [frame.format(word) for frame in chance.sample(FRAMES, 2)]
    return ", ".join(parts) + "."


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    chance = random.Random(0)
    rows = [{"id": f"{topic} {at}", "text": post(chance, topic)} for topic in TOPICS for at in range(120)]
    for word, count in (PLANTED | {"tulip": 100}).items():
        rows += [{"id": f"{word} {at}", "text": post(chance, "garden", word)} for at in range(count)]
    with Workspace(tmp_path_factory.mktemp("aliases") / "workspace") as workspace:
        workspace.add(rows)
        workspace.build(encoder="none")
        yield workspace


def ids(word):
    return {f"{word} {at}" for at in range(PLANTED[word])}


def test_each_kind_of_alias_is_found_with_its_documents(workspace, cli):
    rows = {row["term"]: row for row in cli("aliases", "tulip", "-w", workspace.path, "--format", "json").rows}
    assert set(list(rows)[:4]) == set(PLANTED)
    assert {"zorvik", "tu1ip", "kettle"} <= {term for term, row in rows.items() if row["strong"]} <= set(PLANTED)
    assert [rows[word]["kind"] for word in PLANTED] == ["rare word", "respelling", "ordinary word", "rare word"]
    for word, count in PLANTED.items():
        assert (set(rows[word]["ids"]), rows[word]["documents"], rows[word]["shared"]) == (ids(word), count, 0)
        assert rows[word]["total"] == len(workspace.search(word, top=0))


def test_like_contexts_are_shown_side_by_side(workspace):
    row = workspace.aliases("tulip").filter(term="zorvik").row(0, named=True)
    assert any(f.format("zorvik") in row["alias_context"] and f.format("tulip") in row["term_context"] for f in FRAMES)
    assert row["term_context"] in workspace.show(row["term_id"])["text"].item()
    assert row["alias_context"] in workspace.show(row["ids"][0])["text"].item()


def test_a_word_that_only_shares_a_topic_is_not_strong(workspace):
    assert not workspace.aliases("violin")["strong"].any()
    assert workspace.expand(["violin"])["alias_of"].is_null().all()


def test_an_expansion_offers_strong_aliases_until_they_are_rejected(workspace):
    offered = workspace.expand(["tulip"], name="tulips").filter(alias_of="tulip")
    assert offered.filter(query="tu1ip")["new"].to_list() == [PLANTED["tu1ip"]]
    assert workspace.explain("tu1ip", name="tulips")["alias_of"] == "tulip"
    assert "alias_of" in workspace.export("csv", name="tulips").splitlines()[0]
    assert workspace.replay("tulips").filter(alias_of="tulip").equals(offered)

    workspace.judge("tulips", [("term", "tu1ip", False), ("term", "zorvik", False)])
    (query,) = workspace.expand(name="tulips").filter(alias_of="tulip")["query"]
    assert query.startswith("kettle AND ")
    assert set() < set(workspace.search(query, top=0)["id"]) <= ids("kettle")


@pytest.mark.parametrize(
    "statement", [("excluded", "tu1ip"), ("unrelated_to", "tu1ip", "tulip"), ("same_as", "tu1ip", "tulip")]
)
def test_an_alias_that_something_is_stated_about_is_not_offered(workspace, statement):
    workspace.steer(*statement)
    queries = workspace.expand(["tulip"])["query"]
    workspace.steer(*statement, undo=True)
    assert "tu1ip" not in queries
    assert "tu1ip" in workspace.expand(["tulip"])["query"]


def test_a_word_that_falls_apart_in_chinese_is_found_whole(built):
    chance = random.Random(0)
    garden, railway = "土壤 花园 肥料 阳光 浇水 草坪 温室 种子", "火车 车站 车票 隧道 司机 铁路 桥梁 乘客"

    def text(topic, word):
        return "，".join(chance.sample(topic.split(), 5)) + f"，我们种植{word}开花，" + str(chance.random())

    texts = [text(garden, "玫瑰") for _ in range(40)] + [text(garden, "魈蚴") for _ in range(6)]
    texts += ["，".join(chance.choices(railway.split(), k=9)) for _ in range(100)]
    assert built(texts, encoder="none", count_repeats=True).aliases("玫瑰")["term"][0] == "魈蚴"


def test_odd_requests(built):
    workspace = built(["tulip", "the red tulip grows", "..."], encoder="none")
    assert workspace.aliases("red tulip", top=0).is_empty()
    assert workspace.aliases("tulip").is_empty()
    with pytest.raises(InputError, match="No document holds"):
        workspace.aliases("absent")


@given(st.lists(st.integers(0, 4), min_size=1, max_size=30))
def test_the_terms_contexts_are_a_distribution(own):
    background = np.repeat(np.arange(5), 10_000)
    ratios = log_ratios(np.array(own), np.arange(len(own)), background, 5)
    assert np.exp(ratios).mean() == pytest.approx(1, abs=0.01)


def test_a_name_that_a_text_states_comes_first(built):
    texts = [
        "The club Green Thumb, also known as Dirty Boots or GT12, met on Monday at Kew.",
        "We saw Green Thumb (Weeders) at work. Kew is known as a garden.",
        "Some grow tulips aka cups in Leiden.",
    ]
    workspace = built(texts, encoder="none")
    rows = workspace.aliases("green thumb")
    assert dict(rows.select("term", "stated").rows()[:3]) == {"dirty boots": True, "gt12": True, "weeders": False}
    assert workspace.aliases("tulip").filter("stated")["term"].to_list() == ["cups"]
