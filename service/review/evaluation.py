"""Measure the methods against labels or judgements."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis.rankings import RANKINGS
from termweave.service.build.snapshot import Snapshot
from termweave.service.compute.arrays import Mask, top
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import saved
from termweave.service.expansion.expand import expand
from termweave.service.expansion.options import Model
from termweave.service.expansion.proposal import Proposal
from termweave.service.expansion.spec import ExpansionSpec
from termweave.service.expansion.topic import Topic, find_topic, judged_documents
from termweave.service.graph.options import Method
from termweave.service.search.matching import Matcher
from termweave.service.search.query import listed, write
from termweave.service.storage.settings import require_choice

METHODS: tuple[str, ...] = (*get_args(Model), *get_args(Method))
MEASURES = ("accuracy_at_5", "precision", "recall", "f1")
TOP_QUERIES, TOP_TERMS = 5, 20


@dataclass(frozen=True)
class Truth:
    """What is known of each document. One that is not `valid` was never labelled or judged, and counts nowhere."""

    name: str
    valid: Mask
    relevant: Mask
    classes: pl.DataFrame
    """Rows of `document` and `class`."""


@dataclass(frozen=True)
class Evaluation:
    """The methods side by side."""

    summary: pl.DataFrame
    """Each method's means over the seeds, with the spread of its F1."""
    seeds: pl.DataFrame
    """The same measures for each seed."""
    classes: pl.DataFrame
    """The top five queries of each method and seed, with their valid hits by class."""
    categories: pl.DataFrame
    """How many of each method's top 20 terms fall in each of the analyst's categories."""

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw the measures into a .png, .svg or .pdf file."""
        from termweave.service.review.plot import plot

        plot(self.summary, self.seeds, Path(path))


def from_label(corpus: Corpus, label: str) -> Truth:
    """Take the documents with `label` as relevant, and those with other labels as not."""
    labelled = (
        corpus.occurrences.select("document", "labels")
        .explode("labels", empty_as_null=False)
        .rename({"labels": "class"})
    )
    classes = labelled.drop_nulls().unique(maintain_order=True)
    wanted = classes.filter(pl.col("class").str.to_lowercase() == label.lower())
    if wanted.is_empty():
        known = classes["class"].unique().sort().head(30).to_list()
        remedy = (
            f"The labels include: {', '.join(known)}."
            if known
            else "Ingest a label column, or evaluate judgements with --name."
        )
        raise InputError(f"No document has the label {label!r}. {remedy}")
    everything = np.arange(len(corpus.documents))
    return Truth(label, np.isin(everything, classes["document"]), np.isin(everything, wanted["document"]), classes)


def from_judgements(corpus: Corpus, spec: ExpansionSpec) -> Truth:
    """Take the verdicts on documents as the truth."""
    at, accepted = judged_documents(corpus, spec)
    if not len(at):
        raise InputError("No document of this expansion has been judged. Run `termweave judge`, or give a --label.")
    everything = np.arange(len(corpus.documents))
    classes = pl.DataFrame({"document": at, "class": np.where(accepted, "accepted", "rejected")})
    return Truth("judgements", np.isin(everything, at), np.isin(everything, at[accepted]), classes)


def cases(
    corpus: Corpus, topics: Sequence[tuple[Sequence[str], str]], name: str | None, label: str | None
) -> list[tuple[ExpansionSpec, Truth]]:
    """Pair seeds with their labels' truth, and a named expansion with that of `label` or else of its judgements."""
    paired = [(ExpansionSpec(seeds=listed(seeds)), from_label(corpus, wanted)) for seeds, wanted in topics]
    if name is not None:
        spec = saved.load(corpus.folder, name).spec()
        paired.append((spec, from_label(corpus, label) if label else from_judgements(corpus, spec)))
    if not paired:
        raise InputError("Say what to measure: --seed with --label, a --topics file, or the --name of an expansion.")
    return paired


