"""Measure the methods against labels or judgements."""

import logging
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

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
from termweave.service.expansion.saved import Run
from termweave.service.expansion.spec import ExpansionSpec
from termweave.service.expansion.topic import Topic, find_topic, judged_documents
from termweave.service.graph.options import Method
from termweave.service.search.matching import Matcher
from termweave.service.search.query import Query, listed, parse, phrases, write
from termweave.service.storage.settings import require_choice

METHODS: tuple[str, ...] = (*get_args(Model), *get_args(Method))
SAVED = "saved"
MEASURES = ("accuracy_at_5", "precision", "recall", "f1")
TOP_QUERIES, TOP_TERMS = 5, 20

log = logging.getLogger("termweave")


@dataclass(frozen=True)
class Truth:
    """What is known of each document. One that is not `valid` was never labelled or judged, and counts nowhere."""

    name: str
    valid: Mask
    relevant: Mask
    classes: pl.DataFrame
    """Rows of `document` and `class`."""
    is_sample: bool = False
    """Whether the valid documents are only those that were chosen for judging, and so stand for no others."""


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
    log.warning("Judged documents are no random sample, so they give counts only. `termweave audit` measures recall.")
    everything = np.arange(len(corpus.documents))
    classes = pl.DataFrame({"document": at, "class": np.where(accepted, "accepted", "rejected")})
    return Truth("judgements", np.isin(everything, at), np.isin(everything, at[accepted]), classes, True)


class Case(NamedTuple):
    """What to expand, what it should find, and the saved run if it has one."""

    spec: ExpansionSpec
    truth: Truth
    run: Run | None = None


def cases(
    corpus: Corpus, topics: Sequence[tuple[Sequence[str], str]], name: str | None, label: str | None
) -> list[Case]:
    """Pair seeds with their labels' truth, and a named expansion with that of `label` or else of its judgements."""
    paired = [Case(ExpansionSpec(seeds=listed(seeds)), from_label(corpus, wanted)) for seeds, wanted in topics]
    if name is not None:
        expansion = saved.load(corpus.folder, name)
        truth = from_label(corpus, label) if label else from_judgements(corpus, expansion.spec())
        paired.append(Case(expansion.spec(), truth, expansion.runs[-1]))
    if not paired:
        raise InputError("Say what to measure: --seed with --label, a --topics file, or the --name of an expansion.")
    return paired


def evaluate(
    snapshot: Snapshot, cases: Sequence[Case], methods: Sequence[str], categories: Mapping[str, str]
) -> Evaluation:
    """Run each method on each case, without the verdicts on documents. A run's own queries are the method "saved"."""
    for method in methods:
        require_choice("method", method, METHODS)
    signatures = snapshot.build.index.signatures
    category_of = dict(zip(signatures(list(categories)), categories.values(), strict=True))
    seeds, classes, counts = [], [], []
    for spec, truth, run in cases:
        topic = find_topic(snapshot, replace(spec, judgements=spec.before_documents().judgements))
        lists = {method: _queries(topic, method) for method in methods}
        if run:
            lists[SAVED] = [parse(row["query"]) for row in run.rows]
        for method, queries in lists.items():
            case = {"method": method, "seeds": ", ".join(spec.seeds), "truth": truth.name}
            measures, by_class = measure(topic, queries, truth)
            seeds.append(case | measures)
            classes += [case | row for row in by_class]
            terms = list(dict.fromkeys(term for query in queries for term in phrases(query, positive=True)))
            found = Counter(category_of.get(signature, "(none)") for signature in signatures(terms[:TOP_TERMS]))
            names = *dict.fromkeys(categories.values()), "(none)"
            counts += [case | {"category": name, "terms": found[name]} for name in names]
    table = pl.DataFrame(seeds, schema_overrides=dict.fromkeys(MEASURES, pl.Float64))
    summary = table.group_by("method", maintain_order=True).agg(
        pl.col(*MEASURES).mean(),
        pl.col("valid_hits", "relevant_hits").sum(),
        f1_sd=pl.col("f1").std(),
        f1_worst=pl.col("f1").min(),
        seeds=pl.len(),
    )
    rounded = pl.col(pl.Float64).round(4)
    return Evaluation(
        summary.with_columns(rounded), table.with_columns(rounded), pl.DataFrame(classes), pl.DataFrame(counts)
    )


def measure(topic: Topic, queries: Sequence[Query], truth: Truth) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Return one method's measures, and its top queries' hits by class.

    A query's retrieval accuracy is its relevant hits over its valid hits: 0 if it matches nothing, and unknown if none
    of its hits is valid. Precision, recall and F1 are of all the queries together, among the valid documents that no
    seed matches. They are None for judged documents, which are no random sample.
    """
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
    shares = {
        "precision": right / max(int(found.sum()), 1),
        "recall": right / max(int(wanted.sum()), 1),
        "f1": 2 * right / max(int(found.sum() + wanted.sum()), 1),
    }
    return {
        "queries": len(queries),
        "valid_hits": int(found.sum()),
        "relevant_hits": right,
        "accuracy_at_5": float(np.mean(accuracies)) if accuracies else None if queries else 0.0,
        **(dict.fromkeys(shares) if truth.is_sample else shares),
    }, by_class


def _queries(topic: Topic, method: Any) -> list[Query]:
    """Return a model's queries, or a single ranking's top terms less the seeds."""
    exclude = topic.focus.exclude
    if method in get_args(Model):
        proposals = expand(replace(topic, spec=replace(topic.spec, model=method))).proposals
        return [proposal.query(exclude) for proposal in proposals]
    scores = np.where(topic.rejected[: len(topic.build.terms)], -np.inf, RANKINGS[method](topic.snapshot, topic.focus))
    scores[topic.focus.entries[topic.focus.entries < len(scores)]] = -np.inf
    return [
        Proposal((text,), (), 0, ()).query(exclude)
        for text in topic.build.vocabulary.gather(top(scores, topic.spec.top))
    ]
