"""Simulate audits on labelled corpora, and time a verdict with the next document.

    python benchmarks/review.py TOPICS.json CORPUS.jsonl.gz...

TOPICS.json maps a corpus's name to {label: seed}. Each audit samples the found set of a seed's default expansion, and
is judged from the labels. Every topic is audited again with all but `RARE` of its documents taken out.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from expansion import labelled
from measure import table

from termweave.service import Workspace
from termweave.service.expansion import saved
from termweave.service.review import audit, bounds, evaluation, sampling

SAMPLE, RARE = 300, 60
COMMON = 0.04
"""A common topic is this share of its corpus, or more."""
VERDICTS = (0, 1_000, 5_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", type=Path)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--audits", type=int, default=20, help="Of each topic.")
    parser.add_argument("--keep", type=Path, help="Keep the workspaces in this folder, and use them again.")
    options = parser.parse_args()
    topics, audits, times = json.loads(options.topics.read_text()), [], []
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in options.corpora:
            name = corpus.name.split(".")[0]
            with Workspace((options.keep or Path(scratch)) / name) as workspace:
                workspace.add(labelled(corpus), source=name)
                workspace.build(encoder="auto")
                for label, seed in topics[name].items():
                    audits += simulate(workspace, label, seed, options.audits)
                times += [[name, *row] for row in timed(workspace, *next(iter(topics[name].items())))]
    means = pl.DataFrame(audits).group_by("topic").agg(pl.len().alias("audits"), pl.all().mean().round(3)).sort("topic")
    table(means.columns, means.rows())
    table(["Corpus", "Earlier verdicts", "Order", "Median (ms)", "95th percentile (ms)"], times)


def simulate(workspace: Workspace, label: str, seed: str, count: int) -> list[dict]:
    workspace.expand([seed], name="audited")
    topic = workspace._topic((), "audited")
    frame = audit._frame(topic, saved.load(workspace._folder, "audited"))
    workspace.delete_expansion("audited")
    relevant = evaluation.from_label(topic.snapshot.corpus, label).relevant
    strata, chance = frame["stratum"].to_numpy(), np.random.default_rng(0)
    is_left = ~relevant
    is_left[chance.choice(np.flatnonzero(relevant), min(RARE, relevant.sum()), replace=False)] = True
    kind = "common" if relevant.mean() >= COMMON else "less common"
    return [
        {"topic": name} | one_audit(strata[kept], relevant[kept], draw)
        for name, kept in ((kind, np.ones_like(relevant)), ("rare", is_left))
        for draw in chance.integers(2**60, size=count).tolist()
    ]


def one_audit(strata: np.ndarray, relevant: np.ndarray, draw: int) -> dict[str, float]:
    sample = sampling.draw(strata, np.arange(len(strata)), SAMPLE, seed=draw)
    sizes, sampled, seen = (
        np.bincount(part, minlength=sampling.STRATA).tolist()
        for part in (strata, strata[sample], strata[sample][relevant[sample]])
    )
    found, *rest = map(bounds.Stratum, sizes, sampled, seen)
    hits, missed = (np.sum(relevant & (is_found == (strata == sampling.FOUND))) for is_found in (True, False))
    recall, lowest = hits / (hits + missed), bounds.least_recall([found], rest)
    estimate = found.estimate / max(found.estimate + sum(stratum.estimate for stratum in rest), 1)
    return {
        "recall held": float(lowest <= recall),
        "precision held": float(bounds.least([found]) <= hits),
        "missed held": float(bounds.most(rest) >= missed),
        "recall's error": abs(estimate - recall),
        "precision's error": abs(found.estimate - hits) / found.size,
        "recall less its bound": recall - lowest,
    }


def timed(workspace: Workspace, label: str, seed: str) -> list[list]:
    corpus, rows = workspace._graph.snapshot().corpus, []
    truth = dict(zip(corpus.hashes, evaluation.from_label(corpus, label).relevant.tolist(), strict=True))

    def answer(asked: pl.DataFrame) -> None:
        workspace.judge("timed", [("document", digest, truth[digest]) for digest in asked["hash"]], author="labels")

    workspace.expand([seed], name="timed")
    for verdicts in VERDICTS:
        if (missing := verdicts - len(workspace.judgements("timed"))) > 0:
            answer(workspace.triage(name="timed", top=missing))
        for order in ("likely", "doubtful"):
            asked, seconds = workspace.next_to_judge("timed", order=order), []
            for _ in range(30):
                start = time.perf_counter()
                answer(asked)
                asked = workspace.next_to_judge("timed", order=order)
                seconds.append(time.perf_counter() - start)
            rows.append([verdicts, order, *(round(1000 * value) for value in np.percentile(seconds, [50, 95]))])
    workspace.delete_expansion("timed")
    return rows


if __name__ == "__main__":
    main()
