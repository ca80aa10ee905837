"""Ways in which a page could misfile a verdict, say what is not so, or stop the work."""

from datetime import date

from playwright.sync_api import expect

from .desk import terms_of
from .posts import SEED, SILENT_DAYS


def test_a_verdict_stands_when_the_seed_is_expanded_again(desk):
    desk.expand(SEED)
    rejected = desk.terms[0]
    desk.click(".queries .chip")
    desk.judge("r")
    desk.click("#ask .primary")
    assert rejected not in desk.terms
    desk.page.fill("#exclude", "onion")
    desk.click("#ask .primary")
    assert rejected not in desk.terms
    desk.open().expand("Tomatoes")
    assert rejected not in desk.terms
    expect(desk["#exclude"]).to_have_value("onion")
    assert desk.workspace.expansions().select("name", "exclude").rows() == [(SEED, ""), (SEED, "onion")]
    assert desk.verdicts(SEED) == [(rejected, False)]


def test_back_closes_a_document_and_a_verdict_goes_to_the_expansion_shown(desk):
    desk.expand("yacht")
    desk.click(".queries .chip")
    desk.judge("a")
    before = desk.verdicts("yacht")
    desk.expand(SEED)
    desk.click("#detail .hits a")
    opened = desk.document["id"]
    desk.back()
    assert desk["#detail .text"].count() == 0
    desk.press("a")
    desk.page.go_forward()
    desk.settle().judge("a")
    assert (desk.verdicts("yacht"), desk.verdicts(SEED)) == (before, [(opened, True)])


def test_typing_during_a_verdict_stays_and_undoes_nothing(desk):
    desk.expand(SEED)
    term, held = desk.terms[0], []
    desk.click(".queries .chip")
    desk.page.route("**/api/keep?*", lambda route: held.append(route))
    desk.page.keyboard.type("a/computer so")
    while not held:
        desk.page.evaluate("0")
    held[0].continue_()
    desk.settle().page.keyboard.type("und")
    expect(desk["#seeds"]).to_have_value("computer sound")
    assert desk.settle().verdicts(SEED) == [(term, True)]


def test_each_of_two_tabs_undoes_its_own_verdict(desk):
    desk.expand(SEED)
    other = desk.another_tab()
    first, second = desk.terms[:2]
    for tab, term in ((desk, first), (other, second)):
        tab.click(f".queries .chip:has(:text-is('{term}'))")
        tab.judge("a")
    assert desk.verdicts(SEED) == [(first, True), (second, True)]
    desk.press("u", "u")
    assert desk.verdicts(SEED) == [(second, True)]


def test_a_double_press_is_one_verdict(desk):
    twice = (
        "() => [1, 2].map(() => document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'a', bubbles: true})))"
    )
    desk.expand(SEED)
    desk.click(".queries .chip")
    desk["#accept"].dblclick()
    desk.settle().click("#undo")
    assert desk.verdicts(SEED) == []

    desk.click("#detail .hits a")
    opened = desk.document["id"]
    desk.page.evaluate(twice)
    desk.settle().press("a")
    assert desk.verdicts(SEED) == [(opened, True)]

    # With the clock stopped, the second press comes in the moment after the next document has appeared.
    desk.click("#to-review")
    expect(desk["#accept"]).to_have_attribute("aria-disabled", "false")
    reviewed = desk.document["id"]
    desk.page.evaluate("() => { window.setTimeout = () => 0 }")
    desk.press("a", "a")
    assert desk.document["id"] != reviewed
    assert desk.verdicts(SEED) == [(opened, True), (reviewed, True)]
    assert len(desk.workspace.judgements(SEED, history=True)) == 3


def test_an_unknown_seed_leaves_one_message_and_nothing_to_judge(desk):
    desk.expand(SEED)
    desk.click(".queries .chip")
    desk.expand("zzzqqq")
    expect(desk.page.get_by_role("alert")).to_contain_text("No document holds 'zzzqqq'")
    assert desk[".queries, #accept, .node"].count() == 0
    desk.press("a")
    assert desk.workspace.expansions().is_empty()


def test_marks_are_the_indexs_matches_in_titles_too(desk):
    desk.search('title:tomato AND "saw the tomatoes"')
    desk.press("j")
    assert desk["#detail h2 mark"].all_inner_texts() == ["Tomatos"]
    assert desk["#detail .text mark"].all_inner_texts() == ["saw the tomato"]
    assert desk["#list .title mark"].count() == desk["#list .snippet mark"].count() == desk.total


def test_a_trend_shows_its_values_and_its_weeks_without_documents(desk):
    desk.open(view="expand", seed=SEED, term=SEED)
    weeks = desk.workspace.trend(SEED)
    assert desk[".trend .gap"].count() == (weeks["total"] == 0).sum() >= SILENT_DAYS // 7 - 1
    assert f"{weeks['share'].max():.0%}" in desk[".trend text"].all_text_contents()
    desk.click("summary:text-is('Values')")
    week = weeks.filter(weeks["documents"] > 0).row(0, named=True)
    desk.click("details .number a")
    assert desk.total == week["documents"]


