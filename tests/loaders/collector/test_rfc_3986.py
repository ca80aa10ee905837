"""Links are resolved, escaped and sent as RFC 3986 says."""

import re
from urllib.parse import quote, unquote, urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector.sites import outcomes, page, redirect, run, texts
from termweave.loaders.collector.journal import log_path
from termweave.loaders.collector.urls import normalise
from termweave.service.collect import SearchPage

BASE = "http://example.org/b/c/d;p?q"
SEGMENTS = st.lists(st.sampled_from(["a", ".", "..", "...", "a.", "%2F", "%3F", "%20", "a;b"]), min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("", "/b/c/d;p?q"),
        ("#s", "/b/c/d;p?q"),
        ("?", "/b/c/d;p"),
        ("?y/../x", "/b/c/d;p?y/../x"),
        ("http:g", "/b/c/g"),
        ("../../../g", "/g"),
        ("g//h/..", "/b/c/g//"),
        ("%2e%2E/g", "/b/g"),
        ("/%7e%41%2f%3b%40%2c", "/~A%2F%3B%40%2C"),
        ("/?a=%2f%3F%3A%26+%20 b", "/?a=%2F%3F%3A%26+%20%20b"),
        ("/é%E9%zz", "/%C3%A9%E9%25zz"),
        ("/%252F", "/%252F"),
        (" /a\n\tb ", "/ab"),
    ],
)
def test_a_link(link, expected):
    assert normalise(link, BASE) == f"http://example.org{expected}"


@given(SEGMENTS, SEGMENTS, st.sampled_from(["", "/"]), st.sampled_from(["", "?x=%2F"]))
def test_paths_resolve_as_in_the_standard_library(folders, segments, root, query):
    base, link = normalise("/".join(["http://example.org", *folders])), root + "/".join(segments) + query
    assert normalise(link, base) == urljoin(base, link)


@given(st.text(min_size=1).filter(lambda name: name not in (".", "..")))
def test_a_folder_keeps_its_name(name):
    url = normalise("b", f"http://example.org/{quote(name, safe='')}/a")
    assert unquote(re.fullmatch(r"http://example\.org/([\w.~%-]+)/b", url, re.ASCII)[1]) == name


@pytest.mark.parametrize("folder", ["my%20docs", "a%2Fb", "a%3Fb", "a%23b", "100%25", "caf%C3%A9", "caf%E9", "a%3Bb"])
def test_escapes_reach_the_site(serve, out, folder):
    first, moved, last = (f"/{folder}/{name}" for name in ("a.html", "b.html", "c.html?next=%2Fhome%3Fa%3D1"))
    site = serve({first: page("First", "b.html"), moved: redirect("c.html?next=%2Fhome%3Fa%3D1"), last: page("Last")})
    run(out, site.url + first, depth=1)
    assert site.pages == [first, moved, last]
    assert texts(out) == ["First", "Last"]


def test_a_query_is_sent_with_its_escapes(serve, out):
    site = serve({})
    run(out, search=SearchPage(template=site.url + "/find/{query}?q={query}", queries=["a/b?;"], result_selector="a"))
    assert site.pages == ["/find/a%2Fb%3F%3B?q=a%2Fb%3F%3B"]


def test_a_url_that_an_older_log_left_unescaped_is_resumed_with_escapes(serve, out):
    site = serve({"/": page("Home", "/my%20docs/b"), "/my%20docs/b": page("Found")})
    run(out, site.url, depth=1, max_pages=1)
    log_path(out).write_text(log_path(out).read_text().replace("%20", " "))
    run(out, site.url, depth=1)
    assert outcomes(out, site) == {"/": "saved", "/my%20docs/b": "saved"}
