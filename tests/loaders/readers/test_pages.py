import base64
import gzip
from datetime import datetime

import pytest
from readers.samples import pdf, read, response, warc_record

from termweave.loaders.errors import InputError
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.pages import extract_page

PARAGRAPHS = [
    f"The council met on day {n} to discuss the old bridge, which engineers say needs new bearings before the winter."
    for n in range(12)
]
STORY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
REPLIES = ["Try a lighter soil mix with more perlite.", "Mine did the same until I moved them indoors.", "Same here"]
ARTICLE = '<meta property="og:type" content="article">'


def page(body, head=""):
    return (
        f"<!doctype html><html><head><title>Bridge repairs | Gazette</title>{head}<style>p{{color:red}}</style></head>"
        '<body class="has-sidebar"><nav><a href="/">Home</a> <a href="/s">Sport</a></nav>'
        f'<h1>Bridge repairs</h1>{body}<div class="sidebar">Subscribe to our weekly letter today</div>'
        "<footer>All rights reserved</footer><script>track()</script></body></html>"
    ).encode()


def test_an_article_keeps_its_paragraphs_and_metadata_only():
    head = (
        f'{ARTICLE}<link rel="canonical" href="https://www.example.org/a"><meta name="author" content="Ann">'
        '<meta property="article:published_time" content="2024-03-15T12:00:00+02:00">'
    )
    found = extract_page(page(f"<article>{STORY}</article>", head))
    assert found.text == "\n\n".join(PARAGRAPHS)
    assert (found.title, found.author, found.date) == ("Bridge repairs", "Ann", datetime(2024, 3, 15, 10))
    assert found.url == "https://www.example.org/a"


THREADS = {
    "phpbb": '<div class="post"><dl class="postprofile"><dd>Joined: 2019</dd></dl><div class="postbody">'
    '<div class="content">{}</div><div class="signature">Grow more greens</div></div></div>',
    "xenforo": '<article class="message"><div class="message-body"><div class="bbWrapper">{}</div></div></article>',
    "tables": '<table id="post1"><tr><td>ann</td><td><div id="post_message_1">{}</div></td></tr></table>',
    "comments": '<div class="comment"><div class="md">{}</div></div>',
    "answers": '<div class="answer"><div class="s-prose">{}</div></div>',
    "unnamed": "<table><tr><td><font>ann</font></td><td>{}</td></tr></table>",
}


@pytest.mark.parametrize("template", THREADS)
@pytest.mark.parametrize("opening", ["Why do my tomato seedlings droop?", STORY], ids=["short", "long"])
def test_a_thread_keeps_every_post(template, opening):
    text = extract_page(page("".join(THREADS[template].format(post) for post in [opening, *REPLIES]))).text
    assert all(reply in text for reply in REPLIES)
    assert "seedlings droop" in text or PARAGRAPHS[-1] in text
    assert not any(furniture in text for furniture in ("Sport", "rights reserved", "Joined", "greens", "track"))


def test_a_thread_that_calls_itself_an_article_keeps_its_posts_and_marks_quotes():
    posts = [STORY, f"<blockquote>{REPLIES[0]}</blockquote>{REPLIES[1]}"]
    text = extract_page(page("".join(map(THREADS["xenforo"].format, posts)), ARTICLE)).text
    assert text.endswith(f"> {REPLIES[0]}\n\n{REPLIES[1]}")


def test_a_thread_inside_noscript():
    posts = "".join(map(THREADS["comments"].format, [STORY, *REPLIES]))
    text = extract_page(page(f"<noscript>Turn scripts on</noscript><noscript>{posts}</noscript>")).text
    assert REPLIES[1] in text
    assert "Turn scripts" not in text


@pytest.mark.parametrize("head", ["", '<script type="application/ld+json">{"@type": "Product"}</script>'])
def test_a_listing_keeps_its_description_beside_longer_terms(head):
    description = "Steel touring bicycle, 56 cm frame, new chain."
    body = f'<span class="price">£90</span><div class="item-description">{description}</div><article>{STORY}</article>'
    assert description in extract_page(page(body, head)).text


def test_all_text_is_what_a_browser_shows():
    body = "<p>one <b>t</b>wo<br>three</p><p hidden>no</p><table><tr><td>a<td>b</table><pre>x\n  y</pre></body>late"
    text = extract_page(page(body), ReadOptions(all_text=True)).text
    assert text.startswith("Home Sport\n\nBridge repairs\n\none two\nthree\n\na b\n\nx\n  y\n\nlate\n\nSubscribe")


