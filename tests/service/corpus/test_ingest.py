import json
import stat
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest
from readers.samples import save, zipped

from termweave.loaders.errors import InputError, WorkspaceError
from termweave.loaders.readers.options import ReadOptions
from termweave.service import Workspace
from termweave.service.compute.workers import Workers
from termweave.service.corpus import reading, writing
from termweave.service.corpus.ingest import IngestResult, ingest, ingest_records
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.folder import Folder

DEFAULTS = ReadOptions()


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "workspace")


def stored(folder, *columns):
    corpus = Corpus(folder, folder.manifest())
    return corpus.with_texts(corpus.occurrences, "title", "text").select(columns or pl.exclude("part")).rows()


def skipped(folder):
    return Corpus(folder, folder.manifest()).skipped.rows()


def test_a_text_is_stored_once_with_every_occurrence(tmp_path, folder):
    path = save(tmp_path / "a.csv", "id,text,source\n1,café,north\n2, cafe\u0301 ,south\n1,other,north\n4,,north\n")
    assert ingest(folder, [path], DEFAULTS) == IngestResult(records=4, documents=2, duplicates=1, skipped=1)
    assert sorted(stored(folder, "id", "text", "source", "row")) == [
        ("1", "café", "north", 2),
        ("1", "other", "north", 4),
        ("2", "café", "south", 3),
    ]
    assert pl.read_parquet(Corpus(folder, folder.manifest()).parts).height == 2
    assert skipped(folder) == [(str(path), 5, "No text.")]


def test_only_null_and_blank_rows_are_skipped(folder):
    texts = [None, " ", "👀", "https://example.org", "the of and"]
    assert ingest_records(folder, [{"text": text} for text in texts], DEFAULTS, source="s") == IngestResult(5, 3, 0, 2)


def test_order_and_repetition_do_not_matter(tmp_path):
    a = save(tmp_path / "a.csv", "text,label\nshared,x\nshared,x\nonly a,y\n,z\n")
    b = save(tmp_path / "b.jsonl", '{"id": 1, "text": "shared"}\n{"id": 1, "title": "only b"}\n')
    states = []
    for number, calls in enumerate([[[a], [b]], [[b], [a]], [[b, a]], [[a, a], [b], [a]]]):
        folder = Folder(tmp_path / f"w{number}")
        for paths in calls:
            ingest(folder, paths, DEFAULTS)
        states.append((folder.manifest().corpus, stored(folder), skipped(folder)))
    assert len(states[0][1]) == 5
    assert states[1:] == states[:-1]


def test_the_corpus_hash_covers_metadata_but_not_location(tmp_path):
    hashes = []
    for place, label in [("here", "x"), ("there", "x"), ("other", "y")]:
        folder = Folder(tmp_path / f"w-{place}")
        ingest(folder, [save(tmp_path / place / "a.csv", f"text,label\nfirst,{label}\n")], DEFAULTS)
        hashes.append(folder.manifest().corpus)
    assert hashes[0] == hashes[1] != hashes[2]


def test_shifted_rows_add_nothing_but_update_the_row(tmp_path, folder):
    ingest(folder, [save(tmp_path / "a.csv", "text\nfirst\nfirst\n")], DEFAULTS)
    before = folder.manifest().corpus
    assert ingest(folder, [save(tmp_path / "a.csv", "text\n\nfirst\nfirst\n")], DEFAULTS).documents == 0
    assert stored(folder, "id", "row") == [("a.csv:2", 3), ("a.csv:3", 4)]
    assert folder.manifest().corpus == before


@pytest.mark.parametrize("step", [1, -1])
def test_a_file_named_by_folder_and_by_itself_counts_once(tmp_path, folder, step):
    file = save(tmp_path / "in" / "sub" / "a.txt", "first")
    for path in [tmp_path / "in", file][::step]:
        ingest(folder, [path], DEFAULTS)
    assert stored(folder, "id") == [("sub/a.txt",)]


def test_a_changed_file_updates_labels_and_loses_nothing(tmp_path, folder):
    ingest(folder, [save(tmp_path / "a.csv", "id,text,label\n1,first,x\n2,second,x\n3,,x\n")], DEFAULTS)
    ingest(folder, [save(tmp_path / "a.csv", "id,text,label\n1,first,y\n2,edited,x\n")], DEFAULTS)
    assert sorted(stored(folder, "id", "text", "labels")) == [
        ("1", "first", ["y"]),
        ("2", "edited", ["x"]),
        ("2", "second", ["x"]),
    ]
    assert skipped(folder) == []


def test_records_in_memory(folder):
    frame = pl.DataFrame({"Title": ["Only a title"], "date": [datetime(2024, 3, 15)], "labels": [["x", "y"]]})
    for _ in range(2):
        ingest_records(folder, frame, DEFAULTS, source="feed")
    assert stored(folder, "id", "source", "title", "text", "date", "labels") == [
        ("feed:1", "feed", "Only a title", "", datetime(2024, 3, 15), ["x", "y"])
    ]
    ingest_records(folder, (row | {"labels": ["z"]} for row in frame.to_dicts()), DEFAULTS, source="feed")
    assert stored(folder, "labels") == [(["x", "y"],), (["z"],)]
    with pytest.raises(InputError, match="list of records"):
        ingest_records(folder, "a text", DEFAULTS, source="feed")


