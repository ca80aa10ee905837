"""Save and replay runs of an expansion."""

import json
from dataclasses import asdict, replace
from importlib.metadata import version

import polars as pl

from termweave.loaders.errors import WorkspaceError
from termweave.service.build.snapshot import Snapshot
from termweave.service.expansion import saved
from termweave.service.expansion.expand import Expansion, expand
from termweave.service.expansion.proposal import Proposal
from termweave.service.expansion.saved import Run, Saved, now
from termweave.service.expansion.spec import ExpansionSpec
from termweave.service.expansion.topic import find_topic
from termweave.service.search.query import write
from termweave.service.storage.folder import Folder
from termweave.service.storage.settings import Settings

_ADVICE = "`termweave export` still prints the saved rows, and `termweave expand --name` makes a new run."


def new_run(expansion: Expansion) -> Run:
    """Describe a result, with all that it came from."""
    snapshot, spec, focus = expansion.topic.snapshot, expansion.topic.spec, expansion.topic.focus
    is_widened = spec.seeds and (focus.seeds, focus.exclude) != (spec.seeds, spec.exclude)
    return Run(
        time=now(),
        version=version("termweave"),
        corpus=snapshot.corpus.hash,
        build=snapshot.build.name,
        settings=json.loads(json.dumps(asdict(snapshot.build.settings))),
        **snapshot.statements.as_stored(),
        seed_query=write(Proposal((), focus.seeds, 0, ()).query(focus.exclude)) if is_widened else None,
        spec=spec,
        rows=expansion.rows.to_dicts(),
        vectors_from=snapshot.build.origin.vectors_from,
    )


def add_run(name: str, expansion: Expansion) -> None:
    """Record a result, unless the last run is the same in everything but its time."""
    run, folder = new_run(expansion), expansion.topic.snapshot.corpus.folder
    with folder.working(run.corpus):
        matched = expansion.topic.snapshot.corpus.hashes.filter(expansion.matched).to_frame()
        run = replace(run, matched=saved.write_table(folder, name, matched))
        runs = saved.runs_up_to(folder, name) if saved.path_of(folder, name).exists() else []
        if not runs or replace(runs[-1], time=run.time) != run:
            saved.write_runs(folder, name, [*runs, run])


def queries_to_keep(runs: list[Run], spec: ExpansionSpec, corpus: str) -> tuple[str, ...]:
    """Return the queries of the last run that was asked the same of other documents."""
    alike = [run for run in runs if run.spec == spec and run.corpus != corpus]
    return tuple(row["query"] for row in alike[-1].rows) if alike else ()


def replay(runs: list[Run], snapshot: Snapshot, *, advice: str = _ADVICE) -> pl.DataFrame:
    """Compute the last run again, with the judgements and statements of its time, and check that it is the same."""
    run, build = runs[-1], snapshot.build
    if run.corpus != snapshot.corpus.hash:
        raise WorkspaceError(f"The corpus has changed since {run.time}, when its hash was {run.corpus[:12]}. {advice}")
    then, today = asdict(Settings(**run.settings)), asdict(build.settings)
    if changed := [f"{name} was {value}" for name, value in then.items() if value != today[name]]:
        raise WorkspaceError(
            f"The settings have changed since {run.time}: {'; '.join(changed)}. Build with those to replay."
        )
    if run.statements != snapshot.statements:
        snapshot = Snapshot(snapshot.corpus, snapshot.plain_build, run.statements)
    rows = expand(find_topic(snapshot, run.spec), queries_to_keep(runs, run.spec, run.corpus)).rows
    if rows.to_dicts() != run.rows:
        if run.build != build.name and (run.vectors_from or build.origin.vectors_from):
            raise WorkspaceError(
                f"The replay differs from the run of {run.time}. The documents and settings are the same, but the "
                f"vectors are not: that run's build was {_kind(run.vectors_from)}, and today's is "
                f"{_kind(build.origin.vectors_from)}. {advice}"
            )
        raise WorkspaceError(
            f"The replay differs from the run of {run.time} (termweave {run.version}). The documents and settings "
            f"are the same, so the version, a library, the encoder or the processor differs. {advice}"
        )
    return rows


def _kind(vectors_from: str | None) -> str:
    return f"an update of build {vectors_from}" if vectors_from else "a full one"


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
            "width": run.spec.width if run.spec.model == "auto" else None,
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
    """Tell whether the analyst has judged, stated or set anything since the last run."""
    run = expansion.runs[-1]
    then = run.spec.judgements, run.statements, Settings(**run.settings)
    return then != (expansion.to_hand_over(), snapshot.statements, snapshot.build.settings)
