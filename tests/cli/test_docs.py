"""Stale docs fail the build."""

import doctest
import importlib
import re
import shlex
from pathlib import Path

import pytest
from cli_reference import reference

from termweave.service import Workspace

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
SOURCES = [
    path for folder in ("cli", "cypher", "loaders", "service") for path in sorted(ROOT.glob(f"{folder}/**/*.py"))
]
EXAMPLES = [path for path in SOURCES if ">>> " in path.read_text()]
BUSHFIRE_STORIES = {f"lee-{number}" for number in (1, 9, 10, 20, 26, 34, 41, 49)}
"""Of the demo's corpus, model-labelled."""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_command_reference_is_current():
    assert (ROOT / "docs/cli.md").read_text() == reference(), "Run `make docs`."


def test_every_method_of_the_api_is_listed():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/python.md").read_text()))
    assert {name for name in dir(Workspace) if not name.startswith("_")} - listed == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}, anchor


def test_the_readme_lists_every_page():
    assert {page.name for page in PAGES[2:]} == set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text()))


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_docstring_examples(path):
    results = doctest.testmod(
        importlib.import_module(".".join(("termweave", *path.relative_to(ROOT).with_suffix("").parts)))
    )
    assert results.attempted
    assert not results.failed


def follow_the_tutorial(cli):
    """Run each command as its reader would, and check that a table has the columns that are shown."""
    steps = [step for block in blocks("docs/tutorial.md", "console") for step in block.split("$ termweave ")[1:]]
    assert len(steps) > 15
    for step in steps:
        line, *shown = step.splitlines()
        answers = "q\n"
        if "--order audit" in line:
            sample = cli("judge", "--name", "fires", "--order", "audit", "--next", 100, "--format", "json").rows
            answers = "".join("y\n" if row["id"] in BUSHFIRE_STORIES else "n\n" for row in sample)
        done = cli(*shlex.split(line.partition(">")[0]), stdin=answers)
        assert done.status == 0, (line, done.err)
        if shown[1:] and shown[1].startswith("─"):
            assert done.out.splitlines()[0].split() == shown[0].split(), line
    assert {row["id"] for row in cli("results", "--name", "fires", "--format", "json").rows} == BUSHFIRE_STORIES
    report = Path("fires.html").read_text()
    assert "The search found at least" in report
    assert "have not been audited" not in report


def test_the_tutorial_and_the_manuals_examples_run_on_one_workspace(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow_the_tutorial(cli)
    for block in blocks("docs/python.md", "python"):
        exec(block, {})
    pages = ("docs/expansion.md", "docs/review.md", "docs/export.md")
    lines = [line for page in pages for block in blocks(page, "sh") for line in block.splitlines()]
    assert len(lines) > 10
    for line in lines:
        done = cli(*shlex.split(line.partition(">")[0], comments=True)[1:], stdin="y\nn\nq\n")
        assert done.status == 0, (line, done.err)
