"""Search results: every occurrence of the matching documents."""

from dataclasses import dataclass
from datetime import date, datetime, time

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.build.stored import Build
from termweave.service.corpus.columns import with_columns
from termweave.service.corpus.stored import Corpus
from termweave.service.search.fields import FieldMatcher
from termweave.service.search.matching import Matcher, snippets
from termweave.service.search.query import Query, parse

DETAILS = ("title", "source", "author", "date", "label", "language", "file", "row")
LABEL = pl.col("labels").list.join("; ").replace("", None).alias("label")


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Which occurrences to keep. Dates are inclusive; names are matched whole, ignoring case."""

    since: date | None = None
    until: date | None = None
    source: str | None = None
    author: str | None = None
    label: str | None = None
    language: str | None = None

    def check(self, corpus: Corpus) -> None:
        """Refuse dates that could match nothing."""
        if (self.since or self.until) and corpus.occurrences["date"].is_null().all():
            raise InputError("No document has a date, so --since and --until match nothing. Ingest a date column.")

    def apply(self, occurrences: pl.DataFrame) -> pl.DataFrame:
        """Keep the rows that pass. One without a date passes no date filter."""
        kept = pl.lit(True)
        if self.since:
            kept &= pl.col("date") >= _moment(self.since, time.min)
        if self.until:
            kept &= pl.col("date") <= _moment(self.until, time.max)
        if self.label:
            kept &= pl.col("labels").list.eval(pl.element().str.to_lowercase()).list.contains(self.label.lower())
        for column in ("source", "author", "language"):
            if value := getattr(self, column):
                kept &= pl.col(column).str.to_lowercase() == value.lower()
        return occurrences.filter(kept)


def ranked(corpus: Corpus, build: Build, query: Query, filters: Filters) -> tuple[pl.DataFrame, Matcher]:
    """Return every occurrence that matches, best first by BM25, and the matcher of their text."""
    filters.check(corpus)
    matcher = FieldMatcher(corpus, build.index, build.documents, query)
    documents = build.units.document_of
    scored = corpus.occurrences.with_row_index("occurrence")
    scored = scored.with_columns(score=matcher.in_text.scores(query)[documents].round(4))
    found = filters.apply(detailed(build, scored.filter(matcher.matches(query))))
    return found.sort("score", "id", descending=[True, False], maintain_order=True), matcher.in_text


def search(corpus: Corpus, build: Build, text: str, *, top: int, filters: Filters, offset: int = 0) -> pl.DataFrame:
    """Return the occurrences that match, best first, after the first `offset`."""
    query = parse(text)
    found, matcher = ranked(corpus, build, query, filters)
    found = found.slice(min(offset, len(found)), min(top, len(found)) or None)
    # A near-duplicate names the document that stands for it in the statistics.
    documents = found["document"].to_numpy()
    originals = build.units.originals[documents]
    repeats = pl.when(pl.lit(pl.Series(originals != documents))).then(corpus.documents["id"].gather(originals))
    found = with_snippets(build, found, matcher.phrases_in(query, documents))
    return with_columns(corpus, found.select("id", "score", "snippet", *DETAILS, near_duplicate_of=repeats), found)


def detailed(build: Build, occurrences: pl.DataFrame) -> pl.DataFrame:
    """Add to occurrences their title, language and joined labels."""
    return occurrences.hstack(build.documents[occurrences["document"]]).with_columns(LABEL)


def with_snippets(build: Build, occurrences: pl.DataFrame, wanted: list[str]) -> pl.DataFrame:
    """Add a `snippet` around any of the `wanted` phrases."""
    return occurrences.with_columns(snippets(build.index, wanted, occurrences["document"].to_numpy().astype(np.int64)))


def _moment(day: date, default: time) -> datetime:
    moment = day if isinstance(day, datetime) else datetime.combine(day, default)
    offset = moment.utcoffset()
    return (moment - offset if offset else moment).replace(tzinfo=None)
