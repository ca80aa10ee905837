"""Measure expansion on labelled corpora: against its peers, without each view, and after judgements.

    python benchmarks/expansion.py TOPICS.json CORPUS.jsonl.gz...

TOPICS.json maps a corpus's name to {label: seed}. "Drawn" seeds are picked at random, by a fixed rule and --draw,
among the words that mark a label of 100 documents or more. The methods never see a label.
"""

import argparse
import gzip
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from measure import table
from scipy.sparse import eye_array

from termweave.service import Workspace
from termweave.service.build.snapshot import Snapshot
from termweave.service.build.stored import Build
from termweave.service.expansion import aliases, saved
from termweave.service.expansion.expand import expand
from termweave.service.expansion.spec import ExpansionSpec
from termweave.service.expansion.topic import find_topic
from termweave.service.review import evaluation
from termweave.service.vectors.space import GRAPH, WORD2VEC
from termweave.service.vectors.walk import Walk

JUDGEMENTS = 20
METHODS = ("auto", "4", "tfidf", "word2vec", "jlh")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", type=Path)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--draw", type=int, default=2027)
    parser.add_argument("--keep", type=Path, help="Keep the workspaces in this folder, and use them again.")
    options = parser.parse_args()
    topics, columns = json.loads(options.topics.read_text()), {}
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in options.corpora:
            name = corpus.name.split(".")[0]
            with Workspace((options.keep or Path(scratch)) / name) as workspace:
                workspace.add(labelled(corpus), source=name)
                workspace.build(encoder="auto")
                columns[name] = measure_corpus(workspace, topics.get(name, {}), options.draw)
    for title in ("Given seeds", "Drawn seeds", "Without", "Width and judgements"):
        found = {name: tables[title] for name, tables in columns.items() if title in tables}
        rows = next(iter(found.values()), {})
        table([title, *found], [[row, *(column[row] for column in found.values())] for row in rows])


def labelled(corpus: Path):
    with gzip.open(corpus, "rt", encoding="utf-8") as lines:
        for number, row in enumerate(map(json.loads, lines)):
            if labels := [row["label"]] if "label" in row else row["labels"]:
                yield {"id": f"d{number}", "text": f"{row.get('title') or ''}\n{row['text']}", "labels": labels}


def measure_corpus(workspace: Workspace, given: dict[str, str], draw: int) -> dict[str, dict[str, str]]:
    snapshot = workspace._graph.snapshot()
    drawn = drawn_seeds(snapshot, set(given.values()), draw)
    tables = {}
    for title, seeds in (("Given seeds", given), ("Drawn seeds", drawn)):
        if seeds:
            summary = workspace.evaluate(
                [([seed], label) for label, seed in seeds.items()], methods=METHODS
            ).summary.to_dicts()
            tables[title] = {row["method"]: f"{row['f1']:.3f} / {row['accuracy_at_5']:.2f}" for row in summary}
            tables[title]["seeds"] = str(len(seeds))

    cases = [(seed, evaluation.from_label(snapshot.corpus, label)) for label, seed in (*given.items(), *drawn.items())]

    def mean_f1(variant: Snapshot, width: str = "medium") -> str:
        return (
            f"{np.mean([f1(variant, ExpansionSpec(seeds=(seed,), width=width), truth) for seed, truth in cases]):.3f}"
        )

    widths = {width: mean_f1(snapshot, width) for width in ("narrow", "medium", "wide")}
    judged = np.mean([judged_f1(workspace, snapshot, seed, truth) for seed, truth in cases])
    tables["Width and judgements"] = widths | {f"medium, after {JUDGEMENTS} verdicts": f"{judged:.3f}"}

    space = snapshot.build.space
    lacking = {
        "the term graph's score": replace(space, views=without(space.views, GRAPH)),
        "Word2Vec": replace(space, meanings=without(space.meanings, WORD2VEC)),
        "the neighbours": replace(
            space, steps=Walk.along(eye_array(len(space.steps.degrees), format="csr", dtype=np.float32))
        ),
    }
    tables["Without"] = {"nothing": widths["medium"]}
    tables["Without"] |= {part: mean_f1(changed(snapshot, space=rest)) for part, rest in lacking.items()}
    workspace.build(encoder="none")
    tables["Without"]["the encoder (`--encoder none`)"] = mean_f1(workspace._graph.snapshot())
    return tables


def without(views: dict, name: str) -> dict:
    return {other: vectors for other, vectors in views.items() if other != name}


def drawn_seeds(snapshot: Snapshot, taken: set[str], draw: int) -> dict[str, str]:
    """For up to 25 labels, draw a word that is 55% precise and finds 8-70% of the label, favouring the commoner."""
    build, chance, seeds = snapshot.build, np.random.default_rng(draw), {}
    holders, texts = build.space.group_postings, build.vocabulary
    sizes = snapshot.corpus.occurrences["labels"].explode().value_counts().filter(pl.col("count") >= 100)
    for label in chance.permutation(sizes["labels"].sort().to_list()).tolist():
        relevant = evaluation.from_label(snapshot.corpus, label).relevant[build.units.independent]
        right = holders @ relevant
        fits = (right >= 0.55 * np.diff(holders.indptr)) & (right >= 20) & (abs(right / relevant.sum() - 0.39) <= 0.31)
        fitting = np.flatnonzero(fits & build.usable & ~(texts.str.contains(" ") | texts.is_in(list(taken))).to_numpy())
        if len(fitting) and len(seeds) < 25:
            seeds[label] = texts[int(chance.choice(fitting, p=right[fitting] / right[fitting].sum()))]
    return seeds


def changed(snapshot: Snapshot, **parts: object) -> Snapshot:
    build = Build(snapshot.build.files.path, snapshot.build.settings, snapshot.build.origin)
    vars(build).update(parts)
    aliases._remembered(build).update(aliases._remembered(snapshot.build))  # Finding them needs every view.
    return replace(snapshot, plain_build=build)


def f1(snapshot: Snapshot, spec: ExpansionSpec, truth: evaluation.Truth) -> float:
    topic = find_topic(snapshot, spec)
    return evaluation.measure(topic, [proposal.query(()) for proposal in expand(topic).proposals], truth)[0]["f1"]


def judged_f1(workspace: Workspace, snapshot: Snapshot, seed: str, truth: evaluation.Truth) -> float:
    """Answer `judge`'s questions from the labels, and score the documents that were not judged."""
    workspace.expand([seed], name="judged")
    hashes, unjudged = snapshot.corpus.documents["hash"], np.ones(len(truth.valid), bool)
    for _ in range(JUDGEMENTS):
        asked = workspace.next_to_judge("judged")["hash"].item()
        document = hashes.search_sorted(asked)
        workspace.judge("judged", [("document", asked, bool(truth.relevant[document]))], author="labels")
        unjudged[snapshot.build.units.originals == document] = False
    spec = saved.load(workspace._folder, "judged").spec()
    workspace.delete_expansion("judged")
    rest = replace(truth, valid=truth.valid & unjudged, relevant=truth.relevant & unjudged)
    return f1(snapshot, spec, rest)


if __name__ == "__main__":
    main()
