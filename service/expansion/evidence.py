"""Why a term was found, and where it stands in the corpus."""

from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

from termweave.service.analysis import rankings
from termweave.service.analysis.focus import make_focus
from termweave.service.analysis.results import detailed, with_snippets
from termweave.service.analysis.spellings import spellings
from termweave.service.analysis.variants import variants
from termweave.service.compute.arrays import Ints, Mask
from termweave.service.expansion import cover
from termweave.service.expansion.expand import Expansion, shown_precision
from termweave.service.expansion.paths import paths
from termweave.service.expansion.proposal import Proposal
from termweave.service.expansion.topic import Topic
from termweave.service.search.matching import Matcher
from termweave.service.search.query import Query, write


def explain(topic: Topic, expansion: Expansion | None, term: str, snippets: int) -> dict[str, Any]:
    """Gather the evidence for a word or phrase. What depends on seeds is left out if there is no `expansion`."""
    build, corpus = topic.build, topic.snapshot.corpus
    own = make_focus(build, [term], topic.focus.exclude)
    term, held = own.seeds[0], own.seeded & ~own.excluded
    found = corpus.occurrences.filter(held[build.units.document_of])
    sources = found.group_by("source").len("hits").sort("hits", "source", descending=[True, False])
    evidence: dict[str, Any] = {
        "term": term,
        "same_as": list(own.seeds[1:]),
        "hits": len(found),
        "documents": int(topic.build.units.groups(held).sum()),
        "sources": len(sources),
        "authors": found["author"].drop_nulls().n_unique(),
        "top_sources": sources.head(5).to_dicts(),
        "spellings": spellings(build.index, [term], np.flatnonzero(held)).select("spelling", "count").to_dicts(),
        "variants": variants(build, term, own.excluded).to_dicts(),
    }
    order = Matcher(build.index, [term]).scores(term)
    if expansion and expansion.posterior:
        evidence |= _towards_seeds(expansion, term, held)
        # What the seeds miss comes first.
        order = expit(expansion.posterior.group_logits)[build.units.group_of] + ~topic.focus.seeded
    found = found.with_columns(
        order=order[found["document"].to_numpy()], group=build.units.group_of[found["document"].to_numpy()]
    )
    found = found.sort("order", descending=True, maintain_order=True).unique("group", keep="first", maintain_order=True)
    # Each source speaks once before any speaks twice.
    found = found.sort(pl.int_range(pl.len()).over("source"), maintain_order=True).head(snippets or len(found))
    shown = with_snippets(build, detailed(build, found), [term]).select("id", "source", "file", "row", "snippet")
    return evidence | {"snippets": shown.to_dicts()}


def _towards_seeds(expansion: Expansion, term: str, held: Mask) -> dict[str, Any]:
    topic = expansion.topic
    build, focus, hits = topic.build, topic.focus, topic.build.units.hits
    entries = build.entries_of([term])
    names = {term, *build.vocabulary.gather(entries)}
    ranked = enumerate(expansion.proposals, 1)
    uses = [(rank, item, path) for rank, item in ranked for path in item.paths if path[-1] in names]
    path = uses[0][2] if uses else paths(topic, [term])[term]
    links = [_link(topic, *pair) for pair in pairwise(path)]
    matcher = Matcher(build.index, links)
    parts = uses[0][1].parts if uses else {}
    if topic.spec.model == "auto":
        passages = build.passage_counts([term], held).indices
        parts = {name: float(part[passages].mean()) for name, part in topic.ranking.relevance.parts.items()}
    total = sum(parts.values()) or 1
    return {
        "seeds": list(focus.seeds),
        "with_seeds": hits(held & focus.seeded),
        "new": hits(held & ~focus.seeded),
        **shown_precision("precision", expansion.posterior, held),
        "path": list(path),
        "links": [{"query": write(link), "hits": hits(matcher.matches(link))} for link in links],
        "shares": [
            {"signal": name, "value": round(part, 4), "share": round(part / total, 3)} for name, part in parts.items()
        ],
        "alias_of": next((item.alias_of for _, item, path in uses if item.alias_of and path == item.paths[0]), None),
        "anchor": not names.isdisjoint(topic.ranking.anchors),
        "scores": _scores(topic, entries),
        "queries": [
            {"rank": rank, "query": write(item.query(focus.exclude, build.with_same))} for rank, item, _ in uses
        ],
    }


def _link(topic: Topic, one: str, other: str) -> Query:
    """Return the search that shows two terms together: by NEAR where AND would mostly join unrelated passages."""
    passages = topic.build.passage_counts([one, other]).toarray() > 0
    gap = cover.NEAR if cover.lie_apart(topic.build.units, *passages) else None
    return Proposal((one,), (other,), 0, (), gap=gap).query(topic.focus.exclude)


def _scores(topic: Topic, entries: Ints) -> list[dict[str, Any]]:
    """Return the term's score and rank by each single ranking of the focus that ranks it."""
    terms = entries[entries < len(topic.build.terms)]
    rows = []
    for method, ranking in rankings.RANKINGS.items() if len(terms) else ():
        scores = ranking(topic.snapshot, topic.focus)
        if (score := scores[terms].max()) > -np.inf:
            rows.append({"method": method, "score": round(float(score), 4), "rank": int((scores > score).sum()) + 1})
    return rows
