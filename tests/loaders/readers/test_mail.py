"""Attachments, stub parts, mail folders and Outlook."""

from datetime import datetime
from email.message import EmailMessage

import compressed_rtf
import pytest
from readers.samples import compound, outlook, pdf, read, save

AT_TEN = datetime(2024, 3, 15, 10)
HEADERS = "From: ann@example.org\nSubject: Beans\nMessage-ID: <1@example.org>\n"


def mail(text, sender="ann@example.org"):
    message = EmailMessage()
    message["From"], message["Date"] = sender, "Fri, 15 Mar 2024 10:00:00 +0000"
    message.set_content(text)
    return message


def test_attachments_are_documents_and_media_are_counted(tmp_path):
    message, inner = mail("See these"), mail("Forwarded", "bo@example.org")
    inner.add_attachment("мир", filename="../a.txt", charset="koi8-r")
    message.add_attachment(inner)
    message.add_attachment(pdf("A report"), "application", "pdf", filename="r.pdf")
    message.add_attachment("text\none\ntwo\n", "csv", filename="t.csv")
    message.add_attachment(b"looks like text", "image", "png")
    result = read(tmp_path / "box.mbox", b"From ann Fri Mar 15 10:00:00 2024\n" + bytes(message))
    assert [(doc.file.removeprefix(f"{tmp_path}/box.mbox"), doc.author, doc.text) for doc in result.docs] == [
        ("", "ann@example.org", "See these"),
        ("/1/attachment.eml", "bo@example.org", "Forwarded"),
        ("/1/attachment.eml/_a.txt", "bo@example.org", "мир"),
        ("/1/r.pdf", "Ann", "A report"),
        ("/1/t.csv", "ann@example.org", "one"),
        ("/1/t.csv", "ann@example.org", "two"),
    ]
    assert {doc.source for doc in result.docs} == {"box.mbox"}
    assert [(skip.broken, "image" in skip.reason) for skip in result.skips] == [(False, True)]


@pytest.mark.parametrize(
    ("plain", "is_kept"),
    [("Open this message in a browser that can show HTML to you.", False), ("-", False), ("Seeds *come* Friday", True)],
)
def test_the_html_part_is_read_when_the_plain_part_is_a_stub(tmp_path, plain, is_kept):
    message = mail(plain)
    message.add_alternative("<p>Seeds <b>come</b> on Friday</p>", subtype="html")
    (doc,) = read(tmp_path / "a.eml", bytes(message)).docs
    assert doc.text == (plain if is_kept else "Seeds come on Friday")
    assert dict(doc.fields).get("plain_part") == (None if is_kept else plain)


@pytest.mark.parametrize(
    ("path", "source"),
    [("Work/cur/1710.M1.host:2,S", "Work"), ("Mail/.Sent/new/1710.M1.host", "Sent"), ("ann/inbox/12.", "inbox")],
)
def test_a_mail_folder_is_one_source(tmp_path, path, source):
    (doc,) = read(tmp_path / path, "Received: by a.example\n" * 300 + f"{HEADERS}\nHello").docs
    assert (doc.source, doc.text) == (source, "Hello")


def test_apple_mail(tmp_path):
    message = f"{HEADERS}\nHello\n"
    save(tmp_path / "Work.mbox/Data/Messages/7.emlx", f"{len(message)}   \n{message}<?xml version='1.0'?><plist/>")
    assert [(doc.source, doc.text) for doc in read(tmp_path).docs] == [("Work", "Hello")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["a.txt", "a.msg"])
def test_mail_under_another_suffix(tmp_path, name, encoding):
    content = f"{HEADERS}Content-Transfer-Encoding: base64 \n\nSGVsbG8=\n".replace("\n", "\r\n")
    assert read(tmp_path / name, content.encode(encoding)).texts == ["Hello"]


def test_a_memo_stays_a_text(tmp_path):
    content = "From: Ann\nTo: Bo\nSubject: Beans\n\nSow them."
    assert read(tmp_path / "a.txt", content).texts == [content]


def test_outlook(tmp_path):
    ticks = int((AT_TEN - datetime(1601, 1, 1)).total_seconds()) * 10**7
    inner = outlook({0x0037: "Old", 0x0C1A: "Bo", 0x1009: compressed_rtf.compress(rb"{\rtf1 Dig}")}, header=24)
    message = outlook(
        {0x0037: "Beans", 0x1013: b"<p>Sow <b>now</b>", 0x0C1A: "Ann", 0x5D01: "ann@example.org", 0x0039: ticks},
        {0x3707: "a.txt", 0x3701: b"A list"},
        {0x3001: "Old", 0x3701: inner},
        {0x3707: "a.png", 0x3701: b"PNG"},
    )
    result = read(tmp_path / "a.msg", compound(message))
    assert [(doc.title, doc.text, doc.author) for doc in result.docs] == [
        ("Beans", "Sow now", "Ann <ann@example.org>"),
        (None, "A list", "Ann <ann@example.org>"),
        ("Old", "Dig", "Bo"),
    ]
    assert {(doc.source, doc.date) for doc in result.docs} == {("a.msg", AT_TEN)}
    assert [skip.file for skip in result.skips] == [f"{tmp_path}/a.msg/a.png"]
