"""Office files, books, feeds, XML, databases, bibliographies and subtitles."""

import gzip
import sqlite3
from contextlib import closing
from datetime import datetime

import pptx
import pytest
from readers.samples import database, epub, open_document, read, save

AT_TEN = datetime(2024, 3, 15, 10)
SAVINGS = {
    "utf-8": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": lambda text: text.encode("utf-16"),
    "mark": lambda text: text.encode("utf-8-sig"),
}


@pytest.mark.parametrize("name", ["a.rtf", "a.doc", "a"])
def test_rtf(tmp_path, name):
    content = r"{\rtf1\ansi\ansicpg1251 \'ec\'e8\'f0 {\b \u-10180?\u-8399?}\par {\pict\pngblip 89504e47}end}"
    assert read(tmp_path / name, content).texts == ["мир 🌱\nend"]


def test_open_document(tmp_path):
    body = (
        "<text:tracked-changes><text:p>Deleted</text:p></text:tracked-changes><text:h>Beds</text:h>"
        "<text:p>Sow<text:s/><text:span>beans</text:span><text:note><text:note-citation>1</text:note-citation>"
        "<text:note-body><text:p>Broad</text:p></text:note-body></text:note> now</text:p>"
    )
    (doc,) = read(tmp_path / "a.odt", open_document(body)).docs
    assert (doc.title, doc.author, doc.text) == ("Plan", "Ann", "Beds\n\nSow beans now\n\nBroad")


def test_slides(tmp_path):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    slide.shapes.title.text = "Beds"
    slide.shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0).text = "In a\vcell"
    slide.notes_slide.notes_text_frame.text = "Say it slowly"
    deck.save(tmp_path / "a.pptx")
    assert [(doc.title, doc.text) for doc in read(tmp_path).docs] == [(None, "Beds\n\nIn a\ncell\n\nSay it slowly")]


def test_epub(tmp_path):
    (doc,) = read(tmp_path / "a.epub", epub("<p>One&nbsp;day</p>", "<p>Two</p>")).docs
    assert (doc.title, doc.author, doc.text) == ("Plan", "Ann", "One\xa0day\n\nTwo")
    locked = epub("x", **{"META-INF/encryption.xml": '<e><CipherReference URI="book/c%200.xhtml"/></e>'})
    assert "Encrypted" in read(tmp_path / "b.epub", locked).skips[0].reason


FEEDS = {
    "rss": '<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>\n'
    "<link>https://a.example/</link><item><guid>7</guid><title>Café</title><author>Ann</author>"
    "<description>Peas</description><content:encoded><![CDATA[<p>Peas &amp; beans</p>]]></content:encoded>"
    "<category>veg</category><pubDate>Fri, 15 Mar 2024 11:00:00 +0100</pubDate></item></channel></rss>",
    "atom": '<feed xmlns="http://www.w3.org/2005/Atom">\n<link href="https://a.example/"/><author><name>Ann</name>'
    '</author><entry><id>7</id><title>Café</title><content>Peas &amp; beans</content><category term="veg"/>'
    "<updated>2024-03-15T10:00:00Z</updated></entry></feed>",
}


@pytest.mark.parametrize("name", ["a.xml", "a.rss", "feed"])
@pytest.mark.parametrize("kind", FEEDS)
def test_feeds(tmp_path, kind, name):
    content = f'<?xml version="1.0" encoding="iso-8859-1"?>\n<!-- made today -->{FEEDS[kind]}'.encode("latin-1")
    (doc,) = read(tmp_path / name, content).docs
    assert (doc.id, doc.source, doc.author, doc.date) == ("7", "a.example", "Ann", AT_TEN)
    assert (doc.title, doc.text, doc.labels) == ("Café", "Peas & beans", ("veg",))


def test_a_feed_that_is_cut_short_says_so(tmp_path):
    result = read(tmp_path / "a.rss", FEEDS["rss"][:-12])
    assert (len(result.docs), "cut short" in result.skips[0].reason) == (1, True)


@pytest.mark.parametrize(
    "record",
    [
        '<sms id="{0}" body="Le café est très bon à côté" author="Ann"/>',
        '<post id="{0}"><author>Ann</author><body><p>Le café est <b>très</b> bon à côté</p></body>'
        "<tag>a</tag><tag>b</tag></post>",
        '<x:note xmlns:x="urn:x" id="{0}" author="Ann">Le café est très bon à côté</x:note>',
    ],
)
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("saving", SAVINGS)
def test_xml_records(tmp_path, record, count, saving):
    records = "\n".join(map(record.format, range(count)))
    content = f'<?xml version="1.0" encoding="utf-8"?>\n<export><version>2</version><all>{records}</all></export>'
    result = read(tmp_path / "a.xml", SAVINGS[saving](content))
    assert [(doc.id, doc.author, doc.text) for doc in result.docs] == [
        (str(n), "Ann", "Le café est très bon à côté") for n in range(count)
    ]


def test_xml_keeps_replies_and_counts_what_is_outside_its_records(tmp_path):
    post = "<post><body>Sow some beans</body><comments><comment><text>Yes</text></comment></comments></post>"
    result = read(tmp_path / "a.xml", f"<r><user n='1'/><user n='2'/>{post * 2}<post><bo")
    assert result.texts == ["Sow some beans", "Yes"] * 2
    assert "Not valid XML" in result.skips[-1].reason
    result = read(tmp_path / "a.xml", f"<r><user n='1'/><user n='2'/>{post * 2}</r>")
    assert [skip.reason[:17] for skip in result.skips] == ["2 <user> elements"]


