"""Add 1% more documents to a built workspace, and compare the update with a full build.

    python benchmarks/growth.py CORPUS.jsonl.gz [--encoder NAME]...

The first build is of the other 99%, from nothing. The exit status is 1 if the next is no update, or if its counts
differ from those of `build --full`.
"""

import argparse
import gzip
import json
import sys
import tempfile
from pathlib import Path

from measure import TERMWEAVE, measure, table

COUNTED = ("edges.parquet", "mentions.parquet", "vocabulary.parquet", "postings.data.npy", "postings.indices.npy")


def grow(lines: list[str], encoder: str, scratch: Path) -> list[str]:
    workspace = scratch / "workspace"

    def termweave(*words: object):
        return measure(*TERMWEAVE, *words, "--workspace", workspace, "--format", "json")

    def ingest(name: str, some: list[str]) -> None:
        (scratch / name).write_text("".join(some), encoding="utf-8")
        termweave("ingest", scratch / name)

    def counts() -> list[bytes]:
        return [next(workspace.glob(f"builds/*/{name}")).read_bytes() for name in COUNTED]

    ingest("old.jsonl", [line for number, line in enumerate(lines) if number % 101])
    first = termweave("build", "--encoder", encoder)
    ingest("new.jsonl", lines[::101])
    update, counted = termweave("build"), counts()
    full = termweave("build", "--full")
    if not json.loads(update.output)[0]["vectors_from"]:
        sys.exit("The build was no update.")
    if counted != counts():
        sys.exit("The update's counts differ from those of a full build.")
    seconds = (f"{job.seconds:.1f}" for job in (first, update, full))
    return [f"`{encoder}`", *seconds, f"{update.seconds / first.seconds:.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--encoder", action="append", help="One trial for each. Default: auto.")
    options, rows = parser.parse_args(), []
    with gzip.open(options.corpus, "rt", encoding="utf-8") as file:
        lines = list(file)
    for encoder in options.encoder or ["auto"]:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(grow(lines, encoder, Path(scratch)))
    table(["Encoder", "First build: seconds", "Update", "Then `--full`", "Update, of the first"], rows)


if __name__ == "__main__":
    main()
