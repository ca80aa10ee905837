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


def test_the_manuals_examples_run_on_the_demo_corpus(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in blocks("docs/python.md", "python"):
        exec(block, {})
    monkeypatch.setenv("TERMWEAVE_WORKSPACE", "news")
    pages = ("docs/expansion.md", "docs/review.md", "docs/export.md")
    lines = [line for page in pages for block in blocks(page, "sh") for line in block.splitlines()]
    assert len(lines) > 10
    for line in lines:
        done = cli(*shlex.split(line.partition(">")[0], comments=True)[1:], stdin="y\nn\nq\n")
        assert done.status == 0, (line, done.err)
