import shutil
import threading
from contextlib import contextmanager

import httpx2
import pytest
from playwright.sync_api import sync_playwright

from termweave.service import Workspace
from termweave.service.web.server import Service

from . import posts
from .desk import Desk, installed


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


@contextmanager
def serving(workspace):
    service = Service(workspace)
    thread = threading.Thread(target=service.run)
    thread.start()
    yield service
    service.stop()
    thread.join()


@pytest.fixture
def service(workspace):
    with serving(workspace) as service:
        yield service


@pytest.fixture(scope="package", params=["embedded", pytest.param("neo4j", marks=pytest.mark.neo4j)])
def shared_service(request, built, tmp_path_factory):
    """One workspace and its service on each store, for all tests of the explorer."""
    server = request.getfixturevalue("neo4j_server") if request.param == "neo4j" else None
    store = {"neo4j": server.uri, "password": server.password} if server else {}
    with Workspace(shutil.copytree(built, tmp_path_factory.mktemp("web") / "desk"), workers=1, **store) as workspace:
        workspace.build()
        with serving(workspace) as service:
            yield workspace, service
        if server:
            workspace.unload()


@pytest.fixture
def desk(shared_service, page):
    """The explorer, open at its overview. What a test saves is deleted after it."""
    workspace, service = shared_service
    yield Desk(page, workspace, service).open()
    page.goto("about:blank")
    for name in set(workspace.expansions()["name"]):
        workspace.delete_expansion(name)
    for statement in workspace.statements().rows():
        workspace.steer(*statement, undo=True)


@pytest.fixture
def client(service):
    headers = {"authorization": f"Bearer {service.token}"}
    with httpx2.Client(base_url=service.origin, headers=headers, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="package")
def browser():
    chromium = installed(shutil.which("chromium"), "chromium on PATH")
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[only_loopback, "--no-proxy-server"])


@pytest.fixture
def page(browser):
    """A page that lists what it `asked` for, and fails the test on a script error or a breach of its policy."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    page, faults = context.new_page(), []
    page.asked = []
    page.on("request", lambda request: page.asked.append(request))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on(
        "console", lambda line: line.type == "error" and "status of 4" not in line.text and faults.append(line.text)
    )
    page.faults = faults
    yield page
    context.close()
    assert not faults
