"""Run a generated forum of 2 million posts, and one of a tenth of the size.

    python benchmarks/scaling.py CORPUS.jsonl.gz

posts.py makes the posts from the English CORPUS. The large run needs 12 GB of disk.
"""

import argparse
import json
import tempfile
from pathlib import Path

import steps
from measure import measure, table
from posts import seed_word, write_posts

from termweave.service import Workspace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--posts", type=int, default=2_000_000)
    parser.add_argument("--keep", type=Path, help="Leave the large workspace in this new folder.")
    options, rows, paces = parser.parse_args(), [], []
    for count in (options.posts // 10, options.posts):
        with tempfile.TemporaryDirectory() as scratch:
            source, log = Path(scratch, "posts.jsonl"), Path(scratch, "steps.json")
            where = options.keep if options.keep and count == options.posts else Path(scratch, "workspace")
            words = write_posts(options.corpus, count, source)
            run = measure(*steps.COMMAND, log, "run", source, "--seed", seed_word(20), "--workspace", where)
            paces.append(run.seconds / words * 1e6)
            workspace, taken = Workspace(where), json.loads(log.read_text())
            status, distinct = workspace.status(), len(workspace._builds.open()[1].index.lexicon.words)
            disk = sum(path.stat().st_size for path in where.rglob("*")) / 1e6
            sizes = count, words, distinct, status["terms"], status["edges"], run.seconds, run.megabytes, disk
            rows.append([*(f"{size:,.0f}" for size in sizes), f"{paces[-1]:.2f}", f"{paces[-1] / paces[0]:.2f}"])
    table(
        ["Posts", "Words", "Distinct words", "Terms", "Edges", "Seconds", "MB", "MB on disk", "µs a word", "Ratio"],
        rows,
    )
    rows = [[step, f"{wall:.0f}", f"{cpu:.0f}"] for step, (wall, cpu) in taken.items()]
    table(["Step of the large run", "Seconds", "CPU seconds of the command's own process"], rows)


if __name__ == "__main__":
    main()
