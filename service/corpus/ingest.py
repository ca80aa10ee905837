"""Add documents to a workspace, whole or not at all."""

import logging
import mmap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.readers import walk
from termweave.loaders.readers.batches import Batch, Found
from termweave.loaders.readers.memory import read_memory
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Skip
from termweave.service.compute.arrays import offsets_of, owners
from termweave.service.compute.workers import Workers
from termweave.service.corpus import rereading
from termweave.service.corpus.ledger import Ledger
from termweave.service.corpus.merging import merge, within
from termweave.service.corpus.reading import batches
from termweave.service.corpus.stored import FIELDS, SKIPPED, STORED_OCCURRENCES, Corpus
from termweave.service.corpus.writing import PartWriter, commit, without_orphans
from termweave.service.storage.folder import Folder
from termweave.service.storage.stamps import digest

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
    with folder.writing(create=True) as manifest:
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
        readings = ledger.readings(new["file"].unique())
        reading = pl.col("file").replace_strict(
            list(readings), list(map(str, readings.values())), default=None, return_dtype=pl.String
        )
        new = new.with_columns(part=pl.Series(parts.names).gather(new["part"]), reading=reading).select(old.columns)
        cut_short = {skip.file for skip in skips if skip.broken and skip.row is None}
        whole = {file: reading for file, reading in readings.items() if file not in cut_short}
        occurrences, replacements = _merged(corpus, old, new, whole, options)
        listed = pl.DataFrame([skip[:3] for skip in skips], schema=SKIPPED, orient="row")
        # What was skipped in these paths before is out of date. Streams never repeat, so their skips stay.
        unread = within([file for file, entry in ledger.unchanged.items() if entry.skipped])
        earlier = corpus.skipped.filter(unread | ~within([path for path in paths if path != walk.STDIN]))
        folders = sorted({*manifest.folders, *(digest(path) for path in paths if Path(path).is_dir())})
        commit(folder, replace(manifest, folders=folders), occurrences, pl.concat([earlier, listed]), replacements)
        ledger.save(new["file"].value_counts().iter_rows(), skips)
    progress("Reading", records, records)
    _warn(skips, garbled)
    found = new.height + sum(entry.found for entry in ledger.unchanged.values())
    skipped = len(skips) + sum(entry.skipped for entry in ledger.unchanged.values())
    return IngestResult(found + skipped, documents, found - documents, skipped)


def _merged(
    corpus: Corpus, old: pl.DataFrame, new: pl.DataFrame, readings: dict[str, rereading.Reading], options: ReadOptions
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the occurrences and the replacements that the workspace is to hold."""
    merged, unmatched = merge(old, new)
    left, replaced = rereading.split_replaced(corpus, unmatched, new, readings, options)
    kept = without_orphans(corpus, replaced, pl.concat([merged, left]))
    if not replaced.is_empty():
        logger.warning("This reading replaces %s earlier record(s). The work on them is kept.", f"{len(replaced):,}")
    return kept, rereading.replacements(corpus.replacements, replaced, new, kept["hash"])


def _frame(found: list[Found], parts: Mapping[str, int]) -> pl.DataFrame:
    columns: dict[str, Any] = dict(zip(Found._fields, zip(*found, strict=True), strict=True))
    # Polars splits strings far faster than it converts Python's nested lists.
    columns["labels"] = ["\0".join(labels) or None for labels in columns["labels"]]
    fields = _fields(columns.pop("fields"))
    schema = {name: STORED_OCCURRENCES[name] for name in columns} | {"labels": pl.String()}
    return pl.DataFrame(columns, schema=schema).with_columns(
        pl.col("labels").str.split("\0").fill_null([]),
        part=pl.Series([parts[key] for key in columns["hash"]], dtype=pl.UInt32),
        fields=fields,
    )


def _fields(records: Sequence[tuple[tuple[str, str], ...]]) -> pl.Series:
    nothing = pl.Series(dtype=FIELDS).extend_constant(None, len(records))
    if not any(records):
        return nothing
    flat = pl.Series(list(chain.from_iterable(chain.from_iterable(records))), dtype=pl.String)
    lengths = np.fromiter(map(len, records), int, len(records))
    pairs = pl.DataFrame({"name": flat.gather_every(2), "text": flat.gather_every(2, 1)}).to_struct("fields")
    listed = pairs.to_frame().group_by(pl.Series("record", owners(offsets_of(lengths))), maintain_order=True).all()
    return pl.concat([nothing.head(1), listed["fields"]]).gather(np.cumsum(lengths > 0) * (lengths > 0))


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
    if garbled := Counter({file: count for file, count in garbled.items() if not _spells_the_mark(file)}):
        logger.warning(
            "%s record(s) hold characters that could not be decoded, most of them in %s. If that file has another "
            "encoding, ingest it again with --encoding: that replaces this reading, and keeps the work on it.",
            f"{garbled.total():,}",
            garbled.most_common(1)[0][0],
        )


def _spells_the_mark(file: str) -> bool:
    """Tell whether a file itself holds U+FFFD in UTF-8, so that no other encoding would bring anything back."""
    with (
        suppress(OSError, ValueError),
        Path(file).open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return content.find("\ufffd".encode()) >= 0
    return False
