"""Read documents, with their labels, through the readers that `ingest` uses."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.readers import walk
from termweave.loaders.readers.memory import read_memory
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, Record, Skip, clean
from termweave.service.compute.workers import Workers
from termweave.service.corpus.reading import batches


class Casework(Protocol):
    """What classification uses of a `Workspace`, which lies above it."""

    compute: dict[str, Any]

    def documents(self) -> pl.DataFrame: ...
    def triage(self, /, seeds: Sequence[str], *, top: int) -> pl.DataFrame: ...
    def judgements(self, name: str) -> pl.DataFrame: ...
    def annotate(self, table: pl.DataFrame) -> int: ...


Place: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Place | Sequence[os.PathLike[str]] | Iterable[Mapping[str, Any]] | pl.DataFrame | Casework
"""A file or folder, a list of `Path`s, records such as `{"text": ..., "label": ...}`, or a workspace."""

_TEXT = ("id", "hash", "title", "text", "source", "file", "sublabel")
DOCUMENTS = pl.Schema(
    {**dict.fromkeys(_TEXT, pl.String()), "row": pl.Int64(), "labels": pl.List(pl.String), "guessed": pl.Boolean()}
)
"""`guessed` is true where an expansion gave the label, and no person."""

log = logging.getLogger("termweave")


def read_documents(
    source: Source,
    reading: ReadOptions | None = None,
    *,
    sublabel_column: str | None = None,
    blanks: bool = False,
    workers: Workers | None = None,
) -> pl.DataFrame:
    """Return a row of `DOCUMENTS` for each record, in the order read. A table that this returned is passed through.

    With `blanks`, a record without text keeps its row, so that predictions line up with the input.
    """
    if isinstance(source, pl.DataFrame) and source.schema == DOCUMENTS:
        return source
    if (stored := getattr(source, "documents", None)) is not None:
        if sublabel_column:
            raise InputError("A workspace keeps no sublabels. Name the labelled files themselves.")
        return _conform(stored())
    reading = reading or ReadOptions()
    held: Any = [Path(source)] if isinstance(source, str | os.PathLike) else source
    held = list(held) if isinstance(held, Iterator) else held
    documents = _table(_items(held, reading), workers, blanks=blanks, strict=reading.strict)
    if sublabel_column:
        if isinstance(held, list) and Path("-") in held:
            raise InputError("--sublabel-column reads the input twice. Name a file rather than standard input.")
        again = _table(_items(held, replace(reading, label_column=sublabel_column)), workers, blanks=blanks, quiet=True)
        if again.height != documents.height:
            raise InputError(f"Not every file has the column {sublabel_column!r}. Give sublabels with --mapping.")
        documents = documents.with_columns(sublabel=again["labels"].list.first())
    return documents


def _items(source: Any, reading: ReadOptions) -> Iterator[Item]:
    if isinstance(source, list | tuple) and source and all(isinstance(item, os.PathLike) for item in source):
        paths = [Path(item).expanduser() for item in source]
        walk.check_paths(paths)
        return walk.read(paths, reading)
    if isinstance(source, list | pl.DataFrame) and not len(source):
        return iter(())
    return read_memory(source, reading, source="python")


def _table(
    items: Iterator[Item], workers: Workers | None, *, blanks: bool, strict: bool = False, quiet: bool = False
) -> pl.DataFrame:
    frames, skips = [pl.DataFrame(schema=DOCUMENTS)], list[Skip]()
    ids: dict[tuple[str, int | None], str] = {}
    for batch in batches(_noting_blanks(items, ids), workers or Workers()):
        rows = [
            (
                found.id,
                found.hash,
                *batch.texts[found.hash],
                found.source,
                found.file,
                None,
                found.row,
                found.labels,
                None,
            )
            for found in batch.found
        ]
        frames.append(pl.DataFrame(rows, schema=DOCUMENTS, orient="row"))
        skips += batch.skips
    documents = pl.concat(frames)
    if skips:
        first = max(skips, key=lambda skip: skip.broken)
        example = f"{first.file}{'' if first.row is None else f', row {first.row}'}: {first.reason}"
        if strict and first.broken:
            raise InputError(f"{example} Without --strict it would be skipped.")
        if documents.is_empty() and (first.broken or first.row is None or not blanks):
            raise InputError(f"Nothing could be read. {example}")
        if not quiet:
            log.warning("%s record(s) or file(s) gave no text. %s", f"{len(skips):,}", example)
    elif documents.is_empty():
        raise InputError("Nothing could be read: there are no records. Check the input.")
    return _with_blanks(documents, skips, ids) if blanks else documents


def _noting_blanks(items: Iterator[Item], ids: dict[tuple[str, int | None], str]) -> Iterator[Item]:
    """Keep the ids of records without text, which a skip does not hold."""
    for item in items:
        if isinstance(item, Record) and not clean(item.text):
            ids[item.place.file, item.row] = clean(item.id) or f"{item.place.name}:{item.row}"
        yield item


def _with_blanks(documents: pl.DataFrame, skips: list[Skip], ids: dict[tuple[str, int | None], str]) -> pl.DataFrame:
    rows = [
        {"id": ids.get((file, row), f"{Path(file).name}:{row}"), "text": "", "file": file, "row": row, "labels": []}
        for file, row, _, broken in skips
        if not broken and row is not None
    ]
    if not rows:
        return documents
    joined = pl.concat([documents, pl.DataFrame(rows, schema=DOCUMENTS)]).with_row_index()
    return joined.sort(pl.col("index").min().over("file"), "row", maintain_order=True).drop("index")


def _conform(table: pl.DataFrame) -> pl.DataFrame:
    if table.is_empty():
        raise InputError("The workspace holds no documents. Add some with `termweave ingest PATH`.")
    return table.select(
        pl.col(name).cast(kind) if name in table.columns else pl.lit(None, kind).alias(name)
        for name, kind in DOCUMENTS.items()
    ).with_columns(pl.col("labels").fill_null([]))
