"""Time `termweave run` from nothing on a large corpus, beside an earlier release.

    python benchmarks/releases.py CORPUS SEED... [--earlier FOLDER]

FOLDER holds that release's `termweave` package, and is put on PYTHONPATH for its runs. Given more than one seed,
latency.py then times questions about each workspace.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

import steps
from measure import TERMWEAVE, measure, table

LATENCY = (sys.executable, Path(__file__).with_name("latency.py"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("seeds", nargs="+")
    parser.add_argument("--earlier", type=Path, metavar="FOLDER")
    parser.add_argument("--encoder", action="append", help="One run for each. Default: none.")
    parser.add_argument("--keep", type=Path, help="Leave the last workspace in this new folder.")
    options, rows, latencies = parser.parse_args(), [], {}
    with tempfile.TemporaryDirectory() as scratch:
        log, workspace = Path(scratch, "steps.json"), Path(scratch, "workspace")
        run = "run", options.corpus, "--seed", options.seeds[0], "--workspace", workspace
        jobs = (
            {"earlier release": ((*TERMWEAVE, *run), {"PYTHONPATH": str(options.earlier)})} if options.earlier else {}
        )
        for name in options.encoder or ["none"]:
            jobs[f"`--encoder {name}`"] = (*steps.COMMAND, log, *run, "--encoder", name), {}
        for name, (command, environment) in jobs.items():
            shutil.rmtree(workspace, ignore_errors=True)
            done = measure(*command, environment=environment)
            rows.append((name, done.seconds, done.megabytes, sum(f.stat().st_size for f in workspace.rglob("*")) / 1e6))
            if options.seeds[1:]:
                latencies[name] = json.loads(
                    measure(*LATENCY, workspace, *options.seeds, environment=environment).output
                )
        taken = json.loads(log.read_text())
        if options.keep:
            shutil.move(workspace, options.keep)
    cells = [[name, *(f"{size:,.0f}" for size in sizes), f"{rows[0][1] / sizes[0]:.2f}x"] for name, *sizes in rows]
    table(["Run", "Seconds", "MB", "MB on disk", "Speed"], cells)
    if latencies:
        cells = [[name, *(f"{seconds:.2f}" for seconds in row.values())] for name, row in latencies.items()]
        table(["Seconds, with the workspace open", *next(iter(latencies.values()))], cells)
    cells = [[step, f"{wall:.0f}", f"{cpu:.0f}"] for step, (wall, cpu) in taken.items()]
    table(["Step of the last run", "Seconds", "CPU seconds of the command's own process"], cells)


if __name__ == "__main__":
    main()
