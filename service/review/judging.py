"""Record, undo and ask for an analyst's verdicts."""

import getpass
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import get_args

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis.focus import unknown_word
from termweave.service.analysis.results import with_snippets
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import top
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion.expand import expand
from termweave.service.expansion.saved import Saved, now
from termweave.service.expansion.spec import Judgement, Kind
from termweave.service.expansion.topic import Topic
from termweave.service.storage.settings import require_choice
from termweave.service.text.spellings import fold

_COLUMNS = pl.Schema(
    {"number": pl.Int64(), **dict.fromkeys(("kind", "subject", "hash"), pl.String()), "accepted": pl.Boolean()}
    | dict.fromkeys(("author", "time", "undone_by", "undone_time"), pl.String())
)


def record(
    saved: Saved, corpus: Corpus, build: Build, verdicts: Iterable[tuple[Kind, str, bool]], author: str | None
) -> list[Judgement]:
    """Add verdicts of (kind, term or id, accepted). If one names nothing in the corpus, none is added."""
    added, time = [], now()
    number = max((item.number for item in saved.judgements), default=0)
    for kind, subject, accepted in verdicts:
        require_choice("kind", kind, get_args(Kind))
        name, digest = (_term(build, subject), None) if kind == "term" else _document(corpus, subject)
        number += 1
        added.append(
            Judgement(
                number=number, kind=kind, subject=name, hash=digest, accepted=accepted, author=_who(author), time=time
            )
        )
    saved.judgements += added
    return added


def undo(saved: Saved, numbers: Sequence[int], author: str | None) -> list[Judgement]:
    """Withdraw the judgements with these numbers, or else the last that stands."""
    standing = {item.number: at for at, item in enumerate(saved.judgements) if not item.undone_by}
    if not standing or not standing.keys() >= set(numbers):
        raise InputError(
            f"{saved.name} has no such judgement to undo. `termweave judge --name {saved.name} --list` shows them."
        )
    places = [standing[number] for number in numbers or [max(standing)]]
    for at in places:
        saved.judgements[at] = replace(saved.judgements[at], undone_by=_who(author), undone_time=now())
    return [saved.judgements[at] for at in places]


def table(judgements: Sequence[Judgement]) -> pl.DataFrame:
    """Put judgements in rows."""
    return pl.DataFrame([asdict(item) for item in judgements], schema=_COLUMNS)


def next_documents(topic: Topic, count: int) -> pl.DataFrame:
    """Return the unjudged documents whose relevance is nearest to even, which teach the most about the topic's edge."""
    build = topic.build
    doubt = np.where(topic.nodes(topic.focus.seeded | topic.focus.excluded), -np.inf, -np.abs(topic.logits))
    doubt[topic.verdicts.nodes] = -np.inf
    documents = build.independent[top(doubt, count)]
    rows = with_snippets(build, topic.snapshot.corpus.documents[documents], topic.anchors)
    relevance = pl.Series("relevance", topic.relevance[documents]).cast(pl.Float64).round(3)
    return rows.select("id", relevance, build.documents["title"].gather(documents), "snippet", "hash")


def next_terms(topic: Topic, count: int) -> pl.DataFrame:
    """Return the unjudged terms of the expansion, those with the most new documents in doubt first."""
    judged = {item.subject for item in topic.brief.judgements if item.kind == "term"}
    terms = sorted({path[-1] for paths in expand(topic)["paths"].to_list() for path in paths} - judged)
    holders, fresh = topic.holders(terms), ~topic.nodes(topic.focus.seeded)
    chances = topic.relevance[topic.build.independent]
    doubt = holders @ (chances * (1 - chances) * fresh)
    rows = pl.DataFrame(
        {
            "term": pl.Series(terms, dtype=pl.String),
            "new": (holders @ fresh).astype(int),
            "doubt": doubt.astype(float).round(2),
        }
    )
    return rows[top(doubt, count)]


def _term(build: Build, text: str) -> str:
    term = " ".join(fold(pl.Series([text])).item().strip('" ').split())
    if not build.index.count([term]).nnz:
        raise unknown_word(build, text)
    # Forms of one word are one subject, so that a later verdict replaces an earlier one.
    same = build.vocabulary.filter(
        (build.signatures == build.index.signatures([term]).item()) & pl.Series(build.usable)
    )
    return str(same[0]) if len(same) else term


def _document(corpus: Corpus, name: str) -> tuple[str, str]:
    found = corpus.named(name).unique("hash", keep="first", maintain_order=True)
    if len(found) > 1:
        raise InputError(
            f"{len(found)} documents have the id {name!r}. Name one by its hash, which `termweave show` prints."
        )
    return found["id"].item(), found["hash"].item()


def _who(author: str | None) -> str:
    return author or getpass.getuser()
