import getpass
import re

import pytest
from playwright.sync_api import expect

from .posts import HOSTILE_ID, HOSTILE_SOURCE, MARKUP, SEED

expect.set_options(timeout=30_000)


@pytest.fixture
def explorer(page, service):
    page.goto(service.address)
    settle(page)
    return page


def settle(page):
    page.wait_for_selector("main[aria-busy=false]", state="attached")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def tab_to(page, selector):
    for _ in range(150):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {selector}")


def ask(page, seed):
    page.fill("#seeds", seed)
    press(page, "Enter")


def shown_terms(page):
    return page.locator(".queries .term").all_inner_texts()


def terms_of(rows):
    return [path[-1] for paths in rows["paths"].to_list() for path in paths]


def test_the_whole_flow_by_keyboard(explorer, workspace, service):
    page = explorer
    expect(page.locator("#detail dd").first).to_have_text("161")
    page.keyboard.type(SEED)
    press(page, "Enter")
    terms = shown_terms(page)
    assert terms == terms_of(workspace.expand([SEED]))

    press(page, "Escape", "q", "Enter")
    expect(page.locator("#detail .subject")).to_have_text(terms[0])
    expect(page.locator("#detail mark").first).to_have_text(terms[0])
    expect(page.locator("#detail .trend")).to_be_visible()
    assert workspace.expansions().is_empty()

    press(page, "r")
    assert terms[0] not in shown_terms(page)
    assert workspace.judgements(SEED).select("subject", "accepted", "author").rows() == [
        (terms[0], False, getpass.getuser())
    ]
    expect(page.get_by_role("status")).to_contain_text(f"Rejected {terms[0]}")
    press(page, "u")
    assert shown_terms(page) == terms
    assert workspace.judgements(SEED).is_empty()

    press(page, "n", "ArrowRight", "ArrowUp", "ArrowLeft", "ArrowDown", "ArrowRight")
    if page.get_by_role("status").inner_text().startswith(SEED):
        press(page, "ArrowLeft")
    chosen = page.get_by_role("status").inner_text().partition(",")[0]
    press(page, "Enter", "a")
    assert page.locator(".queries .accepted").all_inner_texts() == [chosen]

    tab_to(page, ".snippets button")
    opened = page.evaluate("document.activeElement.textContent")
    press(page, "Enter")
    expect(page.locator("dialog .body")).to_have_text(workspace.show(opened)["text"][0])
    press(page, "r")
    assert workspace.judgements(SEED).select("kind", "subject", "accepted").row(-1) == ("document", opened, False)

    tab_to(page, "#format")
    press(page, "ArrowDown", "ArrowDown", "Tab")
    with page.expect_download() as download:
        press(page, "Enter")
    assert download.value.suggested_filename == "tomato-queries.txt"
    assert download.value.path().read_text() == workspace.export("lucene", name=SEED)
    assert shown_terms(page) == terms_of(workspace.replay(SEED))

    assert page.url == f"{service.origin}/"
    for request in page.asked:
        assert request.url.startswith(service.origin)
        assert service.token not in request.url
        assert not request.headers.get("referer")


def test_a_click_on_the_network_opens_the_term(explorer):
    with explorer.expect_response("**/api/network?*") as drawn:
        ask(explorer, SEED)
    node = drawn.value.json()["nodes"][3]
    explorer.click("#network", position={"x": node["x"], "y": node["y"]})
    expect(explorer.locator("#detail .subject")).to_have_text(node["term"])


def test_the_network_pans_and_zooms_and_a_term_can_be_moved(explorer):
    ask(explorer, SEED)
    mouse, frame = explorer.mouse, explorer.locator("#network").bounding_box()
    seed, other = explorer.locator("#network .seed text"), explorer.locator("#network .found text").first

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
    assert explorer.locator("#network .chosen").count() == 0
    drag(frame["x"] + 2, frame["y"] + 2)
    assert centre(seed) == pytest.approx((x + 60, y + 40), abs=1)
    mouse.move(*centre(seed))
    mouse.wheel(0, -100)
    expect(explorer.locator("#network svg > g")).to_have_attribute("transform", re.compile(r"scale\(1\.1\)"))
    assert centre(seed) == pytest.approx((x + 60, y + 40), abs=1)


