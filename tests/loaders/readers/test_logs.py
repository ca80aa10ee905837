"""Chats that are kept as lines of text: WhatsApp in any language, and IRC."""

from datetime import date, datetime, timedelta

import pytest
from readers.samples import read

from termweave.loaders.readers.stamps import STAMP, spell

EVENING = datetime(2024, 3, 15, 21, 5)


@pytest.mark.parametrize(
    "stamp",
    [
        "15/03/2024 à 21:05 - ",
        "15/03/2024 às 21:05 - ",
        "15.3.2024 klo 21.05 - ",
        "15.03.2024 г., 21:05 ч. - ",
        "2024-03-15, 21 h 05 - ",
        "2024. 03. 15. 21:05 - ",
        "15/3/24, 9:05\u202fp.\xa0m. - ",
        "15/3/24 9:05 de la noche - ",
        "15/03/2024 9:05 da noite - ",
        "15.03.2024 ÖS 9:05 - ",
        "15/3/24, 9:05 μ.μ. - ",
        "15/3/24, रात 9:05 - ",
        "2024/3/15 晚上9:05 - ",
        "2024. 3. 15. 오후 9:05 - ",
        "[2024/3/15 下午9:05:00] ",
        "[2024/03/15 21:05:00] ",
        "\u200f١٥\u200f/٣\u200f/٢٠٢٤، ٩:٠٥ م - ",
        "\u200f[15.3.2024, 21:05:00] ",
        "۱۴۰۲/۱۲/۲۵،\u200f ۲۱:۰۵ - ",
        "15/3/2567 21:05 น. - ",
    ],
)
def test_whatsapp_in_other_languages(tmp_path, stamp):
    result = read(
        tmp_path / "chat.txt", f"{stamp}\u202aAnn\u202c: one\ntwo\n{stamp}Bo: \u200e<Medien ausgeschlossen>\n"
    )
    assert [(doc.author, doc.date, doc.text) for doc in result.docs] == [("Ann", EVENING, "one\ntwo")]
    assert [skip.row for skip in result.skips] == [3]


def test_the_persian_calendar_runs_day_by_day():
    def day(year, month, day):
        return date.fromisoformat(spell(STAMP.match(f"{year}/{month}/{day}, 10:00 - "))[:10])

    assert [day(year, 1, 1).isoformat() for year in (1399, 1400, 1404)] == ["2020-03-20", "2021-03-21", "2025-03-21"]
    lengths = [day(1402, month + 1, 1) - day(1402, month, 1) for month in range(1, 12)]
    assert lengths == [timedelta(31)] * 6 + [timedelta(30)] * 5


@pytest.mark.parametrize("stamp", ["15/03/2024, 21:05 - ", "[15/03/2024, 21:05:00] "])
def test_a_direction_mark_does_not_cut_a_message(tmp_path, stamp):
    assert read(tmp_path / "chat.txt", f"{stamp}Ann: \u200fשלום \u200eSunday at ten").texts == ["שלום Sunday at ten"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "#veg.log",
            "--- Log opened Thu Mar 14 23:59:00 2024\n--- Day changed Fri Mar 15 2024\n"
            "21:05 -!- bo [b@a.example] has joined #veg\n21:05 <@ann> sow \x02beans\x02\n21:05  * bo digs\n",
        ),
        (
            "#veg/2024-03-15.log",
            "[21:05:00] *** Joins: bo (b@a.example)\n[21:05:00] <ann> sow \x0304beans\n[21:05:00] * bo digs\n",
        ),
        (
            "irc.net.#veg.weechatlog",
            "2024-03-15 21:05:00\t-->\tbo has joined\n2024-03-15 21:05:00\t@ann\tsow beans\n"
            "2024-03-15 21:05:00\t *\tbo digs\n",
        ),
        (
            "#veg.txt",
            "**** BEGIN LOGGING AT Thu Mar 14 20:00:00 2024\n\nMar 15 21:05:00 *\tbo (b@a.example) has joined\n"
            "Mar 15 21:05:00 <ann>\tsow beans\nMar 15 21:05:00 *\tbo digs\n",
        ),
        ("2024/03/15/#veg.txt", "=== b is now known as bo\n[21:05] <ann> sow beans\n[21:05]  * bo digs\n"),
    ],
)
def test_irc(tmp_path, name, content):
    result = read(tmp_path / name, content)
    assert [(doc.source, doc.author, doc.date, doc.text) for doc in result.docs] == [
        ("#veg", "ann", EVENING, "sow beans"),
        ("#veg", "bo", EVENING, "bo digs"),
    ]
    assert len(result.skips) == 1


@pytest.mark.parametrize(
    "line", ["2024-03-15 21:05:00 <INFO> started", "Mar 15 21:05:00 host cron: ran", "[21:05] Ann: hi"]
)
def test_many_records_of_an_unknown_layout_are_one_document_with_a_warning(tmp_path, caplog, line):
    assert len(read(tmp_path / "a.log", f"{line}\n" * 5).docs) == 1
    assert "looks like many records" in caplog.text


def test_prose_gives_no_such_warning(tmp_path, caplog):
    read(tmp_path / "a.txt", "We meet on Friday.\n10:00 is the start.\nBring gloves.\n")
    assert not caplog.text


def test_a_chat_in_html_that_is_not_split_gives_a_warning(tmp_path, caplog):
    assert read(tmp_path / "a.html", "<div class=chatlog__message-group>Hello</div>").texts == ["Hello"]
    assert "Export it as JSON" in caplog.text
