"""Turn the pairs of a published model into ranked queries."""

from collections.abc import Iterator
from dataclasses import dataclass

from termweave.service.arrays import top
from termweave.service.expansion import published, rankings
from termweave.service.expansion.focus import Focus
from termweave.service.expansion.options import Model, ModelOptions
from termweave.service.expansion.similarity import Similarities
from termweave.service.search.query import quote
from termweave.service.snapshot import Snapshot


@dataclass(frozen=True)
class Proposal:
    """One query of an expansion: all of its terms, joined by AND."""

    terms: tuple[str, ...]
    score: float
    path: tuple[str, ...]
    """The terms that lead from the seeds to the query's last term."""

    def query(self, exclude: tuple[str, ...]) -> str:
        """Write it for `search`."""
        return " AND ".join([*map(quote, self.terms), *(f"NOT {quote(term)}" for term in exclude)])


def published_proposals(snapshot: Snapshot, focus: Focus, model: Model, options: ModelOptions) -> Iterator[Proposal]:
    """Yield every pair of model 1, 2, 3 or 4, best first."""
    build = snapshot.build
    centrality = rankings.eigenvector(snapshot, focus)
    if model in ("1", "2"):
        tfidf, count = rankings.tfidf(snapshot, focus), options.tfidf_terms if model == "1" else 0
        pairs = published.with_tfidf(centrality, tfidf, centres=options.centres, tfidf_terms=count)
    else:
        similarities = Similarities(
            build.vectors, build.files.array("frequencies"), snapshot.allowed, options.similarity
        )
        pairs = (published.with_neighbours if model == "3" else published.recursive)(centrality, similarities, options)
    texts, scores = build.vocabulary.to_list(), pairs.scores.round(6)
    for at in top(scores, 0):
        path = tuple(texts[term] for term in pairs.path(at))
        yield Proposal((texts[pairs.left[at]], texts[pairs.right[at]]), float(scores[at]), path)
