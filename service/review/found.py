"""The found set: what the seeds and the saved queries match, with the accepted documents and without the rejected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis.results import DETAILS, detailed
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Ints, Mask, Matrix, search_in, tally
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import saved
from termweave.service.expansion.saved import Run, Saved
from termweave.service.expansion.spec import Judgement
from termweave.service.expansion.topic import judged_documents
from termweave.service.search.matching import Matcher, snippets
from termweave.service.search.query import Query, phrases, write


@dataclass(frozen=True)
class FoundSet:
    """Arrays are over the documents."""

    queries: list[Query]
    matches: Matrix
    """Documents by `queries`."""
    judged_as: Ints
    """The document whose verdict holds for each: itself, a near-duplicate, or -1."""
    is_accepted: Mask

    @property
    def is_matched(self) -> Mask:
        """Which documents any query matches."""
        return np.diff(self.matches.indptr) > 0

    @property
    def is_found(self) -> Mask:
        """Which are in the set."""
        return np.where(self.judged_as >= 0, self.is_accepted, self.is_matched)


def found_set(corpus: Corpus, build: Build, run: Run, judgements: Sequence[Judgement]) -> FoundSet:
    """Run a saved run's queries on today's documents. A verdict holds for the unjudged near-duplicates too."""
    queries, units = run.queries(), build.units
    matcher = Matcher(build.index, queries)
    hits = [np.flatnonzero(matcher.matches(query)) for query in queries]
    columns = np.repeat(np.arange(len(hits)), list(map(len, hits)))
    matches = tally(np.concatenate([np.empty(0, int), *hits]), columns, (build.index.documents, len(queries)))

    judged, accepted = judged_documents(corpus, replace(run.spec, judgements=tuple(judgements)))
    speakers = np.full(len(units.independent), -1)
    speakers[units.group_of[judged]] = judged
    is_split = np.isin(
        units.group_of, np.intersect1d(units.group_of[judged[accepted]], units.group_of[judged[~accepted]])
    )
    judged_as = np.where(is_split, -1, speakers[units.group_of])
    judged_as[judged] = judged
    return FoundSet(queries, matches, judged_as, np.isin(judged_as, judged[accepted]))


def results(corpus: Corpus, build: Build, reference: str, *, since_run: int | None, unseen: bool) -> pl.DataFrame:
    """List every occurrence of the found set of `name` or `name@number`."""
    expansion = saved.load(corpus.folder, reference.partition("@")[0])
    run = saved.find_run(corpus.folder, reference)
    rows = found_occurrences(corpus, build, expansion, run, since_run=since_run, unseen=unseen)
    documents = rows["document"].to_numpy().astype(np.int64)
    wanted = sorted({phrase for query in run.queries() for phrase in phrases(query, positive=True)})
    snippet = snippets(build.index, wanted, documents, build.richest_passages(wanted, documents))
    return rows.select("id", "verdict", "queries", snippet, *DETAILS, "hash", "judged_as", "disputed")


def found_occurrences(
    corpus: Corpus, build: Build, expansion: Saved, run: Run, *, since_run: int | None = None, unseen: bool = False
) -> pl.DataFrame:
    """Return the occurrences of a run's found set: the accepted first, and then those that most queries match."""
    found = found_set(corpus, build, run, expansion.in_force())
    is_listed = found.is_found
    if since_run is not None:
        is_listed &= found.is_matched & ~_matched_then(corpus, build, expansion.name, since_run)
    if unseen:
        is_listed &= ~corpus.among([digest for event in expansion.events("seen") for digest in event["hashes"]])
    return _occurrences(corpus, build, expansion, found, is_listed)


def _matched_then(corpus: Corpus, build: Build, name: str, number: int) -> Mask:
    run = saved.find_run(corpus.folder, f"{name}@{number}")
    if run.matched:
        return corpus.among(saved.read_table(corpus.folder, name, run.matched)["hash"])
    if run.corpus != corpus.hash:
        raise InputError(
            f"Run {number} of {name} did not record what it found, and the documents have changed since. "
            f"Save a run with `termweave expand --name {name}`, and watch from that one."
        )
    return found_set(corpus, build, run, ()).is_matched


def _occurrences(corpus: Corpus, build: Build, expansion: Saved, found: FoundSet, is_listed: Mask) -> pl.DataFrame:
    rows = detailed(build, corpus.occurrences.filter(is_listed[build.units.document_of]))
    documents = rows["document"].to_numpy().astype(np.int64)
    matches, judged_as = found.matches[documents], found.judged_as[documents]
    texts = pl.Series(list(map(write, found.queries)), dtype=pl.String).gather(matches.indices).to_list()
    queries = [texts[start:end] for start, end in zip(matches.indptr, matches.indptr[1:], strict=False)]
    is_disputed = search_in(
        rows["hash"], pl.Series(sorted({item.hash or "" for item in expansion.disputes()}), dtype=pl.String)
    )
    is_inherited = pl.lit(pl.Series((judged_as >= 0) & (judged_as != documents)))
    listed = rows.with_columns(
        pl.when(pl.lit(pl.Series(judged_as >= 0))).then(pl.lit("accepted")).alias("verdict"),
        pl.Series("queries", queries, pl.List(pl.String)),
        pl.when(is_inherited).then(corpus.documents["id"].gather(judged_as.clip(0))).alias("judged_as"),
        pl.Series("disputed", is_disputed >= 0),
    )
    return listed.sort(
        pl.col("verdict").is_null(), -pl.col("queries").list.len().cast(pl.Int64), "id", maintain_order=True
    )
