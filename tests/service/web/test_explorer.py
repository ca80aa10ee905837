"""Whole pieces of work in the explorer."""

import csv
import io
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from .desk import installed, terms_of
from .posts import DOMAIN, HOSTILE_ID, HOSTILE_SOURCE, MARKUP, RESPELLING, SEED

AXE = Path(__file__).parents[3] / "node_modules/axe-core/axe.min.js"
POSTERS = (
    "MATCH p = (a:Author {workspace: $workspace})-[:WROTE]->(:Document)-[:CONTAINS]->(i:Identifier) "
    f"WHERE i.text = '{DOMAIN}' RETURN p"
)
NEIGHBOURS = "MATCH (t:Term {workspace: $workspace, text: 'tomato'})-[r:CO_OCCURS]-(n:Term) RETURN t, r, n"
one_store = pytest.mark.parametrize("shared_service", ["embedded"], indirect=True)


def judge_by_label(desk, count):
    for _ in range(count):
        desk.judge("a" if desk.document["label"] == "garden" else "r")


def test_from_a_seed_to_an_audited_report_by_keyboard(desk):
    workspace, page = desk.workspace, desk.page
    desk.press("/")
    page.keyboard.type(SEED)
    desk.press("Enter")
    assert desk.terms == terms_of(workspace.expand([SEED]))
    desk.tab_to("[name=width]")
    desk.press("ArrowRight")
    assert desk.terms == terms_of(workspace.expand([SEED], width="wide"))
    assert workspace.expansions().is_empty()

    first = desk.terms[0]
    desk.press("q", "Tab", "Enter")
    expect(desk["#detail h2"]).to_have_text(first)
    desk.judge("r")
    assert first not in desk.terms
    assert 0 < desk[".changed"].count() <= desk[".query"].count()
    assert workspace.expansions().select("name", "width").rows() == [(SEED, "wide")]
    desk.press("u")
    assert desk.terms[0] == first

    desk.press("4")
    assert desk.document["id"] == workspace.triage(name=SEED)["id"][0]
    judge_by_label(desk, 2)

    desk.press("5")
    desk.tab_to("#size")
    page.keyboard.type("6")
    desk.press("Enter")
    assert desk["#detail :is(mark, .byline, .why)"].count() == 0
    judge_by_label(desk, 6)
    audit = workspace.audit(SEED)
    assert (audit["sample"], audit["unjudged"]) == (6, 0)
    assert "\n\n".join(desk[".statement"].all_inner_texts()) == audit["statement"]

    desk.press("6")
    assert desk.total == len(workspace.results(SEED))
    desk.tab_to("#detail .primary")
    with page.expect_download() as report:
        desk.press("Enter")
    assert report.value.suggested_filename == "tomato-report.html"
    assert "have not been audited" not in report.value.path().read_text(encoding="utf-8")
    found = csv.DictReader(io.StringIO(desk.download("text=Found set (CSV)")))
    assert [row["id"] for row in found] == workspace.results(SEED)["id"].to_list()
    assert not workspace.audit(SEED)["changed"]

    assert desk.service.token not in page.url
    for request in page.asked:
        assert request.url.startswith(desk.service.origin)
        assert desk.service.token not in request.url
        assert not request.headers.get("referer")


def test_from_an_expansion_to_an_identifier_and_its_authors(desk):
    desk.expand(SEED)
    desk.click("#to-leads")
    desk.click(f"#list a:text-is('{DOMAIN}'), #list a:has-text('{DOMAIN}')")
    posters = desk.workspace.search(DOMAIN)["author"]
    shown = desk["#detail .result"].first.locator("td:first-child").all_inner_texts()
    assert sorted(shown) == sorted(set(posters))
    desk.click("#detail .result .number a")
    assert desk.total == (posters == shown[0]).sum()
    desk.back()
    desk.click("#detail .result a")
    expect(desk["#detail h2"]).to_have_text(shown[0])
    expect(desk["#detail .result"]).to_contain_text(DOMAIN)
    desk.click("#detail .more a")
    assert desk.total == len(desk.workspace.documents().filter(author=shown[0]))


def test_from_an_alias_to_a_statement_that_steers_and_is_withdrawn(desk):
    workspace = desk.workspace
    desk.expand(SEED)
    desk.click("#to-leads")
    desk.click(".switcher a:text-is('Aliases')")
    desk.click(f".aliases a:has(.title :text-is('{RESPELLING}'))")
    alias = workspace.aliases(SEED).filter(term=RESPELLING).row(0, named=True)
    contexts = desk[".aliases [aria-current=true] .contexts span"].all_inner_texts()
    assert contexts == [alias["term_context"], alias["alias_context"]]
    desk.click("#detail button:has-text('Same as')")
    assert workspace.statements().rows() == [("same_as", RESPELLING, SEED)]

    desk.click("#to-expand")
    both = len(workspace.search(f"{SEED} OR {RESPELLING}", top=0))
    expect(desk[".summary a"].first).to_have_text(f"{both} hits")
    desk.click(".summary a")
    assert desk.total == both
    desk.back()
    desk.click(".statements button")
    assert workspace.statements().is_empty()


