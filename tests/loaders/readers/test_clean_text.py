"""Markup, encodings, hyphens and readings do not hide words, and replies and dates are not lost."""

import html
import json
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.samples import pdf, read, response

from termweave.loaders.readers.escaped import as_plain
from termweave.loaders.readers.hyphens import BREAK, mend
from termweave.loaders.readers.pages import extract_page


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Tom & Jo&#39;s caf&eacute; &amp; bar", "Tom & Jo's café & bar"),
        ("<div><p>One</p><style>p{}</style><p>two&nbsp;words</p></div>", "One\n\ntwo\xa0words"),
        ("one<br>two <ann@example.org>", "one\ntwo <ann@example.org>"),
        ("a <b>bold</b>\nline with <name>", "a bold\nline with <name>"),
    ],
)
def test_markup_in_a_cell_becomes_text(tmp_path, written, shown):
    (doc,) = read(tmp_path / "t.jsonl", json.dumps({"title": written, "text": written, "note": written})).docs
    assert (doc.title, doc.text, doc.fields) == (shown, shown, (("note", shown),))


@pytest.mark.parametrize(
    "text",
    [
        "ACME CORP <BR> AND <B> RAISE  PAYOUT",
        "if a<b and c>d:\n    stop",
        "https://a.example/?a=1&copy=2&reg=3 at AT&T; R&D",
        "Type `<b>bold</b>` there",
        "It sent <b>x</b><script>alert(&#49;)</script> back",
        "Wrap it in <p> tags",
        r'It returns {"icon": "<img src=\"a.png\">"}',
        "The pattern (.*)</li> finds it",
        "Write & as &amp;",
    ],
)
def test_prose_with_brackets_and_ampersands_is_kept_as_written(text):
    assert as_plain(text) == text


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["a", "&", "<b>", "</b>", "&amp;", "é", "'", ";"]), min_size=1).map("".join))
def test_escaping_is_undone_exactly_once(text):
    assert as_plain(html.escape(text)) == text == as_plain(f"<p>{html.escape(text)}</p>")


def test_the_address_of_a_link_is_kept_as_a_field(tmp_path):
    (doc,) = read(tmp_path / "t.jsonl", json.dumps({"text": 'See <a href="https://a.example/x">this</a>'})).docs
    assert (doc.text, doc.fields) == ("See this", (("links", "https://a.example/x"),))


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [("utf-8", "utf-8", "plain words"), ("utf-8", "utf-8", "żółw"), ("Shift_JIS", "cp932", "図書館は休み①")],
)
def test_one_bad_byte_spoils_one_character_of_a_page(tmp_path, label, encoding, text):
    body = f"<p>{text} ".encode(encoding) + b"\x81 end"
    assert extract_page(f'<meta charset="{label}">'.encode() + body).text == f"{text} � end"
    content = response("http://example.org/", body, f"text/html; charset={label}")
    assert read(tmp_path / "a.warc", content).texts == [f"{text} � end"]


def test_one_bad_byte_spoils_one_character_of_a_table(tmp_path, caplog):
    assert read(tmp_path / "t.csv", "text\nżółw\n".encode() + b"cut \xc5\n").texts == ["żółw", "cut �"]
    assert "Reading" not in caplog.text


@pytest.mark.parametrize(("label", "encoding"), [("windows-1251", "utf-8"), ("utf-8", "cp1251"), ("koi8-r", "utf-16")])
def test_a_page_that_was_saved_again_outlives_its_declaration(label, encoding):
    text = "Сегодня в саду сажают горох и бобы"
    assert extract_page(f'<meta charset="{label}"><p>{text}'.encode(encoding)).text == text