def test_a_click_on_a_count_lists_the_hits(explorer, workspace):
    ask(explorer, SEED)
    explorer.locator(".queries .link").first.click()
    hits = workspace.search(workspace.expand([SEED])["query"][0])
    expect(explorer.locator(".snippets .link")).to_have_text(hits["id"].to_list())


def test_saved_work_survives_a_reload_and_is_listed(explorer, workspace):
    explorer.select_option("#model", "4")
    ask(explorer, SEED)
    terms = shown_terms(explorer)
    assert len(terms) == 40
    with explorer.expect_download() as download:
        explorer.click("#export")
    assert "Model 4" in download.value.path().read_text()
    explorer.reload()
    settle(explorer)
    assert shown_terms(explorer) == terms
    explorer.click("#home")
    explorer.locator(".saved button").click()
    expect(explorer.locator("#model")).to_have_value("4")
    settle(explorer)
    explorer.go_back()
    expect(explorer.locator(".topics")).to_be_visible()
    assert len(workspace.expansions()) == 1


def test_hostile_text_stays_text(explorer):
    page = explorer
    ask(page, SEED)
    page.locator(".queries .term").first.click()
    expect(page.locator(".snippets")).to_contain_text("<b>bold</b>")
    expect(page.locator(".snippets")).to_contain_text(HOSTILE_SOURCE)
    page.get_by_role("button", name=HOSTILE_ID).click()
    expect(page.locator("dialog .subject")).to_have_text(MARKUP)
    expect(page.locator("dialog .body")).to_contain_text(MARKUP)
    press(page, "a")
    expect(page.locator(".judgements")).to_contain_text(HOSTILE_ID)
    ask(page, "zzz<img src=x>")
    expect(page.get_by_role("alert")).to_contain_text("zzz<img src=x>")
    assert page.locator(":is(main, dialog, #error, #status) :is(script, img, a)").count() == 0
    assert page.evaluate("window.ran") is None

    # Were a later change to write markup, the policy would refuse it.
    refusal = "() => { try { document.body.innerHTML = '<b>' } catch (error) { return error.name } }"
    assert page.evaluate(refusal) == "TypeError"
    assert "TrustedHTML" in page.faults.pop()


def test_errors_and_empty_results_say_what_to_do(explorer, service):
    alert = explorer.get_by_role("alert")
    ask(explorer, " ")
    expect(alert).to_contain_text("Type a seed")
    ask(explorer, "tomatto")
    expect(alert).to_contain_text("Did you mean: tomato")
    ask(explorer, "the")
    expect(alert).to_be_empty()
    expect(explorer.locator("#list .empty")).to_contain_text("No query")
    expect(explorer.locator("#legend")).to_contain_text("nothing to draw")
    explorer.evaluate("sessionStorage.clear()")
    explorer.reload()
    expect(alert).to_contain_text("The token is missing")
    expect(explorer.locator("main")).to_be_hidden()
    explorer.goto(service.address)
    expect(explorer.locator(".topics")).to_be_visible()


def test_the_api_page_works_offline_with_the_explorers_token(explorer, service):
    explorer.get_by_role("link", name="API").click()
    explorer.click("#operations-documents-documents_status .opblock-summary-control")
    explorer.get_by_role("button", name="Try it out").click()
    explorer.get_by_role("button", name="Execute").click()
    expect(explorer.locator(".live-responses-table")).to_contain_text('"documents": 161')
    assert all(request.url.startswith((service.origin, "data:")) for request in explorer.asked)
