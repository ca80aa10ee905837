"""Record, undo and ask for an analyst's verdicts."""

import getpass
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import get_args

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis.focus import matching, unknown_word
from termweave.service.analysis.results import with_snippets
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import top
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import log, saved
from termweave.service.expansion.expand import Expansion
from termweave.service.expansion.saved import now
from termweave.service.expansion.spec import Judgement, Kind
from termweave.service.expansion.topic import Topic
from termweave.service.storage.folder import Folder
from termweave.service.storage.settings import require_choice
from termweave.service.text.spellings import fold

_COLUMNS = pl.Schema(
    {"number": pl.Int64(), **dict.fromkeys(("kind", "subject", "hash"), pl.String()), "accepted": pl.Boolean()}
    | dict.fromkeys(("author", "time", "undone_by", "undone_time"), pl.String())
)


def record(
    corpus: Corpus, build: Build | None, name: str, verdicts: Sequence[tuple[Kind, str, bool]], author: str | None
) -> list[Judgement]:
    """Add verdicts of (kind, term or id, accepted). If one names nothing in the corpus, none is added.

    While another process makes the `build`, terms are taken as they were typed.
    """
    folder, who, time = corpus.folder, _who(author), now()
    with folder.working(corpus.hash):
        expansion, added = saved.load(folder, name), []
        first = max((item.number for item in expansion.judgements), default=0) + 1
        for number, (kind, given, accepted) in enumerate(verdicts, first):
            require_choice("kind", kind, get_args(Kind))
            subject, digest = (_term(build, given), None) if kind == "term" else _document(corpus, given)
            if kind == "term" and accepted and build:
                _require_findable(build, subject, expansion.spec().exclude)
            added.append(
                Judgement(
                    number=number, kind=kind, subject=subject, hash=digest, accepted=accepted, author=who, time=time
                )
            )
        log.append(saved.open_log(folder, name), log.judged(added))
    return added


def undo(folder: Folder, name: str, numbers: Sequence[int], author: str | None) -> list[Judgement]:
    """Withdraw the judgements with these numbers, or else the last that stands."""
    with folder.working():
        standing = {item.number: item for item in saved.load(folder, name).judgements if not item.undone_by}
        if not standing or not standing.keys() >= set(numbers):
            raise InputError(
                f"{name} has no such judgement to undo. `termweave judge --name {name} --list` shows them."
            )
        numbers, who, time = numbers or [max(standing)], _who(author), now()
        log.append(saved.open_log(folder, name), log.undone(numbers, who, time))
    return [replace(standing[number], undone_by=who, undone_time=time) for number in numbers]


def table(judgements: Sequence[Judgement]) -> pl.DataFrame:
    """Put judgements in rows."""
    return pl.DataFrame([asdict(item) for item in judgements], schema=_COLUMNS)


def next_documents(topic: Topic, count: int) -> pl.DataFrame:
    """Return the unjudged documents whose relevance is nearest to even, which teach the most about the topic's edge."""
    build = topic.build
    doubt = np.where(
        topic.build.units.groups(topic.focus.seeded | topic.focus.excluded), -np.inf, -np.abs(topic.estimate.logits)
    )
    doubt[topic.estimate.judged] = -np.inf
    documents = build.units.independent[top(doubt, count)]
    rows = with_snippets(build, topic.snapshot.corpus.documents[documents], topic.estimate.anchors)
    relevance = pl.Series("relevance", topic.estimate.relevance[documents]).cast(pl.Float64).round(3)
    return rows.select("id", relevance, build.documents["title"].gather(documents), "snippet", "hash")


def next_terms(expansion: Expansion, count: int) -> pl.DataFrame:
    """Return the unjudged terms of the expansion, those with the most new documents in doubt first."""
    topic = expansion.topic
    judged = {item.subject for item in topic.spec.judgements if item.kind == "term"}
    terms = sorted({path[-1] for paths in expansion.rows["paths"].to_list() for path in paths} - judged)
    postings, fresh = topic.build.postings(terms), ~topic.build.units.groups(topic.focus.seeded | topic.focus.excluded)
    chances = topic.estimate.relevance[topic.build.units.independent]
    doubt = postings @ (chances * (1 - chances) * fresh)
    rows = pl.DataFrame(
        {
            "term": pl.Series(terms, dtype=pl.String),
            "new": (postings @ fresh).astype(int),
            "doubt": doubt.astype(float).round(2),
        }
    )
    return rows[top(doubt, count)]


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


def _require_findable(build: Build, term: str, exclude: Sequence[str]) -> None:
    if exclude and not np.any(matching(build, [term]) & ~matching(build, exclude)):
        raise InputError(
            f"{term!r} cannot be accepted: each of its documents holds an excluded term ({', '.join(exclude)}). "
            "To exclude less, expand the seeds again under the same --name."
        )


def _document(corpus: Corpus, name: str) -> tuple[str, str]:
    found = corpus.named(name).unique("hash", keep="first", maintain_order=True)
    if len(found) > 1:
        raise InputError(
            f"{len(found)} documents have the id {name!r}. Name one by its hash, which `termweave show` prints."
        )
    return found["id"].item(), found["hash"].item()


def _who(author: str | None) -> str:
    return author or getpass.getuser()
