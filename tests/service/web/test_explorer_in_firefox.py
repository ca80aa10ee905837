"""One whole piece of work in Firefox. Playwright drives only its own build of it, so this uses Mozilla's Marionette."""

import shutil

import pytest
from marionette_driver import Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from .desk import installed, terms_of
from .posts import SEED
from .test_explorer import NEIGHBOURS

PATIENCE = 60


@pytest.fixture
def firefox(tmp_path):
    program = installed(shutil.which("firefox") or shutil.which("firefox-esr"), "firefox or firefox-esr on PATH")
    settings = {
        "browser.download.dir": str(tmp_path),
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": False,
        # No name resolves, so Firefox cannot reach its maker's services.
        "network.dns.disabled": True,
        "network.proxy.type": 0,
    }
    browser = Marionette(
        bin=program,
        app="fxdesktop",
        port=0,
        headless=True,
        prefs=settings,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "log"),
    )
    browser.start_session()
    yield browser
    browser.cleanup()


def test_from_a_seed_to_a_report_and_a_drawn_result(firefox, service, workspace, tmp_path):
    def shown(selector):
        return Wait(firefox, PATIENCE).until(lambda _: firefox.find_elements("css selector", selector))

    def texts(selector):
        return [element.get_property("textContent") for element in shown(selector)]

    def press(*keys):
        for key in keys:
            firefox.actions.sequence("key", "keyboard").send_keys(key).perform()
            shown("main[aria-busy=false]")

    def replace(selector, text):
        firefox.execute_script("arguments[0].focus(); arguments[0].select()", shown(selector)[:1])
        press(text)

    def judge(key):
        shown("#accept[aria-disabled=false]")
        press(key)

    firefox.set_window_rect(width=1280, height=800)
    firefox.navigate(service.address)
    shown(".topics")
    press("/", SEED, Keys.ENTER, Keys.ESCAPE)
    terms = texts(".queries .chip")
    assert terms == terms_of(workspace.expand([SEED]))
    assert SEED in texts(".node.seed text")
    press("q", Keys.TAB, Keys.ENTER)
    judge("r")
    assert terms[0] not in texts(".queries .chip")

    press("4")
    for key in "aar":
        judge(key)
    press("u")
    assert workspace.judgements(SEED)["accepted"].to_list() == [False, True, True]

    press("5")
    replace("#size", "4")
    press(Keys.ENTER)
    for _ in range(4):
        judge("r")
    assert "\n\n".join(texts(".statement")) == workspace.audit(SEED)["statement"]

    press("6")
    shown("#detail .primary")[0].click()
    report = tmp_path / "tomato-report.html"
    Wait(firefox, PATIENCE).until(lambda _: report.exists() and "</html>" in report.read_text(encoding="utf-8"))

    shown("#to-cypher")[0].click()
    replace("#statement", NEIGHBOURS)
    shown("#console .primary")[0].click()
    assert len(shown(".link")) == len(workspace.query(NEIGHBOURS))
