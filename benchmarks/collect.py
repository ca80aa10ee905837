"""Time the collector against a sequential requests loop, on many slow hosts that this script serves on loopback.

    python benchmarks/collect.py --hosts 100 --pages 3 --latency 0.5

Both fetch the same pages and extract them with the same function. The collector runs with its default settings, so it
also reads each robots.txt and pauses between requests to a host. The loop does neither, and keeps its connections.
The servers' own record shows whether the collector kept to its limits. It needs all of 127.0.0.0/8, as on Linux.
"""

import argparse
import asyncio
import json
import multiprocessing
import random
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from multiprocessing.connection import Connection
from pathlib import Path

import requests
from aiohttp import web

from termweave.loaders.readers.pages import extract_page
from termweave.service.collect import CollectOptions, collect

Spans = dict[str, list[tuple[float, float]]]
"""For each host, when each request came and when its answer was ready."""


def article(seed: str) -> str:
    """Make a page of 1,500 words, with a menu."""
    draw = random.Random(seed)
    words = ["".join(draw.choices("aeioulmnrstdg", k=draw.randint(2, 9))) for _ in range(1500)]
    menu = "".join(f'<li><a href="/{word}">{word}</a></li>' for word in words[:60])
    body = "".join(f"<p>{' '.join(words[start : start + 60])}.</p>" for start in range(0, len(words), 60))
    return f"<!doctype html><title>{words[0]}</title><nav><ul>{menu}</ul></nav><article>{body}</article>"


async def sites(hosts: int, latency: float, pipe: Connection) -> None:
    """Send the origins down the pipe, and serve until asked for the record."""
    spans: Spans = defaultdict(list)

    async def answer(request: web.BaseRequest) -> web.Response:
        start = time.monotonic()
        text = "User-agent: *\nDisallow: /private" if request.path == "/robots.txt" else article(str(request.url))
        await asyncio.sleep(start + latency - time.monotonic())
        spans[request.host].append((start, time.monotonic()))
        return web.Response(text=text, content_type="text/plain" if request.path == "/robots.txt" else "text/html")

    runner = web.ServerRunner(web.Server(answer))
    await runner.setup()
    for number in range(hosts):
        await web.TCPSite(runner, f"127.1.{number // 250}.{number % 250 + 1}", 0).start()
    pipe.send([f"http://{address}:{port}" for address, port in runner.addresses])
    while await asyncio.to_thread(pipe.recv):
        pipe.send(dict(spans))
    await runner.cleanup()


def serve(hosts: int, latency: float, pipe: Connection) -> None:
    asyncio.run(sites(hosts, latency, pipe))


def loop(urls: list[str]) -> set[str]:
    """Collect as a short script would."""
    with requests.Session() as session:
        session.trust_env = False
        return {extract_page(session.get(url, timeout=60).content, url=url, charset="utf-8").text for url in urls}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hosts", type=int, default=100)
    parser.add_argument("--pages", type=int, default=3, help="on each host")
    parser.add_argument("--latency", type=float, default=0.5, help="seconds before each answer")
    arguments = parser.parse_args()
    pipe, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(arguments.hosts, arguments.latency, theirs), daemon=True)
    server.start()
    urls = [f"{origin}/{page}" for origin in pipe.recv() for page in range(arguments.pages)]
    options = CollectOptions(proxy="none")
    try:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "pages.jsonl")
            start = time.perf_counter()
            collect(urls, out=out, options=options)
            ours = time.perf_counter() - start
            texts = {json.loads(line)["text"] for line in out.read_bytes().splitlines()}
        pipe.send(True)
        spans: Spans = pipe.recv()
        start = time.perf_counter()
        expected = loop(urls)
        plain = time.perf_counter() - start
    finally:
        pipe.send(False)
        server.join(10)
    pause = min(after[0] - before[1] for host in spans.values() for before, after in pairwise(sorted(host)))
    figures = {"pages": len(texts), "collect_seconds": ours, "loop_seconds": plain, "speedup": plain / ours}
    print(json.dumps({name: round(value, 3) for name, value in {**figures, "shortest_pause": pause}.items()}))
    if texts != expected or len(texts) != len(urls):
        sys.exit("The collector and the loop gave different texts.")
    if pause < options.delay:
        sys.exit("The collector did not keep its pause between requests to a host.")


if __name__ == "__main__":
    main()
