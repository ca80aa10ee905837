"""Add documents to a workspace, whole or not at all."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.readers import walk
from termweave.loaders.readers.batches import Batch, Found
from termweave.loaders.readers.memory import read_memory
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Skip
from termweave.service.compute.parallel import Workers
from termweave.service.corpus.ledger import Ledger
from termweave.service.corpus.merging import merge, within
from termweave.service.corpus.reading import batches
from termweave.service.corpus.stored import SKIPPED, STORED_OCCURRENCES, Corpus
from termweave.service.corpus.writing import PartWriter, commit, reporting_disk_errors
from termweave.service.storage.folder import Folder

_SHOWN = 5

logger = logging.getLogger("termweave")


@dataclass(frozen=True)
class IngestResult:
    """What one ingest read. `records` is the sum of the other three."""

    records: int
    documents: int
    """Texts new to the workspace."""
    duplicates: int
    """Records whose text it already held, from this ingest or an earlier one."""
    skipped: int
    """Records and files that gave no document."""


def ingest(
    folder: Folder,
    paths: Sequence[Path],
    options: ReadOptions,
    *,
    workers: Workers | None = None,
    progress: Progress = silent,
) -> IngestResult:
    """Add the documents in files, folders and archives. The path `-` is standard input."""
    walk.check_paths(paths)

    def read(ledger: Ledger) -> Iterator[Batch]:
        items = walk.read(paths, options, exclude=folder.path, passes_over=ledger.passes_over)
        return batches(items, workers or Workers())

    return _store(folder, read, [walk.location(path) for path in paths], options, progress)


def ingest_records(
    folder: Folder, records: Iterable[Mapping[str, Any]] | pl.DataFrame, options: ReadOptions, *, source: str
) -> IngestResult:
    """Add documents held in memory. Their fields are found as a table's are, and their `file` is `<source>`."""
    items = read_memory(records, options, source=source)
    return _store(folder, lambda _: batches(items, Workers(1)), [], options, silent)


def _store(
    folder: Folder,
    read: Callable[[Ledger], Iterator[Batch]],
    paths: list[str],
    options: ReadOptions,
    progress: Progress,
) -> IngestResult:
    with reporting_disk_errors(folder), folder.writing(create=True) as manifest:
        corpus, ledger = Corpus(folder, manifest), Ledger(folder, options)
        old = corpus.stored_occurrences()
        parts = PartWriter(folder, old)
        held = len(parts.numbers)
        frames: list[pl.DataFrame] = []
        skips: list[Skip] = []
        garbled: Counter[str] = Counter()
        records = 0
        for batch in read(ledger):
            if options.strict and (broken := next((skip for skip in batch.skips if skip.broken), None)):
                raise InputError(f"{_describe(broken)} Nothing was added; without --strict it would be skipped.")
            parts.add(batch.texts)
            if batch.found:
                frames.append(_frame(batch.found, parts.numbers))
            skips += batch.skips
            garbled.update(batch.garbled)
            records += len(batch.found) + len(batch.skips)
            progress("Reading", records, None)
        if not frames and not ledger.unchanged:
            raise InputError(_nothing_read(skips))
        parts.flush()
        documents = len(parts.numbers) - held
        parts.numbers.clear()
        new = pl.concat(frames) if frames else old.clear().cast({"part": pl.UInt32})
        new = new.with_columns(part=pl.Series(parts.names).gather(new["part"]))
        listed = pl.DataFrame([skip[:3] for skip in skips], schema=SKIPPED, orient="row")
        # What was skipped in these paths before is out of date. Streams never repeat, so their skips stay.
        unread = within([file for file, entry in ledger.unchanged.items() if entry.skipped])
        earlier = corpus.skipped.filter(unread | ~within([path for path in paths if path != walk.STDIN]))
        commit(folder, manifest, merge(old, new.select(old.columns)), pl.concat([earlier, listed]))
        ledger.save(new["file"].value_counts().iter_rows(), skips)
    progress("Reading", records, records)
    _warn(skips, garbled)
    found = new.height + sum(entry.found for entry in ledger.unchanged.values())
    skipped = len(skips) + sum(entry.skipped for entry in ledger.unchanged.values())
    return IngestResult(found + skipped, documents, found - documents, skipped)


def _frame(found: list[Found], parts: Mapping[str, int]) -> pl.DataFrame:
    columns: dict[str, Any] = dict(zip(Found._fields, zip(*found, strict=True), strict=True))
    # Polars splits strings far faster than it converts Python's nested lists.
    columns["labels"] = ["\0".join(labels) or None for labels in columns["labels"]]
    schema = {name: STORED_OCCURRENCES[name] for name in columns} | {"labels": pl.String()}
    return pl.DataFrame(columns, schema=schema).with_columns(
        pl.col("labels").str.split("\0").fill_null([]),
        part=pl.Series([parts[key] for key in columns["hash"]], dtype=pl.UInt32),
    )


def _describe(skip: Skip) -> str:
    return f"{skip.file}{'' if skip.row is None else f', row {skip.row}'}: {skip.reason}"


def _nothing_read(skips: list[Skip]) -> str:
    if not skips:
        return "Nothing could be read: there are no files or records there. Check the path."
    examples = {skip.reason: skip for skip in reversed(skips)}
    shown = sorted(examples.values(), key=lambda skip: (not skip.broken, skip.file, skip.row or 0))[:_SHOWN]
    more = f" ({len(skips) - len(shown):,} more were skipped.)" if len(skips) > len(shown) else ""
    return f"Nothing could be read. {' '.join(map(_describe, shown))}{more}"


def _warn(skips: list[Skip], garbled: Counter[str]) -> None:
    broken = [skip for skip in skips if skip.broken]
    for skip in broken[:_SHOWN]:
        logger.warning("Skipped %s", _describe(skip))
    if len(broken) > _SHOWN:
        logger.warning("Skipped %s more broken files or records.", f"{len(broken) - _SHOWN:,}")
    if garbled:
        logger.warning(
            "%s records hold characters that could not be decoded, most of them in %s. "
            "If that file has another encoding, remove it and ingest it with --encoding.",
            f"{garbled.total():,}",
            garbled.most_common(1)[0][0],
        )
