"""Reading in order, handing over the found set, and watching it."""

from corpora import about, topical


def test_triage_gives_unjudged_documents_once_and_says_why(space):
    space.add([record | {"id": f"copy-{record['id']}"} for record in topical()[:60]], source="copies")
    first = space.triage(name="space", top=10)
    assert first["hash"].n_unique() == 10
    assert set(first["copies"]) == {2}
    assert all(first["why"])
    space.judge("space", [("document", name, True) for name in first["id"]])
    second = space.next_to_judge("space", order="likely", top=10)
    assert not set(second["hash"]) & set(first["hash"])
    assert set(second["label"]) == {"space"}
    assert {name.removeprefix("copy-") for name in second["like"]} <= {
        name.removeprefix("copy-") for name in first["id"]
    }


def test_triage_follows_the_verdicts_to_another_topic(space):
    assert "music" not in space.triage(name="space", top=100)["label"][:60]
    space.judge("space", [("document", f"music-{at}", True) for at in range(15)])
    space.judge("space", [("document", f"space-{at}", False) for at in range(15)])
    assert (space.triage(name="space", top=90)["label"] == "music").sum() >= 40


def test_results_are_the_matches_with_the_accepted_and_without_the_rejected(space):
    query = space.expand(name="space")["query"][0]
    by_seed, by_query = (set(space.search(text, top=0)["id"]) for text in ("rocket", query))
    rejected, accepted = sorted(by_seed)[:2]
    space.judge("space", [("document", rejected, False), ("document", accepted, True), ("document", "music-0", True)])
    rows = {row["id"]: row for row in space.results("space").to_dicts()}
    assert set(rows) == (by_seed | by_query | {"music-0"}) - {rejected}
    for name, row in rows.items():
        assert row["queries"] == ["rocket"] * (name in by_seed) + [query] * (name in by_query)
        assert row["verdict"] == ("accepted" if name in (accepted, "music-0") else None)
        assert row["snippet"]
        assert row["source"]


def test_a_watch_lists_only_what_is_newly_found(space, cli):
    watch = ("results", "--name", "space", "--since-run", 1, "--format", "json", "--workspace", space.path)
    assert cli(*watch).rows == []
    texts = {"new": about("rocket", "comet", "friend"), "other": about("oven", "flour", "friend")}
    texts["again"] = space.show(space.search("rocket")["id"][0])["text"][0]
    space.add([{"id": name, "text": text} for name, text in texts.items()], source="feed")
    assert [row["id"] for row in cli(*watch).rows] == ["new"]
    assert [row["id"] for row in cli(*watch, "--once").rows] == ["new"]
    assert cli(*watch, "--once").rows == []
    assert len(space.expansions()) == 1


def test_compare_tells_real_change_from_equivalent_terms(topics):
    topics.expand(["rocket"], name="one")
    topics.expand(["orbit"], name="alike")
    topics.expand(["rocket", "violin"], name="wider")
    assert "equivalent" in topics.compare("alike", "one")["change"]
    assert not {"new", "gone"} & set(topics.compare("alike", "one")["change"])
    changes = topics.compare("wider", "one")
    assert changes.filter(change="new")["documents"].min() > 0
    assert changes.filter(change="gone").is_empty()


def test_an_author_is_ranked_with_every_copy(space):
    text = about("rocket", "orbit", "planet", "comet")
    space.add([{"id": f"spam-{at}", "text": text, "author": "spammer"} for at in range(50)], source="spam")
    first = space.triage(name="space", by="author").row(0, named=True)
    assert (first["author"], first["documents"], first["copies"], first["with_seeds"]) == ("spammer", 1, 50, 50)