def test_a_seed_is_drawn_in_any_form_and_cannot_be_rejected(desk):
    desk.expand("tomatoes")
    assert "tomatoes" in desk[".node.seed text"].all_text_contents()
    assert SEED not in desk[".node:not(.seed) text"].all_text_contents()
    assert desk[".link.step"].count() > 0
    desk.open(view="expand", seed="tomatoes", term=SEED)
    expect(desk["#detail .tag"].first).to_have_text("seed")
    assert desk["#reject"].count() == 0


def test_an_exclude_that_was_only_typed_applies_to_an_export(desk):
    desk.expand(SEED)
    desk.page.fill("#exclude", "onion")
    desk.click("#to-results")
    assert desk.download("button:text-is('CSV')") == desk.workspace.export("csv", seeds=[SEED], exclude=["onion"])
    desk.page.fill("#exclude", "spade")
    assert desk.download("button:text-is('CSV')") == desk.workspace.export("csv", seeds=[SEED], exclude=["spade"])


def test_every_count_opens_all_of_its_documents(desk):
    desk.open(view="expand", seed=SEED, exclude="onion", term="carrot")
    counts = desk[".summary a, .queries tr:nth-child(-n+2) .number a, #detail .figures a"]
    assert counts.count() >= 6
    for at in range(counts.count()):
        count = int(counts.nth(at).inner_text().split()[0])
        counts.nth(at).click()
        assert desk.settle().total == count
        desk.back()

    desk.search("saw")
    reached = desk.listed
    while desk["#next"].count():
        desk.click("#next")
        reached += desk.listed
    assert reached == desk.workspace.search("saw", top=0)["id"].to_list()


def test_review_takes_one_key_a_document(desk):
    desk.open(view="review", seed=SEED)
    skipped, judged = desk.document["id"], []
    desk.press("s")
    for key in "aaraaraar":
        judged.append((desk.document["id"], key == "a"))
        desk.judge(key)
    assert desk.verdicts(SEED) == judged
    assert len({skipped, desk.document["id"], *dict(judged)}) == len(judged) + 2
    desk.press("u")
    assert desk.document["id"] == judged.pop()[0]
    assert desk.verdicts(SEED) == judged


def test_a_search_is_filtered_by_date_and_source(desk):
    desk.search("carrot")
    for field, value in (("#since", "2024-02-01"), ("#until", "2024-05-31"), ("#source", "forum")):
        desk.page.fill(field, value)
    desk.press("Enter")
    expected = desk.workspace.search("carrot", since=date(2024, 2, 1), until=date(2024, 5, 31), source="forum")
    assert desk.listed == expected["id"].to_list()
    assert 0 < desk.total < len(desk.workspace.search("carrot", top=0))


def test_a_term_lists_its_neighbours_and_an_edge_has_evidence(desk):
    desk.open(view="expand", seed=SEED, term="carrot")
    neighbours = desk.workspace.neighbours("carrot", top=12)["term"].to_list()
    assert desk[".neighbours td:first-child"].all_inner_texts() == neighbours
    desk.click(".neighbours .number a")
    both = desk.workspace.search(f"carrot AND {neighbours[0]}", top=0)
    expect(desk["#detail .figures a"].last).to_have_text(str(len(both)))
    marked = {
        word.lower().removesuffix("s") for word in desk["#detail .hits a"].first.locator("mark").all_inner_texts()
    }
    assert marked == {"carrot", neighbours[0]}


def test_reload_and_back_keep_the_hits_the_document_and_the_term(desk):
    desk.expand(SEED)
    term = desk.terms[0]
    desk.click(".queries .chip")
    desk.click(".hit-count")
    desk.press("j")
    shown = desk.listed, desk.document
    desk.page.reload()
    assert (desk.settle().listed, desk.document) == shown
    desk.back()
    assert desk.listed == shown[0]
    desk.back()
    expect(desk["#detail h2"]).to_have_text(term)
    assert desk.terms == terms_of(desk.workspace.expand([SEED]))


def test_a_topic_opens_and_the_focus_stays_in_view(desk):
    topic = desk.workspace.communities().row(0, named=True)
    desk.page.set_viewport_size({"width": 800, "height": 900})
    desk.tab_to(".topics a")
    desk.press("Enter")
    assert desk["#detail .chip"].all_inner_texts() == topic["terms"]
    expect(desk[".topics a"].first).to_be_focused()
    desk.tab_to("#detail .chip")
    desk.press("Enter")
    expect(desk["#detail .stop"]).to_be_focused()
    for pane in ("#canvas", "#detail"):
        expect(desk[pane]).to_be_in_viewport(ratio=0.99)
    desk.tab_to(".neighbours tr:last-child .number a")
    focused = desk[":focus"].bounding_box()
    assert focused["y"] + focused["height"] <= desk["footer"].bounding_box()["y"]


def test_the_theme_follows_the_system_unless_one_is_chosen(desk):
    desk.page.emulate_media(color_scheme="dark")
    expect(desk["body"]).to_have_css("background-color", "rgb(23, 27, 33)")
    desk.open().click("#theme")
    desk.page.reload()
    expect(desk.settle()["body"]).to_have_css("background-color", "rgb(255, 255, 255)")
