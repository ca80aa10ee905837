"""Count a term's documents period by period."""

import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Mask
from termweave.service.compute.memo import per_owner
from termweave.service.corpus.stored import Corpus
from termweave.service.graph.options import Period

MOST_AUTO_PERIODS = 60
MOST_PERIODS = 100_000
_STEPS = {"day": ("1d", 1), "week": ("1w", 7), "month": ("1mo", 30.4), "quarter": ("1q", 91.3), "year": ("1y", 365.2)}
_TREND = pl.Schema({"period": pl.Date(), "documents": pl.Int64(), "share": pl.Float64(), "total": pl.Int64()})


@per_owner
def dated(corpus: Corpus) -> pl.DataFrame:
    """Return each `document` with each `day` (UTC) on which a copy of it is dated."""
    return corpus.occurrences.select("document", day=pl.col("date").dt.date()).drop_nulls().unique()


def trend(corpus: Corpus, build: Build, matches: Mask, period: Period) -> pl.DataFrame:
    """Count the documents that match in each period from the first date to the last, and their `share` of its `total`.

    A text and its near-duplicates count once in each period that a copy is dated in. `share` is null in a period with
    no documents. `auto` is the shortest period of which the dates span about 60 at most. Weeks start on Monday.
    """
    days = dated(corpus)
    if days.is_empty():
        return pl.DataFrame(schema=_TREND)
    step, documents = _step(days["day"], period), days["document"].to_numpy()
    copies = pl.DataFrame(
        {
            "period": days["day"].dt.truncate(step),
            "group": build.units.originals[documents],
            "match": matches[documents],
        }
    )
    counts = copies.group_by("period").agg(
        documents=pl.col("group").filter("match").n_unique(), total=pl.col("group").n_unique()
    )
    periods = counts.select(period=pl.date_range(pl.col("period").min(), pl.col("period").max(), step))
    filled = periods.join(counts, on="period", how="left", maintain_order="left")
    return filled.select(
        "period",
        pl.col("documents").fill_null(0),
        share=pl.col("documents") / pl.col("total"),
        total=pl.col("total").fill_null(0),
    ).cast(_TREND)


def _step(days: pl.Series, period: Period) -> str:
    numbers = days.to_physical().to_numpy()
    span = int(numbers.max() - numbers.min()) + 1
    if period == "auto":
        return next((step for step, length in _STEPS.values() if span / length <= MOST_AUTO_PERIODS), "1y")
    step, length = _STEPS[period]
    if span / length > MOST_PERIODS:
        raise InputError(
            f"The dates span {span:,} days, over the limit of {MOST_PERIODS:,} periods. Use a longer --period."
        )
    return step
