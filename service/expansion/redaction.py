"""Erase from saved expansions the words that no document holds any longer. All other work stays."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from termweave.service.expansion import log, saved
from termweave.service.expansion.saved import Saved
from termweave.service.expansion.spec import Judgement
from termweave.service.storage.folder import Folder


def words(expansion: Saved) -> set[str]:
    """Return every word and phrase that an expansion holds."""
    held = {item.subject for item in expansion.judgements if item.kind == "term"}
    for run in expansion.runs:
        held.update(run.spec.seeds, run.spec.exclude, run.excluded_terms)
        held.update(term for row in run.rows for path in row["paths"] for term in path)
    return held


def losses(expansion: Saved, gone: Collection[str]) -> Counter[str]:
    """Count what `redact` would erase."""
    return Counter(
        {
            "verdict(s) on terms": sum(_is_on(gone, item) for item in expansion.judgements),
            "saved row(s)": sum(_needs(gone, row) for run in expansion.runs for row in run.rows),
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
            excluded_terms=[term for term in run.excluded_terms if term not in gone],
            rows=[_with_shorter_paths(row, gone) for row in run.rows if not _needs(gone, row)],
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


def _needs(gone: Collection[str], row: dict[str, Any]) -> bool:
    return any(path[-1] in gone for path in row["paths"])
