"""Run the benchmarks, and print the figures that docs/benchmarks.md holds.

    python benchmarks/run.py DATA [SUITE...]

DATA is the folder of corpora that that page lists. Without a suite, all of them run.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import TERMWEAVE

# Each line is a script and its arguments. {kept} is a scratch folder.
SUITES = {
    "scaling": [
        "posts.py {data}/un_debates.jsonl.gz 2000000 {kept}/posts.jsonl",
        "releases.py {kept}/posts.jsonl begifin bebukin besemin bitopin burifin",
    ],
    "recipe": [
        "build.py {baseline} {data}/20newsgroups.jsonl.gz encryption --like-baseline",
        "build.py {baseline} {data}/un_debates.jsonl.gz terrorism",
    ],
    "interfaces": ["interfaces.py {data}/banking77.jsonl.gz {data}/un_debates.jsonl.gz"],
    "service": ["service.py {kept}/20newsgroups"],
    "explorer": ["explorer.py {kept}/20newsgroups"],
    "growth": ["growth.py {data}/20newsgroups.jsonl.gz --encoder auto --encoder none"],
    "cluster": ["cluster.py {data}/20newsgroups.jsonl.gz encryption"],
    "neo4j": [
        "neo4j_load.py",
        "neo4j_load.py --terms 200000 --pairs 20000000 --alone",
        "neo4j_reload.py {data}/20newsgroups.jsonl.gz",
    ],
    "expansion": [
        "expansion.py {topics} {data}/20newsgroups.jsonl.gz {data}/reuters21578.jsonl.gz "
        "{data}/stackoverflow20.jsonl.gz {data}/attack_procedures.jsonl.gz"
    ],
    "aliases": ["aliases.py {data}/20newsgroups.jsonl.gz --names {data}/annoctr.jsonl.gz"],
    "review": ["review.py {topics} {data}/20newsgroups.jsonl.gz {data}/reuters21578.jsonl.gz"],
    "exports": [
        "exports.py {data}/20newsgroups.jsonl.gz nasa encryption hockey israel motorcycle gun doctor windows god car",
        "exports.py {data}/reuters21578.jsonl.gz wheat oil gold coffee sugar ship merger dollar steel bank",
    ],
    "classification": ["classification.py {data} many few"],
    "pages": ["main_text.py {data}/articles.tar.xz"],
    "collect": ["collect.py"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--baseline", type=Path, help="The plain recipe. Default: baseline.py beside DATA.")
    parser.add_argument("--topics", type=Path, help="The given seeds. Default: topics.json beside DATA.")
    options, failed = parser.parse_args(), []
    if unknown := set(options.suites) - SUITES.keys():
        parser.error(f"{', '.join(sorted(unknown))} is no suite")
    data = options.data.resolve()
    with tempfile.TemporaryDirectory() as kept:
        places = {"data": data, "kept": kept, "baseline": options.baseline or data.parent / "baseline.py"}
        places["topics"] = options.topics or data.parent / "topics.json"
        for suite in (suite for suite in SUITES if suite in (options.suites or SUITES)):
            if suite in ("service", "explorer"):
                build(data / "20newsgroups.jsonl.gz", Path(kept, "20newsgroups"))
            for script, *words in map(str.split, SUITES[suite]):
                arguments = [word.format(**places) for word in words]
                print("##", script, *(Path(argument).name for argument in arguments), end="\n\n", flush=True)
                if subprocess.run([sys.executable, Path(__file__).with_name(script), *arguments]).returncode:
                    failed.append(suite)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


def build(corpus: Path, workspace: Path) -> None:
    for words in (["ingest", corpus], ["build"]):
        subprocess.run([*TERMWEAVE, *words, "--workspace", workspace], check=True, capture_output=True)


if __name__ == "__main__":
    main()
