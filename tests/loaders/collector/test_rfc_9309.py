"""robots.txt is read as RFC 9309 says."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.sites import outcomes, page, reply, run
from termweave.loaders.collector.robots import MOST_BYTES, Rules
from termweave.loaders.collector.urls import normalise


def allows(rules, path):
    body = rules if isinstance(rules, bytes) else rules.encode()
    return Rules(body).refusal(normalise(path, "http://example.org/")) is None


@pytest.mark.parametrize(
    ("agent", "is_ours"),
    [
        *((agent, True) for agent in ("termweave", "TermWeave", "termweave/2.0", "termweave # the collector")),
        *((agent, False) for agent in ("term", "t", "weave", "term*", "termweaver", "termweave-news", "*bot", "")),
    ],
)
def test_only_our_whole_name_takes_us_out_of_the_common_group(agent, is_ours):
    rules = f"User-agent: *\nDisallow: /all\n\nUser-agent: {agent}\nDisallow: /own"
    assert (allows(rules, "/all"), allows(rules, "/own")) == (is_ours, not is_ours)


@pytest.mark.parametrize(
    ("rules", "allowed"),
    [
        ("Disallow: /a\nUser-agent: *\nDisallow: /b", True),
        ("User-agent: *\nDisallow:", True),
        ("User-agent: *\nDisallow: /\nUser-agent: termweave", True),
        ("User-agent: termweave\nDisallow:\nUser-agent: other\nDisallow: /", True),
        ("User-agent: termweave\nDisallow: /b\nUser-agent: x\nAllow: /\nUser-agent: TERMWEAVE\nDisallow: /a", False),
        ("User-agent: termweave\n\nSitemap: /map\nCrawl-delay: 1\nUser-agent: other\nDisallow: /a", False),
        ("User-agent: *\rDisallow: /a # closed\r", False),
        ("User-agent: *\n# not\u2028Allow: /a\nDisallow: /", False),
        ("useragent *\n\tDissallow /a", False),
        ("User-agent: *\nDisallow: /a\nAllow: /a", True),
        ("User-agent: *\nAllow: /\nDisallow: /a", False),
    ],
)
def test_groups_and_precedence(rules, allowed):
    assert allows(rules, "/a") == allowed


@pytest.mark.parametrize(
    ("pattern", "closed", "open_"),
    [
        ("/*?next=%2F", ["/a?next=%2Fb", "/a?next=%2fb", "/a?next=/b"], ["/a?next=b", "/a%3Fnext=%2F"]),
        ("/*?next=/", ["/a?next=/b", "/a?next=%2Fb"], ["/a?next=%252F"]),
        ("/*/private", ["/a/private", "/?to=/private"], ["/private"]),
        ("/a%2Fb", ["/a%2fb"], ["/a/b"]),
        ("/a/b", ["/%61/b"], ["/a%2Fb", "/A/b"]),
        ("/*?", ["/a?b"], ["/a", "/a%3Fb"]),
        ("/wiki/Special:", ["/wiki/Special:All", "/wiki/Special%3AAll"], ["/wiki/Special"]),
        ("/é", ["/é", "/%c3%a9"], ["/%E9"]),
        ("/%7Eann", ["/~ann"], ["/ann"]),
        ("/a%2A%24", ["/a*$b"], ["/ab"]),
        ("/a$", ["/a"], ["/ab", "/a?b", "/a$"]),
        ("/", ["/robots.txt.bak"], ["/robots.txt"]),
    ],
)
def test_patterns(pattern, closed, open_):
    assert [path for path in closed + open_ if allows(f"User-agent: *\nDisallow: {pattern}", path)] == open_


def test_allowing_an_index_page_does_not_allow_its_folder():
    assert not allows("User-agent: *\nDisallow: /\nAllow: /a/index.html", "/a/")


def test_a_rule_in_another_encoding_holds_for_its_bytes():
    assert not allows(b"User-agent: *\nDisallow: /caf\xe9", "/caf%E9")


def test_a_rule_that_the_size_limit_cuts_short_opens_nothing():
    rules = "User-agent: *\nDisallow: /\n".ljust(MOST_BYTES - len("\nAllow: /"), "#") + "\nAllow: /public"
    assert not allows(rules[:MOST_BYTES], "/private")


@settings(max_examples=200)
@given(st.text("ab/*", max_size=6), st.sampled_from(["", "$"]), st.text("ab/", max_size=6))
def test_wildcards_match_as_a_regular_expression_does(pattern, end, path):
    matches = re.match(f"/x{pattern.replace('*', '.*')}{end}", f"/x{path}")
    assert allows(f"User-agent: *\nDisallow: /x{pattern}{end}", f"/x{path}") == (not matches)


@pytest.mark.parametrize("type", ["application/json", "application/x-robots", "image/png", "plain", "", None])
def test_rules_bind_whatever_their_type(serve, out, type):
    rules = reply("User-agent: term\nAllow: /\n\nUser-agent: *\nDisallow: /*?next=%2F", type=type)
    site = serve({"/robots.txt": rules, "/": page("Home", "/login?next=%2Fhome")})
    run(out, site.url, depth=1)
    assert site.pages == ["/"]
    assert outcomes(out, site)["/login?next=%2Fhome"] == "disallowed"
