import socket
import ssl
import threading
from itertools import pairwise

import pytest
import trustme

from collector.sites import documents, in_turn, log, outcomes, page, redirect, reply, run, stall, texts
from termweave.service.collect import SearchPage


def gaps(requests):
    return [after.time - before.time for before, after in pairwise(requests)]


def chain(length):
    return {f"/{number}": page(f"Page {number}", f"/{number + 1}") for number in range(length)}


def test_robots_txt_binds_starts_links_and_redirects(serve, out):
    rules = "\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: termweave\nDisallow: /closed\nAllow: /closed/door$\n"
    site = serve(
        {
            "/robots.txt": redirect("/rules"),
            "/rules": reply(rules, type="application/octet-stream"),
            "/": page("Home", "/closed/a", "/closed/door", "/moved"),
            "/moved": redirect("/closed/b"),
            "/closed/door": page("Open"),
        }
    )
    result = run(out, site.url, site.url + "/closed", depth=1)
    assert site.paths == ["/robots.txt", "/rules", "/", "/closed/door", "/moved"]
    assert (result.documents, result.refused) == (2, 3)


@pytest.mark.parametrize("rules", [reply("", status=500), redirect("/robots.txt")])
def test_a_site_whose_rules_are_unknown_is_left_alone(serve, out, rules):
    site = serve({"/robots.txt": rules, "/": page("Home")})
    run(out, site.url)
    assert (site.pages, outcomes(out, site)) == ([], {"/": "unreachable"})


@pytest.mark.parametrize(("delay", "rules"), [(0.1, ""), (0, "User-agent: *\nCrawl-delay: 0.1")])
def test_a_host_gets_its_pause_before_every_request(serve, out, delay, rules):
    dropped = in_turn(lambda handler: None, page("B"))
    site = serve({"/robots.txt": reply(rules, type="text/plain"), "/a": redirect("/b"), "/b": dropped})
    run(out, site.url + "/a", delay=delay)
    assert site.paths == ["/robots.txt", "/a", "/b", "/b"]
    assert min(gaps(site.requests)) >= 0.1


def test_the_ports_of_a_host_share_its_pace(serve, out):
    one, two = (serve({"/": page(text)}, "127.0.1.1") for text in "AB")
    run(out, one.url, two.url, delay=0.1)
    assert min(gaps(sorted(one.requests + two.requests, key=lambda request: request.time))) >= 0.1


def test_hosts_are_visited_side_by_side(serve, out):
    together = threading.Barrier(5, timeout=4)
    sites = [serve({"/": lambda handler: (together.wait(), reply(page("Met"))(handler))}) for _ in range(5)]
    result = run(out, *(site.url for site in sites))
    assert (result.documents, result.duplicates) == (1, 4)


def test_retry_after_holds_the_whole_host(serve, out):
    site = serve({"/a": in_turn(reply("", status=429, Retry_After=1), page("A")), "/b": page("B")})
    run(out, site.url + "/a", site.url + "/b")
    assert gaps(site.requests)[1] >= 1
    assert texts(out) == ["A", "B"]


def test_a_long_retry_after_outlasts_the_run(serve, out):
    busy, other = serve({"/": reply("", status=503, Retry_After=86_400)}), serve({"/": page("Other")})
    for _ in range(2):
        result = run(out, busy.url, other.url)
        assert (result.documents, result.pending, result.stopped) == (1, 1, "host_wait")
        assert busy.paths == ["/robots.txt", "/"]


def test_depth(serve, out):
    site = serve(chain(9))
    run(out, site.url + "/0", depth=2)
    assert site.pages == ["/0", "/1", "/2"]


def test_the_page_limit_is_exact_and_can_be_raised(serve, out):
    sites = [serve({"/": redirect("/a"), "/a": page(f"Site {number}")}) for number in range(5)]
    urls = [site.url for site in sites]
    result = run(out, *urls, max_pages=3)
    assert (result.documents, result.stopped) == (3, "max_pages")
    assert sum("/a" in site.paths for site in sites) == 3
    assert run(out, *urls).documents == 5
    assert all(site.pages == ["/", "/a"] for site in sites)


