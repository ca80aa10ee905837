import json
import random

import pytest
from typer.testing import CliRunner

from collector.sites import documents, outcomes, page, run, texts
from termweave.cli import app
from termweave.loaders.errors import InputError, TermweaveError
from termweave.service.collect import SearchPage


def results(*links, extra=""):
    items = "".join(f'<li><a href="{link}">Result</a> <a href="/cached">Cached</a></li>' for link in links)
    return f'<a href="/about">About</a><ol>{items}</ol>{extra}'


def termweave(*arguments):
    return json.loads(CliRunner().invoke(app, [*map(str, arguments), "--format=json"], catch_exceptions=False).stdout)


def test_from_a_search_page_to_an_expansion(serve, socks, out, tmp_path):
    topics = {
        "phishing": ["password", "inbox", "attacker", "mailbox", "invoice", "victim", "attachment", "domain"],
        "garden": ["tomato", "soil", "shovel", "flower", "hedge", "compost", "lawn", "fence"],
    }
    choose = random.Random(0).choice
    articles, index = serve({}), serve({})
    for topic, words in topics.items():
        urls = []
        for number in range(12):
            text = " ".join(f"The {choose(words)} of the {choose(words)} is in the {choose(words)}." for _ in range(6))
            articles.routes[f"/{topic}/{number}"] = page(f"The {topic} is here. {text}", extra='<img src="/photo">')
            urls.append(f"http://articles.example:{articles.port}/{topic}/{number}")
        urls[-1] += "/gone"
        for number in range(4):
            index.routes[f"/?q={topic}&p={number + 1}"] = results(*urls[4 * number : 4 * number + 4])
    proxy = socks({"articles.example": "127.0.1.1"})
    search = ["--search", index.url + "/?q={query}&p={page}", "--result-selector=li", *(f"--query={t}" for t in topics)]
    [collected] = termweave("collect", *search, "--out", out, "--proxy", proxy.url, "--delay=0", "--max-time=30")
    assert (collected["documents"], collected["unread"], collected["stopped"]) == (22, 2, "finished")
    assert sorted(index.pages) == sorted(index.routes)
    assert "/photo" not in articles.paths
    assert {request.peer for request in index.requests + articles.requests} == {proxy.EXIT}

    workspace = f"--workspace={tmp_path / 'workspace'}"
    [ingested] = termweave("ingest", out.parent, workspace, "--strict")
    assert (ingested["documents"], ingested["duplicates"], ingested["skipped"]) == (22, 0, 1)
    assert termweave("sources", workspace) == [{"source": "articles.example", "records": 22, "documents": 22}]
    termweave("build", workspace)
    found = termweave("search", "phishing", "--top=0", workspace)
    assert {row["id"] for row in found} == {row["id"] for row in documents(out) if row["query"] == "phishing"}
    queries = " ".join(row["query"] for row in termweave("expand", "phishing", "--model=3", "--top=5", workspace))
    assert any(word in queries for word in topics["phishing"])


def test_paging_by_offset_stops_when_a_page_repeats(serve, out):
    pages = {0: results("/a", "/b"), 2: results("/c"), 3: results("/c")}
    site = serve({f"/?q=a%26b%20c&from={offset}": markup for offset, markup in pages.items()})
    site.routes |= {path.replace("%20", "+"): markup for path, markup in site.routes.items()}
    site.routes |= {f"/{name}": page(name) for name in "abc"}
    run(
        out, search=SearchPage(template=site.url + "/?q={query}&from={offset}", queries=["a&b c"], result_selector="li")
    )
    assert texts(out) == ["a", "b", "c"]
    assert len(site.pages) == 6


def test_paging_by_link_stops_at_the_limit(serve, out):
    site = serve({f"/s/a/{n}": results(f"/{n}", extra=f'<a rel="next" href="{n + 1}"></a>') for n in range(1, 9)})
    search = {"template": site.url + "/s/{query}/1", "result_selector": "li a:first-child"}
    run(out, search=SearchPage(**search, queries=["a"], next_selector="[rel=next]", pages=2))
    assert site.pages == ["/s/a/1", "/1", "/s/a/2", "/2"]


def test_a_selector_that_matches_nothing_is_reported(serve, out, caplog):
    site = serve({"/?q=a": results("/a")})
    with pytest.raises(TermweaveError, match="No page gave any text"):
        termweave("collect", "--search", site.url + "/?q={query}", "--query=a", "--result-selector=h3", "--out", out,
                  "--delay=0")  # fmt: skip
    assert "No link matches --result-selector 'h3'" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_of_urls(serve, out, tmp_path, encoding):
    site = serve({"/a": page("A"), "/b": page("B")})
    lines = f"# Reviewed pages\r\n#{site.url}/c\r\n{site.url}/a \r\n\r\n{site.url}/b\r\n{site.url}/a#again\r\n"
    (tmp_path / "urls.txt").write_bytes(lines.encode(encoding))
    termweave("collect", "--urls", tmp_path / "urls.txt", "--out", out, "--delay=0")
    assert outcomes(out, site) == {"/a": "saved", "/b": "saved"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give a starting point"),
        (["urls.txt"], "use --urls"),
        (["http://a:secret@site.example/"], "does not log in"),
        (["http://site.example/", "--delay=nan"], "--delay must be"),
        (["http://site.example/", "--scope=site.example/path"], "--scope takes"),
        (["--query=a"], "need --search"),
        (["--search=http://site.example/", "--query=a"], "needs {query}"),
        (["--search=http://{query}.example/", "--query=a", "--result-selector=a"], "after its host"),
        (["--search=http://site.example/{query}", "--query=a", "--result-selector=>>"], "not a CSS selector"),
    ],
)
def test_bad_options_are_refused_before_anything_is_done(out, names, arguments, message):
    with pytest.raises(InputError, match=message) as caught:
        termweave("collect", *arguments, "--out", out)
    assert "secret" not in str(caught.value)
    assert (names.asked, out.parent.exists()) == ([], False)
