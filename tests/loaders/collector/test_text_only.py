import base64
import gzip
import threading
import tracemalloc
import zlib

import pytest

from collector.sites import PNG, documents, log, outcomes, page, redirect, reply, run, stall, texts
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.pages import extract_page

ENCODED = base64.b64encode(PNG).decode()
MEDIA = (
    '<img src="/a"><script src="/b"></script><link rel="stylesheet" href="/c"><video src="/d" poster="/e"></video>'
    '<iframe src="/f"></iframe><form action="/g" method="post"><input name="q"></form><a href="/h" download></a>'
    f'<a href="/i" type="image/png"></a><img src="data:image/png;base64,{ENCODED}">'
)


def test_no_media_is_requested_or_stored(serve, out):
    links = ["/photo.JPG", "/film.mp4?t=1", "/get?file=a.zip", "/app.apk", "/paper.pdf", "/moved", "/next"]
    site = serve({"/": page("Home", *links, extra=MEDIA), "/moved": redirect("/a.png"), "/next": page("Next")})
    run(out, site.url, depth=2)
    assert sorted(site.paths) == ["/", "/moved", "/next", "/robots.txt"]
    assert {request.method for request in site.requests} == {"GET"}
    assert {request.headers["Accept"] for request in site.requests} == {"text/html, application/xhtml+xml, text/plain"}
    assert texts(out) == ["Home", "Next"]
    assert outcomes(out, site)["/a.png"] == "not_a_page"
    assert all(ENCODED[:40].encode() not in file.read_bytes() for file in out.parent.iterdir())


def test_a_page_may_be_named_after_a_script_or_program(serve, out):
    pages = ["/wiki/Node.js", "/wiki/Cmd.exe", "/tags/normalize.css", "/find?q=kernel32.dll"]
    # The bodies of the real ones never come, so waiting for any would end in a timeout.
    files = {"/app.js": "text/javascript", "/raw/app.js": "text/plain", "/setup.exe": "application/octet-stream"}
    routes = {path: page(f"About {path}") for path in pages}
    routes |= {
        path: lambda handler, type=type: (handler.begin(type=type), stall(handler)) for path, type in files.items()
    }
    site = serve({"/": page("Home", *pages[1:], *files), **routes})
    run(out, site.url, site.url + pages[0], depth=1)
    assert outcomes(out, site) == dict.fromkeys(["/", *pages], "saved") | dict.fromkeys(files, "not_text")


@pytest.mark.parametrize(
    "head",
    [
        {"type": "image/png"},
        {"type": "image/svg+xml"},
        {"type": "text/javascript"},
        {"type": None},
        {"Content_Disposition": "attachment; filename=a.html"},
    ],
)
def test_other_types_are_dropped_before_the_body(serve, out, head):
    # The body never comes, so waiting for any of it would end in a timeout.
    site = serve({"/": lambda handler: (handler.begin(**head), stall(handler))})
    run(out, site.url)
    assert outcomes(out, site) == {"/": "not_text"}


@pytest.mark.parametrize("label", ["text/html; charset=utf-8", "text/plain"])
def test_what_is_only_labelled_as_text_is_dropped(serve, out, label):
    bodies = [
        PNG,
        b"<html><body>" + PNG,
        page("Words. " * 300).encode() + PNG,
        b"%PDF-1.4\n1 0 obj << /Type /Catalog >> endobj",
        b'<?xml version="1.0"?><!-- a --><svg><text>Drawn</text></svg>',
        gzip.compress(page("Packed").encode()),
    ]
    site = serve({f"/{number}": reply(body, type=label) for number, body in enumerate(bodies)})
    result = run(out, *(site.url + path for path in site.routes))
    assert outcomes(out, site) == dict.fromkeys(site.routes, "not_text")
    assert (result.unread, documents(out)) == (len(bodies), [])


