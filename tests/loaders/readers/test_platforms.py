"""Each platform's export gives its text, author, date, channel and id, with no options."""

import gzip
import json
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from readers.samples import read, save, tarred, zipped

from termweave.loaders.readers import limits

AT_TEN = datetime(2024, 3, 15, 10)
ISO, UNIX, X_DATE = "2024-03-15T10:00:00.000Z", 1710496800, "Fri Mar 15 10:00:00 +0000 2024"
SAID, ESCAPED, HTML = "Peas & beans", "Peas &amp; beans", "<p>Peas &amp; <b>beans</b></p>"
FILE = "export.json"
UUID = "0f3c1f0e-5b1a-4c5e-9d2a-7e6f5a4b3c2d"
POST = "at://did:plc:ann/app.bsky.feed.post/7"
SKEET = {"$type": "app.bsky.feed.post", "text": SAID, "createdAt": ISO}
REDDIT = {"id": "7", "author": "ann", "subreddit": "veg", "created_utc": float(UNIX), "body": ESCAPED}
MISP_EVENT = {
    "info": "Seed scam",
    "Orgc": {"name": "ann"},
    "Object": [{"Attribute": [{"uuid": "7", "type": "text", "value": SAID, "timestamp": str(UNIX)}]}],
}

# An export of one message, and its id, source and author.
EXPORTS = {
    "x v1": (
        {"statuses": [{"id_str": "7", "created_at": X_DATE, "full_text": ESCAPED, "user": {"screen_name": "ann"}}]},
        ("7", FILE, "ann"),
    ),
    "x v1 flat": (
        {"id_str": "7", "created_at": X_DATE, "text": SAID, "user.name": "Ann", "user.screen_name": "ann"},
        ("7", FILE, "ann"),
    ),
    "x v2": (
        {
            "data": [{"id": "7", "text": "Peas…", "note_tweet": {"text": SAID}, "author_id": "1", "created_at": ISO}],
            "includes": {"users": [{"id": "2", "username": "bo"}, {"id": "1", "username": "ann"}]},
        },
        ("7", FILE, "ann"),
    ),
    "x web": (
        {
            "rest_id": "7",
            "core": {"user_results": {"result": {"legacy": {"screen_name": "ann"}}}},
            "legacy": {"full_text": ESCAPED, "created_at": X_DATE},
        },
        ("7", FILE, "ann"),
    ),
    "reddit dump": (REDDIT, ("7", "veg", "ann")),
    "reddit listing": (
        {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": REDDIT}]}},
        ("7", "veg", "ann"),
    ),
    "mastodon": (
        {"id": "7", "created_at": ISO, "content": HTML, "url": "https://a.example/7", "account": {"username": "ann"}},
        ("7", "a.example", "ann"),
    ),
    "outbox": (
        {
            "type": "OrderedCollection",
            "orderedItems": [
                {
                    "type": "Create",
                    "actor": "https://a.example/users/ann",
                    "object": {"id": "7", "content": HTML, "published": ISO},
                }
            ],
        },
        ("7", "a.example", "ann@a.example"),
    ),
    "bluesky feed": (
        {"feed": [{"post": {"uri": POST, "author": {"handle": "ann.example"}, "record": SKEET}}]},
        (POST, FILE, "ann.example"),
    ),
    "bluesky repository": ({"records": [{"uri": POST, "value": SKEET}]}, (POST, FILE, "did:plc:ann")),
    "jetstream": (
        {
            "did": "did:plc:ann",
            "time_us": 1,
            "kind": "commit",
            "commit": {"collection": "app.bsky.feed.post", "rkey": "7", "record": SKEET},
        },
        (POST, FILE, "did:plc:ann"),
    ),
    "messenger": (
        {"messages": [{"sender_name": "ZoÃ«", "timestamp_ms": UNIX * 1000, "content": SAID}], "title": "CafÃ©"},
        (f"{FILE}:1", "Café", "Zoë"),
    ),
    "facebook": ({"timestamp": UNIX, "data": [{"post": SAID}]}, (f"{FILE}:1", FILE, None)),
    "instagram": (
        {"string_map_data": {"Comment": {"value": SAID}, "Time": {"timestamp": UNIX}}},
        (f"{FILE}:1", FILE, None),
    ),
    "discourse": (
        {
            "post_stream": {
                "posts": [{"id": 7, "username": "ann", "created_at": ISO, "cooked": HTML, "post_number": 2}]
            },
            "title": "Sowing",
        },
        ("7", "Sowing", "ann"),
    ),
    "mattermost": (
        {
            "order": ["7"],
            "posts": {"7": {"id": "7", "user_id": "u", "channel_id": "c", "message": SAID, "create_at": UNIX}},
        },
        ("7", "c", "u"),
    ),
    "rocket.chat": (
        {"_id": "7", "rid": "veg", "msg": SAID, "ts": {"$date": ISO}, "u": {"username": "ann"}},
        ("7", "veg", "ann"),
    ),
    "rocket.chat download": ({"msg": SAID, "username": "ann", "ts": ISO}, (f"{FILE}:1", FILE, "ann")),
    "image board": (
        {"page": 1, "threads": [{"posts": [{"no": 7, "resto": 0, "time": UNIX, "name": "ann", "com": HTML}]}]},
        ("7", FILE, "ann"),
    ),
    "lynxchan": (
        {"threadId": 7, "boardUri": "veg", "creation": ISO, "name": "ann", "message": SAID, "markdown": HTML},
        ("7", "veg", "ann"),
    ),
    "foolfuuka": (
        {"7": {"op": {"num": "7", "thread_num": "7", "timestamp": UNIX, "name": "ann", "comment": SAID}}},
        ("7", FILE, "ann"),
    ),
    "json feed": (
        {
            "version": "https://jsonfeed.org/version/1.1",
            "home_page_url": "https://a.example/",
            "authors": [{"name": "ann"}],
            "items": [{"id": "7", "content_html": HTML, "date_published": ISO}],
        },
        ("7", "a.example", "ann"),
    ),
    "misp": ({"Event": MISP_EVENT}, ("7", "Seed scam", "ann")),
    "misp search": ({"response": [{"Event": MISP_EVENT}]}, ("7", "Seed scam", "ann")),
    "stix": (
        {"type": "bundle", "objects": [{"type": "note", "id": f"note--{UUID}", "content": SAID, "created": ISO}]},
        (f"note--{UUID}", FILE, None),
    ),
}
LAYOUTS = {
    "one line": json.dumps,
    "indented": lambda export: json.dumps(export, indent=2, sort_keys=True).replace("\n", "\r\n").encode("utf-16"),
    "in a list": lambda export: json.dumps([export], indent=1),
}


def lines(*values):
    return "\n".join(map(json.dumps, values))


def summary(result):
    return [(doc.id, doc.source, doc.author, doc.text) for doc in result.docs]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_needs_no_options(tmp_path, caplog, name, layout):
    export, expected = EXPORTS[name]
    result = read(tmp_path / FILE, LAYOUTS[layout](export))
    assert summary(result) == [(*expected, SAID)]
    assert result.docs[0].date == AT_TEN
    assert not result.skips
    assert not caplog.text


def test_exports_of_several_platforms_joined_in_one_file(tmp_path):
    result = read(tmp_path / "all.jsonl", lines(*(export for export, _ in EXPORTS.values())))
    assert result.texts == [SAID] * len(EXPORTS)


def test_a_plain_record_among_a_platforms_is_not_lost_in_silence(tmp_path):
    result = read(tmp_path / "a.jsonl", lines(EXPORTS["mastodon"][0], {"body": "of another shape"}, 5))
    assert [(skip.row, skip.broken) for skip in result.skips] == [(2, True), (3, True)]


def test_a_table_with_like_names_is_not_taken_for_a_platform(tmp_path):
    row = {"id": 1, "text": "a", "author_id": "7", "conversation_id": 2, "timestamp": ISO, "channel": "veg"}
    assert summary(read(tmp_path / "a.jsonl", lines(row))) == [("1", "veg", "7", "a")]


def test_options_and_added_labels_still_count(tmp_path):
    content = lines(REDDIT | {"label": "food", "flair": "old", "body_html": HTML})
    (doc,) = read(tmp_path / "a.jsonl", content, text_column="body", source_column="Flair", author_column="").docs
    assert (doc.text, doc.source, doc.author, doc.labels) == (SAID, "old", None, ("food",))
    assert dict(doc.fields) == {"author": "ann", "subreddit": "veg"}


def test_cut_retweets_are_made_whole(tmp_path):
    whole = {"extended_tweet": {"full_text": SAID}, "text": "Peas…"}
    v1 = {"id_str": "8", "created_at": X_DATE, "text": "RT @ann: Pe…", "retweeted_status": whole}
    v2 = {
        "data": [{"id": "8", "text": "RT @ann: Pe…", "referenced_tweets": [{"type": "retweeted", "id": "7"}]}],
        "includes": {"tweets": [{"id": "7", "text": SAID}]},
    }
    result = read(tmp_path / "a.jsonl", lines({"limit": {"track": 5}}, v1, v2))
    assert result.texts == [f"RT @ann: {SAID}"] * 2
    assert [(skip.row, skip.broken) for skip in result.skips] == [(1, False)]


def test_an_x_archive(tmp_path):
    message = {"messageCreate": {"id": "9", "senderId": "1", "text": "Hello", "createdAt": ISO}}
    parts = {
        "tweets": {"tweet": {"id_str": "7", "created_at": X_DATE, "full_text": ESCAPED}},
        "note_tweet": {"noteTweet": {"noteTweetId": "8", "createdAt": ISO, "core": {"text": "At length"}}},
        "direct_messages": {"dmConversation": {"conversationId": "1-2", "messages": [message]}},
        "account": {"account": {"username": "ann", "accountId": "1", "accountDisplayName": "Ann of the garden"}},
    }
    members = {f"data/{name}.js": f"window.YTD.{name}.part0 = {json.dumps([part])}" for name, part in parts.items()}
    result = read(tmp_path / "x.zip", zipped(members | {"assets/main.js": "run()"}))
    assert summary(result) == [
        ("7", "tweets.js", "ann", SAID),
        ("8", "note_tweet.js", "ann", "At length"),
        ("9", "1-2", "ann", "Hello"),
    ]
    assert [skip.broken for skip in result.skips] == [False, False]


def test_a_reddit_thread_keeps_nested_replies_and_counts_what_is_gone(tmp_path):
    def listing(*children):
        return {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": data} for data in children]}}

    gone = REDDIT | {"id": "8", "body": "[removed]", "replies": listing(REDDIT | {"id": "9", "author": "[deleted]"})}
    result = read(tmp_path / FILE, json.dumps([listing(REDDIT), listing(gone, {"count": 3, "children": ["a"]})]))
    assert [(doc.id, doc.author) for doc in result.docs] == [("7", "ann"), ("9", None)]
    assert [skip.broken for skip in result.skips] == [False, False]


@pytest.mark.parametrize("packing", ["folder", "zip", "tar"])
def test_slack_names_its_members_and_channels(tmp_path, packing):
    said = "<@U2> see <https://a.example/?a=1&amp;b=2|the list> in <#C1> &lt;now&gt;"
    day = [
        {"type": "message", "user": "U1", "ts": f"{UNIX}.000000", "text": said},
        {"type": "message", "subtype": "channel_join", "user": "U2", "ts": "1.1", "text": "<@U2> has joined"},
    ]
    files = {
        "veg/2024-03-15.json": day,
        "users.json": [{"id": "U1", "name": "ann"}, {"id": "U2", "name": "bo"}],
        "channels.json": [{"id": "C1", "name": "veg"}],
    }
    members = {name: json.dumps(content).encode() for name, content in files.items()}
    if packing == "folder":
        for name, content in members.items():
            save(tmp_path / name, content)
    else:
        save(tmp_path / "slack", zipped(members) if packing == "zip" else gzip.compress(tarred(members)))
    result = read(tmp_path)
    text = "@bo see the list (https://a.example/?a=1&b=2) in #veg <now>"
    assert summary(result) == [(f"{UNIX}.000000", "veg", "ann", text)]
    assert [skip.broken for skip in result.skips] == [False] * 3


def test_a_mattermost_bulk_export(tmp_path):
    reply = {"user": "bo", "message": "Yes", "create_at": UNIX}
    post = {"channel": "veg", "user": "ann", "message": SAID, "create_at": UNIX, "replies": [reply]}
    members = [{"type": "user", "user": {"username": "ann", "position": "Head of the garden"}}] * 30
    result = read(
        tmp_path / "a.jsonl", lines({"type": "version", "version": 1}, *members, {"type": "post", "post": post})
    )
    assert summary(result) == [("a.jsonl:32", "veg", "ann", SAID), ("a.jsonl:32.1", "veg", "bo", "Yes")]
    assert [skip.broken for skip in result.skips] == [False] * 31


def test_stix_keeps_patterns_and_names_their_maker(tmp_path):
    pattern = "[url:value = 'https://a.example/?a=1&amp;b=<b>x</b>']"
    objects = [
        {"type": "indicator", "id": f"indicator--{UUID}", "pattern": pattern, "created_by_ref": f"identity--{UUID}"},
        {"type": "identity", "id": f"identity--{UUID}", "name": "Seed watch"},
        {"type": "relationship", "id": f"relationship--{UUID}"},
    ]
    result = read(tmp_path / FILE, json.dumps({"type": "bundle", "id": f"bundle--{UUID}", "objects": objects}))
    assert [(doc.title, doc.text, doc.author) for doc in result.docs] == [
        (None, pattern, "Seed watch"),
        ("Seed watch", "", None),
    ]
    assert [skip.row for skip in result.skips] == [3]


def test_a_misp_attachment_is_not_stored(tmp_path):
    attribute = {"type": "attachment", "value": "shop.png", "data": "AAAA", "comment": "Front page"}
    event = {"Event": {"info": "Scam", "Attribute": [attribute], "Tag": [{"name": "tlp:clear"}, {"name": "fraud"}]}}
    (doc,) = read(tmp_path / FILE, json.dumps(event)).docs
    assert (doc.labels, dict(doc.fields)) == (("tlp:clear", "fraud"), {"type": "attachment", "comment": "Front page"})


def test_an_export_that_is_cut_short_keeps_its_messages_and_says_where(tmp_path):
    messages = [{"sender_name": "Ann", "timestamp_ms": UNIX, "content": text} for text in ("one", "two", "three")]
    result = read(tmp_path / FILE, json.dumps({"messages": messages})[:-8])
    assert result.texts == ["one", "two"]
    assert "after record 2" in result.skips[0].reason


def test_messages_are_streamed_and_the_rest_of_an_export_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "JSON_OBJECT", 5000)
    messages = [{"sender_name": "Ann", "timestamp_ms": UNIX, "content": "a"}] * 200
    assert len(read(tmp_path / FILE, json.dumps({"messages": messages})).docs) == 200
    result = read(tmp_path / FILE, json.dumps({"messages": messages, "participants": ["a"] * 200}))
    assert "beside its messages" in result.skips[0].reason


def test_a_stack_exchange_dump(tmp_path):
    site = tmp_path / "gardening.example.com"
    start = f'Id="7" CreationDate="{ISO[:-1]}"'
    body = "&lt;p&gt;Peas &amp;amp; beans&lt;/p&gt;"
    save(
        site / "Comments.xml",
        f'<comments><row {start} PostId="1" Text="Use &lt;b&gt;x&lt;/b&gt;" UserId="2"/></comments>',
    )
    save(site / "Posts.xml", f'\ufeff<posts><row {start} Body="{body}" OwnerUserId="3" Tags="|peas|soil|"/></posts>')
    save(site / "Users.xml", f'<users><row {start} Reputation="1" AboutMe="I grow some peas"/></users>')
    result = read(site)
    assert summary(result) == [("7", site.name, "2", "Use <b>x</b>"), ("7", site.name, "3", SAID)]
    assert (result.docs[1].labels, result.docs[1].date, len(result.skips)) == (("peas", "soil"), AT_TEN, 1)


def test_a_wordpress_export_keeps_its_comments(tmp_path):
    comment = "<w:comment><w:comment_id>8</w:comment_id><w:comment_content>Yes</w:comment_content></w:comment>"
    item = (
        f"<item><link>https://a.example/7</link><c:encoded><![CDATA[{HTML}]]></c:encoded><e:encoded/>"
        f"<w:post_id>7</w:post_id><w:post_type>post</w:post_type>{comment}</item>"
    )
    names = 'xmlns:w="http://wordpress.org/export/1.2/" xmlns:c="urn:c" xmlns:e="urn:e"'
    result = read(tmp_path / "site.xml", f"<rss {names}><channel>{item * 2}</channel></rss>")
    assert summary(result) == [("7", "a.example", None, SAID), ("8", "a.example", None, "Yes")] * 2


def telegram(*messages):
    common = {"type": "message", "date_unixtime": str(UNIX), "from": "Ann"}
    return json.dumps({"name": "Veg", "messages": [common | message for message in messages]})


def test_telegram_rich_messages(tmp_path):
    def plain(text):
        return {"type": "plain", "text": text}

    link = {"type": "text_link", "href": "https://a.example/", "text": plain("beans")}
    blocks = [
        {"type": "paragraph", "text": {"type": "concat", "text": [plain("Sow "), link]}},
        {"type": "list", "items": [{"task_state": "checked", "content": "text", "text": plain("Dig")}]},
        {"type": "table", "rows": [{"cells": [{"text": plain("May"), "align": "left"}]}]},
        {"type": "photo", "photo": "a.jpg", "caption": {"text": plain("A bed"), "credit": {"type": "empty"}}},
    ]
    result = read(tmp_path / FILE, telegram({"rich_message": {"rtl": False, "blocks": blocks}}))
    assert result.texts == ["Sow beans (https://a.example/)\n\nDig\n\nMay\n\nA bed"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], derandomize=True, max_examples=40)
