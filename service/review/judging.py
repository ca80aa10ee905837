"""Record and undo analysts' verdicts."""

import getpass
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple, get_args

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis.focus import matching, unknown_word
from termweave.service.build.stored import Build
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import log, saved
from termweave.service.expansion.saved import Saved, now
from termweave.service.expansion.spec import Judgement, Kind
from termweave.service.storage.folder import Folder
from termweave.service.storage.settings import require_choice
from termweave.service.text.spellings import fold

_COLUMNS = pl.Schema(
    {"number": pl.Int64(), **dict.fromkeys(("kind", "subject", "hash"), pl.String()), "accepted": pl.Boolean()}
    | dict.fromkeys(("author", "time", "undone_by", "undone_time"), pl.String())
    | dict.fromkeys(("settles", "disputed"), pl.Boolean())
)
_HASH = re.compile("[0-9a-f]{32}")


class Verdict(NamedTuple):
    """A verdict as it is given. One that was recorded elsewhere brings its own `time`, and keeps it."""

    kind: Kind
    subject: str
    """The term, or the document's id or hash."""
    accepted: bool
    author: str | None = None
    time: str | None = None
    undone_by: str | None = None
    undone_time: str | None = None
    settles: bool = False


def verdicts_of(given: Iterable[Sequence[Any]] | pl.DataFrame) -> list[Verdict]:
    """Take tuples, or the rows of a `table`."""
    if isinstance(given, pl.DataFrame):
        given = given.with_columns(subject=pl.coalesce("hash", "subject")).select(Verdict._fields).rows()
    return [Verdict(*verdict) for verdict in given]


def record(
    corpus: Corpus, build: Build | None, name: str, verdicts: Sequence[Verdict], author: str | None
) -> list[Judgement]:
    """Add verdicts. If one names nothing in the corpus, none is added. One that is on record already is passed over.

    While another process makes the `build`, terms are taken as they were typed.
    """
    folder, who, time = corpus.folder, author or getpass.getuser(), now()
    documents = _documents(corpus, [verdict.subject for verdict in verdicts if verdict.kind == "document"])
    with folder.working(corpus.hash):
        expansion, added = saved.load(folder, name), list[Judgement]()
        first = max((item.number for item in expansion.judgements), default=0) + 1
        on_record = Counter(map(_identity, expansion.judgements if any(item.time for item in verdicts) else ()))
        withdrawn = []
        for verdict in verdicts:
            require_choice("kind", verdict.kind, get_args(Kind))
            subject, digest = _subject(verdict, documents, build, expansion)
            own: dict[str, Any] = {"subject": subject, "author": verdict.author or who}
            own["time"] = _time(verdict.time) or time
            item = Judgement(**verdict._asdict() | own, number=first + len(added), hash=digest)
            if verdict.time and on_record[_identity(item)]:
                on_record[_identity(item)] -= 1
                withdrawn += [item] if item.undone_by else []
            else:
                added.append(item)
        file = saved.open_log(folder, name)
        if added:
            log.append(file, log.judged(added))
        for item in withdrawn:
            if same := [
                old.number for old in expansion.judgements if _identity(old) == _identity(item) and not old.undone_by
            ]:
                log.append(file, log.undone(same[:1], str(item.undone_by), item.undone_time or time))
    return added


def undo(folder: Folder, name: str, numbers: Sequence[int], author: str | None) -> list[Judgement]:
    """Withdraw the judgements with these numbers, or else the last that stands."""
    with folder.working():
        standing = {item.number: item for item in saved.load(folder, name).judgements if not item.undone_by}
        if not standing or not standing.keys() >= set(numbers):
            raise InputError(
                f"{name} has no such judgement to undo. `termweave judge --name {name} --list` shows them."
            )
        numbers, who, time = numbers or [max(standing)], author or getpass.getuser(), now()
        log.append(saved.open_log(folder, name), log.undone(numbers, who, time))
    return [replace(standing[number], undone_by=who, undone_time=time) for number in numbers]


