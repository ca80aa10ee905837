import bz2
import gzip
import io
import lzma
import multiprocessing
import os
import shutil
import sys
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers.samples import pdf, read, response, save, tarred, zipped

from termweave.loaders.readers import files, walk
from termweave.loaders.readers.batches import finish
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Deferred, clean

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("\r\n\0 e\u0301\ufeff\ud800")))
def test_cleaning_is_idempotent_and_gives_storable_text(text):
    cleaned = clean(text)
    assert clean(cleaned) == cleaned == cleaned.encode().decode()
    assert not {"\0", "\r"} & set(cleaned)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_is_one_untitled_document(tmp_path, encoding):
    (doc,) = read(tmp_path / "a.txt", " Le café\r\n\r\nest très bon\r\n".encode(encoding)).docs
    assert (doc.id, doc.title, doc.row, doc.text) == ("a.txt", None, None, "Le café\n\nest très bon")


def test_pdf(tmp_path):
    (doc,) = read(tmp_path / "a.pdf", pdf("First page", "Second page", title="Report")).docs
    assert (doc.title, doc.text, doc.author) == ("Report", "First page\n\nSecond page", "Ann")
    assert doc.date == datetime(2024, 3, 15, 11)
    assert "OCR" in read(tmp_path / "scan.pdf", pdf("")).skips[0].reason


def test_word_keeps_tables_and_insertions_in_order(tmp_path):
    document = docx.Document()
    document.core_properties.title = "Plan"
    paragraph = document.add_paragraph("Sow ")
    inserted = paragraph._p.makeelement(docx.oxml.ns.qn("w:ins"))
    inserted.append(paragraph.add_run("beans")._r)
    paragraph._p.append(inserted)
    document.add_table(1, 1).cell(0, 0).text = "In a cell"
    document.add_paragraph("Water them")
    document.save(tmp_path / "a.docx")
    (doc,) = read(tmp_path / "a.docx").docs
    assert (doc.title, doc.text) == ("Plan", "Sow beans\n\nIn a cell\n\nWater them")


def test_deferred_items_can_be_finished_in_a_daemon_without_their_files(tmp_path):
    root = tmp_path / "in"
    save(root / "a.html", "<p>page")
    save(root / "b.eml", "From: ann@example.org\n\nmessage")
    save(root / "c.zip", zipped({"c.pdf": pdf("report")}))
    save(root / "d.warc", response("http://example.org/", b"<p>capture"))
    document = docx.Document()
    document.add_paragraph("letter")
    document.save(root / "e.docx")
    items = list(walk.read([root], ReadOptions(all_text=True)))
    assert {type(item) for item in items} == {Deferred}
    shutil.rmtree(root)
    with multiprocessing.get_context("spawn").Pool(1) as daemon:
        batch = daemon.apply_async(finish, [items]).get(60)
    assert [text for _, text in batch.texts.values()] == ["page", "message", "report", "capture", "letter"]


@pytest.mark.parametrize("suffix", ["pdf", "docx", "xlsx", "parquet", "zip", "tar", "json", "warc", "eml"])
def test_a_damaged_file_is_listed_and_the_rest_is_read(tmp_path, suffix):
    save(tmp_path / f"a.{suffix}", "not what its name says " * 40)
    save(tmp_path / "b.txt", "kept")
    result = read(tmp_path)
    assert result.texts == ["kept"]
    assert [(skip.file, skip.broken) for skip in result.skips] == [(f"{tmp_path}/a.{suffix}", True)]


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip), ("zst", zstd), ("xz", lzma), ("bz2", bz2)])
def test_archives_within_archives(tmp_path, suffix, pack):
    inner = zipped({"in/b.csv.gz": gzip.compress(b"text\nsecond\n"), "__MACOSX/in/._b": "x", ".git/HEAD": "ref"})
    name = f"all.tar.{suffix}"
    result = read(tmp_path / name, pack.compress(tarred({"./a.txt": b"first", "more.zip": inner})))
    assert [(doc.id, doc.file, doc.text) for doc in result.docs] == [
        (f"{name}/a.txt", f"{tmp_path}/{name}/a.txt", "first"),
        (f"{name}/more.zip/in/b.csv.gz:2", f"{tmp_path}/{name}/more.zip/in/b.csv.gz", "second"),
    ]
    assert not result.skips


def test_a_member_too_large_for_memory_can_be_read_twice_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_IN_MEMORY", 10)
    content = tarred({"a.zip": zipped({"t.csv": "text,date\n" + "a,01/02/2024\n" * 30_000 + "b,13/02/2024\n"})})
    docs = read(tmp_path / "a.tar", content).docs
    assert (len(docs), docs[0].date) == (30_001, datetime(2024, 2, 1))


def test_a_truncated_tar_is_reported(tmp_path):
    content = tarred({"a.txt": b"first", "b.txt": b"second"})
    result = read(tmp_path / "a.tar", content[:1100])
    assert result.texts == ["first"]
    assert result.skips[0].broken


def test_member_paths_cannot_leave_the_archive(tmp_path):
    path = tmp_path / "in" / "a.zip"
    assert read(path, zipped({"../../out.txt": "text"})).docs[0].file == f"{path}/out.txt"
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]


def test_a_folder_accounts_for_all_but_its_debris(tmp_path):
    root = tmp_path / "in"
    for name, content in {
        "sub/a.txt": "kept",
        ".git/HEAD": "ref",
        "p.png": "x",
        "blob": bytes(range(256)),
        "e.txt": "",
    }.items():
        save(root / name, content)
    (root / "link.txt").symlink_to(save(tmp_path / "outside.txt", "private"))
    os.mkfifo(root / "pipe")
    result = read(root)
    assert [(doc.id, doc.text) for doc in result.docs] == [("sub/a.txt", "kept")]
    assert [Path(skip.file).name for skip in result.skips] == ["blob", "e.txt", "link.txt", "p.png", "pipe"]


@pytest.mark.parametrize(
    "content",
    [
        b"hello there",
        b'{"text": "hello there"}\n',
        b"id,text\n1,hello there\n",
        b"<html><p>hello there",
        b'["hello there"]',
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_is_told_by_its_contents(monkeypatch, content, pack):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(pack(content))))
    assert [(doc.file, doc.text) for doc in read(Path("-")).docs] == [("<stdin>", "hello there")]