def test_from_cypher_to_an_expansion_whose_counts_open_their_documents(desk):
    written = "MATCH (:Author {workspace: $workspace, name: 'garden-fan-1'})-[:WROTE]->(d:Document) RETURN d"
    desk.open(view="cypher", cypher=written)
    desk.click("#expand-result")
    spec, rows = desk.workspace.preview("cypher")
    assert (spec.cypher, desk.terms) == (written, terms_of(rows))
    desk.click(".queries td:nth-child(3) a")
    assert desk.total == rows["new"][0] < rows["hits"][0]

    posted = desk.workspace.search(DOMAIN, top=0)["id"]
    desk.workspace.judge("cypher", [("document", id, id != posted[0]) for id in posted])
    desk.open(view="leads", name="cypher", kind="domain")
    desk.click(f"#list tr:has-text('{DOMAIN}') td:nth-child(3) a")
    assert sorted(desk.listed) == sorted(posted[1:])


def test_a_cypher_result_is_drawn_and_can_be_followed(desk):
    desk.click("#to-cypher")
    desk.page.fill("#statement", NEIGHBOURS)
    desk.press("Control+Enter")
    neighbours = [row["n"]["properties"]["text"] for row in desk.workspace.query(NEIGHBOURS)]
    assert sorted(desk[".node text"].all_text_contents()) == sorted([SEED, *neighbours])
    assert desk[".link"].count() == desk.total == len(neighbours)
    desk.press("Escape", "n", "ArrowRight", "Enter")
    expect(desk["#detail h2"]).to_have_text(SEED)
    desk.click("#detail a:text-is('Open')")
    expect(desk["#detail .trend"]).to_be_visible()

    desk.open(view="cypher", cypher=POSTERS)
    posts = desk.workspace.search(DOMAIN)
    assert desk[".legend .swatch"].all_inner_texts() == [
        f"Author {posts['author'].n_unique()}",
        f"Document {len(posts)}",
        "Identifier 1",
        "WROTE, CONTAINS",
    ]
    assert desk[".link"].count() == 2 * len(posts)

    desk.page.select_option("#named", "neighbours")
    desk.page.fill("#argument-term", SEED)
    desk.press("Enter")
    expected = desk.workspace.named_query("neighbours", {"term": SEED})
    assert desk[".result td:first-child"].all_inner_texts() == [row["term"] for row in expected]
    desk.open(view="cypher", cypher="MATCH (t:Term) DETACH DELETE t")
    expect(desk.page.get_by_role("alert")).to_contain_text("may only read")


@one_store
def test_the_network_opens_pans_and_zooms_and_a_term_can_be_moved(desk):
    desk.expand(SEED)
    mouse, frame = desk.page.mouse, desk["#canvas"].bounding_box()
    seed, other = desk[".node.seed text"].first, desk[".node.found text"].first

    def centre(label):
        box = label.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(x, y):
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + 30, y + 20, steps=2)
        mouse.up()

    (x, y), still = centre(seed), centre(other)
    drag(x, y)
    assert (*centre(seed), *centre(other)) == pytest.approx((x + 30, y + 20, *still), abs=1)
    assert desk[".node.chosen"].count() == 0
    mouse.click(*still)
    expect(desk["#detail h2"]).to_have_text(other.text_content())
    drag(frame["x"] + 2, frame["y"] + 2)
    assert centre(seed) == pytest.approx((x + 60, y + 40), abs=1)
    mouse.move(*centre(seed))
    mouse.wheel(0, -100)
    expect(desk["#canvas svg > g"]).to_have_attribute("transform", re.compile(r"scale\(1\.1\)"))
    assert centre(seed) == pytest.approx((x + 60, y + 40), abs=1)


@one_store
def test_a_published_model_is_saved_and_listed(desk):
    desk.page.select_option("#model", "4")
    desk.expand(SEED)
    terms = desk.terms
    assert terms == terms_of(desk.workspace.expand([SEED], model=4))
    desk.click("#to-results")
    assert desk.download("button:text-is('YARA')") == desk.workspace.export("yara", name=SEED)
    desk.open()
    desk.click(".saved a")
    expect(desk["#model"]).to_have_value("4")
    assert desk.terms == terms
    assert len(desk.workspace.expansions()) == 1


