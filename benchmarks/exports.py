"""Count the exported queries whose hits in real Lucene and YARA differ from those of `search`.

    python benchmarks/exports.py CORPUS.jsonl.gz SEED... [--every 9]

It fails if the exports' own counts of the differences are not the real ones.
"""

import argparse
import gzip
import json
import logging
import re
import sys
import tempfile
import time
from collections import Counter
from logging.handlers import BufferingHandler
from pathlib import Path

import yara

from termweave.service import Workspace
from termweave.service.search.query import quote

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from lucene_jars import Lucene, running_lucene

WARNING = re.compile(r"misses (\S+) of .*? adds (\S+) for ")


def real_hits(target: str, export: str, lucene: Lucene, texts: list[str]) -> list[set[int]]:
    if target == "lucene":
        return [lucene.search(line) for line in export.splitlines()]
    rules = yara.compile(source=export)
    matched = [{match.rule for match in rules.match(data=text.encode())} for text in texts]
    return [{place for place, names in enumerate(matched) if rule.identifier in names} for rule in rules]


def measure(workspace: Workspace, target: str, seed: str, lucene: Lucene, texts: list[str]) -> Counter[str]:
    queries = [quote(seed), *workspace.expand([seed])["query"]]
    warnings = BufferingHandler(sys.maxsize)
    logging.getLogger("termweave").handlers = [warnings]
    start = time.perf_counter()
    export = workspace.export(target, seeds=[seed])
    totals = Counter(queries=len(queries), milliseconds=round(1000 * (time.perf_counter() - start)))
    differences = []
    for query, found in zip(queries, real_hits(target, export, lucene, texts), strict=True):
        expected = set(map(int, workspace.search(query, top=0)["id"]))
        missed, added = len(expected - found), len(found - expected)
        totals.update(differing=int(found != expected), hits=len(expected), missed=missed, added=added)
        differences += [(f"{missed:,}", f"{added:,}")] if found != expected else []
    if differences != [told for record in warnings.buffer for told in WARNING.findall(record.getMessage())]:
        sys.exit(f"The {target} export of {seed} miscounted its differences.")
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("seeds", nargs="+")
    parser.add_argument("--every", type=int, default=9, help="take one document in so many")
    options = parser.parse_args()
    with gzip.open(options.corpus) as lines:
        records = list(map(json.loads, lines))[:: options.every]
    texts = ["\n\n".join(filter(None, (record.get("title"), record["text"]))) for record in records]
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace, running_lucene() as lucene:
        workspace.add({"id": str(place), "text": text} for place, text in enumerate(texts))
        lucene.index(texts)
        for target in ("lucene", "yara"):
            totals: Counter[str] = Counter(documents=len(texts))
            for seed in options.seeds:
                totals.update(measure(workspace, target, seed, lucene, texts))
            print(json.dumps({"format": target, **totals}))


if __name__ == "__main__":
    main()
