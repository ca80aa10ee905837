"""Gather what the report says."""

import shlex
from dataclasses import asdict
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import polars as pl

from termweave.service.analysis.network import find_terms
from termweave.service.analysis.spellings import spellings
from termweave.service.expansion.expand import expand
from termweave.service.expansion.options import Method, ModelOptions
from termweave.service.expansion.saved import now
from termweave.service.expansion.spec import ExpansionSpec
from termweave.service.expansion.topic import Topic
from termweave.service.report.layout import arrange
from termweave.service.search.query import Operation, parse, write
from termweave.service.storage.settings import Settings

if TYPE_CHECKING:
    from termweave.service.api.workspace import Workspace

PAGE = (880, 620)
_RANKED = 15
_DRAWN = 60
_TRENDS = 6
_SOURCES = 8
_METHODS: dict[Method, str] = {"eigenvector": "Centrality", "tfidf": "TF-IDF", "word2vec": "Word2Vec", "jlh": "JLH"}


def gather(workspace: "Workspace", topic: Topic, *, name: str | None, snippets: int) -> dict[str, Any]:
    """Return the values of the report's template."""
    spec, snapshot, build = topic.spec, topic.snapshot, topic.build
    expanded = bool(spec.seeds) or name is not None
    rows = expand(topic).to_dicts() if expanded else []
    paths = [path for row in rows for path in row["paths"]]
    found = list(dict.fromkeys(path[-1] for path in paths))
    drawn = list(dict.fromkeys([*spec.seeds, *found, *(term for path in paths for term in path)]))
    count = min(_DRAWN, 20 + 2 * len(drawn)) if drawn else _DRAWN
    drawing = arrange(workspace.network(drawn[:_DRAWN], top=count, exclude=spec.exclude), *PAGE, paths)
    rankings = _rankings(workspace, spec)
    dates = snapshot.corpus.occurrences["date"].drop_nulls().dt.date()
    followed = [*spec.seeds, *found] or next(iter(rankings.values()))["term"].to_list()
    followed = followed[:_TRENDS] if dates.n_unique() > 1 else []
    sources = workspace.sources()
    return {
        "workspace": workspace.path.resolve().name,
        "time": now(),
        "version": version("termweave"),
        "status": workspace.status(),
        "sources": sources.head(_SOURCES).to_dicts(),
        "source_count": len(sources),
        "dates": (dates.min(), dates.max()) if len(dates) else None,
        "name": name,
        "spec": spec,
        "expanded": expanded,
        "seed_hits": int(snapshot.copies[topic.focus.seeded & ~topic.focus.excluded].sum()),
        "rows": [row | _quotes(workspace, topic, row, snippets) for row in rows],
        "found": found,
        "seed_terms": build.terms["text"].gather(find_terms(build, spec.seeds)).to_list() if spec.seeds else [],
        "judgements": workspace.judgements(name, history=True).to_dicts() if name else [],
        "rankings": {title: ranking.to_dicts() for title, ranking in rankings.items()},
        "page": PAGE,
        "nodes": {node["term"]: node for node in drawing.nodes.to_dicts()},
        "edges": drawing.edges.to_dicts(),
        "steps": drawing.steps.to_dicts(),
        "legend": drawing.legend.to_dicts(),
        "trends": {term: workspace.trend(term, exclude=spec.exclude).to_dicts() for term in followed},
        "corpus": snapshot.corpus.hash,
        "build": build.name,
        "settings": asdict(build.settings),
        "excluded_terms": snapshot.excluded_terms,
        "commands": [_build_command(build.settings), *([_expand_command(spec, name)] if expanded else [])],
    }


def _rankings(workspace: "Workspace", spec: ExpansionSpec) -> dict[str, pl.DataFrame]:
    """Word2Vec and JLH measure against seeds. Without any, PageRank stands beside the other two."""
    focus: dict[str, Any] = {"seeds": spec.seeds, "exclude": spec.exclude, "top": _RANKED}
    methods = list(_METHODS) if spec.seeds else list(_METHODS)[:2]
    rankings = {_METHODS[method]: workspace.rank(method, **focus) for method in methods}
    if not spec.seeds and not spec.exclude:
        rankings["PageRank"] = workspace.rank("pagerank", top=_RANKED)
    return rankings


def _quotes(workspace: "Workspace", topic: Topic, row: dict[str, Any], count: int) -> dict[str, Any]:
    """Quote a query's best hits among those that hold no seed."""
    if not count:
        return {"quotes": [], "spellings": []}
    missed = Operation("AND", (parse(row["query"]), *(Operation("NOT", (seed,)) for seed in topic.spec.seeds)))
    hits = workspace.search(write(missed), top=5 * count).unique("snippet", keep="first", maintain_order=True)
    spelt = spellings(topic.build.index, [path[-1] for path in row["paths"]])
    return {"quotes": hits.head(count).to_dicts(), "spellings": spelt["spelling"].to_list()}


def _build_command(settings: Settings) -> str:
    words = ["termweave", "build"]
    for key, value in asdict(settings).items():
        flag = key.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif key == "stop_words":
            words += [f"--{flag}", "stop-words.txt"] if value else []
        else:
            words += [f"--{flag}", ",".join(value) if isinstance(value, tuple) else str(value)]
    return shlex.join(words)


def _expand_command(spec: ExpansionSpec, name: str | None) -> str:
    words = [
        "termweave",
        "expand",
        *(["--name", name] if name else []),
        "--model",
        spec.model,
        "--top",
        str(spec.top),
    ]
    words += [f"--exclude={term}" for term in spec.exclude]
    if spec.options != ModelOptions():
        words += [f"--{key.replace('_', '-')}={value}" for key, value in asdict(spec.options).items()]
    dashed = any(seed.startswith("-") for seed in spec.seeds)
    return shlex.join([*words, *(["--"] if dashed else []), *spec.seeds])
