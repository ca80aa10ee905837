"""Run a model, and count what each of its queries finds."""

from itertools import islice

import polars as pl

from termweave.service.expansion.focus import Focus
from termweave.service.expansion.options import Model, ModelOptions
from termweave.service.expansion.queries import published_proposals
from termweave.service.snapshot import Snapshot

ROWS = pl.Schema(
    {"rank": pl.Int64, "query": pl.String, "score": pl.Float64, "hits": pl.Int64, "new": pl.Int64, "path": pl.String}
)


def expand(snapshot: Snapshot, focus: Focus, model: Model, options: ModelOptions, top: int) -> pl.DataFrame:
    """Return the ranked queries."""
    proposals = list(
        islice(
            published_proposals(snapshot, focus, "4" if model == "auto" else model, options),
            None if model == "auto" else top or None,
        )
    )
    queries = [proposal.query(focus.exclude) for proposal in proposals]
    hits, new = snapshot.hits(queries, focus.seeded)
    rows = [
        (0, query, p.score, h, n, " > ".join(p.path))
        for query, p, h, n in zip(queries, proposals, hits, new, strict=True)
        if h or model != "auto"
    ]
    return pl.DataFrame(rows[: top or None], schema=ROWS, orient="row").with_columns(rank=pl.int_range(1, pl.len() + 1))
