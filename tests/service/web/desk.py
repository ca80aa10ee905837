"""The explorer as an analyst works it. Each action returns once the page is at rest."""

import os
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def installed(found, what):
    """Skip a test that lacks a tool, except in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"This test needs {what}.")
    return found


def terms_of(rows):
    return [path[-1] for paths in rows["paths"].to_list() for path in paths]


class Desk:
    def __init__(self, page, workspace, service):
        self.page, self.workspace, self.service = page, workspace, service

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def open(self, **place):
        self.page.goto(f"{self.service.address}&{urlencode(place, doseq=True)}")
        return self.settle()

    def another_tab(self):
        """Open this tab's address, which holds no token, in a new one."""
        page = self.page.context.new_page()
        page.goto(self.page.url)
        return Desk(page, self.workspace, self.service).settle()

    def settle(self):
        self.page.wait_for_function("() => document.querySelector('main[aria-busy=false]')")
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def click(self, selector):
        self[selector].first.click()
        self.settle()

    def back(self):
        self.page.go_back()
        self.settle()

    def expand(self, seeds):
        self.page.fill("#seeds", seeds)
        self.press("Enter", "Escape")

    def search(self, query):
        self.click("#to-search")
        self.page.fill("#q", query)
        self.press("Enter", "Escape")

    def judge(self, key):
        """Press `a` or `r` once the open subject takes verdicts."""
        self.page.wait_for_function("() => document.querySelector('#accept[aria-disabled=false]')")
        self.press(key)

    def tab_to(self, selector):
        for _ in range(200):
            if self.page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {selector}")

    def download(self, selector):
        with self.page.expect_download() as download:
            self.click(selector)
            assert self["[role=alert].problem, .problem [role=alert]"].all_inner_texts() == []
        return download.value.path().read_text(encoding="utf-8")

    def verdicts(self, name):
        return self.workspace.judgements(name).select("subject", "accepted").rows()

    @property
    def terms(self):
        return self[".queries .chip"].all_inner_texts()

    @property
    def document(self):
        """The open document, as `Workspace.show` gives it."""
        return self.workspace.show(self["#detail .text"].get_attribute("data-hash")).row(0, named=True)

    @property
    def listed(self):
        return self["#list .hits a"].evaluate_all("links => links.map(link => link.dataset.id)")

    @property
    def total(self):
        return int(self[".total"].inner_text().split()[0])
