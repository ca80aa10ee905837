"""More documents cost only their own reading, and a full build then gives what one from scratch gives."""

import json
import os
import shutil
import time
import zipfile
from collections import Counter
from itertools import pairwise

import pytest
from corpora import build_files, topical

from termweave.loaders.readers import formats
from termweave.service import ReadOptions, Workspace
from termweave.service.build import shards
from termweave.service.text import tagger


@pytest.fixture
def work(monkeypatch):
    """Notes each file opened, text tokenised and context tagged."""
    done = {"files": [], "texts": [], "contexts": []}

    def watch(module, name, kind, describe):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args: (done[kind].extend(describe(*args)), function(*args))[1])

    def contexts(_, __, passages):
        for start, end in pairwise(passages.offsets):
            seen = tuple(passages.words[start:end]), tuple(passages.spaces[start:end])
            yield from ((*seen, at - start) for at in passages.wanted if start <= at < end)

    watch(formats, "identify", "files", lambda file, _: [file.place.name])
    watch(shards, "tokenise_addresses", "texts", list)
    watch(tagger, "tag", "contexts", contexts)
    return done


def write(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    time.sleep(0.03)  # A file is trusted to stay as it is only once its clock has ticked.


@pytest.mark.parametrize("tagging", ["sample", "token"])
def test_one_percent_more(tmp_path, work, tagging):
    old, new = topical(50), [*topical(1, seed=9)[:2], {"text": "The zeppelin and the rocket were near the hangar."}]
    grown = Workspace(tmp_path / "grown", workers=1)
    write(tmp_path / "pile/old.jsonl", old)
    grown.ingest(tmp_path / "pile")
    grown.build(tagging=tagging, min_documents=1)
    before = {kind: len(done) for kind, done in work.items()}
    assert before["texts"] == len(old)

    write(tmp_path / "pile/new.jsonl", new)
    result = grown.ingest(tmp_path / "pile")
    grown.build()
    assert (result.records, result.documents, result.duplicates) == (303, 3, 300)
    assert work["files"] == ["old.jsonl", "new.jsonl"]
    assert work["texts"][len(old) :] == [record["text"] for record in new]
    assert before["contexts"] < len(work["contexts"]) < 1.1 * before["contexts"]
    assert max(Counter(work["contexts"]).values()) == 1

    scratch = Workspace(tmp_path / "scratch", workers=1)
    scratch.ingest(tmp_path / "pile")
    scratch.build(tagging=tagging, min_documents=1)
    grown.build(full=True)
    assert build_files(grown.path) == build_files(scratch.path)


def test_another_setting_tokenises_and_tags_nothing_again(topics, work):
    edges = topics.status()["edges"]
    assert topics.build(window=2)["edges"] < edges
    assert work == {"files": [], "texts": [], "contexts": []}


def test_a_file_is_read_again_if_anything_about_it_changed(tmp_path, work):
    path, workspace = tmp_path / "pile/posts.jsonl", Workspace(tmp_path / "workspace")
    write(path, [{"text": "apple", "note": "plum"}])
    workspace.ingest(path)
    status = path.stat()
    write(path, [{"text": "lemon", "note": "plum"}])
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    time.sleep(0.03)
    assert workspace.ingest(path).documents == 1
    assert workspace.ingest(path, options=ReadOptions(text_column="note")).documents == 1
    assert len(work["files"]) == 3


def test_a_file_that_is_passed_over_keeps_its_counts_and_skips(tmp_path, work):
    write(tmp_path / "posts.jsonl", [{"text": "apple"}, {"text": ""}, {"text": "pear"}])
    with zipfile.ZipFile(tmp_path / "posts.zip", "w") as archive:
        archive.write(tmp_path / "posts.jsonl", "inner/posts.jsonl")
    time.sleep(0.03)
    workspace = Workspace(tmp_path / "workspace")
    workspace.ingest(tmp_path / "posts.zip")
    workspace.add([{"text": "plum"}])
    opened, skipped = len(work["files"]), workspace.skipped()
    again = workspace.ingest(tmp_path / "posts.zip")
    assert (again.records, again.documents, again.duplicates, again.skipped) == (3, 0, 2, 1)
    assert len(work["files"]) == opened
    assert len(skipped) == 1
    assert workspace.skipped().equals(skipped)


def test_a_restored_backup_is_not_taken_to_hold_later_files(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    workspace.add([{"text": "plum"}])
    shutil.copytree(workspace.path, tmp_path / "backup")
    write(tmp_path / "posts.jsonl", [{"text": "apple"}])
    workspace.ingest(tmp_path / "posts.jsonl")
    shutil.copytree(tmp_path / "backup", workspace.path, dirs_exist_ok=True)
    assert workspace.ingest(tmp_path / "posts.jsonl").documents == 1


def test_what_was_removed_leaves_the_cache_and_can_be_read_again(tmp_path):
    write(path := tmp_path / "posts.jsonl", topical(2))
    workspace = Workspace(tmp_path / "workspace")
    workspace.ingest(path)
    workspace.build()
    assert list(workspace.path.glob("cache/*"))
    assert workspace.remove("general") == 6
    assert not list(workspace.path.glob("cache/*"))
    assert workspace.ingest(path).documents == 6
