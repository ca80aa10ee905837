"""Time termweave against the plain recipe on one corpus, and compare their most central terms.

    python benchmarks/build.py BASELINE.py CORPUS.jsonl.gz SEED

BASELINE.py takes the corpus and a spaCy model's folder, and prints JSON whose `top` lists terms by centrality.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measure import TERMWEAVE, measure, table

from termweave.service.settings import ENGLISH_MODEL
from termweave.service.text.pipeline import locate

LIKE_BASELINE = ("--no-phrases", "--count-repeats", "--min-documents", 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("baseline", "corpus", "seed"):
        parser.add_argument(name)
    options = parser.parse_args()
    baseline = measure(sys.executable, options.baseline, options.corpus, locate(ENGLISH_MODEL))
    expected = set(json.loads(baseline.output)["top"][:20])

    with tempfile.TemporaryDirectory() as scratch:

        def termweave(workspace: str, *words: object):
            return measure(*TERMWEAVE, *words, "--workspace", Path(scratch, workspace), "--format", "json")

        def shared() -> int:
            return len(expected & {row["term"] for row in json.loads(termweave("steps", "rank").output)})

        jobs = {
            "plain recipe": [baseline],
            "`ingest` and `build`": [termweave("steps", "ingest", options.corpus), termweave("steps", "build")],
            "`run`, to a printed expansion": [termweave("run", "run", options.corpus, "--seed", options.seed)],
        }
        rows = []
        for name, steps in jobs.items():
            seconds, megabytes = sum(step.seconds for step in steps), max(step.megabytes for step in steps)
            ratios = f"{baseline.seconds / seconds:.1f}x", f"{megabytes / baseline.megabytes:.2f}"
            rows.append([name, f"{seconds:.1f}", f"{megabytes:,.0f}", *ratios])
        table(["Job", "Seconds", "MB", "Speed", "Memory"], rows)

        commands = [
            ["expand", "--help"],
            ["status"],
            ["search", options.seed],
            ["rank", "--method", "jlh", "--seed", options.seed],
        ]
        commands += [["rank"], ["expand", options.seed], ["expand", options.seed, "--model", "4"]]
        fastest = [min(termweave("steps", *words).seconds for _ in range(3)) for words in commands]
        table(
            ["Command", "Seconds"],
            [[f"`{' '.join(words)}`", f"{time:.2f}"] for words, time in zip(commands, fastest, strict=True)],
        )

        rows = [["default", shared()]]
        for tagging in ("sample", "token"):
            termweave("steps", "build", *LIKE_BASELINE, "--tagging", tagging)
            rows.append([f"`{' '.join(map(str, LIKE_BASELINE))} --tagging {tagging}`", shared()])
        table(["Settings", "Of the plain recipe's top 20 terms"], rows)


if __name__ == "__main__":
    main()
