"""Remake the manual's pictures of the explorer and the report, from the demo's corpus.

    python scripts/screenshots.py

It needs `chromium` on PATH. A rule stands in for the analyst: a story is relevant if it matches `RELEVANT`.
"""

import io
import shutil
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlencode

import polars as pl
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from termweave.service import Workspace
from termweave.service.demo import ingest_demo
from termweave.service.web.server import Service

IMAGES = Path(__file__).parents[1] / "docs" / "images"
COLOURS = 256
"""A palette of this size makes a picture smaller, and no less sharp."""
SEED, NAME = "bushfire", "fires"
RELEVANT = "bushfire OR firefighter OR blaze"
CYPHER = """MATCH (t:Term {workspace: $workspace})<-[m:MENTIONS]-(d:Document)
WHERE t.text IN ['bushfire', 'firefighter', 'blaze', 'wind', 'storm']
RETURN t, m, d"""


def save(page: Page, name: str) -> None:
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    reduced = picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    reduced.save(IMAGES / f"{name}.png", optimize=True)


def photograph(page: Page, workspace: Workspace, address: str) -> None:
    """Take an expansion from its seed to its report, with a picture at each step."""
    relevant = set(workspace.search(RELEVANT, top=0)["id"])

    def judge(documents: pl.DataFrame) -> None:
        workspace.judge(NAME, [("document", id, id in relevant) for id in documents["id"]], author="analyst")

    def show(picture: str, **place: str) -> None:
        page.goto(f"{address}&{urlencode(place)}")
        page.reload()
        page.wait_for_function("() => document.querySelector('main[aria-busy=false]')")
        save(page, picture)

    rows = workspace.expand(["economy"], width="wide")
    show("explorer", view="expand", seed="economy", width="wide", term=rows["paths"][1][0][-1])
    workspace.expand([SEED], name=NAME)
    query = "firefighter AND wind"
    show("search", view="search", q=query, doc=workspace.show(workspace.search(query)["id"][0])["hash"][0])
    show("cypher", view="cypher", cypher=CYPHER)
    for _ in range(2):
        judge(workspace.next_to_judge(NAME, order="likely", top=2))
    show("review", view="review", name=NAME)
    workspace.expand(name=NAME)
    judge(workspace.draw_audit(NAME, size=150))
    show("audit", view="audit", name=NAME)
    page.set_viewport_size({"width": 1000, "height": 1000})
    page.goto(workspace.report(workspace.path.with_name("report.html"), name=NAME).as_uri())
    save(page, "report")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch) / "termweave-demo") as workspace:
        ingest_demo(workspace)
        workspace.build()
        service = Service(workspace)
        thread = threading.Thread(target=service.run)
        thread.start()
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                photograph(browser.new_page(viewport={"width": 1280, "height": 720}), workspace, service.address)
        finally:
            service.stop()
            thread.join()


if __name__ == "__main__":
    main()
