import pytest

from collector.sites import log, outcomes, page, redirect, reply, run, texts
from termweave.loaders.errors import InputError
from termweave.service.collect import ProxyDownError, SearchPage

ONION = "made-up-for-this-test.onion"


# The two variables are tried apart, since NO_PROXY would turn HTTP_PROXY off.
@pytest.mark.parametrize(("scheme", "variable"), [("socks5h", "HTTP_PROXY"), ("socks5", "NO_PROXY")])
def test_everything_goes_through_the_proxy(serve, socks, out, names, monkeypatch, scheme, variable):
    hidden = serve({"/": page("Hidden", "/moved", "/a.png"), "/moved": redirect("/b"), "/b": page("Behind")})
    private, decoy = serve({}), serve({})
    index = serve({"/?q=a": page("", f"http://{ONION}:{hidden.port}/", private.url)})
    proxy = socks({ONION: "127.0.1.1", "index.example": "127.0.1.4"})
    monkeypatch.setenv(variable, decoy.url if variable == "HTTP_PROXY" else "*")
    search = SearchPage(template=f"http://index.example:{index.port}/?q={{query}}", queries=["a"], result_selector="a")
    run(out, search=search, depth=1, proxy=proxy.url.replace("socks5h", scheme))
    assert texts(out) == ["Behind", "Hidden"]
    assert (index.paths, hidden.paths) == (["/robots.txt", "/?q=a"], ["/robots.txt", "/", "/moved", "/b"])
    assert {request.peer for request in index.requests + hidden.requests} == {proxy.EXIT}
    assert proxy.connections == [f"index.example:{index.port}"] * 2 + [f"{ONION}:{hidden.port}"] * 4
    assert names.asked == private.requests == decoy.requests == []


def test_an_onion_address_without_a_proxy_is_refused_before_any_look_up(out, names):
    with pytest.raises(InputError, match="--proxy"):
        run(out, f"http://WWW.{ONION.upper()}./")
    assert names.asked == []
    assert not out.parent.exists()


def test_nothing_is_requested_if_the_proxy_is_down(serve, socks, out):
    site, proxy = serve({"/": page("Home")}), socks({})
    proxy.kill()
    with pytest.raises(ProxyDownError, match="does not answer"):
        run(out, site.url, proxy=proxy.url)
    assert site.requests == []


@pytest.mark.parametrize("halfway", [False, True], ids=["before the reply", "in a body of no stated length"])
def test_collection_stops_when_the_proxy_dies_and_resumes_after(serve, socks, out, halfway):
    proxy = socks({})

    def die(handler):
        if halfway:
            handler.begin()
            handler.wfile.write(b"<p>Half")
            handler.server.closing.wait(0.1)
        proxy.kill()

    site = serve({"/": page("Home", "/a", "/b"), "/a": die, "/b": page("B")})
    with pytest.raises(ProxyDownError):
        run(out, site.url, depth=1, proxy=proxy.url)
    assert (site.pages, outcomes(out, site)) == (["/", "/a"], {"/": "saved"})
    with pytest.raises(InputError, match="went through a proxy"):
        run(out, site.url, depth=1)
    site.routes["/a"] = reply(page("A"))
    run(out, site.url, depth=1, proxy=socks({}).url)
    assert texts(out) == ["A", "B", "Home"]
    assert {request.peer for request in site.requests} == {proxy.EXIT}


def test_a_dead_site_is_not_taken_for_a_dead_proxy(serve, socks, out):
    dead, live = serve({}), serve({"/": page("Live")})
    dead.close()
    result = run(out, dead.url, live.url, proxy=socks({}).url)
    assert (result.documents, result.unread) == (1, 1)


def test_the_password_is_used_and_never_shown(serve, socks, out):
    site, proxy = serve({"/": page("Home")}), socks({}, "-u", "analyst", "-P", "se@cret")
    for login, message in (("", "wants a user name"), ("analyst:not-cret@", "refused the user name")):
        with pytest.raises(ProxyDownError, match=message) as caught:
            run(out, site.url, proxy=proxy.url.replace("//", f"//{login}"))
        assert "cret" not in str(caught.value)
    assert run(out, site.url, proxy=proxy.url.replace("//", "//analyst:se%40cret@")).documents == 1
    assert "cret" not in str(log(out))


@pytest.mark.parametrize("variable", ["TERMWEAVE_PROXY", "ALL_PROXY", "https_proxy"])
def test_a_socks_proxy_in_the_environment_is_used(serve, socks, out, monkeypatch, variable):
    site, proxy = serve({"/": page("Home")}), socks({})
    monkeypatch.setenv(variable, proxy.url)
    run(out, site.url)
    assert {request.peer for request in site.requests} == {proxy.EXIT}


@pytest.mark.parametrize("spelling", ["", "http://{}", "socks4://{}", "socks5h://user@{}", "socks5h://{}x"])
def test_a_miswritten_proxy_never_means_no_proxy(serve, out, spelling):
    site = serve({"/": page("Home")})
    with pytest.raises(InputError, match="SOCKS5"):
        run(out, site.url, proxy=spelling.format(site.host))
    assert site.requests == []
