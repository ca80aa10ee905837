import os
import shutil
import threading

import httpx2
import pytest
from playwright.sync_api import sync_playwright

from termweave.service import Workspace
from termweave.service.web.server import Service

from . import posts


@pytest.fixture(scope="package")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("web") / "hobbies"
    with Workspace(path, workers=1) as workspace:
        workspace.add(posts.posts(), source="forum")
        workspace.add([posts.hostile_post()], source=posts.HOSTILE_SOURCE)
        workspace.build(phrases=False, count_repeats=True, dimensions=16, epochs=5)
    return path


@pytest.fixture
def workspace(built, tmp_path):
    with Workspace(shutil.copytree(built, tmp_path / built.name), workers=1) as workspace:
        yield workspace


@pytest.fixture
def service(workspace):
    service = Service(workspace)
    thread = threading.Thread(target=service.run)
    thread.start()
    yield service
    service.stop()
    thread.join()


@pytest.fixture
def client(service):
    headers = {"authorization": f"Bearer {service.token}"}
    with httpx2.Client(base_url=service.origin, headers=headers, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("These tests need chromium on PATH.")
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[only_loopback, "--no-proxy-server"])


@pytest.fixture
def page(browser):
    """A page that lists what it `asked` for, and fails the test on a script error or a breach of its policy."""
    page, faults = browser.new_page(viewport={"width": 1400, "height": 850}), []
    page.asked = []
    page.on("request", lambda request: page.asked.append(request))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on(
        "console", lambda line: line.type == "error" and "status of 4" not in line.text and faults.append(line.text)
    )
    page.faults = faults
    yield page
    page.close()
    assert not faults
