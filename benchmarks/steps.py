"""Run a termweave command, and write how long each of its steps took.

    python benchmarks/steps.py OUT.json run posts.jsonl --seed word

OUT.json maps each step to its seconds, and to the CPU seconds of the command's own process, without its workers.
"""

import json
import sys
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from termweave.cli import main, options

COMMAND = (sys.executable, __file__)


@contextmanager
def recording(out: Path):
    marks = [("Reading", time.perf_counter(), time.process_time())]
    yield lambda step, *_: marks.append((step, time.perf_counter(), time.process_time()))
    steps: dict[str, list[float]] = {}
    for (step, wall, cpu), (_, later_wall, later_cpu) in pairwise(
        [*marks, ("", time.perf_counter(), time.process_time())]
    ):
        totals = steps.setdefault(step, [0, 0])
        totals[:] = totals[0] + later_wall - wall, totals[1] + later_cpu - cpu
    out.write_text(json.dumps(steps))


if __name__ == "__main__":
    path = Path(sys.argv.pop(1))
    options.progress_line = lambda: recording(path)
    main()