def test_readings_do_not_split_words():
    markup = "<p><ruby>学<rp>(</rp><rt>がっ</rt><rp>)</rp>校<rt>こう</rt></ruby>へ"
    assert extract_page(markup.encode()).text == "学校へ"


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("the water|fall", "the waterfall"),
        ("the informa|tion", "the information"),
        ("the self|made man", "the self-made man"),
        ("the self|ish man", "the selfish man"),
        ("the third|party code", "the third-party code"),
        ("the CVE|2024 list", "the CVE-2024 list"),
        ("the data|set, a data-set", "the data-set, a data-set"),
        ("the third|party, a thirdparty", "the thirdparty, a thirdparty"),
        ("das Garten|haus", "das Gartenhaus"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(broken, whole):
    assert mend(broken.replace("|", BREAK)) == whole


def test_hyphens_in_a_pdf(tmp_path):
    page = "the water-)Tj 0 -14 Td(fall is well-)Tj 0 -14 Td(kept"
    assert read(tmp_path / "a.pdf", pdf(page)).texts == ["the waterfall is well-kept"]


def test_a_thread_that_calls_itself_an_article_keeps_its_replies():
    story = "<p>The society met on Thursday and agreed to mend the fence before the winter comes.</p>" * 12
    replies = ["Oak posts last longer than any others.", "We can lend you a ladder on Sunday."]
    below = "".join(f'<div class="reply"><p>{reply}</p></div>' for reply in replies)
    page = extract_page(f'<meta property="og:type" content="article"><article>{story}</article>{below}'.encode())
    assert page.text.endswith("\n\n".join(replies))


def test_a_thread_has_the_date_of_its_first_post():
    def post(year):
        return (
            '<div class="post"><dl class="postprofile"><time datetime="2001-01-01"></time></dl>'
            f'<time datetime="{year}-05-02"></time><div class="postbody">Which wood lasts longest?</div></div>'
        )

    side = '<aside><time datetime="2005-01-01"></time></aside><p>Joined <time datetime="2002-01-01"></time></p>'
    assert extract_page(f"{side}{post(2024)}{post(2021)}".encode()).date == datetime(2021, 5, 2)


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
def test_replies_nested_in_a_list_of_records(tmp_path, name):
    replies = [{"body": "first reply", "user": "bo", "replies": ["a second reply"]}, {"likes": 1}]
    posts = [{"remark": "a post about beans", "forum": "veg", "replies": replies}, {"remark": "a post about peas"}]
    result = read(tmp_path / name, json.dumps(posts) if name == "t.json" else "\n".join(map(json.dumps, posts)))
    assert [(doc.id, doc.source, doc.author, doc.text) for doc in result.docs] == [
        (f"{name}:1", "veg", None, "a post about beans"),
        (f"{name}:1.1", "veg", "bo", "first reply"),
        (f"{name}:1.2", "veg", None, "a second reply"),
        (f"{name}:2", name, None, "a post about peas"),
    ]
    assert [skip.row for skip in result.skips] == [1]


def test_lines_that_are_pages_of_records(tmp_path):
    page = {"next": "abc1", "results": [{"id": 1, "body": "one"}, {"id": 2, "body": "two"}]}
    assert read(tmp_path / "t.jsonl", f"{json.dumps(page)}\n" * 2).texts == ["one", "two"] * 2


def test_other_lists_of_objects_are_labels_or_fields(tmp_path):
    record = {"text": "a", "tags": [{"name": "veg", "url": "x"}], "notes": [{"text": "seen twice"}]}
    (doc,) = read(tmp_path / "t.jsonl", json.dumps(record)).docs
    assert (doc.labels, doc.fields) == (("veg",), (("notes", "seen twice"),))


def test_dates_and_authors_under_unusual_names(tmp_path):
    names = "id,text,read_time,user_created_at,last_edit_date,reply_to_handle,PostedDateUTC,sender_nick"
    (doc,) = read(tmp_path / "t.csv", f"{names}\n12.0,a,2000,2001-01-01,2025-01-01,bo,2024-03-15,ann\n").docs
    assert (doc.id, doc.date, doc.author) == ("12", datetime(2024, 3, 15), "ann")


def test_a_guessed_date_that_is_ambiguous_does_not_stop_the_ingest(tmp_path, caplog):
    assert read(tmp_path / "t.csv", "text,date_added\na,01/02/2024\n").docs[0].date is None
    assert "--date-order" in caplog.text
