import json
from datetime import datetime
from email.message import EmailMessage

import pytest
from readers.samples import read, zipped

from termweave.loaders.errors import InputError


def summary(result):
    return [(doc.id, doc.source, doc.author, doc.date, doc.text) for doc in result.docs]


def chat(name, *texts):
    messages = [
        {
            "id": n,
            "type": "message",
            "date": "2024-03-15T12:00:00",
            "date_unixtime": "1710496800",
            "from": "Ann",
            "text": text,
        }
        for n, text in enumerate(texts, 1)
    ]
    return {"name": name, "type": "private_group", "id": 9, "messages": messages}


AT_TEN = datetime(2024, 3, 15, 10)


@pytest.mark.parametrize("sort_keys", [False, True])
def test_telegram_chat(tmp_path, sort_keys):
    export = chat("Garden", ["Sow ", {"type": "bold", "text": "beans"}], "")
    result = read(tmp_path / "result.json", json.dumps(export, indent=1, sort_keys=sort_keys))
    assert summary(result) == [("1", "Garden", "Ann", AT_TEN, "Sow beans")]
    assert [(skip.row, skip.broken) for skip in result.skips] == [(2, False)]


def test_telegram_account(tmp_path):
    export = {
        "about": "Your data",
        "contacts": {"list": [{"first_name": "Bo"}]},
        "chats": {"list": [chat("Garden", "one", "two"), chat("Empty"), chat("Roads", "three")]},
        "left_chats": {"list": [chat("Old", "four")]},
    }
    docs = read(tmp_path / "result.json", json.dumps(export)).docs
    assert [(doc.source, doc.text) for doc in docs] == [
        ("Garden", "one"),
        ("Garden", "two"),
        ("Roads", "three"),
        ("Old", "four"),
    ]


def test_a_truncated_export_keeps_its_whole_messages(tmp_path):
    result = read(tmp_path / "result.json", json.dumps(chat("Garden", "one", "two", "three"))[:-10])
    assert result.texts == ["one", "two"]
    assert "Not valid JSON" in result.skips[0].reason


def test_discord(tmp_path):
    common = {"timestamp": "2024-03-15T11:00:00+01:00", "author": {"name": "ann"}}
    messages = [
        {"id": "5", "type": "Reply", "content": "See this", "embeds": [{"title": "Beans", "description": "Sow late"}]},
        {"id": "6", "type": "ChannelPinnedMessage", "content": "Pinned a message."},
    ]
    export = {"guild": {"name": "Growers"}, "channel": {"name": "general"}, "messages": [m | common for m in messages]}
    result = read(tmp_path / "export.json", json.dumps(export))
    assert summary(result) == [("5", "Growers/general", "ann", AT_TEN, "See this\n\nBeans\n\nSow late")]
    assert len(result.skips) == 1


@pytest.mark.parametrize(
    "content",
    [
        "15/03/2024, 09:59 - Messages are encrypted.\n15/03/2024, 10:00 - Ann: Note: sow\nbeans\n"
        "15/03/2024, 10:01 - Bo: <Media omitted>\n",
        "3/15/24, 9:59\u202fAM - Bo joined\n3/15/24, 10:00\u202fAM - Ann: Note: sow\nbeans <This message was edited>\n"
        "3/15/24, 10:01\u202fAM - Bo: IMG-20240315-WA0001.jpg (file attached)\n",
        "[15.03.24, 09:59:00] Garden: \u200eMessages are encrypted.\r\n[15.03.24, 10:00:00] ~\u202fAnn: Note: sow\r\n"
        "beans\r\n\u200e[15.03.24, 10:01:00] Bo: \u200eimage omitted\r\n",
    ],
)
def test_whatsapp(tmp_path, content):
    result = read(tmp_path / "chat.txt", content)
    assert summary(result) == [("chat.txt:2", "chat.txt", "Ann", AT_TEN, "Note: sow\nbeans")]
    assert [skip.row for skip in result.skips] == [1, 4]


def test_whatsapp_dates_that_could_be_either_need_the_option(tmp_path):
    with pytest.raises(InputError, match="--date-order"):
        read(tmp_path / "chat.txt", "01/02/2024, 10:00 - Ann: hello\n")
    assert read(tmp_path / "chat.txt", date_order="dmy").docs[0].date == datetime(2024, 2, 1, 10)


def test_an_ios_export_is_named_after_its_zip(tmp_path):
    content = zipped({"_chat.txt": "[15.03.24, 10:00:00] Ann: hello"})
    assert read(tmp_path / "Garden.zip", content).docs[0].source == "Garden.zip"


def test_mail_keeps_quote_marks_and_its_attachments_apart(tmp_path):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.org>", "Re: café"
    message["Date"], message["Message-ID"] = "Fri, 15 Mar 2024 11:00:00 +0100", "<1@example.org>"
    message["List-Id"] = "Growers <growers.example.org>"
    message.set_content("> Is it open?\n\nOui, très.", charset="iso-8859-1", cte="base64")
    message.add_alternative("<p>the same in HTML</p>", subtype="html")
    message.add_attachment("attached words", filename="notes.txt")
    result = read(tmp_path / "a.eml", bytes(message))
    assert summary(result) == [
        ("1@example.org", "growers.example.org", "Zoë <zoe@example.org>", AT_TEN, "> Is it open?\n\nOui, très."),
        ("a.eml/notes.txt", "growers.example.org", "Zoë <zoe@example.org>", AT_TEN, "attached words"),
    ]
    assert result.docs[0].title == "Re: café"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_mailbox(tmp_path, end):
    start = "From ann@example.org Fri Mar 15 10:00:00 2024\nFrom: ann@example.org\n"
    content = (
        f"{start}\nHello\n\nFrom here at 10:00\n>From there\nbegin 644 a.png\nM86)C9&5F\n`\nend\n\n"
        f"{start}Content-Type: text/html\n\n<blockquote>Hello</blockquote>Hi\n"
    )
    docs = read(tmp_path / "Inbox", content.replace("\n", end)).docs
    assert [(doc.row, doc.text) for doc in docs] == [
        (1, "Hello\n\nFrom here at 10:00\nFrom there"),
        (13, "> Hello\n\nHi"),
    ]


@pytest.mark.parametrize(
    "rest",
    [
        f"Date: Mon, 1 Jan 2024 10:00:00 +{'9' * 20}\n\nHello",
        "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHello\n--b\nContent-Type: text/html\n\n</html>\n--b--\n",
    ],
    ids=["impossible date", "empty HTML part"],
)
def test_a_flaw_beside_the_text_does_not_lose_a_message(tmp_path, rest):
    (doc,) = read(tmp_path / "a.eml", f"From: ann@example.org\nSubject: Beans\n{rest}").docs
    assert (doc.title, doc.text, doc.date) == ("Beans", "Hello", None)
