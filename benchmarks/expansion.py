"""Measure expansion on labelled corpora: against its peers, without each signal, and after judgements.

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

from termweave.service import Workspace
from termweave.service.build.document_graph import count_entries
from termweave.service.build.snapshot import Snapshot
from termweave.service.build.stored import Build
from termweave.service.expansion import saved
from termweave.service.expansion.expand import proposals
from termweave.service.expansion.relevance import Recipe
from termweave.service.expansion.spec import ExpansionSpec
from termweave.service.expansion.topic import Topic
from termweave.service.graph.communities import associations
from termweave.service.review import evaluation
from termweave.service.vectors import documents

JUDGEMENTS = 50
RECIPES = {
    "the second round": Recipe(rounds=1),
    "anchors": Recipe(rounds=0),
    "the walk from the anchors": Recipe(shares=(0.67, 0.33, 0)),
    "the seed walk's share": Recipe(shares=(0, 0.2, 0.8)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", type=Path)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--draw", type=int, default=2027)
    parser.add_argument("--keep", type=Path, help="Keep the workspaces in this folder, and use them again.")
    parser.add_argument("--count-repeats", action="store_true", help="Build with that setting.")
    options = parser.parse_args()
    topics, columns = json.loads(options.topics.read_text()), {}
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in options.corpora:
            name = corpus.name.split(".")[0]
            with Workspace((options.keep or Path(scratch)) / name) as workspace:
                workspace.add(labelled(corpus), source=name)
                workspace.build(count_repeats=options.count_repeats)
                columns[name] = measure_corpus(workspace, topics.get(name, {}), options.draw)
    for title in ("Given seeds", "Drawn seeds", "Without", "Judgements"):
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
            summary = workspace.evaluate([([seed], label) for label, seed in seeds.items()]).summary.to_dicts()
            tables[title] = {row["method"]: f"{row['f1']:.3f} / {row['accuracy_at_5']:.2f}" for row in summary}
            tables[title]["seeds"] = str(len(seeds))

    cases = [(seed, evaluation.from_label(snapshot.corpus, label)) for label, seed in (*given.items(), *drawn.items())]

    def mean_f1(variant: Snapshot, recipe: Recipe | None = None) -> str:
        return (
            f"{np.mean([f1(Topic(variant, ExpansionSpec(seeds=(seed,)), recipe), truth) for seed, truth in cases]):.3f}"
        )

    build = snapshot.build
    weights = documents.weigh(count_entries(build), build.shares * build.usable)
    views = {
        "the term graph": documents.by_words(weights),
        "LSA": documents.by_term_graph(associations(build.files.table("edges"), len(build.vocabulary))),
    }
    tables["Without"] = {"nothing": mean_f1(snapshot)}
    for missing, view in views.items():
        positions = documents.place(weights, [view])
        graph = replace(build.document_graph, positions=positions, steps=documents.join(positions))
        tables["Without"][missing] = mean_f1(changed(snapshot, document_graph=graph))
    tables["Without"] |= {missing: mean_f1(snapshot, recipe) for missing, recipe in RECIPES.items()}
    # With one vector for every word, no word is nearer to the seed than another.
    alike = np.ones_like(snapshot.build.centred_vectors[:, :1])
    tables["Without"]["Word2Vec"] = mean_f1(changed(snapshot, centred_vectors=alike), Recipe(similarity_weight=0))
    nouns = np.arange(len(snapshot.build.vocabulary)) < len(snapshot.build.terms)
    words = ~snapshot.build.vocabulary.str.contains(" ").to_numpy()
    for missing, kept in (("verbs and adjectives", nouns), ("phrases", words)):
        tables["Without"][missing] = mean_f1(changed(snapshot, usable=snapshot.build.usable & kept))
    if given:
        scores = np.mean([judged_f1(workspace, snapshot, seed, truth) for seed, truth in cases[: len(given)]], axis=0)
        tables["Judgements"] = {"none": f"{scores[0]:.3f}", str(JUDGEMENTS): f"{scores[1]:.3f}"}
    return tables


def drawn_seeds(snapshot: Snapshot, taken: set[str], draw: int) -> dict[str, str]:
    """For up to 25 labels, draw a word that is 55% precise and finds 8-70% of the label, favouring the commoner."""
    build, chance, seeds = snapshot.build, np.random.default_rng(draw), {}
    holders, texts = build.document_graph.postings, build.vocabulary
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
    build = Build(snapshot.build.files.path, snapshot.build.settings)
    vars(build).update(parts)
    return replace(snapshot, build=build)


def f1(topic: Topic, truth: evaluation.Truth) -> float:
    return evaluation.measure(topic, proposals(topic), truth)[0]["f1"]


def judged_f1(workspace: Workspace, snapshot: Snapshot, seed: str, truth: evaluation.Truth) -> tuple[float, float]:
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
    return f1(Topic(snapshot, ExpansionSpec(seeds=(seed,))), truth), f1(Topic(snapshot, spec), rest)


if __name__ == "__main__":
    main()
