"""Erase from saved expansions the words that no document holds any longer. All other work stays."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from termweave.service.expansion import log, saved
from termweave.service.expansion.saved import Run, Saved
from termweave.service.expansion.spec import Judgement
from termweave.service.search.query import parse, phrases
from termweave.service.storage.folder import Folder


def words(expansion: Saved) -> set[str]:
    """Return every word and phrase that an expansion holds."""
    held = {item.subject for item in expansion.judgements if item.kind == "term"}
    for run in expansion.runs:
        held.update(run.spec.seeds, run.spec.exclude, run.statements.words)
        held.update(term for row in run.rows for path in row["paths"] for term in path)
    return held


def losses(expansion: Saved, gone: Collection[str]) -> Counter[str]:
    """Count what `redact` would erase."""
    return Counter(
        {
            "verdict(s) on terms": sum(_is_on(gone, item) for item in expansion.judgements),
            "saved row(s)": sum(_needs(gone, run, row) for run in expansion.runs for row in run.rows),
        }
    )


def redact(folder: Folder, expansion: Saved, gone: Collection[str], hashes: Collection[str]) -> None:
    """Erase the verdicts on the terms that are `gone`, and the rows that need them.

    A verdict on a document that is not among `hashes` keeps only its hash. The seeds stay, as the analyst typed them.
    """

    def judgements(before: Iterable[Judgement]) -> tuple[Judgement, ...]:
        kept = (item for item in before if not _is_on(gone, item))
        return tuple(
            replace(item, subject=item.hash) if item.hash and item.hash not in hashes else item for item in kept
        )

    runs = [
        replace(
            run,
            spec=replace(run.spec, judgements=judgements(run.spec.judgements)),
            **run.statements.without(gone).as_stored(),
            seed_query=None if run.seed_query and _has_stated(gone, run, run.seed_query) else run.seed_query,
            rows=[_with_shorter_paths(row, gone) for row in run.rows if not _needs(gone, run, row)],
        )
        for run in expansion.runs
    ]
    log.rewrite(saved.open_log(folder, expansion.name), judgements)
    saved.write_runs(folder, expansion.name, runs)


def _with_shorter_paths(row: dict[str, Any], gone: Collection[str]) -> dict[str, Any]:
    paths = [[term for term in path if term not in gone] for path in row["paths"]]
    return row if paths == row["paths"] else row | {"paths": paths, "path": "; ".join(map(" > ".join, paths))}


def _is_on(gone: Collection[str], judgement: Judgement) -> bool:
    return judgement.kind == "term" and judgement.subject in gone


def _needs(gone: Collection[str], run: Run, row: dict[str, Any]) -> bool:
    return any(path[-1] in gone for path in row["paths"]) or _has_stated(gone, run, row["query"])


def _has_stated(gone: Collection[str], run: Run, query: str) -> bool:
    """Tell whether a query holds a word that is gone, and was there as the same as another."""
    stated = {word for group in run.statements.groups for word in group if word in gone}
    return bool(stated) and not stated.isdisjoint(phrases(parse(query)))
