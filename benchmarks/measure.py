"""Time a command and watch its memory."""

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


def measure(*command: object) -> Measured:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([str(word) for word in command], stdout=output, stderr=errors)
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                sizes = (member.memory_full_info() for member in family)
                peak = max(peak, sum(getattr(size, "pss", size.uss) for size in sizes))
            # A short command is watched closely; reading a large process's memory map too often would slow it.
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                status = process.wait(0.05 if time.perf_counter() - start < 2 else 0.25)
                break
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{errors.read()}")
        return Measured(seconds, peak / 1e6, output.read())


def table(header: list[str], rows: list[list[object]]) -> None:
    """Print Markdown."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
