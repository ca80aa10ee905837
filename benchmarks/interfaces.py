"""Time each feature through the command line, Python and HTTP.

    python benchmarks/interfaces.py SOURCE...

A SOURCE is a workspace, which is copied first, or a corpus, which is built. A cell is the median of three calls, each
with a new seed, drawn as in service.py. A command's time includes its start. Python and HTTP keep the workspace open,
and their first call is left out.
"""

import argparse
import math
import shlex
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from measure import TERMWEAVE, seconds_of, table

from service import SAVED, Case, Client, draw_cases, get, serving
from termweave.service import Workspace

COUNT = "MATCH (e:Expansion) RETURN count(e)"
AUDITED, DRAWN = "benchmark-audited", "benchmark-drawn"


class Feature(NamedTuple):
    """A command, its method, and its request."""

    command: str
    method: Callable[[Workspace, Case], object]
    request: Callable[[Case], tuple[str, Any]] | None


FEATURES = {
    "status": Feature("status", lambda it, case: it.status(), lambda case: get("status")),
    "search --offset": Feature(
        "search {seed} --offset 10",
        lambda it, case: it.search(case.seed, offset=10),
        lambda case: get("search", query=case.seed, offset=10),
    ),
    "show": Feature("show {id}", lambda it, case: it.show(case.id), lambda case: get("show", id=case.id)),
    "rank --seed": Feature(
        "rank --seed {seed}", lambda it, case: it.rank(seeds=[case.seed]), lambda case: get("rank", seed=case.seed)
    ),
    "identifiers": Feature(
        "identifiers {seed}",
        lambda it, case: it.identifiers(case.seed),
        lambda case: get("identifiers", query=case.seed),
    ),
    "aliases": Feature(
        "aliases {seed}", lambda it, case: it.aliases(case.seed), lambda case: get("aliases", term=case.seed)
    ),
    "expand --width": Feature(
        "expand {seed} --width wide",
        lambda it, case: it.expand([case.seed], width="wide"),
        lambda case: get("expand", seed=case.seed, width="wide"),
    ),
    "explain --seed": Feature(
        "explain {term} --seed {seed}",
        lambda it, case: it.explain(case.term, seeds=[case.seed]),
        lambda case: get("explain", term=case.term, seed=case.seed),
    ),
    "triage": Feature(
        "triage --new --seed {seed}",
        lambda it, case: it.triage([case.seed], new=True),
        lambda case: get("triage", seed=case.seed, new=True),
    ),
    "judge --accept": Feature(
        f"judge --name {SAVED} --accept {{id}}",
        lambda it, case: it.judge(SAVED, [("document", case.id, True)]),
        lambda case: (
            f"expansions/{SAVED}/judgements",
            {"verdicts": [{"kind": "document", "subject": case.id, "accepted": True}]},
        ),
    ),
    "judge --next": Feature(
        f"judge --name {SAVED} --next 1 --order likely",
        lambda it, case: it.next_to_judge(SAVED, order="likely"),
        lambda case: get(f"expansions/{SAVED}/next", order="likely"),
    ),
    "audit draw": Feature(
        f"audit draw --name {DRAWN} --size 100",
        lambda it, case: it.draw_audit(DRAWN, size=100),
        lambda case: (f"expansions/{DRAWN}/audit", {"size": 100}),
    ),
    "audit report": Feature(
        f"audit report --name {AUDITED}",
        lambda it, case: it.audit(AUDITED),
        lambda case: get(f"expansions/{AUDITED}/audit"),
    ),
    "results": Feature(
        f"results --name {SAVED}",
        lambda it, case: it.results(SAVED),
        lambda case: get(f"expansions/{SAVED}/results"),
    ),
    "compare": Feature(
        f"compare {SAVED} {AUDITED}",
        lambda it, case: it.compare(SAVED, AUDITED),
        lambda case: get(f"expansions/{SAVED}/compare", earlier=AUDITED),
    ),
    "export": Feature(
        "export --seed {seed}",
        lambda it, case: it.export("lucene", seeds=[case.seed]),
        lambda case: get("export", seed=case.seed, format="lucene"),
    ),
    "report": Feature(
        "report {folder}/report.html --seed {seed}",
        lambda it, case: it.report_html(seeds=[case.seed]),
        lambda case: get("report", seed=case.seed),
    ),
    "repeat": Feature("repeat {folder}/kept.html", lambda it, case: it.repeat(it.path.parent / "kept.html"), None),
    "query": Feature(f"query '{COUNT}'", lambda it, case: it.query(COUNT), lambda case: ("query", {"cypher": COUNT})),
    "steer": Feature(
        "steer unrelated-to {term} {seed}",
        lambda it, case: it.steer("unrelated_to", case.term, case.seed),
        lambda case: ("statements", {"kind": "unrelated_to", "term": case.term, "other": case.seed}),
    ),
}


def by_command(path: Path, feature: Feature, case: Case) -> float:
    words = [word.format(folder=path.parent, **case._asdict()) for word in shlex.split(feature.command)]
    return seconds_of(*TERMWEAVE, *words, "--workspace", path)


def by_python(workspace: Workspace, feature: Feature, case: Case) -> float:
    start = time.perf_counter()
    feature.method(workspace, case)
    return time.perf_counter() - start


def by_http(client: Client, feature: Feature, case: Case) -> float:
    if feature.request is None:
        return math.nan
    milliseconds, error = client.time(*feature.request(case))
    if error:
        sys.exit(error)
    return milliseconds / 1000


def column(call, target: object, cases: list[Case], calls: int) -> list[str]:
    times = ([call(target, feature, case) for case in cases] for feature in FEATURES.values())
    medians = (statistics.median(each[-calls:]) for each in times)
    return ["none" if math.isnan(median) else f"{median:.{3 if median < 0.1 else 2}f}" for median in medians]


def prepare(workspace: Workspace, count: int) -> list[Case]:
    """Choose the cases, and save the expansions. The audit's verdicts are arbitrary."""
    cases = [case for case in draw_cases(workspace, 2 * count) if case.term != case.seed][:count]
    for name, case in zip((SAVED, AUDITED, DRAWN), cases, strict=False):
        workspace.expand([case.seed], name=name)
    workspace.report(workspace.path.parent / "kept.html", name=SAVED)
    sample = workspace.draw_audit(AUDITED, size=100)["id"]
    workspace.judge(AUDITED, [("document", name, number % 2 == 0) for number, name in enumerate(sample)])
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--calls", type=int, default=3)
    options = parser.parse_args()
    calls, columns = options.calls, []
    for source in options.sources:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "workspace")
            with Workspace(shutil.copytree(source, path) if source.is_dir() else path) as workspace:
                if not source.is_dir():
                    workspace.ingest(source)
                workspace.build()
                cases = prepare(workspace, 3 * calls + 2)
                python = column(by_python, workspace, cases[: calls + 1], calls)
            with serving(path) as (address, _):
                http = column(by_http, Client(address), cases[calls + 1 : 2 * calls + 2], calls)
            commands = column(by_command, path, cases[-calls:], calls)
        columns.append([" / ".join(cell) for cell in zip(commands, python, http, strict=True)])
    names = [f"`{name}`" for name in FEATURES]
    table(
        ["Command / Python / HTTP", *(source.name for source in options.sources)],
        list(zip(names, *columns, strict=True)),
    )


if __name__ == "__main__":
    main()
