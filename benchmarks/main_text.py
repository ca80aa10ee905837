"""Score and time main-text extraction against trafilatura.

    python benchmarks/main_text.py articles.tar.xz

The archive holds saved pages and one JSON Lines file of `file` and `text`, the main text of each page. F1 is over
four-word shingles, with precision and recall averaged by page. Speeds are the best of three runs.
"""

import argparse
import json
import re
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import trafilatura

from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.pages import extract_page
from termweave.service.compute.workers import Workers
from termweave.service.corpus.ingest import ingest
from termweave.service.storage.folder import Folder

T = TypeVar("T")
COPIES = 8


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(len(words) - 3, bool(words))))


def score(found: list[str], wanted: list[str]) -> tuple[float, float, float]:
    """Give precision, recall and F1."""
    pairs = [(shingles(one), shingles(other)) for one, other in zip(found, wanted, strict=True)]
    precision = fmean((one & other).total() / one.total() for one, other in pairs if one)
    recall = fmean((one & other).total() / other.total() for one, other in pairs if other)
    return precision, recall, 2 * precision * recall / (precision + recall)


def timed(job: Callable[[], T], clock: Callable[[], float]) -> tuple[T, float]:
    seconds = []
    for _ in range(3):
        start = clock()
        result = job()
        seconds.append(clock() - start)
    return result, min(seconds)


def load(archive: Path) -> tuple[list[bytes], list[str]]:
    with tarfile.open(archive) as tar:
        files = {Path(member.name).name: file.read() for member in tar if (file := tar.extractfile(member))}
    gold = [json.loads(line) for name in files if name.endswith(".jsonl") for line in files[name].splitlines()]
    return [files[row["file"]] for row in gold], [row["text"] for row in gold]


def ingest_rate(pages: list[bytes], workers: int | None) -> float:
    """Time whole ingests of several copies of the pages, from starting the workers to the commit."""
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "pages")
        saved.mkdir()
        for number, page in enumerate(pages * COPIES):
            (saved / f"{number}.html").write_bytes(page)
        _, seconds = timed(
            lambda: ingest(
                Folder(Path(tempfile.mkdtemp(dir=scratch))), [saved], ReadOptions(), workers=Workers(workers)
            ),
            time.perf_counter,
        )
    return COPIES * len(pages) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    pages, wanted = load(parser.parse_args().archive)
    extractors: dict[str, Callable[[bytes], str]] = {
        "trafilatura": lambda page: trafilatura.extract(page) or "",
        "trafilatura, no comments": lambda page: trafilatura.extract(page, include_comments=False) or "",
        "termweave": lambda page: extract_page(page).text,
        "termweave --all-text": lambda page: extract_page(page, ReadOptions(all_text=True)).text,
    }
    print("| extractor | precision | recall | F1 | pages a CPU second | against trafilatura |\n" + "|---" * 6 + "|")
    baseline = None
    for name, extract in extractors.items():
        found, seconds = timed(lambda extract=extract: list(map(extract, pages)), time.process_time)
        baseline = baseline or seconds
        scores = " | ".join(f"{value:.3f}" for value in score(found, wanted))
        print(f"| {name} | {scores} | {len(pages) / seconds:.0f} | {baseline / seconds:.2f}x |")
    one, every = ingest_rate(pages, 1), ingest_rate(pages, None)
    print(f"\ningest: {one:.0f} pages a second with one worker, {every:.0f} with the default ({every / one:.2f}x)")


if __name__ == "__main__":
    main()
