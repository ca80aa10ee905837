"""Named expansions on disk: each one's runs and judgements, in one JSON file."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

from termweave.loaders.errors import InputError, WorkspaceError
from termweave.loaders.stores import overlay
from termweave.service.corpus.writing import reporting_disk_errors
from termweave.service.expansion.options import ModelOptions
from termweave.service.expansion.spec import ExpansionSpec, Judgement
from termweave.service.storage.folder import Folder, replacing

EXPANSIONS = "expansions"
_NAME = re.compile(r"\w[\w.-]{0,79}")


@dataclass(frozen=True, kw_only=True)
class Run:
    """One result, with all that is needed to make it again."""

    time: str
    version: str
    corpus: str
    build: str
    settings: dict[str, Any]
    excluded_terms: list[str]
    """The terms that were marked Excluded in the graph store."""
    brief: ExpansionSpec
    rows: list[dict[str, Any]]


@dataclass
class Saved:
    """A named expansion."""

    name: str
    runs: list[Run] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)

    def in_force(self) -> tuple[Judgement, ...]:
        """Return the last standing verdict on each subject, oldest first."""
        last = {(item.kind, item.hash or item.subject): item for item in self.judgements if not item.undone_by}
        return tuple(sorted(last.values(), key=lambda item: item.number))

    def brief(self) -> ExpansionSpec:
        """Return the last run's brief, with today's judgements."""
        return replace(self.runs[-1].brief, judgements=self.in_force())


def now() -> str:
    """Return the time in UTC."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def names(folder: Folder) -> list[str]:
    """List the saved expansions."""
    return sorted(path.stem for path in (folder.path / EXPANSIONS).glob("*.json"))


def load(folder: Folder, name: str, *, create: bool = False) -> Saved:
    """Read a named expansion."""
    path = path_of(folder, name)
    folder.manifest()
    if not path.exists():
        if create:
            return Saved(name)
        known = f"The saved ones are: {', '.join(names(folder))}." if names(folder) else "None is saved yet."
        raise InputError(f"No expansion is named {name!r}. {known} Save one with `termweave expand SEED --name NAME`.")
    try:
        fields = json.loads(path.read_bytes())
        runs = [Run(**run | {"brief": _brief(run["brief"])}) for run in fields["runs"]]
        return Saved(name, runs, [Judgement(**item) for item in fields["judgements"]])
    except (ValueError, KeyError, TypeError) as error:
        raise WorkspaceError(f"{path} is damaged. Restore it from a backup, or delete that file.") from error


def find_run(folder: Folder, reference: str) -> Run:
    """Return the last run of `name`, or the one that `name@number` means."""
    return runs_up_to(folder, reference)[-1]


def runs_up_to(folder: Folder, reference: str) -> list[Run]:
    """Return the runs of an expansion, ending with the one that `reference` means."""
    name, at, number = reference.partition("@")
    runs = load(folder, name).runs
    if at and not (number.isdecimal() and 1 <= int(number) <= len(runs)):
        raise InputError(f"{name} has runs 1 to {len(runs)}, so there is no {reference}.")
    return runs[: int(number)] if at else runs


@contextmanager
def editing(folder: Folder, name: str, *, create: bool = False) -> Iterator[Saved]:
    """Change a named expansion under the workspace's lock. It is written whole, or not at all."""
    with reporting_disk_errors(folder), folder.writing():
        saved = load(folder, name, create=create)
        yield saved
        with replacing(path_of(folder, name)) as draft:
            draft.write_text(json.dumps(asdict(saved), ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def path_of(folder: Folder, name: str) -> Path:
    """Return a named expansion's file."""
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name an expansion. Use up to 80 letters, digits, dots, dashes and underscores."
        )
    return folder.path / EXPANSIONS / f"{name}.json"


def graph_rows(folder: Folder) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the last run of each expansion for the graph: the expansions, and the terms that each found."""
    expansions, found = [], []
    for name in names(folder):
        run = load(folder, name).runs[-1]
        expansions.append((name, list(run.brief.seeds), run.brief.model, [row["query"] for row in run.rows], run.time))
        for row in run.rows:
            for path in row["paths"]:
                parent = path[-2] if path[1:] else None
                found.append((name, path[-1], row["rank"], row["score"], row["query"], len(path) - 1, parent))
    terms = pl.DataFrame(found, overlay.FOUND_ROWS, orient="row")
    terms = terms.unique(["name", "term"], keep="first", maintain_order=True)
    return pl.DataFrame(expansions, overlay.EXPANSIONS, orient="row"), terms


def _brief(fields: dict[str, Any]) -> ExpansionSpec:
    return ExpansionSpec(
        seeds=tuple(fields["seeds"]),
        exclude=tuple(fields["exclude"]),
        model=fields["model"],
        top=fields["top"],
        options=ModelOptions(**fields["options"]),
        judgements=tuple(Judgement(**item) for item in fields["judgements"]),
    )
