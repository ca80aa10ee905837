"""Gather what the graph shows besides the build: saved work, predictions, costly scores and analysts' statements."""

from collections.abc import Collection
from typing import Any

import polars as pl

from termweave.loaders.stores.overlay import EXPANSIONS, FOUND_ROWS, JUDGED_ROWS, PARTS, Overlay
from termweave.service.analysis.term_scores import TermScores
from termweave.service.corpus import predictions
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import saved
from termweave.service.expansion.saved import Saved
from termweave.service.storage.folder import Folder
from termweave.service.storage.stamps import file_states, stamp


def versions(folder: Folder, scores: TermScores | None, parts: Collection[str] = PARTS) -> dict[str, str]:
    """Name some parts of the overlay as they are now, without reading them. Those about terms need `scores`."""
    known = {
        "expansions": stamp(file_states(file for name in saved.names(folder) for file in saved.files_of(folder, name))),
        "predictions": stamp(file_states([predictions.file_of(folder)])),
    }
    if scores:
        known |= {"structure": scores.version(), "statements": stamp(scores.statements.items)}
    return {part: version for part, version in known.items() if part in parts}


def overlay(corpus: Corpus, scores: TermScores | None, parts: Collection[str] = PARTS) -> Overlay:
    """Read those parts."""
    # Named before it is read, so that a change in between makes a copy look stale, and never current.
    named = versions(corpus.folder, scores, parts)
    tables: dict[str, Any] = {}
    if "expansions" in named:
        tables |= _saved_work([saved.load(corpus.folder, name) for name in saved.names(corpus.folder)])
    if "predictions" in named:
        tables["predictions"] = predictions.read(corpus)
    if scores and "structure" in named:
        tables["structure"] = scores.table()
    if scores and "statements" in named:
        tables["statements"] = scores.statements
    return Overlay(named, **tables)


def _saved_work(expansions: list[Saved]) -> dict[str, pl.DataFrame]:
    """Return the last run of each expansion, the terms that it found, and the verdicts in force."""
    last_runs, found = [], []
    for expansion in expansions:
        name, run = expansion.name, expansion.runs[-1]
        last_runs.append((name, list(run.spec.seeds), run.spec.model, [row["query"] for row in run.rows], run.time))
        for row in run.rows:
            for path in row["paths"]:
                parent = path[-2] if path[1:] else None
                found.append((name, path[-1], row["rank"], row["score"], row["query"], len(path) - 1, parent))
    terms = pl.DataFrame(found, FOUND_ROWS, orient="row").unique(["name", "term"], keep="first", maintain_order=True)
    return {"expansions": pl.DataFrame(last_runs, EXPANSIONS, orient="row"), "found": terms, **_verdicts(expansions)}


def _verdicts(expansions: list[Saved]) -> dict[str, pl.DataFrame]:
    rows: dict[str, list[tuple[Any, ...]]] = {"term": [], "document": []}
    for expansion in expansions:
        disputed = {item.about for item in expansion.disputes()}
        for item in expansion.in_force():
            kind, subject = item.about
            rows[kind].append((expansion.name, subject, item.accepted, item.author, item.time, item.about in disputed))
    return {f"judged_{kind}s": pl.DataFrame(each, JUDGED_ROWS, orient="row") for kind, each in rows.items()}
