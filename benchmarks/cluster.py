"""Run and predict on a Dask cluster on loopback, and in a local pool of as many processes.

    python benchmarks/cluster.py CORPUS.jsonl.gz SEED

CORPUS has a `label` in each row. The cluster shares this machine's cores, so this shows Dask's cost and how much work
leaves the command's own process, not a gain. The exit status is 1 if any output differs.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import steps
from distributed import LocalCluster
from measure import TERMWEAVE, measure, table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("seed")
    options, cores, rows, outputs = parser.parse_args(), os.cpu_count(), [], set()
    environment = dict(os.environ)
    with (
        tempfile.TemporaryDirectory() as scratch,
        LocalCluster(host="127.0.0.1", n_workers=cores, threads_per_worker=1, dashboard_address="127.0.0.1:0") as dask,
    ):
        os.environ.clear()  # Dask has set its workers' variables here, and they would slow the commands.
        os.environ.update(environment)
        model, log = Path(scratch, "model"), Path(scratch, "steps.json")
        training = "--method", "linear", "--out", model, "--workspace", Path(scratch, "none")
        measure(*TERMWEAVE, "classify", "train", options.corpus, *training)
        jobs = {"run": (options.corpus, "--seed", options.seed), "classify predict": (model, options.corpus)}
        places = {"default": (), f"`--workers {cores}`": ("--workers", cores)}
        for job, arguments in jobs.items():
            for place, where in (places | {"`--scheduler`": ("--scheduler", dask.scheduler_address)}).items():
                shared = "--workspace", Path(scratch, str(len(rows))), "--format", "json", *where
                done = measure(*steps.COMMAND, log, *job.split(), *arguments, *shared)
                own = sum(cpu for _, cpu in json.loads(log.read_text()).values())
                rows.append([f"`{job}`", place, f"{done.seconds:.1f}", f"{own:.1f}"])
                outputs.add((job, done.output))
    table(["Command", "Where", "Seconds", "CPU seconds of its own process"], rows)
    if len(outputs) != len(jobs):
        sys.exit("The outputs differ.")
    print("Each command printed the same everywhere.\n")


if __name__ == "__main__":
    main()