def test_strict_stops_at_a_broken_record_and_adds_nothing(tmp_path, folder):
    ingest(folder, [save(tmp_path / "a.jsonl", '{"text": "first"}\n{"text": ""}\n')], ReadOptions(strict=True))
    before = folder.manifest()
    with pytest.raises(InputError, match=r"b\.jsonl, row 2: Not valid JSON"):
        ingest(folder, [save(tmp_path / "b.jsonl", '{"text": "second"}\n{"text\n')], ReadOptions(strict=True))
    assert folder.manifest() == before


def test_reading_nothing_fails_with_the_reason(tmp_path, folder):
    with pytest.raises(InputError, match="no file or folder"):
        ingest(folder, [tmp_path / "missing"], DEFAULTS)
    with pytest.raises(InputError, match=r"Nothing could be read.*a\.txt: The file is empty"):
        ingest(folder, [save(tmp_path / "a.txt", "")], DEFAULTS)


def test_the_workspace_is_never_its_own_input_and_is_private(tmp_path, folder):
    save(tmp_path / "a.txt", "first")
    for _ in range(2):
        assert ingest(folder, [tmp_path], DEFAULTS).records == 1
    with pytest.raises(InputError, match="workspace itself"):
        ingest(folder, [folder.path], DEFAULTS)
    assert not any(
        path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) for path in [folder.path, *folder.path.rglob("*")]
    )


def test_a_newer_format_is_refused(tmp_path, folder):
    save(folder.path / "manifest.json", json.dumps({"format": 999}))
    with pytest.raises(WorkspaceError, match="Upgrade"):
        ingest(folder, [save(tmp_path / "a.txt", "first")], DEFAULTS)


def test_workers_give_the_same_corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_WORTH_A_POOL", 1)
    for number in range(3):
        save(tmp_path / "in" / f"{number}.html", f"<html><p>Page number {number}</p></html>")
    one, two = Folder(tmp_path / "one"), Folder(tmp_path / "two")
    ingest(one, [tmp_path / "in"], DEFAULTS, workers=Workers(1))
    ingest(two, [tmp_path / "in"], DEFAULTS, workers=Workers(2))
    assert len(stored(one)) == 3
    assert stored(one) == stored(two)


@pytest.mark.parametrize("what", ["secret.zip", "{root}/secret.zip", "hidden.csv"])
def test_removal_leaves_nothing_behind(tmp_path, folder, monkeypatch, what):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(writing, "PART_SIZE", 12)
    kept = save(tmp_path / "secret.zip.csv", "text\nshared\nmine\n")
    secret = save(tmp_path / "secret.zip", zipped({"hidden.csv": "id,text\n1,zebra\n2,shared\n3,\n4,zebra crossing\n"}))
    ingest(folder, [secret, kept], DEFAULTS)
    save(folder.path / "builds" / ("b" * 16) / "terms", "zebra")
    folder.commit(replace(folder.manifest(), build="b" * 16))
    assert Workspace(folder.path).remove(what.format(root=tmp_path)) == 3

    fresh = Folder(tmp_path / "fresh")
    ingest(fresh, [kept], DEFAULTS)
    assert (folder.manifest().corpus, stored(folder), skipped(folder)) == (fresh.manifest().corpus, stored(fresh), [])
    for path in filter(Path.is_file, folder.path.rglob("*")):
        content = str(pl.read_parquet(path).rows()) if path.suffix == ".parquet" else path.read_text()
        assert "zebra" not in content
        assert "hidden" not in content


def test_removing_one_source_of_a_file_and_then_the_last(tmp_path, folder):
    ingest(folder, [save(tmp_path / "a.csv", "text,source\nfirst,north\nsecond,south\n")], DEFAULTS)
    with pytest.raises(InputError, match=r"no source, file or folder 'nort'.*'north'"):
        Workspace(folder.path).remove("nort")
    assert Workspace(folder.path).remove("north") == 1
    assert stored(folder, "text") == [("second",)]
    assert Workspace(folder.path).remove(str(tmp_path)) == 1
    assert (stored(folder), folder.manifest().texts, folder.manifest().corpus) == ([], [], None)


def test_a_name_that_is_both_a_source_and_a_path_is_not_guessed(tmp_path, folder, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ingest(folder, [save(tmp_path / "a.txt", "first"), save(tmp_path / "sub" / "a.txt", "second")], DEFAULTS)
    with pytest.raises(InputError, match="both a source and a path"):
        Workspace(folder.path).remove("a.txt")
    assert Workspace(folder.path).remove("./a.txt") == 1
    assert stored(folder, "text") == [("second",)]
