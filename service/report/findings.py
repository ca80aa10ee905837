"""Gather what the report says."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import polars as pl

from termweave.service.analysis import network
from termweave.service.analysis.focus import matching
from termweave.service.analysis.rankings import RANKINGS
from termweave.service.analysis.rankings import table as ranking_table
from termweave.service.analysis.results import Filters, ranked
from termweave.service.analysis.term_scores import TermScores
from termweave.service.analysis.trends import trend
from termweave.service.build.snapshot import by_term
from termweave.service.expansion.expand import Expansion
from termweave.service.expansion.runs import new_run
from termweave.service.expansion.saved import Saved, load, now
from termweave.service.expansion.topic import Topic
from termweave.service.graph.options import Method
from termweave.service.report import record
from termweave.service.report.layout import arrange
from termweave.service.review import audit
from termweave.service.review.reading import page_of
from termweave.service.search.query import Operation, parse

PAGE = (880, 620)
_RANKED = 15
_DRAWN = 60
_TRENDS = 6
_SOURCES = 8
_METHODS: dict[Method, str] = {"eigenvector": "Centrality", "tfidf": "TF-IDF", "word2vec": "Word2Vec", "jlh": "JLH"}


def gather(
    topic: Topic, expansion: Expansion | None, scores: TermScores, *, reference: str | None, snippets: int
) -> dict[str, Any]:
    """Return the values of the report's template. `reference` is an expansion's `name` or `name@number`."""
    spec, snapshot, build, corpus = topic.spec, topic.snapshot, topic.build, topic.snapshot.corpus
    expanded, rows = expansion is not None, expansion.rows.to_dicts() if expansion else []
    paths = [path for row in rows for path in row["paths"]]
    found = list(dict.fromkeys(path[-1] for path in paths))
    drawn = list(dict.fromkeys([*spec.seeds, *found, *(term for path in paths for term in path)]))
    count = min(_DRAWN, 20 + 2 * len(drawn)) if drawn else _DRAWN
    around = network.drawing(snapshot, drawn[:_DRAWN], count, spec.exclude)
    drawing = arrange(network.with_seeds(build, around, spec.seeds), *PAGE, paths)
    rankings = _rankings(topic, scores)
    dates = corpus.occurrences["date"].drop_nulls().dt.date()
    followed = [*spec.seeds, *found] or next(iter(rankings.values()))["term"].to_list()
    followed = followed[:_TRENDS] if dates.n_unique() > 1 else []
    name, _, number = (reference or "").partition("@")
    run = int(number) if number else None
    sources, kept = corpus.sources(), load(corpus.folder, name) if name else None
    return {
        "workspace": corpus.folder.path.resolve().name,
        "time": now(),
        "version": version("termweave"),
        "status": corpus.counts() | build.summary,
        "sources": sources.head(_SOURCES).to_dicts(),
        "source_count": len(sources),
        "dates": (dates.min(), dates.max()) if len(dates) else None,
        "name": name,
        "spec": spec,
        "expanded": expanded,
        "note": expansion and expansion.note,
        "searched": topic.focus,
        "seed_hits": build.units.hits(topic.focus.seeded & ~topic.focus.excluded),
        "rows": [row | {"quotes": _quotes(topic, row, snippets)} for row in rows],
        "found": found,
        "judgements": list(map(vars, kept.judgements)) if kept else [],
        "in_force": {item.number for item in kept.in_force()} if kept else set(),
        "disputed": [item.number for item in kept.disputes()] if kept else [],
        **_audit(topic, kept, rows),
        "rankings": {title: ranking.to_dicts() for title, ranking in rankings.items()},
        "page": PAGE,
        "nodes": {node["term"]: node for node in drawing.nodes.to_dicts()},
        "edges": drawing.edges.to_dicts(),
        "steps": drawing.steps.to_dicts(),
        "legend": drawing.legend.to_dicts(),
        "trends": {term: _trend(topic, term) for term in followed},
        "corpus": corpus.hash,
        "build": build.name,
        "settings": asdict(build.settings),
        "statements": snapshot.statements,
        "vectors_from": build.origin.vectors_from,
        "build_command": record.build_command(build.settings),
        "record": _record(expansion, kept, run),
    }


def _rankings(topic: Topic, scores: TermScores) -> dict[str, pl.DataFrame]:
    """Word2Vec and JLH measure against seeds. Without any, PageRank stands beside the other two."""
    focus = topic.focus
    methods = list(_METHODS) if focus.seeds else list(_METHODS)[:2]
    scored = {_METHODS[method]: RANKINGS[method](topic.snapshot, focus) for method in methods}
    if not focus.seeds and not focus.exclude:
        scored["PageRank"] = by_term(topic.build, *scores.scores("pagerank"))
    return {title: ranking_table(topic.build, focus, values, _RANKED) for title, values in scored.items()}


def _audit(topic: Topic, kept: Saved | None, rows: list[dict[str, Any]]) -> dict[str, Any]:
    if not kept or not kept.events("audit"):
        return {"audit": None}
    figures = audit.report(topic.snapshot.corpus, topic.build, kept)
    audited = [row["query"] for row in kept.runs[figures["run"] - 1].rows]
    return {"audit": figures, "audit_differs": audited != [row["query"] for row in rows]}


def _trend(topic: Topic, term: str) -> list[dict[str, Any]]:
    matches = matching(topic.build, [term]) & ~topic.focus.excluded
    return trend(topic.snapshot.corpus, topic.build, matches, "auto").to_dicts()


def _quotes(topic: Topic, row: dict[str, Any], count: int) -> list[dict[str, Any]]:
    """Quote a query's best hits among those that hold no seed, one of each group of near-duplicates."""
    if not count:
        return []
    corpus, build = topic.snapshot.corpus, topic.build
    missed = Operation("AND", (parse(row["query"]), *(Operation("NOT", (seed,)) for seed in topic.focus.seeds)))
    hits, _ = ranked(corpus, build, missed, Filters())
    hits = hits.filter(pl.Series(build.units.originals[hits["document"].to_numpy()]).is_first_distinct())
    quotes: list[dict[str, Any]] = page_of(corpus, build, hits, missed, (), top=count, offset=0)["rows"]
    return quotes


def _record(expansion: Expansion | None, kept: Saved | None, run: int | None) -> str | None:
    return record.written(new_run(expansion), kept.runs[:run] if kept else []) if expansion else None
