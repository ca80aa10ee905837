"""Time each endpoint of `termweave serve`, then hold it under load.

    python benchmarks/service.py WORKSPACE

WORKSPACE is copied first, so it gains no judgements. Seeds are drawn at random from its terms of 20 to 400 documents
(past 20,000 documents, 0.1% to 2% of them), a new one for each request. Latency is that of one client over loopback,
after a first call that is shown apart.
Under load, each client asks again as soon as it has an answer, choosing as an analyst's explorer would.
The clients share the machine with the service. The exit status is 1 if any request failed.
"""

import argparse
import http.client
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil

from termweave.service import Workspace

LOOK_UP, EXPANSION = 50, 300
SAVED = "benchmark"


class Case(NamedTuple):
    """A seed, a term that it leads to, and a document that holds it."""

    seed: str
    term: str
    id: str


class Endpoint(NamedTuple):
    """A request for each case, its goal in milliseconds, and its share of the load."""

    request: Callable[[Case], tuple[str, Any]]
    goal: int | None
    share: int = 1


def get(path: str, **parameters: Any) -> tuple[str, None]:
    return f"{path}?{urlencode(parameters, doseq=True)}", None


def judgement(case: Case) -> tuple[str, Any]:
    return f"expansions/{SAVED}/judgements", {"verdicts": [{"subject": case.term, "accepted": False}]}


ENDPOINTS = {
    "status": Endpoint(lambda case: get("status"), LOOK_UP),
    "sources": Endpoint(lambda case: get("sources"), LOOK_UP),
    "search": Endpoint(lambda case: get("search", query=case.seed), LOOK_UP, 4),
    "show": Endpoint(lambda case: get("show", id=case.id), LOOK_UP, 4),
    "rank": Endpoint(lambda case: get("rank"), LOOK_UP),
    "rank, seed, tfidf": Endpoint(lambda case: get("rank", seed=case.seed, method="tfidf"), LOOK_UP),
    "rank, seed, eigenvector": Endpoint(lambda case: get("rank", seed=case.seed), EXPANSION),
    "network": Endpoint(lambda case: get("network", term=[case.seed, case.term]), LOOK_UP, 3),
    "communities": Endpoint(lambda case: get("communities"), LOOK_UP),
    "trend": Endpoint(lambda case: get("trend", term=case.seed), LOOK_UP, 4),
    "named query: neighbours": Endpoint(
        lambda case: ("queries/neighbours", {"parameters": {"term": case.seed}}), LOOK_UP
    ),
    "explain": Endpoint(lambda case: get("explain", term=case.term), LOOK_UP),
    "explain, seed": Endpoint(lambda case: get("explain", term=case.term, seed=case.seed), EXPANSION, 4),
    "expand": Endpoint(lambda case: get("expand", seed=case.seed), EXPANSION, 3),
    "expand, model 4": Endpoint(lambda case: get("expand", seed=case.seed, model=4), EXPANSION),
    "triage": Endpoint(lambda case: get("triage", seed=case.seed, new=True), EXPANSION, 2),
    "export": Endpoint(lambda case: get("export", seed=case.seed, format="lucene"), EXPANSION),
    "judge": Endpoint(judgement, LOOK_UP),
    "saved expansion": Endpoint(lambda case: get(f"expansions/{SAVED}"), EXPANSION),
    "free Cypher": Endpoint(lambda case: ("query", {"cypher": "MATCH (t:Term) RETURN count(t)"}), None, 0),
    "report": Endpoint(lambda case: get("report", seed=case.seed), None, 0),
}


class Client:
    """One kept-alive connection."""

    def __init__(self, address: str) -> None:
        url = urlsplit(address)
        self._connection = http.client.HTTPConnection(url.netloc, timeout=300)
        token = url.fragment.removeprefix("token=")
        self._headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}

    def time(self, path: str, body: Any) -> tuple[float, str | None]:
        """Return the milliseconds that a request took, and what went wrong, if anything did."""
        start = time.perf_counter()
        try:
            self._connection.request(
                "POST" if body else "GET", f"/api/{path}", body and json.dumps(body), self._headers
            )
            response = self._connection.getresponse()
            content = response.read()
            error = f"{response.status} {path} {content[:200]!r}" if response.status >= 300 else None
        except (OSError, http.client.HTTPException) as failure:
            self._connection.close()
            error = f"{path} {failure!r}"
        return 1000 * (time.perf_counter() - start), error


