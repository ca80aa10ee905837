"""Named expansions on disk: the runs of each in one JSON file, and its judgements in a log."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any

import polars as pl

from termweave.loaders.errors import InputError, WorkspaceError
from termweave.loaders.stores.statements import Statements
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import log
from termweave.service.expansion.options import ModelOptions
from termweave.service.expansion.proposal import Proposal
from termweave.service.expansion.spec import ExpansionSpec, Judgement
from termweave.service.search.query import Query, parse
from termweave.service.storage import atomic
from termweave.service.storage.atomic import parquet, write_bytes, write_json
from termweave.service.storage.folder import EXPANSIONS, JUDGEMENTS, WORK, Folder
from termweave.service.storage.stamps import file_states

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
    """The terms that were stated to be excluded."""
    spec: ExpansionSpec
    rows: list[dict[str, Any]]
    matched: str | None = None
    """The name of the table of the documents that its seeds and queries matched. Format 1 has none."""
    vectors_from: str | None = None
    """If its build was an update, the full build whose vectors that carried forward."""
    links: list[list[str]] = field(default_factory=list)
    """The other statements in force: each a kind and two terms."""
    seed_query: str | None = None
    """What was searched for as the seeds, if statements made that more than they say."""

    @property
    def statements(self) -> Statements:
        """All that analysts had stated about terms."""
        return Statements.stored(self.excluded_terms, self.links)

    def queries(self) -> list[Query]:
        """Return the seeds' query, if there are seeds, and then each row's."""
        seeds = [Proposal((), self.spec.seeds, 0, ()).query(self.spec.exclude)] if self.spec.seeds else []
        return [*([parse(self.seed_query)] if self.seed_query else seeds), *(parse(row["query"]) for row in self.rows)]


@dataclass(frozen=True)
class Saved:
    """A named expansion."""

    name: str
    runs: list[Run]
    judgements: list[Judgement]
    other_events: list[log.Event]

    def events(self, kind: str) -> list[log.Event]:
        """Return the log's events of one kind, oldest first."""
        return [event for event in self.other_events if event["event"] == kind]

    def in_force(self) -> tuple[Judgement, ...]:
        """Return the last standing verdict on each subject, in the order of their numbers."""
        return tuple(sorted({item.about: item for item in self._standing()}.values(), key=attrgetter("number")))

    def disputes(self) -> list[Judgement]:
        """Return each reviewer's last verdict on the subjects where they differ, and have since any was settled."""
        views: dict[tuple[str, str], dict[str, Judgement]] = {}
        if len({item.author for item in self.judgements}) > 1:
            for item in self._standing():
                views[item.about] = ({} if item.settles else views.get(item.about, {})) | {item.author: item}
        differing = (held.values() for held in views.values() if len({item.accepted for item in held.values()}) > 1)
        return [item for held in differing for item in held]

    def _standing(self) -> list[Judgement]:
        """Verdicts from a colleague's file may be older than their numbers say."""
        return sorted((item for item in self.judgements if not item.undone_by), key=attrgetter("time"))

    def spec(self) -> ExpansionSpec:
        """Return what the last run was asked, with today's judgements."""
        return replace(self.runs[-1].spec, judgements=self.in_force())

    def to_hand_over(self) -> tuple[Judgement, ...]:
        """Return the verdicts that shape a report's or an export's queries.

        They are today's, but an audited run keeps its own until it is run again or a term is judged. Otherwise judging
        the audit's sample would replace the very queries that it measures.
        """
        audits, then = self.events("audit"), self.runs[-1].spec
        is_audited = bool(audits) and audits[-1]["run"] == len(self.runs)
        has_same_terms = then.before_documents() == self.spec().before_documents()
        return then.judgements if is_audited and has_same_terms else self.in_force()


def now() -> str:
    """Return the time in UTC."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def names(folder: Folder) -> list[str]:
    """List the saved expansions."""
    return sorted(path.stem for path in (folder.path / EXPANSIONS).glob("*.json") if _NAME.fullmatch(path.stem))


def load(folder: Folder, name: str) -> Saved:
    """Read a named expansion."""
    runs, judgements = _read(folder, name)
    file = _log_of(folder, name)
    judgements, others = log.read(file) if file.exists() else (judgements, [])
    return Saved(name, runs, _brought_up_to_date(judgements, Corpus(folder)), others)


def find_run(folder: Folder, reference: str) -> Run:
    """Return the last run of `name`, or the one that `name@number` means."""
    return runs_up_to(folder, reference)[-1]


def runs_up_to(folder: Folder, reference: str) -> list[Run]:
    """Return the runs of an expansion, ending with the one that `reference` means."""
    name, at, number = reference.partition("@")
    runs, _ = _read(folder, name)
    if at and not (number.isdecimal() and 1 <= int(number) <= len(runs)):
        raise InputError(f"{name} has runs 1 to {len(runs)}, so there is no {reference}.")
    return runs[: int(number)] if at else runs


def write_runs(folder: Folder, name: str, runs: list[Run]) -> None:
    """Replace an expansion's runs. The caller holds the lock on the work."""
    open_log(folder, name)
    write_json(path_of(folder, name), {"name": name, "runs": [asdict(run) for run in runs]})


