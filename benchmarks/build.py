"""Time `termweave run` against the plain recipe on one corpus, and compare their most central terms.

    python benchmarks/build.py BASELINE.py CORPUS.jsonl.gz SEED

BASELINE.py takes the corpus and a spaCy model's folder, and prints JSON whose `top` lists terms by centrality.
termweave runs from nothing, without the encoder before it and by default after it.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measure import TERMWEAVE, measure, table

from termweave.service.storage.settings import ENGLISH_MODEL
from termweave.service.text.pipeline import locate

LIKE_BASELINE = ("--no-phrases", "--count-repeats", "--min-documents", 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("baseline", "corpus", "seed"):
        parser.add_argument(name)
    parser.add_argument("--keep", type=Path, help="Leave the workspace in this new folder.")
    parser.add_argument("--like-baseline", action="store_true", help="Also compare terms under the recipe's settings.")
    options, model = parser.parse_args(), locate(ENGLISH_MODEL)
    with tempfile.TemporaryDirectory() as scratch:
        workspace = options.keep or Path(scratch, "second")

        def termweave(*words: object, where: Path = workspace):
            return measure(*TERMWEAVE, *words, "--workspace", where, "--format", "json")

        def shared() -> int:
            expected = set(json.loads(baseline.output)["top"][:20])
            return len(expected & {row["term"] for row in json.loads(termweave("rank").output)})

        run = "run", options.corpus, "--seed", options.seed
        plain = termweave(*run, "--encoder", "none", where=Path(scratch, "first"))
        baseline = measure(sys.executable, options.baseline, options.corpus, model)
        jobs = {"plain recipe": baseline, "`run --encoder none`": plain, "`run`": termweave(*run)}
        rows = [
            [name, f"{job.seconds:.1f}", f"{job.megabytes:,.0f}", f"{baseline.seconds / job.seconds:.1f}x"]
            for name, job in jobs.items()
        ]
        table(["Job", "Seconds", "MB", "Speed"], rows)

        rows = [["default", shared()]]
        for tagging in ("sample", "token") if options.like_baseline else ():
            termweave("build", *LIKE_BASELINE, "--tagging", tagging)
            rows.append([f"`{' '.join(map(str, LIKE_BASELINE))} --tagging {tagging}`", shared()])
        table(["Settings", "Of the plain recipe's top 20 terms"], rows)


if __name__ == "__main__":
    main()