def draw_cases(workspace: Workspace, count: int) -> list[Case]:
    terms, cases = workspace.rank("tfidf", top=0).sort("term"), []
    most = max(400, workspace.status()["documents"] // 50)
    seeds = terms.filter(terms["documents"].is_between(most // 20, most))["term"].to_list()
    for seed in random.Random(0).sample(seeds, min(count, len(seeds))):
        near = workspace.rank("tfidf", seeds=[seed], top=5)["term"][-1]
        cases.append(Case(seed, near, workspace.search(f'"{seed}"', top=1)["id"][0]))
    return cases


def prepare(path: Path, count: int) -> list[Case]:
    """Build the workspace if need be, choose the cases, and save an expansion to judge."""
    with Workspace(path) as workspace:
        cases = draw_cases(workspace, count)
        workspace.expand([cases[0].seed], name=SAVED)
        status = workspace.status()
    print(f"{status['documents']:,} documents, {status['terms']:,} terms, {os.cpu_count()} cores\n")
    return cases


@contextmanager
def serving(path: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "termweave.cli", "serve", "--port", "0", "--workspace", str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield process.stdout.readline().strip(), psutil.Process(process.pid)
        finally:
            process.terminate()


def latency(address: str, cases: list[Case]) -> list[str | None]:
    """Print a row for each endpoint, and return each request's error."""
    print("| endpoint | first call (ms) | p50 (ms) | p95 (ms) | goal (ms) |\n|---|--:|--:|--:|--:|")
    client, errors = Client(address), []
    for name, endpoint in ENDPOINTS.items():
        asked = cases if endpoint.goal else cases[:11]
        times, faults = zip(*(client.time(*endpoint.request(case)) for case in asked), strict=True)
        median, tail = np.percentile(times[1:], [50, 95])
        goal = "" if endpoint.goal is None else f"{endpoint.goal}{', missed' if tail > endpoint.goal else ''}"
        print(f"| {name} | {times[0]:.0f} | {median:.0f} | {tail:.0f} | {goal} |", flush=True)
        errors += faults
    return errors


def load(address: str, server: psutil.Process, cases: list[Case], clients: int, seconds: float) -> list[str | None]:
    """Print the throughput and the service's peak memory in each quarter of the run, and return each error."""
    start, endpoints = time.monotonic(), list(ENDPOINTS.values())

    def work(number: int) -> list[tuple[float, str | None]]:
        client, draw, answers = Client(address), random.Random(number), []
        while time.monotonic() < start + seconds:
            (endpoint,) = draw.choices(endpoints, [endpoint.share for endpoint in endpoints])
            answers.append(client.time(*endpoint.request(draw.choice(cases))))
        return answers

    memory = []
    with ThreadPoolExecutor(clients) as pool:
        running = pool.map(work, range(clients))
        while time.monotonic() < start + seconds:
            memory.append(server.memory_info().rss / 2**20)
            time.sleep(seconds / 200)
        times, errors = zip(*(answer for answers in running for answer in answers), strict=True)
    took = time.monotonic() - start
    peaks = ", ".join(f"{quarter.max():.0f}" for quarter in np.array_split(np.array(memory), 4))
    median, tail = np.percentile(times, [50, 95])
    print("\n| clients | seconds | requests | errors | a second | p50 (ms) | p95 (ms) | peak RSS by quarter (MiB) |")
    print("|--:|--:|--:|--:|--:|--:|--:|--:|")
    print(
        f"| {clients} | {took:.0f} | {len(times):,} | {sum(map(bool, errors))} | {len(times) / took:.1f} "
        f"| {median:.0f} | {tail:.0f} | {peaks} |"
    )
    return list(errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--requests", type=int, default=60, help="for each endpoint")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60, help="of load; 0 leaves it out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(shutil.copytree(options.workspace, Path(scratch) / "workspace"))
        cases = prepare(path, options.requests + 1)
        with serving(path) as (address, server):
            errors = latency(address, cases)
            if options.seconds:
                errors += load(address, server, cases, options.clients, options.seconds)
    if failures := Counter(filter(None, errors)):
        sys.exit("\n".join(f"{count} x {error}" for error, count in failures.most_common(10)))


if __name__ == "__main__":
    main()
