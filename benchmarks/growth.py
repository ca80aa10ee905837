"""Add 1% more documents to a built workspace, and compare with a run from nothing.

    python benchmarks/growth.py CORPUS.jsonl.gz SEED [--pages]

The documents lie in one folder, which `run` is given both times: in two JSON Lines files, or with --pages each in
a small web page of its own. The exit status is 1 if any file of the two builds differs.
"""

import argparse
import gzip
import html
import json
import sys
import tempfile
from pathlib import Path

import polars as pl
import steps
from measure import measure, table

PAGE = """<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head><body>
<nav><a href="/">Home</a> <a href="/news">News</a> <a href="/about">About</a></nav>
<main><article><h1>{title}</h1>{paragraphs}</article></main><footer>All rights reserved.</footer></body></html>"""


def save(lines: list[str], folder: Path, name: str, *, pages: bool) -> None:
    if not pages:
        (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
        return
    for number, row in enumerate(map(json.loads, lines)):
        paragraphs = "".join(f"<p>{html.escape(part)}</p>" for part in row["text"].replace("\n ", "\n\n").split("\n\n"))
        page = PAGE.format(title=html.escape(row.get("title") or ""), paragraphs=paragraphs)
        (folder / f"{name}-{number}.html").write_text(page, encoding="utf-8")


def tagged(workspace: Path) -> int:
    return sum(len(pl.read_parquet(path)) for path in workspace.glob("cache/tags-*"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("seed")
    parser.add_argument("--pages", action="store_true")
    options = parser.parse_args()
    with gzip.open(options.corpus, "rt", encoding="utf-8") as file, tempfile.TemporaryDirectory() as scratch:
        lines = list(file)
        pile, grown, fresh, log = (Path(scratch, name) for name in ("pile", "grown", "fresh", "steps.json"))

        def run(workspace: Path) -> list[str]:
            before = tagged(workspace)
            seconds = measure(
                *steps.COMMAND, log, "run", pile, "--seed", options.seed, "--workspace", workspace
            ).seconds
            reading = json.loads(log.read_text())["Reading"][0]
            return [f"{seconds:.1f}", f"{reading:.1f}", f"{tagged(workspace) - before:,}"]

        pile.mkdir()
        save([line for number, line in enumerate(lines) if number % 101], pile, "old", pages=options.pages)
        run(grown)
        save(lines[::101], pile, "new", pages=options.pages)
        rows = [[f"all {len(lines):,}, from nothing", *run(fresh)], [f"the last {len(lines[::101])}", *run(grown)]]
        table(["Documents", "Seconds", "Of them, reading", "Contexts tagged"], rows)
        one, other = ({path.name: path.read_bytes() for path in folder.glob("builds/*/*")} for folder in (grown, fresh))
    if not one or one != other:
        sys.exit(f"The builds differ in {[name for name in one if one[name] != other.get(name)]}.")
    print(f"All {len(one)} files of the two builds are the same, byte for byte.\n")


if __name__ == "__main__":
    main()
