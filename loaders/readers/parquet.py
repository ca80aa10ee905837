"""Parquet."""

from collections.abc import Iterator
from typing import IO

import polars as pl
import polars.selectors as cs

from termweave.loaders.readers.columns import role_of
from termweave.loaders.readers.files import File
from termweave.loaders.readers.nested import with_replies
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, UnreadableError
from termweave.loaders.readers.rows import Row, read_rows

_BATCH = 5_000
# Repeated rows take no room in the file, so each counts as this many unpacked bytes before any is read.
_ROW_SIZE = 50


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield a record for each row, numbered from 1."""
    with file.seekable() as stream:
        try:
            table = _scan(stream)
            file.allowance.spend(_ROW_SIZE * table.select(pl.len()).collect().item())
            yield from read_rows(file.place, lambda: with_replies(file.place, _rows(file, table), options), options)
        except pl.exceptions.PanicException as error:
            raise UnreadableError("The Parquet file is damaged.") from error


def _scan(stream: IO[bytes]) -> pl.LazyFrame:
    table = pl.scan_parquet(stream)
    # Media and vectors are often most of a file, and never its text.
    heavy = table.select(cs.binary() | cs.array() | cs.list(cs.float())).collect_schema().names()
    return table.drop(name for name in heavy if role_of(name) is None)


def _rows(file: File, table: pl.LazyFrame) -> Iterator[Row]:
    number = 1
    for batch in table.collect_batches(chunk_size=_BATCH):
        sizes = batch.select(cs.string().str.len_bytes(), (cs.categorical() | cs.enum()).cat.len_bytes())
        file.allowance.spend(sum(int(column.cast(pl.Int64).sum()) for column in sizes))
        for row in batch.iter_rows(named=True):
            yield number, row
            number += 1
