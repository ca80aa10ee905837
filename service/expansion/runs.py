"""Save, replay and compare runs of an expansion."""

import json
from dataclasses import asdict, replace
from importlib.metadata import version

import polars as pl

from termweave.loaders.errors import InputError, WorkspaceError
from termweave.service.build.snapshot import Snapshot
from termweave.service.expansion import saved
from termweave.service.expansion.expand import Expansion, expand
from termweave.service.expansion.saved import Run, Saved, now
from termweave.service.expansion.topic import find_topic
from termweave.service.storage.folder import Folder
from termweave.service.storage.settings import Settings


def new_run(expansion: Expansion) -> Run:
    """Describe a result, with all that it came from."""
    snapshot = expansion.topic.snapshot
    return Run(
        time=now(),
        version=version("termweave"),
        corpus=snapshot.corpus.hash,
        build=snapshot.build.name,
        settings=json.loads(json.dumps(asdict(snapshot.build.settings))),
        excluded_terms=snapshot.excluded_terms,
        spec=expansion.topic.spec,
        rows=expansion.rows.to_dicts(),
    )


def add_run(name: str, expansion: Expansion) -> None:
    """Record a result, unless the last run is the same in everything but its time."""
    run, folder = new_run(expansion), expansion.topic.snapshot.corpus.folder
    with folder.working(run.corpus):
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
    rows = expand(find_topic(snapshot, run.spec)).rows
    if rows.to_dicts() != run.rows:
        raise WorkspaceError(
            f"The replay differs from the run of {run.time} (termweave {run.version}). The documents and settings "
            f"are the same, so the version, a library or the kind of processor differs. {advice}"
        )
    return rows


def compare(folder: Folder, name: str, earlier: str | None) -> pl.DataFrame:
    """List the terms of two runs as new, gone or kept, with the rank and query that each has or last had."""
    *older, new = saved.runs_up_to(folder, name)
    if earlier is None and not older:
        raise InputError(f"{name} has no earlier run. Name another expansion to compare it with.")
    before, after = _terms(older[-1] if earlier is None else saved.find_run(folder, earlier)), _terms(new)
    rows = [
        (term, "kept" if term in before else "new", rank, before.get(term, (None,))[0], query)
        for term, (rank, query) in after.items()
    ] + [(term, "gone", None, rank, query) for term, (rank, query) in before.items() if term not in after]
    schema = pl.Schema(
        {"term": pl.String, "change": pl.String, "rank": pl.Int64, "old_rank": pl.Int64, "query": pl.String}
    )
    return pl.DataFrame(sorted(rows, key=lambda row: ("new", "gone", "kept").index(row[1])), schema, orient="row")


def summary(folder: Folder) -> pl.DataFrame:
    """Describe each run. `current` tells whether it was made from today's documents and settings."""
    manifest = folder.manifest()
    rows = [
        {
            "name": name,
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
        for name in saved.names(folder)
        for number, run in enumerate(saved.runs_up_to(folder, name), 1)
    ]
    return pl.DataFrame(rows) if rows else pl.DataFrame(schema={"name": pl.String, "run": pl.Int64})


def is_outdated(expansion: Saved, snapshot: Snapshot) -> bool:
    """Tell whether the analyst has judged, excluded or set anything since the last run."""
    run = expansion.runs[-1]
    then = run.spec.judgements, run.excluded_terms, Settings(**run.settings)
    return then != (expansion.in_force(), snapshot.excluded_terms, snapshot.build.settings)


def _terms(run: Run) -> dict[str, tuple[int, str]]:
    terms: dict[str, tuple[int, str]] = {}
    for row in run.rows:
        for path in row["paths"]:
            terms.setdefault(path[-1], (row["rank"], row["query"]))
    return terms