def table(judgements: Sequence[Judgement], expansion: Saved) -> pl.DataFrame:
    """Put some of an expansion's judgements in rows."""
    disputed = {item.number for item in expansion.disputes()}
    return pl.DataFrame([vars(item) | {"disputed": item.number in disputed} for item in judgements], schema=_COLUMNS)


def _identity(item: Judgement) -> tuple[object, ...]:
    return *item.about, item.accepted, item.author, item.time


def _time(given: str | None) -> str | None:
    if not given:
        return None
    try:
        moment = datetime.fromisoformat(given)
    except ValueError as error:
        raise InputError(
            f"The time {given!r} can be read in more than one way. Write it as 2024-03-31T18:00."
        ) from error
    moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    if moment > datetime.now(UTC):
        raise InputError(f"The time {given!r} has not come yet, so that verdict would overrule later ones. Correct it.")
    return moment.isoformat(timespec="seconds")


def _subject(
    verdict: Verdict, documents: dict[str, dict[str, str]], build: Build | None, expansion: Saved
) -> tuple[str, str | None]:
    """Return the term as the vocabulary has it, or the document's id and hash."""
    name = str(verdict.subject)
    if verdict.kind == "term":
        term = _term(build, name)
        if build and verdict.accepted and not verdict.time:
            _require_findable(build, term, expansion.runs[-1].spec.exclude)
        if build and not verdict.accepted and not verdict.time:
            _require_no_seed(build, term, expansion.runs[-1].spec.seeds)
        return term, None
    found = documents.get(name, {})
    if len(found) > 1:
        raise InputError(
            f"{len(found)} documents have the id {name!r}. Name one by its hash, which `termweave show` prints."
        )
    if found:
        ((digest, first_id),) = found.items()
        return first_id, digest
    if verdict.time and _HASH.fullmatch(name):  # It lies dormant until its document comes.
        return name, name
    raise InputError(f"No document has the id {name!r}. `termweave search` prints ids.")


def _documents(corpus: Corpus, names: list[str]) -> dict[str, dict[str, str]]:
    """Return, for each id or hash, the hashes that it names with an id of each."""
    named = pl.Series(list(map(str, names)), dtype=pl.String).implode()
    rows = corpus.occurrences.filter(pl.col("id").is_in(named) | pl.col("hash").is_in(named))
    documents: dict[str, dict[str, str]] = {}
    for own_id, digest in rows.select("id", "hash").iter_rows():
        for name in (own_id, digest):
            documents.setdefault(name, {}).setdefault(digest, own_id)
    return documents


def _term(build: Build | None, text: str) -> str:
    term = " ".join(fold(pl.Series([text])).item().strip('" ').split())
    if build is None:
        return term
    if not build.index.count([term]).nnz:
        raise unknown_word(build, text)
    # Forms of one word are one subject, so that a later verdict replaces an earlier one.
    same = build.vocabulary.filter(
        (build.signatures == build.index.signatures([term]).item()) & pl.Series(build.usable)
    )
    return str(same[0]) if len(same) else term


def _require_no_seed(build: Build, term: str, seeds: Sequence[str]) -> None:
    own, *of_seeds = build.index.signatures([term, *seeds])
    if own in of_seeds:
        raise InputError(
            f"{term!r} cannot be rejected: it is a form of the seed {seeds[of_seeds.index(own)]!r}. "
            "To do without it, expand other seeds."
        )


def _require_findable(build: Build, term: str, exclude: Sequence[str]) -> None:
    if exclude and not np.any(matching(build, [term]) & ~matching(build, exclude)):
        raise InputError(
            f"{term!r} cannot be accepted: each of its documents holds an excluded term ({', '.join(exclude)}). "
            "To exclude less, expand the seeds again under the same --name."
        )