def test_media_spelt_out_in_the_text_is_removed_but_hashes_stay(serve, out):
    hashes = "\n".join(f"{number:064x}" for number in range(9))
    wrapped = base64.encodebytes(PNG[:1140]).decode()
    site = serve(
        {
            "/uri": page(f"Before data:image/png;base64,{ENCODED[:100]} after"),
            "/block": reply(f"Mail:\n{wrapped}End", type="text/plain"),
            "/hashes": reply(hashes, type="text/plain"),
            "/markup": reply(page("Really HTML", extra=MEDIA), type="text/plain"),
        }
    )
    run(out, *(site.url + path for path in site.routes))
    assert texts(out) == [hashes, "Before  after", "Mail:\n\nEnd", "Really HTML"]


@pytest.mark.parametrize("options", [ReadOptions(), ReadOptions(all_text=True), ReadOptions(text_selector="p")])
def test_the_text_is_that_of_ingest(serve, out, options):
    markup = '<title>Приливы</title><meta name="date" content="2024-03-01"><nav>Меню</nav><p>Вода поднялась.</p>'
    body = markup.encode("cp1251")
    site = serve({"/": reply(gzip.compress(body), type="text/html; charset=windows-1251", Content_Encoding="gzip")})
    run(out, site.url, read=options)
    [document] = documents(out)
    assert document["text"] == extract_page(body, options, charset="cp1251").text
    assert "Вода поднялась." in document["text"]
    assert (document["title"], document["date"]) == ("Приливы", "2024-03-01T00:00:00+00:00")


def test_endless_and_slow_bodies_end(serve, out):
    hung_up = threading.Event()

    def endless(handler):
        handler.begin()
        try:
            for _ in range(10_000):
                handler.wfile.write(b"<p>more</p>" * 10_000)
        except OSError:
            hung_up.set()

    def drip(handler):
        handler.begin()
        for _ in range(500):
            handler.wfile.write(b"a")
            handler.server.closing.wait(0.02)

    def announced(handler):
        handler.begin(Content_Length=10**12)
        stall(handler)

    sites = [serve({"/": route}) for route in (endless, announced, drip, stall, page("Fine"))]
    run(out, *(site.url for site in sites), timeout=1.5, max_bytes=500_000)
    ends = [outcomes(out, site)["/"] for site in sites]
    assert ends == ["too_large", "too_large", "timeout", "timeout", "saved"]
    assert hung_up.wait(5)


@pytest.mark.parametrize("encoding", ["gzip", "deflate"])
def test_a_compression_bomb_is_never_unpacked(serve, out, encoding):
    plain = b"a " * 30_000_000
    bomb = gzip.compress(plain) if encoding == "gzip" else zlib.compress(plain)
    site = serve({"/": reply(bomb, Content_Encoding=encoding), "/first": page("Loads the libraries")})
    run(out, site.url + "/first")
    tracemalloc.start()
    try:
        run(out, site.url, max_bytes=500_000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert outcomes(out, site)["/"] == "too_large"
    assert peak < len(plain) / 5


def test_broken_responses_cost_only_themselves(serve, out):
    routes = {
        "/cut": lambda handler: (handler.begin(Content_Length=5000), handler.wfile.write(b"<p>Half")),
        "/noise": lambda handler: handler.wfile.write(b"\xff not HTTP\r\n\r\n"),
        "/gzip": reply("Not gzip at all", Content_Encoding="gzip"),
        "/file": redirect("file:///a"),
        "/type": reply("a", type="image/\xff"),
        "/charset": reply(page("Odd charset"), type="text/html; charset=nonsense"),
        "/deep": "<div>" * 5000,
        "/empty": "",
    }
    site = serve(routes)
    run(out, *(site.url + path for path in routes))
    assert outcomes(out, site) == {
        **dict.fromkeys(("/cut", "/noise", "/gzip", "/file"), "unreachable"),
        "/type": "not_text",
        "/charset": "saved",
        "/deep": "unreadable",
        "/empty": "no_text",
    }
    assert log(out)[-1]["stopped"] == "finished"
