"""Save, replay and compare runs of an expansion."""

from dataclasses import asdict, replace
from importlib.metadata import version

import polars as pl

from termweave.loaders.errors import WorkspaceError
from termweave.service.build.snapshot import Snapshot
from termweave.service.build.stored import Build
from termweave.service.expansion.expand import expand
from termweave.service.expansion.saved import Run, Saved, now
from termweave.service.expansion.topic import Topic
from termweave.service.storage.settings import Settings


def add_run(saved: Saved, topic: Topic, rows: pl.DataFrame) -> None:
    """Record a result, unless the last run is the same in everything but its time."""
    build = topic.build
    run = Run(
        time=now(),
        version=version("termweave"),
        corpus=topic.snapshot.corpus.hash,
        build=build.name,
        settings={
            name: list(value) if isinstance(value, tuple) else value for name, value in asdict(build.settings).items()
        },
        excluded_terms=_excluded(topic.snapshot),
        brief=topic.brief,
        rows=rows.to_dicts(),
    )
    if not saved.runs or replace(saved.runs[-1], time=run.time) != run:
        saved.runs.append(run)


def replay(run: Run, snapshot: Snapshot) -> pl.DataFrame:
    """Compute a run again, with the judgements and exclusions of its time, and check that every row is the same."""
    build = snapshot.build
    advice = "`termweave export` still prints the saved rows, and `termweave expand --name` makes a new run."
    if run.corpus != snapshot.corpus.hash:
        raise WorkspaceError(f"The corpus has changed since {run.time}, when its hash was {run.corpus[:12]}. {advice}")
    then, today = asdict(Settings(**run.settings)), asdict(build.settings)
    if changed := [f"{name} was {value}" for name, value in then.items() if value != today[name]]:
        raise WorkspaceError(
            f"The settings have changed since {run.time}: {'; '.join(changed)}. Build with those to replay."
        )
    terms = build.terms.filter(~pl.col("text").is_in(pl.Series(run.excluded_terms, dtype=pl.String).implode()))
    same_terms = run.excluded_terms == _excluded(snapshot)
    rows = expand(Topic(snapshot if same_terms else replace(snapshot, stored_terms=terms), run.brief))
    if rows.to_dicts() != run.rows:
        raise WorkspaceError(
            f"The replay differs from the run of {run.time} (termweave {run.version}). The documents and settings "
            f"are the same, so the version, a library or the kind of processor differs. {advice}"
        )
    return rows


def compare(old: Run, new: Run) -> pl.DataFrame:
    """List the terms of two runs as new, gone or kept, with the rank and query that each has or last had."""
    before, after = _terms(old), _terms(new)
    rows = [
        (term, "kept" if term in before else "new", rank, before.get(term, (None,))[0], query)
        for term, (rank, query) in after.items()
    ] + [(term, "gone", None, rank, query) for term, (rank, query) in before.items() if term not in after]
    schema = pl.Schema(
        {"term": pl.String, "change": pl.String, "rank": pl.Int64, "old_rank": pl.Int64, "query": pl.String}
    )
    return pl.DataFrame(sorted(rows, key=lambda row: ("new", "gone", "kept").index(row[1])), schema, orient="row")


def summary(expansions: list[Saved], corpus: str | None) -> pl.DataFrame:
    """Describe each run. `current` tells whether it was made from the `corpus` of today."""
    rows = [
        {
            "name": saved.name,
            "run": number,
            "time": run.time,
            "seeds": ", ".join(run.brief.seeds),
            "exclude": ", ".join(run.brief.exclude),
            "model": run.brief.model,
            "queries": len(run.rows),
            "judgements": len(run.brief.judgements),
            "corpus": run.corpus,
            "current": run.corpus == corpus,
        }
        for saved in expansions
        for number, run in enumerate(saved.runs, 1)
    ]
    return pl.DataFrame(rows) if rows else pl.DataFrame(schema={"name": pl.String, "run": pl.Int64})


def is_outdated(run: Run, saved: Saved, snapshot: Snapshot) -> bool:
    """Tell whether the analyst has judged or excluded anything since a run."""
    return run.brief.judgements != saved.in_force() or run.excluded_terms != _excluded(snapshot)


def redact(saved: Saved, build: Build | None, hashes: set[str]) -> None:
    """After a removal, drop the verdicts on documents outside `hashes`, and the rows with a term that none holds."""
    terms = sorted({term for run in saved.runs for row in run.rows for path in row["paths"] for term in path})
    terms += [item.subject for item in saved.judgements if item.kind == "term"]
    held = {terms[at] for at in build.index.count(terms).nonzero()[0]} if build else set()
    saved.judgements = [
        item for item in saved.judgements if (item.hash in hashes if item.hash else item.subject in held)
    ]
    numbers = {item.number for item in saved.judgements}
    saved.runs = [
        replace(
            run,
            rows=[row for row in run.rows if all(held.issuperset(path) for path in row["paths"])],
            brief=replace(run.brief, judgements=tuple(item for item in run.brief.judgements if item.number in numbers)),
        )
        for run in saved.runs
    ]


def _terms(run: Run) -> dict[str, tuple[int, str]]:
    terms: dict[str, tuple[int, str]] = {}
    for row in run.rows:
        for path in row["paths"]:
            terms.setdefault(path[-1], (row["rank"], row["query"]))
    return terms


def _excluded(snapshot: Snapshot) -> list[str]:
    return snapshot.build.terms["text"].filter(~snapshot.allowed).to_list()
