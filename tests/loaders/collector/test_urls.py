"""The rules that need no socket."""

import asyncio
import ipaddress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.loaders.collector.client import retry_after
from termweave.loaders.collector.robots import Rules
from termweave.loaders.collector.scope import GuardedResolver, Scope
from termweave.loaders.collector.urls import host_of, is_local, normalise, origin_of
from termweave.loaders.collector.visits import Visit, VisitError


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("../B c#top", "http://example.org/a/B%20c"),
        ("?page=2", "http://example.org/a/b/?page=2"),
        ("HTTPS://Example.ORG.:443", "https://example.org/"),
        ("//bücher.example/x", "http://xn--bcher-kva.example/x"),
        ("/q?a=b%26c%2Bd", "http://example.org/q?a=b%26c%2Bd"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("http://2130706433:81/", "http://127.0.0.1:81/"),
        ("http://0177.0.0.1/", "http://127.0.0.1/"),
        ("http://[0:0::1]/", "http://[::1]/"),
        *((link, None) for link in ("file:///a", "javascript:go()", "mailto:a@example.org", "data:text/html,a")),
        *((link, None) for link in ("http://a:b@example.org/", "http://a b/", "http://a:99999/", "http://[/")),
    ],
)
def test_normalise(link, expected):
    assert normalise(link, "http://example.org/a/b/") == expected


@given(st.sampled_from(["", "/", "//", "http://", "https://a.example"]), st.text("ab1.:/?#%@[]\\ \né&=", max_size=12))
def test_a_normalised_url_stays_as_it_is(start, rest):
    url = normalise(start + rest, "http://example.org/a")
    if url is not None:
        assert normalise(url) == url
        assert url.isascii()
        assert host_of(url) == host_of(origin_of(url) + "/") != ""


LOCAL = (
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.100 224.0.0.1 255.255.255.255 "
    ":: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: "
    "localhost a.localhost printer.local wiki.internal router"
)


def test_local_addresses_and_names():
    assert [host for host in LOCAL.split() if not is_local(host)] == []
    assert not any(map(is_local, ["11.0.0.1", "172.32.0.1", "2600::1", "64:ff9b::b00:1", "example.org", "a.onion"]))


@given(st.ip_addresses(network="10.0.0.0/8") | st.ip_addresses(network="127.0.0.0/8"))
def test_no_spelling_hides_a_private_address(address):
    number = int(address)
    octal = ".".join(f"0{part:o}" for part in address.packed)
    mapped = ipaddress.IPv6Address(f"::ffff:{address}")
    for spelling in (number, hex(number), octal, f"{address}.", f"[{mapped}]"):
        assert is_local(host_of(normalise(f"http://{spelling}/")))


@pytest.mark.parametrize(
    ("hosts", "kind", "url", "outcome"),
    [
        ([], "link", "https://www.example.org/", None),
        ([], "link", "http://example.org:8080/", "out_of_scope"),
        ([], "link", "http://a.example.org/", "out_of_scope"),
        ([], "link", "http://parent.example/next", None),
        ([], "result", "http://other.example/", None),
        ([], "result", "http://10.0.0.1/", "private_address"),
        ([], "result", "http://a.onion/", "needs_proxy"),
        (["*.example.net"], "result", "http://other.example/", "out_of_scope"),
        (["*.example.net"], "link", "http://a.b.example.net/", None),
        (["*.example.net"], "link", "http://badexample.net/", "out_of_scope"),
        (["*.internal"], "link", "http://a.internal/", "private_address"),
        (["a.internal"], "link", "http://a.internal/", None),
    ],
)
def test_scope(hosts, kind, url, outcome):
    scope = Scope(["http://example.org/"], hosts, proxied=False)
    refusal = scope.refusal(Visit(url, kind, parent="http://parent.example/"))
    assert (refusal and refusal.outcome) == outcome


def test_a_public_name_cannot_turn_private():
    answers = [["11.0.0.1", "10.0.0.1"], ["10.0.0.1"]]

    class Changing:
        async def resolve(self, *_):
            return [{"host": address} for address in answers.pop(0)]

    resolver = GuardedResolver(Changing(), Scope(["http://example.org/"], [], proxied=False))
    assert asyncio.run(resolver.resolve("example.org", 80)) == [{"host": "11.0.0.1"}]
    with pytest.raises(VisitError, match="private"):
        asyncio.run(resolver.resolve("example.org", 80))


def test_retry_after():
    assert retry_after("120") == 120
    assert retry_after("Wed, 21 Oct 2015 07:28:30 GMT", "Wed, 21 Oct 2015 07:28:00 GMT") == 30
    assert retry_after("Wed, 21 Oct 2015 07:28:30 GMT") == retry_after("soon") == retry_after("-1") == 0
    assert retry_after("9" * 5000) == 365 * 86_400


DIRECTIVES = st.sampled_from(["Allow", "Disallow", "Crawl-delay", "Request-rate", "Visit-time", "User-agent"])
VALUES = st.sampled_from(["nan", "-1", "1/0", "0/1s", "1/9x", "//[", "http://[a", "%", "²"]) | st.text(max_size=8)


@given(st.lists(st.tuples(DIRECTIVES, VALUES), max_size=6))
def test_an_odd_robots_txt_stops_nothing(lines):
    rules = Rules("\n".join(["User-agent: *", "Disallow: /closed", *map(": ".join, lines)]).encode())
    assert rules.delay >= 0
    assert rules.refusal("http://example.org/closed").outcome == "disallowed"


@pytest.mark.parametrize(("rate", "delay"), [("2/1m", 30), ("1/" + "9" * 400, 86_400)], ids=["usual", "huge"])
def test_request_rate(rate, delay):
    assert Rules(f"User-agent: *\nRequest-rate: {rate}".encode()).delay == delay
