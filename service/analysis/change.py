"""Compare a period with the time before it: which terms rose, and how a term's neighbours changed."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis.trends import dated
from termweave.service.build.snapshot import Snapshot
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Ints, Matrix, document_frequency, spans, tally
from termweave.service.corpus.stored import Corpus

LEAST_DOCUMENTS = 2
RECENT_SHARE = 0.25


@dataclass(frozen=True)
class Split:
    """The groups of near-duplicates with a copy dated `before` the period, and those with one `during` it."""

    since: date
    before: Ints
    during: Ints


def split(corpus: Corpus, build: Build, since: date | None, until: date | None) -> Split:
    """Both days are in the period. Without `since`, it holds the latest quarter of the documents up to `until`."""
    days = dated(corpus)
    if days.is_empty():
        raise InputError("No document has a date, so nothing can be compared over time. Ingest a date column.")
    span = f"The dates run from {days['day'].min()!s} to {days['day'].max()!s}."
    if until:
        days = days.filter(pl.col("day") <= pl.lit(until).cast(pl.Date))
    start = pl.lit(since).cast(pl.Date) if since else _recent()
    days = days.with_columns(since=start)
    later = (days["day"] >= days["since"]).fill_null(False).to_numpy()
    if later.all() or not later.any():
        lacking = "before" if later.any() or not since else "in"
        raise InputError(f"No document is dated {lacking} the period. {span} Choose another --since or --until.")
    documents, originals_of = days["document"].to_numpy(), build.units.originals_of
    return Split(days["since"][0], originals_of(documents[~later]), originals_of(documents[later]))


def rising(snapshot: Snapshot, since: date | None, until: date | None) -> pl.DataFrame:
    """List the terms that a larger share of the documents holds in the period than before it, by `log_likelihood`."""
    halves = split(snapshot.corpus, snapshot.build, since, until)
    return _compared(snapshot, snapshot.build.tfidf, halves).filter(pl.col("score") > 0)


def neighbour_changes(snapshot: Snapshot, term: int, since: date | None, until: date | None) -> pl.DataFrame:
    """Among the documents that hold `term`, compare the shares in which each other term co-occurs with it."""
    halves = split(snapshot.corpus, snapshot.build, since, until)
    postings, near = _near(snapshot.build, term)
    before, during = (np.intersect1d(half, postings) for half in (halves.before, halves.during))
    if not len(before) or not len(during):
        raise InputError(
            f"No document {'from' if len(before) else 'before'} {halves.since}{' on' if len(before) else ''} holds "
            f"{snapshot.build.terms['text'][term]!r}. `termweave trend` shows when it occurs; choose another --since."
        )
    return _compared(snapshot, near, Split(halves.since, before, during)).filter(pl.col("score") != 0)


def log_likelihood(during: Ints, during_total: int, before: Ints, before_total: int) -> Floats:
    """Return Dunning's (1993) G² of each term's two-by-two table of documents, negative where its share fell.

    For one term tested alone, 3.84 is significant at 5% and 10.83 at 0.1%.

    >>> log_likelihood(np.array([10, 0, 5]), 10, np.array([0, 10, 5]), 10).round(3).tolist()
    [27.726, -27.726, 0.0]
    """
    from scipy.special import rel_entr

    pooled = (during + before) / (during_total + before_total)
    halves = ((during, during_total), (before, before_total))
    half = sum(rel_entr(held, total * pooled) + rel_entr(total - held, total * (1 - pooled)) for held, total in halves)
    scores: Floats = 2 * half * np.sign(during * before_total - before * during_total)
    return scores.round(9)


def _recent() -> pl.Expr:
    """The day on which the latest quarter starts, but never the first day, which would leave nothing before it."""
    day = pl.col("day")
    quarter = day.sort().get((pl.len() * (1 - RECENT_SHARE)).cast(pl.Int64), null_on_oob=True)
    return day.filter((day >= quarter) & (day > day.min())).min()


def _compared(snapshot: Snapshot, holds: Matrix, halves: Split) -> pl.DataFrame:
    before, during = document_frequency(holds[halves.before]), document_frequency(holds[halves.during])
    scores = log_likelihood(during, len(halves.during), before, len(halves.before))
    table = snapshot.build.terms.select(
        term="text",
        change=pl.Series(np.select([before == 0, during == 0, scores > 0], ["new", "gone", "rising"], "falling")),
        score=scores,
        documents=during,
        documents_before=before,
        share=during / len(halves.during),
        share_before=before / len(halves.before),
        since=pl.lit(halves.since),
    )
    kept = snapshot.allowed & (np.where(scores > 0, during, before) >= LEAST_DOCUMENTS)
    return table.filter(kept).sort(pl.col("score").abs(), "term", descending=[True, False])


def _near(build: Build, term: int) -> tuple[Ints, Matrix]:
    """Return the groups that hold `term`, and groups by terms: which stand near it, in the build's scope."""
    sequence, settings = build.sequence, build.settings
    at = np.flatnonzero(sequence.ids == term)
    documents = np.searchsorted(sequence.offsets, at, "right") - 1
    starts, ends = sequence.offsets[documents], sequence.offsets[documents + 1]
    if settings.scope == "window":
        starts, ends = np.maximum(starts, at - settings.window + 1), np.minimum(ends, at + settings.window)
    elif settings.scope == "sentence":
        starts = np.searchsorted(sequence.sentences, sequence.sentences[at], "left")
        ends = np.searchsorted(sequence.sentences, sequence.sentences[at], "right")
    reaches = pl.DataFrame({"group": build.units.originals[documents], "start": starts, "end": ends}).unique()
    groups, starts, ends = (column.to_numpy() for column in reaches)
    rows, others = np.repeat(groups, ends - starts), sequence.ids[spans(starts, ends - starts)]
    return groups, tally(rows[others != term], others[others != term], (len(build.units.originals), len(build.terms)))
