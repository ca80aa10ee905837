import pytest
from corpora import about, topical


def test_explain_gives_a_path_that_search_confirms_and_shares_that_add_up(topics):
    term = topics.expand(["rocket"])["paths"][0][0][-1]
    evidence = topics.explain(term, seeds=["rocket"], snippets=3)
    found = topics.search(term, top=0)
    assert (evidence["hits"], evidence["sources"], evidence["authors"]) == (len(found), 2, 4)
    assert (
        evidence["new"] == len(topics.search(f"{term} NOT rocket", top=0)) == evidence["hits"] - evidence["with_seeds"]
    )
    assert (evidence["path"][0], evidence["path"][-1]) == ("rocket", term)
    assert [link["hits"] for link in evidence["links"]] == [
        len(topics.search(link["query"], top=0)) for link in evidence["links"]
    ]
    assert sum(share["share"] for share in evidence["shares"]) == pytest.approx(1, abs=0.002)
    assert evidence["precision"] is None
    assert evidence["queries"][0]["rank"] == 1
    assert {item["source"] for item in evidence["snippets"][:2]} == {"general", "space-forum"}
    for item in evidence["snippets"]:
        assert term in item["snippet"]
        assert topical()[item["row"] - 1]["id"] == item["id"]


def test_a_published_models_shares_are_the_parts_of_its_score(topics):
    row = topics.expand(["rocket"], model=3).row(0, named=True)
    shares = topics.explain(row["paths"][1][-1], seeds=["rocket"], model="3")["shares"]
    assert [share["signal"] for share in shares] == ["centrality", "similarity"]
    assert sum(share["value"] for share in shares) == pytest.approx(row["score"], abs=0.001)


def test_variants(built):
    near = {"r0ck3t": "orbit", "rоcket": "comet", "rockeet": "galaxy", "Rockets": "planet", "socket": "crater"}
    texts = [about(word, other, "capsule", "booster") for word, other in near.items()]
    # One step from "rocket" too, but among other subjects.
    workspace = built([*topical(), *texts, about("rockat", "oven", "flour", "dough")])
    evidence = workspace.explain("rocket")
    kinds = {item["variant"]: item["kind"] for item in evidence["variants"]}
    assert kinds == {"r0ck3t": "digits for letters", "rоcket": "look-alike characters", "rockeet": "misspelling"}
    assert [item["spelling"] for item in evidence["spellings"]] == ["rocket", "Rockets"]
    assert "r0ck3t" in workspace.export("list", seeds=["rocket"], variants=True).split()
    assert "r0ck3t" not in workspace.export("list", seeds=["rocket"]).split()


def test_triage_puts_the_topic_first_by_document_source_and_author(topics):
    documents = topics.triage(["rocket"], top=0)
    assert len(documents) == 360
    assert set(documents["label"][:60]) == {"space"}
    assert not topics.triage(["rocket"], new=True, top=0)["seed"].any()
    sources = topics.triage(["rocket"], by="source")
    assert sources.select("source", "documents").rows()[:2] == [("space-forum", 40), ("general", 120)]
    assert all("space" in author for author in topics.triage(["rocket"], by="author", top=4)["author"])
    assert set(topics.triage(["rocket"], source="general")["source"]) == {"general"}