@given(st.text("\\x0C\f", max_size=200))
def test_telegrams_byte_escapes_are_mended_and_no_other_text(tmp_path, text):
    content = telegram({"text": f"a{text}a"}, {"text": "next"}).replace("\\f", "\\x0C")
    assert read(tmp_path / FILE, content).texts == [f"a{text}a", "next"]


def test_telegram_html(tmp_path):
    date = '<div class="pull_right date details" title="01.03.2024 11:00:00 UTC+01:00">11:00</div>'
    content = f"""<!DOCTYPE html><html><body><div class="page_wrap">
    <div class="page_header"><div class="content"><div class="text bold">Veg</div></div></div><div class="history">
    <div class="message service" id="message-1"><div class="body details">1 March 2024</div></div>
    <div class="message service" id="message6"><div class="body details">Ann joined</div></div>
    <div class="message default" id="message7"><div class="pull_left userpic_wrap">A</div><div class="body">{date}
    <div class="from_name">Ann</div><div class="reply_to details">In reply to this</div>
    <div class="text">Sow<br><a href="https://a.example/">beans</a></div></div></div>
    <div class="message default joined" id="message8"><div class="body">{date}<div class="forwarded body">
    <div class="from_name">Bo<span class="date details"> 01.01.2020</span></div>
    <div class="media_wrap"><div class="media">Photo, not included</div></div>
    <div class="text">Dig</div></div></div></div>"""
    result = read(tmp_path / "messages2.html", content)
    assert summary(result) == [("7", "Veg", "Ann", "Sow\nbeans (https://a.example/)"), ("8", "Veg", "Ann", "Dig")]
    assert (result.docs[1].date, result.docs[1].fields) == (datetime(2024, 3, 1, 10), (("forwarded_from", "Bo"),))
    assert len(result.skips) == 1
