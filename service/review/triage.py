"""What to read first, and whose texts."""

from dataclasses import astuple

import numpy as np
import polars as pl
from scipy.special import expit

from termweave.service.analysis.results import DETAILS, Filters, detailed
from termweave.service.compute.arrays import Floats, Ints, Mask, owners, top
from termweave.service.expansion import feedback
from termweave.service.expansion.order import review_scores
from termweave.service.expansion.precision import relevant_share
from termweave.service.expansion.topic import Topic
from termweave.service.search.matching import snippets

_REASONS = 3
"""How many terms are named for a document's rank."""


def likeliest(topic: Topic, *, new: bool, count: int, filters: Filters) -> pl.DataFrame:
    """List the unjudged documents, likeliest first. A group of near-duplicates is one row, with its `copies`."""
    units, verdicts = topic.build.units, topic.verdicts()
    passage_scores, scores = review_scores(topic.ranking.review_features, verdicts)
    is_kept = _kept(topic, new, filters)
    copies = np.bincount(units.group_of[units.document_of[is_kept]], minlength=len(scores))
    copies[verdicts.groups] = 0
    groups = top(np.where(copies > 0, scores, -np.inf), count)
    return shown(topic, groups, is_kept, passage_scores, scores).with_columns(copies=copies[groups])


def most_doubtful(topic: Topic, count: int) -> pl.DataFrame:
    """List the unjudged documents nearest to the topic's edge, on which a verdict teaches the most."""
    units, focus, posterior = topic.build.units, topic.focus, topic.posterior()
    groups = feedback.most_doubtful(posterior, ~units.groups(focus.seeded | focus.excluded), count)
    everywhere = np.ones(len(units.document_of), bool)
    rows = shown(topic, groups, everywhere, posterior.passage_logits, posterior.group_logits)
    return rows.with_columns(copies=np.bincount(units.group_of, units.copies)[groups].astype(int))


def shown(topic: Topic, groups: Ints, occurrences: Mask, passage_scores: Floats, scores: Floats) -> pl.DataFrame:
    """Show each of `groups` by one of its `occurrences`, at its best passage, and say why it ranks."""
    build, units = topic.build, topic.build.units
    is_wanted = np.zeros(len(scores), bool)
    is_wanted[groups] = True
    rows = np.flatnonzero(occurrences & is_wanted[units.group_of[units.document_of]])
    documents = units.document_of[rows]
    rows = rows[np.argsort(units.originals[documents] != documents, kind="stable")]  # The original speaks if it can.
    held, firsts = np.unique(units.group_of[units.document_of[rows]], return_index=True)
    rows = rows[firsts[np.searchsorted(held, groups)]]

    documents, passages = units.document_of[rows], units.best_passages(passage_scores)
    wanted = [*topic.focus.seeds, *topic.accepted_terms, *topic.ranking.anchors]
    return detailed(build, topic.snapshot.corpus.occurrences[rows]).select(
        "id",
        pl.Series("relevance", expit(scores[groups].astype(float)).round(4)),
        pl.Series("seed", topic.focus.seeded[documents]),
        pl.lit(None).alias("copies"),
        snippets(build.index, wanted, documents, units.extents(passages[groups], documents)),
        _reasons(topic, passages[groups]).alias("why"),
        _most_alike(topic, passages[groups], passages).alias("like"),
        *DETAILS,
        "hash",
    )


def by_origin(topic: Topic, by: str, *, new: bool, count: int, filters: Filters) -> pl.DataFrame:
    """Rank sources or authors by the relevance of every copy that they posted."""
    units, posterior = topic.build.units, topic.posterior()
    groups = units.group_of[units.document_of]
    columns = {"group": groups, "relevance": expit(posterior.group_logits.astype(float))[groups]}
    rows = topic.snapshot.corpus.occurrences.with_columns(**columns, seed=topic.focus.seeded[units.document_of])
    rows = rows.filter(_kept(topic, new, filters)).drop_nulls(by)
    relevance = pl.col("relevance")
    totals = rows.group_by(by).agg(
        # Weighing by the mean keeps a large source of faint matches from passing a small one that is all on topic.
        score=(relevance.sum() * relevance.mean()).round(3),
        documents=pl.col("group").n_unique(),
        copies=pl.len(),
        with_seeds=pl.col("seed").sum(),
        best=pl.col("id").sort_by(-relevance, "id").first(),
        groups=pl.col("group"),
    )
    ranked = totals.sort("score", by, descending=[True, False]).head(count or len(totals))
    estimates = (relevant_share(posterior, *np.unique(held, return_counts=True)) for held in ranked["groups"])
    shares = pl.DataFrame(
        [astuple(estimate) if estimate else (None,) * 3 for estimate in estimates],
        dict.fromkeys(("share", "share_low", "share_high"), pl.Float64),
        orient="row",
    )
    share = pl.col("^share.*$")
    relevant = (share * pl.col("copies")).round(1).name.replace("share", "relevant")
    return ranked.drop("groups").hstack(shares).with_columns(relevant, share.round(3))


