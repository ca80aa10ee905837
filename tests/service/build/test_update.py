"""An update counts exactly, carries forward what was learnt, and says so."""

import shutil

import numpy as np
import polars as pl
import pytest
from corpora import about, topical
from hypothesis import given
from hypothesis import strategies as st

from termweave.service import ReadOptions, Workspace, WorkspaceError
from termweave.service.analysis.network import with_texts
from termweave.service.compute.arrays import offsets_of
from termweave.service.vectors import word2vec

MORE = [
    {"id": f"more-{noun}", "text": about("zeppelin", "rocket", noun)} for noun in ("planet", "orbit", "comet", "moon")
]


def build_of(workspace):
    return workspace._builds.open()[1]


def similar(build):
    texts = build.terms["text"]
    return {(texts[source], texts[target]): value for source, target, value in build.files.table("similar").rows()}


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """A workspace, its update after a few more documents, and the full build of those."""
    folder = tmp_path_factory.mktemp("update")
    first = Workspace(folder / "first")
    first.add(topical(50), source="old")
    first.build()
    updated = Workspace(shutil.copytree(first.path, folder / "updated"))
    updated.add(MORE, source="more")
    updated.expand(["rocket"], name="space")
    full = Workspace(shutil.copytree(updated.path, folder / "full"))
    full.build(full=True)
    return first, updated, full


@pytest.fixture
def updated(builds, tmp_path):
    return Workspace(shutil.copytree(builds[1].path, tmp_path / "workspace"))


def test_an_update_has_its_own_name_and_tells_where_its_vectors_came_from(builds):
    first, updated, full = builds
    assert len({build_of(workspace).name for workspace in builds}) == 3
    assert updated.status() == full.status() | {"vectors_from": build_of(first).name}
    assert full.status()["vectors_from"] is None


def test_counts_and_search_are_those_of_a_full_build(builds):
    _, updated, full = builds
    one, other = build_of(updated), build_of(full)
    assert one.terms.drop("community").equals(other.terms.drop("community"))
    for table in ("edges", "mentions", "vocabulary"):
        assert one.files.table(table).equals(other.files.table(table))
    assert (one.space.postings != other.space.postings).nnz == 0
    assert updated.search("zeppelin OR oven", top=0).equals(full.search("zeppelin OR oven", top=0))


def test_the_graph_keeps_the_npmi_that_has_hardly_moved(builds):
    first, updated, full = (
        with_texts(build.graph_edges.collect(), build.terms["text"]) for build in map(build_of, builds)
    )
    assert updated.drop("npmi").equals(full.drop("npmi"))
    assert 0 < (updated["npmi"] - full["npmi"]).abs().max() <= 0.01
    kept = (len(table.join(first, on=first.columns)) for table in (updated, full))
    assert next(kept) > 0.8 * len(first) > next(kept)


def test_old_terms_keep_their_neighbours_and_communities_and_a_new_one_gets_its_own(builds):
    first, updated, _ = map(build_of, builds)
    before, after = similar(first), similar(updated)
    assert {pair: value for pair, value in after.items() if pair[0] != "zeppelin"} == before
    communities = dict(updated.terms.select("text", "community").rows())
    assert communities == dict(first.terms.select("text", "community").rows()) | {"zeppelin": communities["rocket"]}
    nearest = max((pair for pair in after if pair[0] == "zeppelin"), key=after.get)
    assert communities[nearest[1]] == communities["rocket"]


def test_new_passages_are_linked_to_their_topic_and_old_ones_keep_their_links(builds):
    def links(workspace):
        corpus, build = workspace._builds.open()
        ids = corpus.documents["id"].gather(build.units.independent[build.units.group_of_passage])
        return {(ids[int(a)], ids[int(b)]) for a, b in zip(*build.space.steps.links.nonzero(), strict=True)}

    before, after = links(builds[0]), links(builds[1])
    assert before < after
    assert {source for source, _ in after - before} == {record["id"] for record in MORE}
    assert all(target.startswith(("space", "more")) for _, target in after - before)


def test_replay_holds_on_an_update_and_names_the_cause_after_a_full_build(builds):
    _, updated, full = builds
    assert len(updated.replay("space"))
    with pytest.raises(WorkspaceError, match=r"was an update of build \w+, and today's is a full one"):
        full.replay("space")


def test_an_update_is_kept_and_updated_again(updated):
    name, origin = build_of(updated).name, updated.status()["vectors_from"]
    updated.build()
    assert build_of(updated).name == name
    updated.add([{"text": about("oven", "moon")}])
    assert updated.build()["vectors_from"] == origin


@pytest.mark.parametrize("change", ["growth", "subject", "setting", "removal", "replacement"])
def test_a_full_build_happens_by_itself(updated, tmp_path, change):
    settings = {"window": 3} if change == "setting" else {}
    if change == "growth":
        updated.add(topical(15, seed=5), source="many")
    elif change == "subject":
        nouns = ("hammer", "chisel", "wrench", "ladder", "shovel", "bucket", "trowel", "mallet")
        updated.add([{"text": about(a, b, "toolbox")} for a in nouns for b in nouns if a < b])
    elif change == "removal":
        updated.remove("more", yes=True)
    elif change == "replacement":
        pl.DataFrame({"id": ["x"], "text": [about("rocket")], "note": [about("oven")]}).write_csv(tmp_path / "x.csv")
        updated.ingest(tmp_path / "x.csv")
        assert updated.build()["vectors_from"]
        updated.ingest(tmp_path / "x.csv", options=ReadOptions(text_column="note"))
    assert updated.build(**settings)["vectors_from"] is None


@given(st.lists(st.lists(st.integers(0, 30), max_size=80), min_size=1, max_size=4))
def test_a_new_entry_is_learnt_from_each_of_its_uses_once_and_within_its_document(documents):
    ids = np.array([100 * number + entry for number, run in enumerate(documents) for entry in run], int)
    lesson = word2vec.Lesson(ids, offsets_of(np.array(list(map(len, documents)))), np.ones(400, int))
    kept = word2vec.around(lesson, np.arange(400) % 100 == 0)
    assert kept.ids[kept.ids % 100 == 0].tolist() == ids[ids % 100 == 0].tolist()
    assert all(len(set(run // 100)) <= 1 for run in np.split(kept.ids, kept.offsets[1:-1]))
