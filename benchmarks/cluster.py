"""Run on a Dask cluster whose workers share neither a network nor the data's disk, and here without one.

    python benchmarks/cluster.py CORPUS.jsonl.gz SEED

It needs Linux, `ip`, and the right to make namespaces. The script moves into a network namespace of its own, so the
machine's network is left as it is. Each worker gets another, joined to that by a veth pair, and an empty file system
over the folders of the corpus and the workspaces. Workers share only the installed software and models, and the cores.
So this shows how much work leaves the command's own process, not a gain. The exit status is 1 if the builds differ.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import steps
from distributed import Client
from measure import measure, table

WORKERS = 2
NETWORK = "192.0.2"
"""Reserved for documentation. The scheduler is host 1."""
SCHEDULER = f"tcp://{NETWORK}.1:8786"
DASK = (sys.executable, "-m", "dask")
# Its arguments are the address, two folders to hide, and a command. It waits for a line, which says that it has a link.
IN_ISOLATION = """set -e; mount -t tmpfs none "$2"; mount -t tmpfs none "$3"; echo; read _
ip link set lo up; ip address add "$1/24" dev inner; ip link set inner up; shift 3; exec "$@" """


def ip(words: str) -> None:
    subprocess.run(["ip", *words.split()], check=True)


@contextmanager
def running(*command: object) -> Iterator[subprocess.Popen]:
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), cwd="/", bufsize=0, **streams) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def isolated_cluster(hidden: tuple[Path, Path]) -> Iterator[Client]:
    for words in ("link set lo up", "link add name hub type bridge", f"address add {NETWORK}.1/24 dev hub"):
        ip(words)
    ip("link set hub up")
    with ExitStack() as stack:
        stack.enter_context(running(*DASK, "scheduler", "--host", f"{NETWORK}.1", "--no-dashboard"))
        for number in range(2, 2 + WORKERS):
            host = f"{NETWORK}.{number}"
            dask = *DASK, "worker", SCHEDULER, "--host", host, "--nthreads", 1, "--no-dashboard"
            shell = "unshare", "--net", "--mount", "sh", "-c", IN_ISOLATION, "sh"
            worker = stack.enter_context(running(*shell, host, *hidden, *dask))
            worker.stdout.readline()
            ip(f"link add name outer{number} type veth peer name inner netns {worker.pid}")
            ip(f"link set outer{number} master hub up")
            worker.stdin.write(b"\n")
        client = stack.enter_context(Client(SCHEDULER, timeout=60, set_as_default=False))
        client.wait_for_workers(WORKERS, timeout=60)
        yield client


def workers_cpu(client: Client) -> float:
    return sum(times.user + times.system for times in client.run(os.times).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("seed")
    parser.add_argument("--encoder", action="append", help="One trial for each. Default: auto.")
    parser.add_argument("--no-comparison", action="store_true", help="Leave out the run without a cluster.")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options, rows = parser.parse_args(), []
    if not options.inside:
        os.execvp("unshare", ["unshare", "--net", sys.executable, *sys.argv, "--inside"])
    corpus = options.corpus.resolve()
    with tempfile.TemporaryDirectory() as scratch, isolated_cluster((Path(scratch), corpus.parent)) as client:
        log = Path(scratch, "steps.json")

        def run(name: str, *words: object) -> tuple[float, float, dict[str, bytes]]:
            workspace = Path(scratch, name)
            done = measure(*steps.COMMAND, log, "run", corpus, "--seed", options.seed, "-w", workspace, *words)
            own = sum(cpu for _, cpu in json.loads(log.read_text()).values())
            return done.seconds, own, {path.name: path.read_bytes() for path in workspace.glob("builds/*/*")}

        for number, encoder in enumerate(options.encoder or ["auto"]):
            before = workers_cpu(client)
            seconds, own, build = run(f"there{number}", "--encoder", encoder, "--scheduler", SCHEDULER)
            sent = workers_cpu(client) - before
            rows.append([f"`{encoder}`", f"{seconds:.1f}", f"{own:.1f}", f"{sent:.1f}", f"{sent / (sent + own):.0%}"])
            if not options.no_comparison and run(f"here{number}", "--encoder", encoder)[2] != build:
                sys.exit("The builds differ.")
        networks = {os.readlink("/proc/self/ns/net"), *client.run(os.readlink, "/proc/self/ns/net").values()}  # noqa: PTH115
        seen = [name for folder in (scratch, corpus.parent) for name in client.run(os.listdir, folder).values()]
    if len(networks) != 1 + WORKERS or any(seen):
        sys.exit("The workers were not isolated.")
    table(["Encoder", "Seconds", "CPU seconds: the command", "The workers", "Share that left"], rows)


if __name__ == "__main__":
    main()