@one_store
def test_an_exports_warnings_are_shown(desk, monkeypatch):
    monkeypatch.setattr("termweave.service.expansion.exports.clauses.MOST_CLAUSES", 4)
    desk.open(view="results", seed=[SEED, "carrot", "onion", "potato"])
    desk.download("button:text-is('Lucene')")
    expect(desk[".warnings"]).to_contain_text("the query of the seeds leaves out")


@one_store
def test_hostile_text_stays_text(desk):
    page = desk.page
    desk.open(view="search", seed=SEED, q="bold")
    expect(desk[".hits"]).to_contain_text("<b>bold</b>")
    expect(desk[".hits"]).to_contain_text(HOSTILE_SOURCE)
    desk.press("j")
    expect(desk["#detail h2"]).to_have_text(MARKUP)
    expect(desk["#detail .text"]).to_contain_text(MARKUP)
    desk.judge("a")
    expect(page.get_by_role("status")).to_contain_text(HOSTILE_ID)
    for view in ("review", "results", "leads"):
        desk.click(f"#to-{view}")
        assert desk["main :is(script, img, a:not([href^='#']))"].count() == 0
    desk.open(view="expand", seed="zzz<img src=x>")
    expect(page.get_by_role("alert")).to_contain_text("zzz<img src=x>")
    assert page.evaluate("window.ran") is None

    # Were a later change to write markup, the policy would refuse it.
    refusal = "() => { try { document.body.innerHTML = '<b>' } catch (error) { return error.name } }"
    assert page.evaluate(refusal) == "TypeError"
    assert "TrustedHTML" in page.faults.pop()


@one_store
def test_errors_and_empty_results_say_what_to_do(desk):
    alert = desk.page.get_by_role("alert")
    desk.expand(" ")
    expect(alert).to_contain_text("Type a seed")
    desk.expand("tomatto")
    expect(alert).to_contain_text("Did you mean: tomato")
    desk.expand("the")
    expect(alert).to_have_count(0)
    expect(desk["#list .empty"]).to_contain_text("No query")
    desk.search("(tomato")
    expect(alert).to_contain_text("bracket")
    stranger = desk.page.context.new_page()
    stranger.goto(f"{desk.service.origin}/#view=cypher&cypher=RETURN+1")
    expect(stranger.get_by_role("alert")).to_contain_text("The token is missing")
    desk.page.evaluate("sessionStorage.clear()")
    desk.page.reload()
    expect(alert).to_contain_text("The token is missing")
    expect(desk.open()[".topics"]).to_be_visible()


@one_store
def test_the_api_page_works_offline_with_the_explorers_token(desk):
    page = desk.page
    desk.press("?")
    page.get_by_role("link", name="API").click()
    page.click("#operations-documents-documents_status .opblock-summary-control")
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(desk[".live-responses-table"]).to_contain_text('"documents": 161')
    assert all(request.url.startswith((desk.service.origin, "data:")) for request in page.asked)


@one_store
@pytest.mark.parametrize(("scheme", "width", "height"), [("light", 1280, 720), ("dark", 800, 900)])
def test_every_screen_and_the_report_pass_axe(desk, scheme, width, height, tmp_path):
    workspace, page = desk.workspace, desk.page
    axe = installed(AXE.exists() and AXE, "axe-core, which `make test` installs").read_text(encoding="utf-8")
    term = terms_of(workspace.expand([SEED], name="done"))[0]
    workspace.judge("done", [("term", term, True), ("document", "p1", False)])
    sample = workspace.draw_audit("done", size=4)
    workspace.judge("done", [("document", digest, True) for digest in sample["hash"]])
    workspace.expand(["yacht"], name="begun")
    workspace.draw_audit("begun", size=4)
    places = [
        {"view": "overview"},
        {"view": "search", "name": "done", "q": SEED, "doc": "p0"},
        {"view": "expand", "name": "done", "term": term},
        {"view": "review", "name": "done"},
        {"view": "audit", "name": "begun"},
        {"view": "audit", "name": "done"},
        {"view": "results", "name": "done"},
        {"view": "leads", "name": "done", "lead": DOMAIN},
        {"view": "leads", "name": "done", "part": "aliases", "lead": RESPELLING},
        {"view": "cypher", "cypher": NEIGHBOURS},
    ]

    def violations():
        found = page.evaluate("() => axe.run({resultTypes: ['violations']}).then(result => result.violations)")
        return [(rule["id"], node["html"][:150]) for rule in found for node in rule["nodes"][:2]]

    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate(axe)
    for place in places:
        desk.open(**place)
        assert desk["[role=alert]"].all_inner_texts() == []
        assert violations() == [], place
    page.goto(workspace.report(tmp_path / "report.html", name="done").as_uri())
    page.evaluate(axe)
    assert violations() == []
