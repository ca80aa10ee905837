"""What every format is written from. Other tools do not lemmatise, so a term becomes its spellings in the text."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis.variants import variants
from termweave.service.build.snapshot import Snapshot
from termweave.service.compute.arrays import Ints, Mask, search_in
from termweave.service.expansion.exports.usages import usages
from termweave.service.expansion.options import DEFAULT_FIELD
from termweave.service.expansion.saved import Run
from termweave.service.search.matching import Matcher
from termweave.service.search.query import Query, phrases, write

_FIELD = re.compile(r"(?!(?:AND|OR|NOT)$)[\w@][\w.@-]*")
_SHOWN = 100
"""Characters of a query in a warning."""

log = logging.getLogger("termweave")


@dataclass(frozen=True)
class Difference:
    """How another tool's hits for one query compare with those of `search`, over the whole corpus."""

    hits: int
    missed: int
    added: int

    def __bool__(self) -> bool:
        return bool(self.missed or self.added)

    def __str__(self) -> str:
        return f"misses {self.missed:,} of the {self.hits:,} hits of search and adds {self.added:,}"


@dataclass(frozen=True)
class Export:
    """A run of an expansion, and the corpus that gives its spellings."""

    snapshot: Snapshot
    name: str
    run: Run
    with_variants: bool = False
    field: str = DEFAULT_FIELD

    def __post_init__(self) -> None:
        if not _FIELD.fullmatch(self.field):
            raise InputError(f"{self.field!r} is not the name of one field. Write it like text or message.body.")

    @property
    def rows(self) -> Sequence[Mapping[str, Any]]:
        """The run's rows."""
        return self.run.rows

    @cached_property
    def queries(self) -> dict[str, Query]:
        """Each query by its rank. The seeds come first, as `seeds`, since the rows find only what they miss."""
        ranks = [str(rank) for rank in range(1, len(self.rows) + 1)]
        return dict(zip(["seeds", *ranks] if self.run.spec.seeds else ranks, self.run.queries(), strict=True))

    @cached_property
    def usages(self) -> pl.DataFrame:
        """The `usages` of each term and its variants, and then the term and the variants themselves."""
        build = self.snapshot.build
        terms = dict.fromkeys(term for query in self.queries.values() for term in phrases(query))
        pairs = [
            (term, form)
            for term in terms
            for form in (term, *(variants(build, term)["variant"] if self.with_variants else ()))
        ]
        forms = pl.DataFrame(pairs, {"term": pl.String, "form": pl.String}, orient="row")
        found = usages(build.index, sorted(set(forms["form"]))).rename({"term": "form"})
        own = forms.with_columns(before=pl.lit(""), spelling="form", after=pl.lit(""))
        return pl.concat([forms.join(found, on="form", maintain_order="left_right"), own]).drop("form")

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """Each term's spellings, commonest first."""
        return dict(self.usages.group_by("term").agg(pl.col("spelling").unique(maintain_order=True)).iter_rows())

    @cached_property
    def expected(self) -> dict[str, Mask]:
        """The documents that `search` finds for each query."""
        matcher = Matcher(self.snapshot.build.index, list(self.queries.values()))
        return {rank: matcher.matches(query) for rank, query in self.queries.items()}

    def texts(self) -> Iterator[tuple[Ints, pl.Series]]:
        """Yield some documents at a time: their numbers, and each one's title and text as `search` reads them."""
        corpus = self.snapshot.corpus
        for path in corpus.parts:
            part = corpus.part(path.name)
            numbers = search_in(part["hash"], corpus.hashes)
            joined = pl.concat_str("title", "text", separator="\n\n", ignore_nulls=True)
            yield numbers[numbers >= 0], part.filter(numbers >= 0).select(joined).to_series()

    def compare(self, tool: str, found: Mapping[str, Mask]) -> dict[str, Difference]:
        """Count how the documents that a tool finds differ from the `expected`, and warn of each query that differs."""
        hits = self.snapshot.build.units.hits
        differences = {
            rank: Difference(hits(expected), hits(expected & ~found[rank]), hits(found[rank] & ~expected))
            for rank, expected in self.expected.items()
        }
        for rank, difference in differences.items():
            if difference:
                text = write(self.queries[rank])
                shown = text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…"
                which = "the seeds" if rank == "seeds" else f"query {rank}"
                log.warning("On this corpus, %s %s for %s: %s", tool, difference, which, shown)
        return differences
