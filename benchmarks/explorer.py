"""Time a review in Chromium: from the key of a verdict to the frame that shows the next document.

    python benchmarks/explorer.py WORKSPACE

WORKSPACE is copied first, so it gains no verdicts. For each order of review a seed is expanded, and documents are
judged one after another by whether the seed or its first query matches them. The browser and the service share the
machine. The exit status is 1 if a 95th percentile misses the goal.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import Page, sync_playwright

from service import draw_cases, serving
from termweave.service import Workspace

GOAL = 200
AUDIT_SIZE = 300
SCREENS = {
    "likeliest first": {"view": "review"},
    "most doubtful first": {"view": "review", "order": "doubtful"},
    "audit": {"view": "audit"},
}
# The task that a frame's callback queues runs once that frame has been painted.
TIME_VERDICT = """key => new Promise(resolve => {
    const shown = () => document.querySelector("#detail .text")?.dataset.hash;
    const [before, start] = [shown(), performance.now()];
    const look = () => shown() && shown() !== before
        ? setTimeout(() => resolve(performance.now() - start))
        : requestAnimationFrame(look);
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    requestAnimationFrame(look);
})"""


def review(page: Page, relevant: set[str], verdicts: int) -> list[float]:
    """Return the milliseconds that each verdict took."""
    times = []
    for _ in range(verdicts):
        page.wait_for_function("() => document.querySelector('#accept[aria-disabled=false]')")
        is_relevant = page.get_attribute("#detail .text", "data-hash") in relevant
        times.append(page.evaluate(TIME_VERDICT, "a" if is_relevant else "r"))
    return times


def prepare(path: Path) -> list[set[str]]:
    """Save an expansion for each screen, named by its number, and return the hashes that count as relevant to each."""
    with Workspace(path) as workspace:
        relevant = []
        for number, case in enumerate(draw_cases(workspace, len(SCREENS))):
            workspace.expand([case.seed], name=str(number), top=1)
            relevant.append(set(workspace.results(str(number))["hash"]))
            workspace.expand(name=str(number), top=20)
        workspace.draw_audit(str(len(SCREENS) - 1), size=AUDIT_SIZE)
        status = workspace.status()
    print(f"{status['documents']:,} documents, encoder {status['encoder']}, {os.cpu_count()} cores\n")
    return relevant


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--verdicts", type=int, default=100, help=f"for each order; under {AUDIT_SIZE}")
    options = parser.parse_args()
    tails = []
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(shutil.copytree(options.workspace, Path(scratch) / "workspace"))
        relevant = prepare(path)
        with serving(path) as (address, _), sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            print("| order | verdicts | p50 (ms) | p95 (ms) | most (ms) |\n|---|--:|--:|--:|--:|")
            for number, (title, place) in enumerate(SCREENS.items()):
                page.goto(f"{address}&{urlencode(place | {'name': number})}")
                times = review(page, relevant[number], options.verdicts)
                median, tail = np.percentile(times, [50, 95])
                print(f"| {title} | {len(times)} | {median:.0f} | {tail:.0f} | {max(times):.0f} |", flush=True)
                tails.append(tail)
    if max(tails) > GOAL:
        sys.exit(f"A 95th percentile is over the goal of {GOAL} ms.")


if __name__ == "__main__":
    main()
