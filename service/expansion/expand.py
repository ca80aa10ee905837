"""Run a model, and count what each of its queries finds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cache
from itertools import islice

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress
from termweave.service.analysis import rankings
from termweave.service.analysis.focus import UnknownWordError, make_focus
from termweave.service.compute.arrays import Mask, top
from termweave.service.expansion import published
from termweave.service.expansion.auto import auto_proposals
from termweave.service.expansion.feedback import Posterior
from termweave.service.expansion.precision import FEWEST_VERDICTS, query_precision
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
        **{f"{share}{end}": pl.Float64() for share in ("precision", "new_precision") for end in ("", "_low", "_high")},
        "width": pl.String(),
        "path": pl.String(),
        "paths": pl.List(pl.List(pl.String)),
        "alias_of": pl.String(),
    }
)
_COMPLETE = {
    True: "The seeds seem to find nearly all of their narrow topic already, so there is little to add.",
    False: "The seeds seem to find nearly all of their narrow topic already. These queries are of a wider one.",
}


@dataclass(frozen=True)
class Expansion:
    """A topic's queries. A row's `hits` are those of `search`, and `new` ones match no seed and no earlier query."""

    topic: Topic
    posterior: Posterior | None
    proposals: list[Proposal]
    rows: pl.DataFrame
    matched: Mask
    """The documents that a seed or a query matches."""
    note: str | None = None
    """What the analyst should know about the list as a whole."""


def expand(topic: Topic, earlier: tuple[str, ...] = ()) -> Expansion:
    """Make queries of a topic's ranking, by the steps of docs/models.md. The default model prefers `earlier` ones."""
    spec = topic.spec
    if spec.model != "auto":
        posterior = topic.posterior() if topic.focus.is_seeded else None
        proposals = list(islice(_published(topic), spec.top or None))
        return Expansion(topic, posterior, proposals, *_rows(topic, posterior, proposals))
    posterior = topic.posterior()
    proposals = auto_proposals(topic, posterior, earlier)[: spec.top or None]
    is_complete = topic.ranking.is_complete and not len(posterior.verdicts.groups)
    note = _COMPLETE[spec.width == "narrow"] if is_complete else None
    return Expansion(topic, posterior, proposals, *_rows(topic, posterior, proposals), note)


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


def _rows(topic: Topic, posterior: Posterior | None, ranked: list[Proposal]) -> tuple[pl.DataFrame, Mask]:
    focus, units = topic.focus, topic.build.units
    queries = [proposal.query(focus.exclude, topic.build.with_same) for proposal in ranked]
    matcher = Matcher(topic.build.index, queries)
    rows, known = [], focus.seeded
    for rank, (proposal, query) in enumerate(zip(ranked, queries, strict=True), 1):
        found = matcher.matches(query)
        new = found & ~known
        rows.append(
            {"rank": rank, "query": write(query), "score": proposal.score}
            | {"hits": units.hits(found), "new": units.hits(new)}
            | shown_precision("precision", posterior, found)
            | shown_precision("new_precision", posterior, new)
            | {"width": topic.spec.width if topic.spec.model == "auto" else None}
            | {"path": proposal.path, "paths": list(map(list, proposal.paths)), "alias_of": proposal.alias_of}
        )
        known = known | found
    return pl.DataFrame(rows, schema=ROWS), known & ~focus.excluded


def shown_precision(name: str, posterior: Posterior | None, documents: Mask) -> dict[str, float | None]:
    """Return the relevant share of some hits, with `_low` and `_high`. All are None unless the verdicts support it."""
    estimate = None
    if posterior and len(posterior.verdicts.groups) >= FEWEST_VERDICTS:
        hits = posterior.features.space.units.hits_by_group(documents)
        estimate = query_precision(posterior, np.flatnonzero(hits), hits[hits > 0])
    values = [round(value, 3) for value in astuple(estimate)] if estimate else [None] * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def _published(topic: Topic) -> Iterator[Proposal]:
    """Yield every pair of model 1, 2, 3 or 4, best first. Accepted terms count as seeds."""
    snapshot, build, model, options = topic.snapshot, topic.build, topic.spec.model, topic.spec.options
    focus = topic.focus
    if topic.accepted_terms:
        focus = make_focus(
            build, (*focus.seeds, *topic.accepted_terms), focus.exclude, focus.seeded if focus.is_seeded else None
        )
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
    seeds = build.passage_counts(focus.seeds).sign()

    @cache
    def origin(term: int) -> tuple[str, ...]:
        """The seed that shares the most passages with a central term."""
        if not focus.seeds or term in focus.entries:
            return ()
        return (focus.seeds[int((seeds @ build.space.postings[[term]].T).toarray().argmax())],)

    for at in top(scores, 0):
        left, right = pairs.left[at], pairs.right[at]
        routes = tuple((*origin(path[0]), *(texts[term] for term in path)) for path in ([left], pairs.path(at)))
        parts = {name: float(part[at]) for name, part in pairs.parts.items()}
        yield Proposal((texts[left], texts[right]), (), float(scores[at]), routes, parts)
