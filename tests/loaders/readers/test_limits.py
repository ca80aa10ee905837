"""Input past a limit is refused by name, in a process that has little memory to spare."""

import gzip
import subprocess
import sys

import polars as pl
import pytest
from readers.samples import database, epub, open_document, pdf, read, response, save, workbook, zipped

from termweave.loaders.readers import limits

CAPPED = """
import resource, sys
from pathlib import Path
from termweave.loaders.readers import batches, options, walk
resource.setrlimit(resource.RLIMIT_DATA, (400_000_000, 400_000_000))
batch = batches.finish(list(walk.read([Path(sys.argv[1])], options.ReadOptions())))
print(len(batch.found), *(skip.reason for skip in batch.skips))
"""


def repeated(unit, megabytes):
    return gzip.compress(unit * (limits.MB // len(unit))) * megabytes


def nested(levels):
    return zipped({"a.zip": nested(levels - 1)} if levels > 1 else {"a.txt": "deep"})


def forwarded(levels):
    return "Content-Type: message/rfc822\nContent-Disposition: attachment\n\n" * levels + "From: a\n\ndeep"


LAUGHS = '<!DOCTYPE r [<!ENTITY e0 "ha">{}]>'.format(
    "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 11))
)
EXCESSES = {
    "laughs.xml": (lambda: f"{LAUGHS}<r><row><text>&e10;</text></row></r>", "past a limit"),
    "laughs.rss": (lambda: f"{LAUGHS}<rss><channel><item><title>&e10;</title></item></channel></rss>", "XML entities"),
    "deep.xml": (lambda: "<a>" * 100_000, "more than 100 levels"),
    "names.xml": (lambda: "<r>" + "".join(f"<a{n}/>" for n in range(20_000)), "kinds of XML element"),
    "record.xml": (lambda: "<r><body>" + "<p>a</p>" * 510_000 + "</body></r>", "one parsed XML record"),
    "text.xml.gz": (lambda: gzip.compress(b"<r><row><text>") + repeated(b"word ", 60), "past a limit"),
    "tags.rss": (lambda: "<rss>" + "<a/>" * 1_000_001, "More than 1,000,000 tags"),
    "big.odt": (lambda: open_document("a" * 51_000_000), "Larger than 50 MB"),
    "tags.odt": (lambda: open_document("<a/>" * 2_000_001), "More than 1,000,000 elements"),
    "big.epub": (lambda: epub("a" * 51_000_000), "Larger than 50 MB"),
    "big.pptx": (lambda: zipped({"ppt/slides/slide1.xml": "a" * 51_000_000}), "Larger than 50 MB"),
    "groups.rtf": (lambda: "{\\rtf1" + "{" * 1_000_001, "More than 1,000,000 groups"),
    "big.msg.gz": (lambda: gzip.compress(bytes.fromhex("d0cf11e0a1b11ae1")) + repeated(b"a", 60), "Larger than 50 MB"),
    "big.srt.gz": (lambda: repeated(b"word ", 11), "Larger than 10 MB"),
    "big.bib.gz": (lambda: repeated(b"word ", 60), "Larger than 50 MB"),
    "big.ris.gz": (lambda: gzip.compress(b"TY  - JOUR\n") + repeated(b"a" * 999 + b"\n", 60), "Larger than 50 MB"),
    "value.db": (
        lambda: database("CREATE TABLE t (text); INSERT INTO t VALUES (hex(zeroblob(26000000)))"),
        "past the limit",
    ),
    "forwarded.eml": (lambda: forwarded(20), "more than 5 levels"),
    "replies.jsonl": (lambda: '{"text": "", "replies": [' * 300 + "{}" + "]}" * 300, "more than 100 levels"),
    "markup.csv": (lambda: "text\n" + "<p><b>" * 600_000 + "</b>", "More than 1,000,000 tags"),
    "rows.csv.gz": (lambda: gzip.compress(b"text\n") + repeated(b"a\n", 2000), "Unpacks to more than"),
    "nested-bombs.zip": (lambda: zipped({f"{n}.gz": repeated(b"a", 300) for n in range(20)}), "Unpacks to more than"),
    "book.txt.gz": (lambda: repeated(b"word ", 60), "Larger than 50 MB"),
    "line.jsonl.gz": (lambda: gzip.compress(b'{"text": "') + repeated(b"word ", 60), "Larger than 50 MB"),
    "value.json.gz": (lambda: gzip.compress(b'[{"text": "') + repeated(b"word ", 60), "Larger than 50 MB"),
    "body.warc": (
        lambda: response(
            "http://example.org/", gzip.compress(b"a" * 60_000_000, 1), headers="Content-Encoding: gzip\r\n"
        ),
        "Larger than 50 MB",
    ),
    "deep.zip": (lambda: nested(6), "more than 5 levels"),
    "deep.json": (lambda: "[" * 100_000, "more than 100 levels"),
    "deep.jsonl": (lambda: '{"a":' * 100_000, "Nested too deeply"),
    "deep.html": (lambda: "<div>a" * 5000, "nested more than 2,048"),
    "tags.html": (lambda: "<br>" * 1_000_001, "More than 1,000,000 tags"),
    "wide.csv": (lambda: "a," * 10_000_000, "More than 20,000 columns"),
    "stray.xlsx": (lambda: workbook({"A": {(0, 0): "text", (1_000_000, 16_000): "x"}}), "Delete stray cells"),
}


@pytest.mark.parametrize("name", EXCESSES)
def test_excess_is_refused_under_a_memory_cap(tmp_path, name):
    make, reason = EXCESSES[name]
    command = [sys.executable, "-c", CAPPED, save(tmp_path / name, make())]
    run = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    assert run.stdout.startswith("0 ")
    assert reason in run.stdout


def test_a_zip_is_refused_on_what_it_declares(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FLOOR", 1000)
    result = read(tmp_path / "a.zip", zipped({"a.txt": "fine", "b.txt": "a" * 2_000_000}))
    assert not result.docs
    assert "Unpacks to more than" in result.skips[0].reason


def test_parquet_is_refused_when_repeated_values_unpack_too_far(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FLOOR", 1000)
    pl.select(text=pl.repeat("a" * 10_000, 500, dtype=pl.Categorical)).write_parquet(tmp_path / "t.parquet")
    result = read(tmp_path / "t.parquet")
    assert not result.docs
    assert "Unpacks to more than" in result.skips[0].reason


def test_a_pdf_that_stalls_is_only_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PDF_SECONDS", 0)
    assert "seconds to read" in read(tmp_path / "a.pdf", pdf("text")).skips[0].reason


def test_a_pdf_that_swells_is_only_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PDF_MEMORY", limits.MB)
    assert "1 MB of memory" in read(tmp_path / "a.pdf", pdf("text")).skips[0].reason


def test_the_deepest_allowed_nesting_is_read(tmp_path):
    assert read(tmp_path / "a.zip", nested(5)).texts == ["deep"]


def test_long_ids_are_cut_but_stay_distinct(tmp_path):
    docs = read(tmp_path / "t.csv", f"id,text\n{'x' * 2000}1,a\n{'x' * 2000}2,b\n").docs
    assert [len(doc.id) for doc in docs] == [1000, 1000]
    assert docs[0].id != docs[1].id
