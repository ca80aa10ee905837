"""Time a command and watch its memory."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

TERMWEAVE = (sys.executable, "-m", "termweave.cli")


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    """The peak, over time, of the proportional set size of all the command's processes together."""
    output: str


def measure(*command: object, environment: dict[str, str] | None = None) -> Measured:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start, peak = time.perf_counter(), 0
        words = [str(word) for word in command]
        process = subprocess.Popen(words, stdout=output, stderr=errors, env=os.environ | (environment or {}))
        while process.returncode is None:
            before = time.thread_time()
            with suppress(psutil.Error):
                leader = psutil.Process(process.pid)
                sizes = (member.memory_full_info() for member in (leader, *leader.children(recursive=True)))
                peak = max(peak, sum(getattr(size, "pss", size.uss) for size in sizes))
            # Reading a large process's memory map is slow, so the watch takes at most a twentieth of one core.
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0.2, 20 * (time.thread_time() - before)))
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{command} failed:\n{errors.read()}")
        return Measured(seconds, peak / 1e6, output.read())


def seconds_of(*command: object) -> float:
    """Time a command that is too short to watch."""
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    return time.perf_counter() - start


def table(header: list[str], rows: list[list[object]]) -> None:
    """Print Markdown."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
