"""Time an analyst's questions about an open workspace, and print the median seconds as JSON.

    python benchmarks/latency.py WORKSPACE SEED SEED...

The first seed warms the workspace up. `expand`, `triage` and `explain` each start from a seed that they have not just
ranked. A verdict is timed together with finding the next document to judge. It uses only what the first release had.
"""

import json
import sys
import time
from collections import defaultdict
from statistics import median

from termweave.service import Workspace

NAME = "benchmark-latency"


def main() -> None:
    path, *seeds = sys.argv[1:]
    seconds = defaultdict(list)

    def timed(name: str, call, *arguments, **keywords):
        start = time.perf_counter()
        answer = call(*arguments, **keywords)
        seconds[name].append(time.perf_counter() - start)
        return answer

    with Workspace(path) as workspace:

        def verdict(asked: str, accepted: bool) -> str:
            workspace.judge(NAME, [("document", asked, accepted)])
            return workspace.next_to_judge(NAME)["id"][0]

        found = [timed("expand", workspace.expand, [seed]) for seed in seeds]
        for seed in seeds:
            timed("triage", workspace.triage, [seed], new=True)
        for seed, rows in zip(seeds, found, strict=True):
            timed("explain", workspace.explain, rows["paths"][0][0][-1] if len(rows) else seed, seeds=[seed])
        workspace.expand(seeds[:1], name=NAME)
        asked = workspace.next_to_judge(NAME)["id"][0]
        for number in range(len(seeds)):
            asked = timed("a verdict", verdict, asked, number % 2 == 0)
        workspace.delete_expansion(NAME)
    print(json.dumps({name: median(each[1:]) for name, each in seconds.items()}))


if __name__ == "__main__":
    main()
