"""Run a model, and count what each of its queries finds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress
from termweave.service.analysis import rankings
from termweave.service.analysis.focus import UnknownWordError, make_focus
from termweave.service.compute.arrays import top
from termweave.service.expansion import published
from termweave.service.expansion.auto import auto_proposals
from termweave.service.expansion.proposal import Proposal
from termweave.service.expansion.similarity import Similarities
from termweave.service.expansion.topic import Topic
from termweave.service.search.matching import Matcher
from termweave.service.search.query import listed, write

ROWS = pl.Schema(
    {
        "rank": pl.Int64(),
        "query": pl.String(),
        "score": pl.Float64(),
        "hits": pl.Int64(),
        "new": pl.Int64(),
        "precision": pl.Float64(),
        "path": pl.String(),
        "paths": pl.List(pl.List(pl.String)),
    }
)


@dataclass(frozen=True)
class Expansion:
    """A topic's queries. A row's `hits` are those of `search`, and `new` ones match no seed and no earlier query."""

    topic: Topic
    proposals: list[Proposal]
    rows: pl.DataFrame


def expand(topic: Topic) -> Expansion:
    """Rank queries by the model that was asked for."""
    ranked = auto_proposals(topic) if topic.spec.model == "auto" else _published(topic)
    proposals = list(islice(ranked, topic.spec.top or None))
    return Expansion(topic, proposals, _rows(topic, proposals))


def expand_each(
    batch: Iterable[Sequence[str]], expand_one: Callable[[Sequence[str]], pl.DataFrame], progress: Progress
) -> pl.DataFrame:
    """Join the rows of several lists of seeds. One that no document holds gives a row with an `error`."""
    tables, lists = [], list(map(listed, batch))
    if not lists:
        raise InputError("There are no seeds to expand. Give one line of seeds for each expansion.")
    for done, seeds in enumerate(lists):
        progress("Expanding", done, len(lists))
        try:
            rows = expand_one(seeds).with_columns(error=pl.lit(None, pl.String))
        except UnknownWordError as error:
            rows = pl.DataFrame(schema=ROWS).clear(1).with_columns(error=pl.lit(str(error)))
        tables.append(rows.select(pl.lit(", ".join(seeds)).alias("seeds"), pl.all()))
    return pl.concat(tables)


def _rows(topic: Topic, ranked: list[Proposal]) -> pl.DataFrame:
    focus, hits = topic.focus, topic.build.units.hits
    queries = [proposal.query(focus.exclude) for proposal in ranked]
    matcher = Matcher(topic.build.index, queries)
    rows, known = [], focus.seeded
    for rank, (proposal, query) in enumerate(zip(ranked, queries, strict=True), 1):
        found = matcher.matches(query)
        precision = round(topic.precision(found), 3) if focus.seeds and found.any() else None
        longest = [
            path for path in proposal.paths if not any(other[: len(path)] == path != other for other in proposal.paths)
        ]
        path = "; ".join(map(" > ".join, longest))
        counts = hits(found), hits(found & ~known)
        rows.append((rank, write(query), proposal.score, *counts, precision, path, list(map(list, proposal.paths))))
        known = known | found
    return pl.DataFrame(rows, schema=ROWS, orient="row")


def _published(topic: Topic) -> Iterator[Proposal]:
    """Yield every pair of model 1, 2, 3 or 4, best first. Accepted terms count as seeds."""
    snapshot, build, model, options = topic.snapshot, topic.build, topic.spec.model, topic.spec.options
    focus = topic.focus
    if topic.accepted_terms:
        focus = make_focus(build, (*focus.seeds, *topic.accepted_terms), focus.exclude)
    allowed = ~topic.rejected[: len(build.terms)]
    centrality = np.where(allowed, rankings.eigenvector(snapshot, focus), -np.inf)
    if model in ("1", "2"):
        tfidf = np.where(allowed, rankings.tfidf(snapshot, focus), -np.inf)
        count = options.tfidf_terms if model == "1" else 0
        pairs = published.with_tfidf(centrality, tfidf, centres=options.centres, tfidf_terms=count)
    else:
        similarities = Similarities(build.vectors, build.frequencies, allowed, options.similarity)
        pairs = (published.with_neighbours if model == "3" else published.recursive)(centrality, similarities, options)
    texts, scores = build.vocabulary.to_list(), pairs.scores.round(6)
    seeds = topic.build.postings(focus.seeds)

    @cache
    def origin(term: int) -> tuple[str, ...]:
        """The seed that shares the most documents with a central term."""
        if not focus.seeds or term in focus.entries:
            return ()
        return (focus.seeds[int((seeds @ build.document_graph.postings[[term]].T).toarray().argmax())],)

    for at in top(scores, 0):
        left, right = pairs.left[at], pairs.right[at]
        routes = tuple((*origin(path[0]), *(texts[term] for term in path)) for path in ([left], pairs.path(at)))
        parts = {name: float(part[at]) for name, part in pairs.parts.items()}
        yield Proposal((texts[left], texts[right]), (), float(scores[at]), routes, parts)