def _kept(topic: Topic, new: bool, filters: Filters) -> Mask:
    """Tell which occurrences may be listed."""
    corpus, focus = topic.snapshot.corpus, topic.focus
    is_kept = ~(focus.excluded | (focus.seeded & new))[topic.build.units.document_of]
    if filters != Filters():
        filters.check(corpus)
        passed = filters.apply(detailed(topic.build, corpus.occurrences.with_row_index()))["index"]
        is_kept &= np.isin(np.arange(len(is_kept)), passed)
    return is_kept


def _reasons(topic: Topic, passages: Ints) -> pl.Series:
    """Name the terms of each passage that mark the topic most, after any seed."""
    build, ranking = topic.build, topic.ranking
    weights = build.space.weights[passages]
    lifts = weights.data * (ranking.relevance.term_weights * topic.usable)[weights.indices]
    terms = pl.DataFrame(
        {"row": owners(weights.indptr), "term": build.vocabulary.gather(weights.indices), "lift": lifts}
    )
    strongest = terms.filter(pl.col("lift") > 0).sort("lift", "term", descending=[True, False])
    named = strongest.group_by("row").agg(pl.col("term").head(_REASONS).str.join(", "))
    rows = pl.DataFrame({"row": np.arange(len(passages), dtype=np.int32), "seed": ranking.seeded[passages]})
    rows = rows.join(named, on="row", how="left", maintain_order="left")
    reasons = pl.concat_str(pl.when("seed").then(pl.lit("a seed")), "term", separator=", ", ignore_nulls=True)
    return rows.select(reasons.replace("", "its neighbours alone")).to_series()


def _most_alike(topic: Topic, passages: Ints, best_passages: Ints) -> pl.Series:
    """Return the id of the accepted document that is nearest to each passage, if any is accepted."""
    verdicts, views = topic.verdicts(), topic.build.space.views.values()
    accepted = verdicts.groups[verdicts.accepted]
    if not len(accepted) or not len(passages):
        return pl.Series([None] * len(passages), dtype=pl.String)
    theirs = np.hstack([vectors[best_passages[accepted]] for vectors in views])
    pieces = np.array_split(passages, 1 + len(passages) // 1_000)
    nearest = [(np.hstack([vectors[piece] for vectors in views]) @ theirs.T).argmax(axis=1) for piece in pieces]
    return topic.snapshot.corpus.documents["id"].gather(
        topic.build.units.independent[accepted[np.concatenate(nearest)]]
    )


def doubtful_terms(topic: Topic, rows: pl.DataFrame, count: int) -> pl.DataFrame:
    """List the unjudged terms of an expansion's `rows`, those with the most new documents in doubt first."""
    build, focus = topic.build, topic.focus
    judged = {item.subject for item in topic.spec.judgements if item.kind == "term"}
    terms = sorted({path[-1] for paths in rows["paths"].to_list() for path in paths} - judged)
    holding = (build.passage_counts(terms) @ build.units.averaging.T).sign()
    is_fresh = ~build.units.groups(focus.seeded | focus.excluded)
    chances = expit(topic.posterior().group_logits)
    doubt = holding @ (chances * (1 - chances) * is_fresh)
    columns = {"new": (holding @ is_fresh).astype(int), "doubt": doubt.astype(float).round(2)}
    return pl.DataFrame({"term": pl.Series(terms, dtype=pl.String), **columns})[top(doubt, count)]