def test_xml_entities_cannot_bring_in_another_file(tmp_path):
    doctype = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{save(tmp_path / "other.txt", "private").as_uri()}">]>'
    save(tmp_path / "in/a.xml", f"{doctype}<r><row><text>a &e;</text></row></r>")
    save(tmp_path / "in/a.odt", open_document("<text:p>a &e;</text:p>", doctype))
    result = read(tmp_path / "in")
    assert len(result.docs) + len(result.skips) == 2
    assert "private" not in repr(result)


SCHEMA = """
CREATE TABLE "the ""posts"" here" (id, body, sender, photo, twice AS (body || body));
INSERT INTO "the ""posts"" here" VALUES (7, 'Sow beans', 'Ann', x'89504e47');
CREATE TABLE settings (name, value);
INSERT INTO settings VALUES ('colour', 'a shade of green');
CREATE VIEW endless AS WITH RECURSIVE n(text) AS (SELECT 'a' UNION ALL SELECT text FROM n) SELECT text FROM n;
"""


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_sqlite_reads_stored_text_only(tmp_path, pack):
    result = read(tmp_path / "a?b.db", pack(database(SCHEMA)))
    assert [(doc.id, doc.source, doc.author, doc.text, doc.fields) for doc in result.docs] == [
        ("7", "a?b.db", "Ann", "Sow beans", ())
    ]
    assert [(skip.file, skip.broken) for skip in result.skips] == [(f"{tmp_path}/a?b.db/settings", False)]


def test_sqlite_is_left_untouched_and_an_unread_log_is_reported(tmp_path):
    path = save(tmp_path / "a.db", database(SCHEMA))
    with closing(sqlite3.connect(path)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; DELETE FROM settings")
        before = {file: file.read_bytes() for file in tmp_path.iterdir()}
        result = read(path)
        assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    assert result.texts == ["Sow beans"]
    assert "a.db-wal" in result.skips[-1].reason


BIBLIOGRAPHIES = {
    "a.ris": "TY  - JOUR\nT1  - Mulch in\n beds\nAU  - Ann, A.\nAU  - Bo, B.\nPY  - 2021///\nJO  - Soil\nZZ  - x\n"
    "AB  - Le café garde 5% de\nl'eau à côté\nDO  - 7\nER  - \n\nTY  - BOOK\nTI  - Bees\n",
    "a.ciw": "FN Web of Science\nVR 1.0\nPT J\nAU Ann, A.\n   Bo, B.\nTI Mulch in\n   beds\nSO Soil\nZZ x\n"
    "AB Le café garde 5% de\n   l'eau à côté\nPY 2021\nDI 7\nER\n\nPT B\nTI Bees\nER\n\nEF",
    "a.bib": "% Mine\n@article{7,\n title = {{M}ulch in\n beds}, author = {Ann, A. and Bo, B.}, year = 2021,\n"
    " journal = \"Soil\", abstract = {Le caf{\\'e} garde 5% de l'eau à côté}}\n@book{7, title = {Bees}}\n",
    "a.tsv": "PT\tAU\tTI\tSO\tAB\tPY\tUT\nJ\tAnn, A.; Bo, B.\tMulch in beds\tSoil\t"
    "Le café garde 5% de l'eau à côté\t2021\t7\n"
    "B\t\tBees\t\t\t\t8\n",
    "a.csv": "Authors,Title,Year,Source title,Abstract,References,Source,EID\n"
    '"Ann, A.; Bo, B.",Mulch in beds,2021,Soil,'
    f"Le café garde 5% de l'eau à côté,{'A long list of works ' * 9},Scopus,7\n,Bees,,,,,Scopus,8\n",
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", BIBLIOGRAPHIES)
def test_bibliographies(tmp_path, name, saving):
    for saved_as in {name, name if name == "a.csv" else "saved.txt"}:
        first, second = read(tmp_path / saved_as, SAVINGS[saving](BIBLIOGRAPHIES[name])).docs
        assert (first.id, first.title, first.text) == ("7", "Mulch in beds", "Le café garde 5% de l'eau à côté")
        assert (first.author, first.source, first.date) == ("Ann, A.; Bo, B.", "Soil", datetime(2021, 1, 1))
        assert second.title == "Bees"


def test_a_broken_bibtex_entry_is_listed(tmp_path):
    result = read(tmp_path / "a.bib", "@book{1, title = {Open\n\n@book{2, title = {Bees}}\n")
    assert ([doc.title for doc in result.docs], [skip.row for skip in result.skips]) == (["Bees"], [1])


SUBTITLES = {
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\n<i>Le café</i> est\n\n2\n00:00:02,000 --> 00:00:03,000\ntrès bon\n",
    "a.vtt": "WEBVTT\n\nNOTE draft\n\none\n00:01.000 --> 00:02.000\n<v Ann>Le café est\n\n"
    "two\n00:02.000 --> 00:03.000 align:start\nLe café est\ntrès<00:00:02.500><c> bon</c>\n",
    "a.sbv": "0:00:01.000,0:00:02.000\nLe café est\n\n0:00:02.000,0:00:03.000\ntrès bon\n",
    "a.ass": "[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n\n[Events]\n"
    "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\i1}Le café est\\Ntrès bon\n",
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SUBTITLES)
def test_subtitles_are_running_text(tmp_path, name, saving):
    assert read(tmp_path / name, SAVINGS[saving](SUBTITLES[name])).texts == ["Le café est très bon"]


@pytest.mark.parametrize("suffix", ["odt", "pptx", "epub", "rtf", "xml", "srt"])
def test_a_file_that_is_not_what_its_name_says_is_listed(tmp_path, suffix):
    result = read(tmp_path / f"a.{suffix}", "not what its name says")
    assert (result.docs, [skip.broken for skip in result.skips]) == ([], [True])