def evaluate(
    snapshot: Snapshot,
    cases: Sequence[tuple[ExpansionSpec, Truth]],
    methods: Sequence[str],
    categories: Mapping[str, str],
) -> Evaluation:
    """Run each method on each case. Verdicts on documents are withheld from the methods, which they may be testing."""
    for method in methods:
        require_choice("method", method, METHODS)
    signatures = snapshot.build.index.signatures
    category_of = dict(zip(signatures(list(categories)), categories.values(), strict=True))
    seeds, classes, counts = [], [], []
    for spec, truth in cases:
        blind = replace(spec, judgements=tuple(item for item in spec.judgements if item.kind == "term"))
        for method in methods:
            case = {"method": method, "seeds": ", ".join(spec.seeds), "truth": truth.name}
            topic = find_topic(snapshot, replace(blind, model=method) if method in get_args(Model) else blind)  # type: ignore[arg-type]
            ranked = expand(topic).proposals if method in get_args(Model) else _single_terms(topic, method)
            measures, by_class = measure(topic, ranked, truth)
            seeds.append(case | measures)
            classes += [case | row for row in by_class]
            terms = list(dict.fromkeys(path[-1] for item in ranked for path in item.paths))[:TOP_TERMS]
            found = Counter(category_of.get(signature, "(none)") for signature in signatures(terms))
            counts += [
                case | {"category": name, "terms": found[name]}
                for name in (*dict.fromkeys(categories.values()), "(none)")
            ]
    table = pl.DataFrame(seeds, schema_overrides=dict.fromkeys(MEASURES, pl.Float64))
    summary = table.group_by("method", maintain_order=True).agg(
        pl.col(*MEASURES).mean(), f1_sd=pl.col("f1").std(), f1_worst=pl.col("f1").min(), seeds=pl.len()
    )
    rounded = pl.col(pl.Float64).round(4)
    return Evaluation(
        summary.with_columns(rounded), table.with_columns(rounded), pl.DataFrame(classes), pl.DataFrame(counts)
    )


def measure(topic: Topic, ranked: Sequence[Proposal], truth: Truth) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Return one method's measures, and its top queries' hits by class.

    A query's retrieval accuracy is its relevant hits over its valid hits: 0 if it matches nothing, and unknown if none
    of its hits is valid. Precision, recall and F1 are of all the queries together, among the valid documents that no
    seed matches.
    """
    queries = [item.query(topic.focus.exclude) for item in ranked]
    matcher = Matcher(topic.build.index, queries)
    found, accuracies, by_class = np.zeros(len(truth.valid), bool), [], []
    for rank, query in enumerate(queries, 1):
        hits = matcher.matches(query)
        valid = hits & truth.valid
        found |= valid
        if rank <= TOP_QUERIES and (valid.any() or not hits.any()):
            accuracies.append(float((valid & truth.relevant).sum() / max(valid.sum(), 1)))
            row = {"rank": rank, "query": write(query), "valid": int(valid.sum()), "accuracy": round(accuracies[-1], 4)}
            tallies = truth.classes.filter(valid[truth.classes["document"].to_numpy()]).group_by("class").len("hits")
            by_class += [
                row | counted for counted in tallies.sort("hits", "class", descending=[True, False]).to_dicts()
            ]
    found, wanted = found & ~topic.focus.seeded, truth.relevant & ~topic.focus.seeded
    right = int((found & wanted).sum())
    return {
        "queries": len(queries),
        "accuracy_at_5": float(np.mean(accuracies)) if accuracies else None if queries else 0.0,
        "precision": right / max(int(found.sum()), 1),
        "recall": right / max(int(wanted.sum()), 1),
        "f1": 2 * right / max(int(found.sum() + wanted.sum()), 1),
    }, by_class


def _single_terms(topic: Topic, method: str) -> list[Proposal]:
    """Use a single ranking's top terms, less the seeds, each as a query."""
    scores = np.where(topic.rejected[: len(topic.build.terms)], -np.inf, RANKINGS[method](topic.snapshot, topic.focus))
    scores[topic.focus.entries[topic.focus.entries < len(scores)]] = -np.inf
    chosen = top(scores, topic.spec.top)
    texts = topic.build.vocabulary.gather(chosen)
    return [Proposal((text,), (), float(score), ((text,),)) for text, score in zip(texts, scores[chosen], strict=True)]
