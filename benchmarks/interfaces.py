"""Time each feature through the command line, Python and HTTP.

    python benchmarks/interfaces.py WORKSPACE...

A cell is the median of three calls, each with a new seed, drawn as in service.py. A command's time includes its start.
Python and HTTP keep the workspace open, and their first call is left out.
"""

import argparse
import shlex
import statistics
import sys
import time
from pathlib import Path

from measure import TERMWEAVE, seconds_of, table

from service import ENDPOINTS, Case, Client, draw_cases, serving
from termweave.service import Workspace

CALLS = 3
COUNT = "MATCH (t:Term) RETURN count(t)"
# By the name of its endpoint: a feature's command, and its method.
FEATURES = {
    "status": ("status", lambda it, case: it.status()),
    "show": ("show {id}", lambda it, case: it.show(case.id)),
    "search": ("search {seed}", lambda it, case: it.search(case.seed)),
    "rank": ("rank", lambda it, case: it.rank()),
    "rank, seed, eigenvector": ("rank --seed {seed}", lambda it, case: it.rank(seeds=[case.seed])),
    "expand": ("expand {seed}", lambda it, case: it.expand([case.seed])),
    "expand, model 4": ("expand {seed} --model 4", lambda it, case: it.expand([case.seed], model=4)),
    "explain, seed": ("explain {term} --seed {seed}", lambda it, case: it.explain(case.term, seeds=[case.seed])),
    "triage": ("triage --new --seed {seed}", lambda it, case: it.triage([case.seed], new=True)),
    "export": ("export --seed {seed}", lambda it, case: it.export("lucene", seeds=[case.seed])),
    "communities": ("communities", lambda it, case: it.communities()),
    "trend": ("trend {seed}", lambda it, case: it.trend(case.seed)),
    "named query: neighbours": (
        "query --name neighbours --param term={seed}",
        lambda it, case: it.named_query("neighbours", {"term": case.seed}),
    ),
    "free Cypher": (f"query '{COUNT}'", lambda it, case: it.query(COUNT)),
}


def by_command(path: Path, name: str, case: Case) -> float:
    words = [word.format(**case._asdict()) for word in shlex.split(FEATURES[name][0])]
    return seconds_of(*TERMWEAVE, *words, "--workspace", path)


def by_python(workspace: Workspace, name: str, case: Case) -> float:
    start = time.perf_counter()
    FEATURES[name][1](workspace, case)
    return time.perf_counter() - start


def by_http(client: Client, name: str, case: Case) -> float:
    milliseconds, error = client.time(*ENDPOINTS[name].request(case))
    if error:
        sys.exit(error)
    return milliseconds / 1000


def column(call, target: object, cases: list[Case]) -> list[str]:
    medians = (statistics.median([call(target, name, case) for case in cases][-CALLS:]) for name in FEATURES)
    return [f"{median:.3f}" if median < 0.1 else f"{median:.2f}" for median in medians]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspaces", type=Path, nargs="+")
    starts = {"import typer": (sys.executable, "-c", "import typer")}
    starts |= {f"termweave {words}": (*TERMWEAVE, *words.split()) for words in ("--help", "expand --help")}
    times = {name: statistics.median(seconds_of(*command) for _ in range(21)) for name, command in starts.items()}
    rows = [
        [f"`{name}`", f"{seconds:.3f}", f"{seconds / times['import typer']:.1f}"] for name, seconds in times.items()
    ]
    table(["Start", "Seconds", "Ratio"], rows)
    for path in parser.parse_args().workspaces:
        with Workspace(path) as workspace:
            cases = draw_cases(workspace, CALLS + 1)
            python = column(by_python, workspace, cases)
        with serving(path) as (address, _):
            http = column(by_http, Client(address), cases)
        rows = zip(FEATURES, column(by_command, path, cases[1:]), python, http, strict=True)
        table([path.name, "Command", "Python", "HTTP"], list(rows))


if __name__ == "__main__":
    main()
