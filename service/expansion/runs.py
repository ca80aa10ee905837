"""Save, replay and compare runs of an expansion."""

import json
from dataclasses import asdict, replace
from importlib.metadata import version

import polars as pl

from termweave.loaders.errors import WorkspaceError
from termweave.service.build.snapshot import Snapshot
from termweave.service.expansion import saved
from termweave.service.expansion.expand import expand
from termweave.service.expansion.saved import Run, Saved, now
from termweave.service.expansion.topic import Topic
from termweave.service.storage.manifest import Manifest
from termweave.service.storage.settings import Settings


def add_run(name: str, topic: Topic, rows: pl.DataFrame) -> None:
    """Record a result, unless the last run is the same in everything but its time."""
    snapshot, folder = topic.snapshot, topic.snapshot.corpus.folder
    run = Run(
        time=now(),
        version=version("termweave"),
        corpus=snapshot.corpus.hash,
        build=snapshot.build.name,
        settings=json.loads(json.dumps(asdict(snapshot.build.settings))),
        excluded_terms=snapshot.excluded_terms,
        spec=topic.spec,
        rows=rows.to_dicts(),
    )
    with folder.working(snapshot.corpus.hash):
        runs = saved.runs_up_to(folder, name) if saved.path_of(folder, name).exists() else []
        if not runs or replace(runs[-1], time=run.time) != run:
            saved.write_runs(folder, name, [*runs, run])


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
    if run.excluded_terms != snapshot.excluded_terms:
        snapshot = Snapshot.excluding(snapshot.corpus, build, run.excluded_terms)
    rows = expand(Topic(snapshot, run.spec))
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


def summary(expansions: list[Saved], manifest: Manifest) -> pl.DataFrame:
    """Describe each run. `current` tells whether it was made from today's documents and settings."""
    rows = [
        {
            "name": expansion.name,
            "run": number,
            "time": run.time,
            "seeds": ", ".join(run.spec.seeds),
            "exclude": ", ".join(run.spec.exclude),
            "model": run.spec.model,
            "queries": len(run.rows),
            "judgements": len(run.spec.judgements),
            "corpus": run.corpus,
            "current": run.corpus == manifest.corpus and Settings(**run.settings) == Settings(**manifest.settings),
        }
        for expansion in expansions
        for number, run in enumerate(expansion.runs, 1)
    ]
    return pl.DataFrame(rows) if rows else pl.DataFrame(schema={"name": pl.String, "run": pl.Int64})


def is_outdated(run: Run, expansion: Saved, snapshot: Snapshot) -> bool:
    """Tell whether the analyst has judged, excluded or set anything since a run."""
    then = run.spec.judgements, run.excluded_terms, Settings(**run.settings)
    return then != (expansion.in_force(), snapshot.excluded_terms, snapshot.build.settings)


def _terms(run: Run) -> dict[str, tuple[int, str]]:
    terms: dict[str, tuple[int, str]] = {}
    for row in run.rows:
        for path in row["paths"]:
            terms.setdefault(path[-1], (row["rank"], row["query"]))
    return terms