def test_selectors_pick_the_fields_and_skip_other_pages(tmp_path):
    (tmp_path / "item.html").write_bytes(page('<b id="name">Bicycle</b><div class="d">Steel <p>frame</p></div>'))
    (tmp_path / "index.html").write_bytes(page(STORY))
    result = read(tmp_path, title_selector="#name", text_selector="div.d, div.d p")
    assert [(doc.title, doc.text) for doc in result.docs] == [("Bicycle", "Steel\n\nframe")]
    assert "--title-selector '#name'" in result.skips[0].reason
    with pytest.raises(InputError, match="not a CSS selector"):
        ReadOptions(text_selector="div[")


def test_unclosed_tags_do_not_cut_a_page_short():
    assert "the end" in extract_page(page("<div>word " * 600 + "the end")).text


def test_a_declared_encoding_is_followed():
    markup = '<html><head><meta charset="windows-1251"></head><body>' + " " * 40_000 + "\n<p>Да</p></body></html>"
    assert extract_page(markup.encode("cp1251")).text == "Да"


def test_inline_images_are_never_kept(tmp_path):
    uri = "data:image/png;base64," + base64.b64encode(bytes(range(256))).decode()
    (tmp_path / "a.html").write_bytes(page(f'<p>before <img src="{uri}"> after</p>'))
    (tmp_path / "b.md").write_text(f"before ![]({uri}) after")
    assert read(tmp_path).texts == ["before after", "before ![]() after"]


def test_mhtml(tmp_path):
    content = (
        'Subject: Saved\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n'
        "Content-Transfer-Encoding: quoted-printable\nContent-Location: https://example.org/a\n\n"
        "<html><title>Menu</title><p>The caf=C3=A9 is op=\nen</p>\n--b\nContent-Type: image/png\n\nPNG\n--b--\n"
    )
    (doc,) = read(tmp_path / "a.mhtml", content).docs
    assert (doc.title, doc.text, doc.source) == ("Menu", "The café is open", "example.org")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_warc_accounts_for_every_capture(tmp_path, pack):
    records = [
        warc_record("request", "http://example.org/", b"GET / HTTP/1.1\r\n\r\n", "application/http; msgtype=request"),
        response("http://example.org/", gzip.compress(b"<p>Front page</p>"), headers="Content-Encoding: gzip\r\n"),
        response("http://example.org/a.png", b"PNG", "image/png"),
        response("http://example.org/gone", b"<p>Not found</p>", status="404 Not Found"),
        response("http://example.net/a.txt", "мир".encode("koi8-r"), "text/plain; charset=koi8-r"),
        response("http://example.net/a.pdf", pdf("A report"), "application/pdf"),
        response("http://example.net/cut", b"<p>Cut short by a crash</p>")[:-15],
    ]
    result = read(tmp_path / "crawl.warc", b"".join(map(pack, records)))
    assert [(doc.id, doc.source, doc.row, doc.text) for doc in result.docs] == [
        ("http://example.org/", "example.org", 2, "Front page"),
        ("http://example.net/a.txt", "example.net", 5, "мир"),
        ("http://example.net/a.pdf", "example.net", 6, "A report"),
    ]
    assert result.docs[0].date == datetime(2024, 3, 15, 10)
    assert [(skip.row, skip.broken) for skip in result.skips] == [(3, False), (4, False), (7, True)]


def test_a_capture_that_cannot_be_decompressed_is_listed_not_stored(tmp_path):
    # An uncompressed block of Brotli, which holds "<p>Hi".
    content = response("http://example.org/a", b"\x0b\x02\x80<p>Hi\x03", headers="Content-Encoding: br\r\n")
    content += response("http://example.org/b", gzip.compress(b"<p>Kept"), headers="Content-Encoding: x-gzip\r\n")
    result = read(tmp_path / "crawl.warc", content)
    assert result.texts == ["Kept"]
    assert [(skip.row, skip.broken, "'br'" in skip.reason) for skip in result.skips] == [(1, True, True)]


def test_wet(tmp_path):
    records = [
        warc_record("warcinfo", "", b"software: a crawler", "application/warc-fields"),
        warc_record("conversion", "http://www.example.org/a", "Le café\nest très bon".encode(), "text/plain"),
    ]
    result = read(tmp_path / "crawl.warc.wet.gz", b"".join(map(gzip.compress, records)))
    assert [(doc.id, doc.source, doc.row, doc.date, doc.text) for doc in result.docs] == [
        ("http://www.example.org/a", "example.org", 2, datetime(2024, 3, 15, 10), "Le café\nest très bon")
    ]
    assert not result.skips