def open_log(folder: Folder, name: str) -> Path:
    """Return an expansion's log, to write to it. One of format 1 first has its judgements moved there."""
    file = _log_of(folder, name)
    if not file.exists():
        log.create(file, _read(folder, name)[1] if path_of(folder, name).exists() else [])
    return file


def write_table(folder: Folder, name: str, table: pl.DataFrame) -> str:
    """Keep a table of hashes for an expansion, and return its name. The caller holds the lock on the work."""
    content = parquet(table)
    file = _tables_of(folder, name) / f"{hashlib.sha256(content).hexdigest()[:16]}.parquet"
    file.parent.parent.mkdir(mode=0o700, exist_ok=True)
    write_bytes(file, content)
    return file.stem


def read_table(folder: Folder, name: str, table: str) -> pl.DataFrame:
    """Undo `write_table`."""
    file = _tables_of(folder, name) / f"{table}.parquet"
    try:
        return pl.read_parquet(file.read_bytes())
    except (FileNotFoundError, pl.exceptions.PolarsError) as error:
        raise WorkspaceError(f"{file} is missing or damaged. Restore it from a backup.") from error


def mark_seen(folder: Folder, name: str, hashes: Iterable[str]) -> None:
    """Record that some documents of an expansion's results have been handed on."""
    with folder.working():
        _read(folder, name)
        if listed := sorted(set(hashes)):
            log.append(open_log(folder, name), {"event": "seen", "hashes": listed, "time": now()})


def delete(folder: Folder, name: str) -> None:
    """Delete an expansion, with its runs and judgements."""
    with folder.working():
        _read(folder, name)
        _log_of(folder, name).unlink(missing_ok=True)
        path_of(folder, name).unlink()
        atomic.delete(_tables_of(folder, name))


def path_of(folder: Folder, name: str) -> Path:
    """Return the file of a named expansion's runs."""
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name an expansion. Use up to 80 letters, digits, dots, dashes and underscores."
        )
    return folder.path / EXPANSIONS / f"{name}.json"


def files_of(folder: Folder, name: str) -> list[Path]:
    """Return the files of its runs and of its judgements."""
    return [path_of(folder, name), _log_of(folder, name)]


def _brought_up_to_date(judgements: list[Judgement], corpus: Corpus) -> list[Judgement]:
    """Move verdicts to the texts that replaced theirs, and give a dormant one its id back if its document returned."""
    replacements = dict(corpus.replacements.iter_rows())
    has_dormant = any(item.subject == item.hash for item in judgements)
    ids = dict(corpus.documents.select("hash", "id").iter_rows()) if has_dormant else {}

    def updated(item: Judgement) -> Judgement:
        current = replacements.get(item.hash, item.hash)
        subject = ids.get(current, item.subject) if item.subject == item.hash else item.subject
        return replace(item, subject=subject, hash=current)

    return list(map(updated, judgements)) if replacements or has_dormant else judgements


def _tables_of(folder: Folder, name: str) -> Path:
    return folder.path / WORK / f"{path_of(folder, name).stem}.tables"


def _log_of(folder: Folder, name: str) -> Path:
    return folder.path / JUDGEMENTS / f"{path_of(folder, name).stem}.jsonl"


def _read(folder: Folder, name: str) -> tuple[list[Run], list[Judgement]]:
    """Return the runs, and the judgements that format 1 kept in the same file."""
    path = path_of(folder, name)
    folder.manifest()
    if not path.exists():
        known = f"The saved ones are: {', '.join(names(folder))}." if names(folder) else "None is saved yet."
        raise InputError(f"No expansion is named {name!r}. {known} Save one with `termweave expand SEED --name NAME`.")
    try:
        return _parsed(path, *file_states([path]))
    except (ValueError, KeyError, TypeError) as error:
        raise WorkspaceError(f"{path} is damaged. Restore it from a backup, or delete that file.") from error


@lru_cache(2)
def _parsed(path: Path, _state: object) -> tuple[list[Run], list[Judgement]]:
    fields = json.loads(path.read_bytes())
    return list(map(run_of, fields["runs"])), [Judgement(**item) for item in fields.get("judgements", ())]


def run_of(fields: dict[str, Any]) -> Run:
    """Make a run of its JSON."""
    spec = fields.pop("spec", None) or fields.pop("brief")  # Format 1 called it a brief.
    spec |= {name: tuple(spec.get(name, ())) for name in ("seeds", "exclude", "focus")}
    spec["options"] = ModelOptions(**spec["options"])
    spec["judgements"] = tuple(Judgement(**item) for item in spec["judgements"])
    return Run(**fields, spec=ExpansionSpec(**spec))