def test_the_time_limit_leaves_pages_pending(serve, out):
    result = run(out, serve({"/": stall}).url, max_time=0.2)
    assert (result.stopped, result.pending, result.unread) == ("max_time", 1, 0)


def test_redirect_loops_end(serve, out):
    endless = {f"/{number}": redirect(f"/{number + 1}") for number in range(30)}
    site = serve({"/a": redirect("/b"), "/b": redirect("/a"), **endless})
    assert run(out, site.url + "/a", site.url + "/0").unread == 2
    assert outcomes(out, site)["/b"] == outcomes(out, site)["/10"] == "redirect_loop"
    assert len(site.pages) == 2 + 11


def test_no_login_is_made_or_worked_around(serve, out):
    home = reply(page("Home", "/members", "/challenge"), Set_Cookie="session=1")
    site = serve({"/": home, "/members": reply("Log in", status=401), "/challenge": reply("Prove it", status=403)})
    run(out, site.url, depth=1, contact="team@example.org")
    assert site.pages == ["/", "/members", "/challenge"]
    assert texts(out) == ["Home"]
    for request in site.requests:
        assert not {"Cookie", "Authorization", "Referer"} & request.headers.keys()
        assert request.headers["User-Agent"] == "termweave (+team@example.org)"


@pytest.mark.parametrize("address", ["127.0.1.1", "127.0.2.2"], ids=["another port", "another host"])
def test_nothing_leads_to_a_private_server_that_was_not_named(serve, out, address):
    private = serve({"/": page("Private")}, address)
    number = int.from_bytes(socket.inet_aton(address))
    links = [private.url, f"http://{number}:{private.port}/n", "/moved"]
    site = serve({"/": page("Home", *links), "/moved": redirect(private.url + "/r")}, "127.0.1.1")
    other = serve({"/robots.txt": redirect(private.url + "/robots.txt")}, "127.0.1.3")
    run(out, site.url, other.url, depth=1)
    assert private.requests == []
    assert [outcomes(out, private)[path] for path in ("/", "/n", "/r")] == ["private_address"] * 3
    run(out, site.url, other.url, depth=1, scope=[private.host])
    assert texts(out) == ["Home", "Private"]


def test_a_name_cannot_lead_to_a_private_server(serve, out, names):
    private = serve({"/": page("Private")})
    names["inner.example"] = "127.0.1.1"
    result_url = f"http://inner.example:{private.port}/"
    site = serve({"/?q=a": page("", result_url)})
    search = SearchPage(template=site.url + "/?q={query}", queries=["a"], result_selector="a")
    run(out, search=search)
    assert (names.asked, private.requests) == (["inner.example"], [])
    assert outcomes(out)[result_url] == "private_address"
    assert run(out, search=search, scope=[result_url]).documents == 1


def test_other_hosts_are_not_even_looked_up(serve, out, names):
    site = serve({"/": page("Home", "http://other.example/", "/moved"), "/moved": redirect("http://made-up.onion./")})
    run(out, site.url, depth=1)
    assert names.asked == []
    assert outcomes(out)["http://other.example/"] == "out_of_scope"
    assert outcomes(out)["http://made-up.onion/"] == "needs_proxy"


@pytest.mark.parametrize("proxied", [False, True])
def test_certificates_are_checked(serve, out, names, request, tmp_path, monkeypatch, proxied):
    authority = trustme.CA()
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("safe.example").configure_cert(tls)
    site = serve({"/": page("Sealed")}, tls=tls)
    names["safe.example"] = "127.0.1.1"
    proxy = request.getfixturevalue("socks")(names).url if proxied else None
    url = f"https://safe.example:{site.port}/"
    run(out, url, proxy=proxy)
    assert documents(out) == []
    assert "certificate" in log(out)[-2]["reason"]
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    run(out, url, proxy=proxy, retry_failed=True)
    assert texts(out) == ["Sealed"]
