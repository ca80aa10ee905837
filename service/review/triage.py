"""What to read first."""

import polars as pl

from termweave.service.analysis.results import DETAILS, Filters, detailed, with_snippets
from termweave.service.expansion.options import Grouping
from termweave.service.expansion.topic import Topic


def triage(topic: Topic, *, by: Grouping, new: bool, top: int, filters: Filters) -> pl.DataFrame:
    """Rank documents by relevance, or sources or authors by the relevant documents that they are expected to hold.

    Near-duplicates count once: a group is one row, with its number of `copies`.
    """
    filters.check(topic.snapshot.corpus)
    build, occurrences = topic.build, topic.snapshot.corpus.occurrences
    documents = build.units.document_of
    columns = {
        "relevance": topic.estimate.relevance.astype(float),
        "seed": topic.focus.seeded,
        "node": build.units.group_of,
    }
    rows = occurrences.with_columns(**{name: column[documents] for name, column in columns.items()})
    rows = filters.apply(detailed(build, rows.filter(~(topic.focus.excluded | (topic.focus.seeded & new))[documents])))
    rows = rows.with_columns(copy=build.units.originals[rows["document"].to_numpy()] != rows["document"].to_numpy())
    rows = rows.sort("relevance", "copy", "id", descending=[True, False, False], maintain_order=True)
    if by == "document":
        groups = rows.with_columns(copies=pl.len().over("node")).unique("node", keep="first", maintain_order=True)
        shown = with_snippets(build, groups.head(top or len(groups)), [*topic.focus.seeds, *topic.estimate.anchors])
        return shown.select("id", pl.col("relevance").round(4), "seed", "copies", "snippet", *DETAILS, "hash")
    relevance = pl.col("relevance")
    totals = (
        rows.drop_nulls(by)
        .unique([by, "node"], keep="first", maintain_order=True)
        .group_by(by)
        .agg(
            relevant=relevance.sum().round(2),
            documents=pl.len(),
            share=relevance.mean().round(3),
            with_seeds=pl.col("seed").sum(),
            best=pl.col("id").first(),
        )
    )
    # Weighing by share keeps a large source of faint matches from passing a small one that is all on topic.
    ranked = totals.with_columns(score=(pl.col("relevant") * pl.col("share")).round(3))
    return ranked.sort("score", by, descending=[True, False]).head(top or len(ranked))
